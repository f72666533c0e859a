//! The metrics of `task = "choice"`, as algorithm selection measures them (Bischl et al. 2016).

use super::ratio;
use crate::model::Metrics;

/// Weighted sums of costs over the rows seen so far.
#[derive(Default)]
pub(super) struct ChoiceSums {
    weight: f64,
    chosen: f64,
    cheapest: f64,
    by_option: Vec<f64>,
}

impl ChoiceSums {
    pub fn add(&mut self, costs: &[f64], chosen: usize, weight: f64) {
        self.weight += weight;
        self.chosen += weight * costs[chosen];
        self.cheapest += weight * least(costs);
        self.by_option.resize(costs.len(), 0.0);
        self.by_option.iter_mut().zip(costs).for_each(|(sum, cost)| *sum += weight * cost);
    }

    /// `as_classes` scores the cheapest option as a row's class. A chooser's outputs are not
    /// probabilities, so only what that says of its answers is kept.
    pub fn finish(self, as_classes: Metrics) -> Metrics {
        let single_best = least(&self.by_option);
        Metrics {
            cost: ratio(self.chosen, self.weight),
            oracle_cost: ratio(self.cheapest, self.weight),
            single_best_cost: ratio(single_best, self.weight),
            gap_closed: ratio(single_best - self.chosen, single_best - self.cheapest),
            accuracy: as_classes.accuracy,
            classes: as_classes.classes,
            confusion: as_classes.confusion,
            ..Metrics::default()
        }
    }
}

fn least(costs: &[f64]) -> f64 {
    costs.iter().copied().fold(f64::INFINITY, f64::min)
}
