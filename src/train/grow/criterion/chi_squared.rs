//! Pearson's χ² between branches and classes.

use super::scorer::{BinScorer, SplitScorer};
use super::sums::add_sums;
use crate::train::grow::columns::Sample;

/// The statistic of a table with these rows of class weights, and how many classes it holds.
pub(crate) fn pearson<'a>(
    rows: impl Iterator<Item = &'a [f64]> + Clone,
    classes: usize,
) -> (f64, usize) {
    let mut totals = vec![0.0; classes];
    rows.clone().for_each(|row| add_sums(&mut totals, row));
    let whole: f64 = totals.iter().sum();
    let mut statistic = 0.0;
    for row in rows {
        let share = row.iter().sum::<f64>() / whole;
        for (observed, total) in row.iter().zip(&totals).filter(|(_, total)| **total > 0.0) {
            let expected = share * total;
            statistic += (observed - expected) * (observed - expected) / expected;
        }
    }
    (statistic, totals.iter().filter(|&&total| total > 0.0).count())
}

/// The statistic of a two-way split as its gain, for three classes or more. With two it is
/// proportional to the Gini gain.
pub(crate) struct ChiSquaredScorer<'a> {
    samples: &'a [Sample],
    slots: &'a [u32],
    left: Vec<f64>,
    totals: Vec<f64>,
    left_weight: f64,
    weight: f64,
    /// Σ left²/total over the classes.
    terms: f64,
}

impl<'a> ChiSquaredScorer<'a> {
    pub fn new(samples: &'a [Sample], slots: &'a [u32], totals: &[f64]) -> Self {
        let (left, weight) = (vec![0.0; totals.len()], totals.iter().sum());
        Self { samples, slots, left, totals: totals.to_vec(), left_weight: 0.0, weight, terms: 0.0 }
    }

    #[inline]
    fn add(&mut self, slot: usize, weight: f64) {
        self.terms += weight * (2.0 * self.left[slot] + weight) / self.totals[slot];
        self.left[slot] += weight;
        self.left_weight += weight;
    }
}

impl SplitScorer for ChiSquaredScorer<'_> {
    #[inline]
    fn add_row(&mut self, position: usize) {
        self.add(self.slots[position] as usize, self.samples[position].weight);
    }

    fn restart(&mut self) {
        self.left.fill(0.0);
        (self.left_weight, self.terms) = (0.0, 0.0);
    }

    fn drop_left(&mut self) {
        self.totals.iter_mut().zip(&self.left).for_each(|(total, left)| *total -= left);
        self.weight -= self.left_weight;
        self.restart();
    }

    #[inline]
    fn gain(&self) -> f64 {
        let [left, right] = self.weights();
        (self.terms * self.weight - left * left) * self.weight / (left * right)
    }

    #[inline]
    fn weights(&self) -> [f64; 2] {
        [self.left_weight, self.weight - self.left_weight]
    }

    fn rise(&self, _: usize) -> f64 {
        0.0
    }
}

impl BinScorer for ChiSquaredScorer<'_> {
    #[inline]
    fn add_bin(&mut self, sums: &[f64]) {
        for (slot, &weight) in sums.iter().enumerate().filter(|(_, weight)| **weight != 0.0) {
            self.add(slot, weight);
        }
    }
}
