//! Absolute error. Both sides of a cut live in one Fenwick tree over the targets' ranks, so moving
//! a row across and finding both medians takes logarithmic time.

use super::scorer::SplitScorer;
use crate::train::grow::columns::Sample;

/// A node's samples in order of target.
#[derive(Default)]
pub(crate) struct Ranked {
    /// Each sample's rank, by its position in the node.
    ranks: Vec<u32>,
    /// By rank: the target less the median, and the weight.
    sorted: Vec<(f64, f64)>,
}

impl Ranked {
    /// Ranks the samples, and returns their weighted median.
    pub fn rank(&mut self, samples: &[Sample]) -> f64 {
        let mut order: Vec<(f64, usize)> =
            samples.iter().map(|sample| sample.target).zip(0..).collect();
        order.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
        self.ranks.resize(samples.len(), 0);
        order.iter().zip(0..).for_each(|(&(_, position), rank)| self.ranks[position] = rank);
        self.sorted.clear();
        self.sorted
            .extend(order.iter().map(|&(target, position)| (target, samples[position].weight)));
        let median = median(&self.sorted);
        self.sorted.iter_mut().for_each(|(target, _)| *target -= median);
        median
    }
}

/// Of ascending (value, weight) pairs. Where half the weight ends between two values, their mean.
pub(crate) fn median(sorted: &[(f64, f64)]) -> f64 {
    let half = sorted.iter().map(|(_, weight)| weight).sum::<f64>() / 2.0;
    let reaching = |mark: f64| {
        let mut below = 0.0;
        let found = sorted.iter().find(|(_, weight)| {
            below += weight;
            below > mark
        });
        found.or(sorted.last()).map_or(0.0, |(value, _)| *value)
    };
    f64::midpoint(reaching(half * (1.0 - 1e-12)), reaching(half * (1.0 + 1e-12)))
}

/// Σ weight·target and Σ weight.
type SumAndWeight = [f64; 2];

pub(crate) struct MedianScorer<'a> {
    ranked: &'a Ranked,
    /// Fenwick trees, indexed from 1, of all the rows that count and of those on the left.
    all: Vec<SumAndWeight>,
    left: Vec<SumAndWeight>,
    all_sums: SumAndWeight,
    left_sums: SumAndWeight,
    parent: f64,
}

impl<'a> MedianScorer<'a> {
    pub fn new(ranked: &'a Ranked) -> Self {
        let left = vec![[0.0; 2]; ranked.sorted.len() + 1];
        let (mut all, mut all_sums) = (left.clone(), [0.0; 2]);
        for (&(target, weight), index) in ranked.sorted.iter().zip(1_usize..) {
            all_sums = plus(all_sums, [weight * target, weight]);
            let sums = plus(all[index], [weight * target, weight]);
            all[index] = sums;
            if let Some(above) = all.get_mut(index + lowest_bit(index)) {
                *above = plus(*above, sums);
            }
        }
        let mut side = Self { ranked, all, left, all_sums, left_sums: [0.0; 2], parent: 0.0 };
        side.parent = side.right().1;
        side
    }

    fn left(&self) -> (f64, f64) {
        self.median_and_error(self.left_sums, |index| self.left[index])
    }

    fn right(&self) -> (f64, f64) {
        self.median_and_error(minus(self.all_sums, self.left_sums), |index| {
            minus(self.all[index], self.left[index])
        })
    }

    fn median_and_error(
        &self,
        sums: SumAndWeight,
        tree: impl Fn(usize) -> SumAndWeight,
    ) -> (f64, f64) {
        let count = self.ranked.sorted.len();
        let (mut rank, mut below) = (0, [0.0; 2]);
        for step in (0..=count.ilog2()).rev().map(|bit| 1 << bit) {
            if rank + step < count {
                let further = plus(below, tree(rank + step));
                if further[1] < sums[1] / 2.0 {
                    (rank, below) = (rank + step, further);
                }
            }
        }
        let median = self.ranked.sorted[rank].0;
        (median, sums[0] - 2.0 * below[0] - median * (sums[1] - 2.0 * below[1]))
    }
}

impl SplitScorer for MedianScorer<'_> {
    fn add_row(&mut self, position: usize) {
        let mut index = self.ranked.ranks[position] as usize + 1;
        let (target, weight) = self.ranked.sorted[index - 1];
        self.left_sums = plus(self.left_sums, [weight * target, weight]);
        while let Some(sums) = self.left.get_mut(index) {
            *sums = plus(*sums, [weight * target, weight]);
            index += lowest_bit(index);
        }
    }

    fn restart(&mut self) {
        self.left.fill([0.0; 2]);
        self.left_sums = [0.0; 2];
    }

    fn drop_left(&mut self) {
        self.all.iter_mut().zip(&self.left).for_each(|(all, left)| *all = minus(*all, *left));
        self.all_sums = minus(self.all_sums, self.left_sums);
        self.restart();
        self.parent = self.right().1;
    }

    fn gain(&self) -> f64 {
        self.parent - self.left().1 - self.right().1
    }

    fn weights(&self) -> [f64; 2] {
        [self.left_sums[1], self.all_sums[1] - self.left_sums[1]]
    }

    fn rise(&self, _: usize) -> f64 {
        self.right().0 - self.left().0
    }
}

fn lowest_bit(index: usize) -> usize {
    1 << index.trailing_zeros()
}

fn plus(a: SumAndWeight, b: SumAndWeight) -> SumAndWeight {
    [a[0] + b[0], a[1] + b[1]]
}

fn minus(a: SumAndWeight, b: SumAndWeight) -> SumAndWeight {
    [a[0] - b[0], a[1] - b[1]]
}
