//! `task = "choice"` as classification with soft labels.
//!
//! A row gives each of the K options a share of its weight: 1/K, plus what the option saves against
//! the row's mean cost, in a unit so large that no share is negative. The shares are linear in the
//! costs, so any mean of them, whether over a leaf's rows, along a shrunk path or across a forest,
//! is greatest for the option with the least mean cost. The model is then an ordinary classifier.

#[cfg(test)]
mod tests;

use crate::data::Dataset;

#[derive(Clone, Copy)]
pub(crate) struct SoftLabels<'a> {
    costs: &'a [f64],
    options: usize,
    /// The difference in cost that a difference of 1 between two shares stands for.
    pub cost_unit: f64,
}

impl<'a> SoftLabels<'a> {
    /// None unless the task is a choice.
    pub fn of(data: &'a Dataset) -> Option<Self> {
        let (costs, options) = (data.costs.as_deref()?, data.schema.width());
        let greatest_excess = (costs.chunks_exact(options))
            .flat_map(savings)
            .fold(0.0, |greatest: f64, saving| greatest.max(-saving));
        let cost_unit = if greatest_excess > 0.0 { greatest_excess * options as f64 } else { 1.0 };
        Some(Self { costs, options, cost_unit })
    }

    /// One row's share for each option. They add up to 1.
    pub fn row(self, row: usize) -> impl Iterator<Item = f64> + 'a {
        let even = 1.0 / self.options as f64;
        savings(&self.costs[row * self.options..][..self.options])
            .map(move |saving| (even + saving / self.cost_unit).max(0.0))
    }

    /// How much more `option` costs than the best one, by the shares or summed shares of some rows.
    pub fn excess(self, shares: &[f64], option: usize) -> f64 {
        (shares.iter().copied().fold(0.0, f64::max) - shares[option]) * self.cost_unit
    }
}

/// What each option saves against the mean of a row's `costs`.
fn savings(costs: &[f64]) -> impl Iterator<Item = f64> {
    // Measuring from one of the costs makes equal costs save exactly 0.
    let mean = costs.iter().map(|cost| cost - costs[0]).sum::<f64>() / costs.len() as f64;
    costs.iter().map(move |cost| mean - (cost - costs[0]))
}
