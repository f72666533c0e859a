//! Misclassification costs guide growing by altered priors (Breiman et al. 1984, section 4.4): each
//! class weighs what it costs to get wrong. The grown tree then gets its true weights back, so that
//! its probabilities stay true to the data.

use crate::model::{Node, Stats, Totals};
use crate::plan::{Costs, Criterion, Loss};

/// The factor on each class's weight.
pub(crate) fn class_factors(costs: &Costs) -> Vec<f64> {
    let sums: Vec<f64> = costs.iter().map(|of_actual| of_actual.iter().sum()).collect();
    // A class that is free to get wrong still has rows to count.
    let least = sums.iter().copied().filter(|&sum| sum > 0.0).reduce(f64::min).unwrap_or(1.0);
    sums.iter().map(|&sum| if sum > 0.0 { sum / least } else { 1.0 / 1024.0 }).collect()
}

pub(super) fn restore(
    nodes: &mut [Node],
    totals: &mut Totals,
    class_factors: &[f64],
    criterion: Criterion,
    loss: &Loss,
) {
    let mut restored = Totals::new(totals.width());
    for (id, node) in nodes.iter_mut().enumerate() {
        let class_weights = &mut *totals.of(id).into_owned();
        class_weights.iter_mut().zip(class_factors).for_each(|(weight, factor)| *weight /= factor);
        node.stats = Stats::of_classes(class_weights, node.stats.rows, criterion, loss);
        restored
            .push_classes(class_weights.iter().copied().enumerate().filter(|(_, it)| *it > 0.0));
    }
    *totals = restored;
}
