//! Growing for `task = "choice"`. A row becomes one sample for each option, weighted by its soft
//! label, so the misclassification criterion finds the split that saves the most cost.

use super::sample::Sample;
use crate::data::{Dataset, Draw};
use crate::model::Stats;
use crate::train::choice::SoftLabels;

pub(crate) fn option_samples(data: &Dataset, labels: SoftLabels, draws: &[Draw]) -> Vec<Sample> {
    let of_row = |&draw: &Draw| {
        let cheapest = data.targets[draw.row as usize];
        labels.row(draw.row as usize).zip(0_u32..).map(move |(share, option)| {
            let target = f64::from(option);
            // The row counts once towards `min_samples_*`.
            let size = if target == cheapest { data.size(draw) as f32 } else { 0.0 };
            Sample { target, weight: draw.weight * share, row: draw.row, size }
        })
    };
    draws.iter().flat_map(of_row).filter(|sample| sample.weight > 0.0).collect()
}

/// A node's statistics in units of cost, given the summed weight of each option. Its error is its
/// regret: what its best option costs beyond each row's own cheapest.
pub(crate) fn regret_stats(
    data: &Dataset,
    labels: SoftLabels,
    samples: &[Sample],
    totals: &[f64],
    stats: Stats,
) -> Stats {
    let cheapest = samples.iter().filter(|it| it.target == data.targets[it.row as usize]);
    let oracle: f64 = cheapest.map(|sample| sample.weight).sum();
    let best = totals.iter().copied().fold(0.0, f64::max);
    let error = (oracle - best).max(0.0) * labels.cost_unit;
    Stats { error, impurity: if error > 0.0 { error / stats.weight } else { 0.0 }, ..stats }
}
