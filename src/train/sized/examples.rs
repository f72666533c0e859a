//! The training rows as the learners here number them: by their position among the draws.

use crate::data::{ColumnId, Rows, Schema, Task};
use crate::model::Stats;
use crate::plan::{Criterion, Loss};
use crate::train::choice::SoftLabels;
use crate::train::grow::{option_samples, regret_stats};

pub(super) struct Examples<'a> {
    pub rows: Rows<'a>,
    /// The draws' weights, scaled so that they add up to `total_size`. Penalties are then in rows.
    pub weights: Vec<f64>,
    pub total_size: f64,
    /// For a choice by cost.
    soft_labels: Option<SoftLabels<'a>>,
}

impl<'a> Examples<'a> {
    pub fn new(rows: Rows<'a>) -> Self {
        let total_size: f64 = rows.draws.iter().map(|&draw| rows.data.size(draw)).sum();
        let scale = total_size / rows.draws.iter().map(|draw| draw.weight).sum::<f64>();
        let weights = rows.draws.iter().map(|draw| draw.weight * scale).collect();
        Self { rows, weights, total_size, soft_labels: SoftLabels::of(rows.data) }
    }

    pub fn len(&self) -> usize {
        self.rows.draws.len()
    }

    pub fn schema(&self) -> &'a Schema {
        &self.rows.data.schema
    }

    /// What the row counts towards `min_samples_leaf`.
    #[inline]
    pub fn size(&self, row: usize) -> f64 {
        self.rows.data.size(self.rows.draws[row])
    }

    #[inline]
    pub fn cell(&self, row: usize, column: ColumnId) -> f64 {
        self.rows.data.columns[column][self.rows.draws[row].row as usize]
    }

    pub fn column(&self, column: ColumnId) -> Vec<f64> {
        (0..self.len()).map(|row| self.cell(row, column)).collect()
    }

    /// A number, or a class's index.
    #[inline]
    pub fn target(&self, row: usize) -> f64 {
        self.rows.data.targets[self.rows.draws[row].row as usize]
    }

    /// Adds `weight` times the row's perfect answer to `sums`: its number, 1 for its class, or
    /// its soft label.
    #[inline]
    pub fn add_answer(&self, row: usize, weight: f64, sums: &mut [f64]) {
        if let Some(labels) = self.soft_labels {
            let shares = labels.row(self.rows.draws[row].row as usize);
            return sums.iter_mut().zip(shares).for_each(|(sum, share)| *sum += weight * share);
        }
        match self.schema().task() {
            Task::Regression => sums[0] += weight * self.target(row),
            Task::Classification => sums[self.target(row) as usize] += weight,
        }
    }

    /// The weighted mean of the perfect answers.
    pub fn mean_answer(&self) -> Vec<f64> {
        let mut mean = vec![0.0; self.schema().width()];
        for (row, weight) in self.weights.iter().enumerate() {
            self.add_answer(row, weight / self.total_size, &mut mean);
        }
        mean
    }

    /// The mean and standard deviation of a numeric target. A constant's deviation is taken as 1.
    pub fn mean_and_deviation(&self) -> (f64, f64) {
        let all: Vec<u32> = (0..self.len() as u32).collect();
        let (stats, mean) = self.of_numbers(&all, |row| self.target(row));
        (mean, if stats.impurity > 0.0 { stats.impurity.sqrt() } else { 1.0 })
    }

    /// The statistics and totals of a node that holds `rows`.
    pub fn summarise(&self, rows: &[u32], criterion: Criterion, loss: &Loss) -> (Stats, Vec<f64>) {
        if self.schema().task() == Task::Regression {
            let (stats, mean) = self.of_numbers(rows, |row| self.target(row));
            return (stats, vec![mean]);
        }
        let (mut totals, mut size) = (vec![0.0; self.schema().width()], 0.0);
        for &row in rows {
            self.add_answer(row as usize, self.rows.draws[row as usize].weight, &mut totals);
            size += self.size(row as usize);
        }
        let stats = Stats::of_classes(&totals, size, criterion, loss);
        let Some(labels) = self.soft_labels else { return (stats, totals) };
        let draws: Vec<_> = rows.iter().map(|&row| self.rows.draws[row as usize]).collect();
        let samples = option_samples(self.rows.data, labels, &draws);
        (regret_stats(self.rows.data, labels, &samples, &totals, stats), totals)
    }

    /// The statistics and the mean of a node whose `rows` have these values.
    pub fn of_numbers(&self, rows: &[u32], value: impl Fn(usize) -> f64) -> (Stats, f64) {
        let weighted =
            || rows.iter().map(|&row| (self.rows.draws[row as usize].weight, value(row as usize)));
        let weight: f64 = weighted().map(|(weight, _)| weight).sum();
        // Measured from the first value, so that equal values have exactly that mean.
        let first = value(rows[0] as usize);
        let mean =
            first + weighted().map(|(weight, it)| weight * (it - first)).sum::<f64>() / weight;
        let error: f64 = weighted().map(|(weight, it)| weight * (it - mean) * (it - mean)).sum();
        let size = rows.iter().map(|&row| self.size(row as usize)).sum();
        (Stats { rows: size, weight, impurity: error / weight, error }, mean)
    }
}
