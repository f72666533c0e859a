//! Growing for `task = "choice"`. A row becomes one sample for each option, weighted by its soft
//! label, so the misclassification criterion finds the split that saves the most cost.

use super::noise::SquaredSums;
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

/// Each row's number, with Σ weight·`value` and Σ weight over its samples, which lie together. A
/// row is one observation however many samples it has, so noise is measured on these sums.
pub(crate) fn sums_by_row(
    samples: &[Sample],
    value: impl Fn(&Sample) -> f64 + Clone,
) -> impl Iterator<Item = (usize, [f64; 2])> + Clone {
    samples.chunk_by(|a, b| a.row == b.row).map(move |of_row| {
        let add = |[moment, weight]: [f64; 2], sample: &Sample| {
            [moment + sample.weight * value(sample), weight + sample.weight]
        };
        (of_row[0].row as usize, of_row.iter().fold([0.0; 2], add))
    })
}

/// The squares of [`sums_by_row`].
pub(crate) fn squares_by_row(
    data: &Dataset,
    samples: &[Sample],
    value: impl Fn(&Sample) -> f64 + Clone,
) -> SquaredSums {
    let mut squares = SquaredSums::default();
    sums_by_row(samples, value).for_each(|(row, pair)| squares.add(pair, data.row_size(row)));
    squares
}
