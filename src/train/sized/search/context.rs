//! What every step of the search reads.

use super::matrix::{Matrix, Ordering};
use super::node::SearchNode;
use super::sums::{Lanes, SIZE, Targets};
use crate::plan::{Direction, Stop};

/// A score must rise by more than this to count. It is about a billionth of the rows' weight.
pub(super) const LEAST_GAIN: f64 = 1.0;

/// The search recurses on depth, so it grows no deeper than this.
const DEEPEST: usize = 100;

/// How large a subtree may grow.
#[derive(Clone, Copy, Debug)]
pub(in crate::train::sized) struct Limit {
    /// None if only the depth limits it.
    pub leaves: Option<usize>,
    pub depth: usize,
}

impl Limit {
    pub fn of(stop: &Stop) -> Self {
        let depth = stop.max_depth.unwrap_or(DEEPEST).min(DEEPEST);
        let full = 2_usize.saturating_pow(depth as u32);
        Self { leaves: stop.max_leaves.filter(|&leaves| leaves < full), depth }
    }

    pub fn most_leaves(self) -> usize {
        self.leaves.unwrap_or(2_usize.saturating_pow(self.depth as u32))
    }

    /// The same depth, with `factor` times the leaves.
    pub(super) fn times(self, factor: f64) -> Self {
        Self { leaves: self.leaves.map(|leaves| (leaves as f64 * factor).ceil() as usize), ..self }
    }

    /// The limit on `child`: one level fewer, and no more leaves than it has.
    pub(super) fn below(self, child: &SearchNode) -> Self {
        Self { leaves: self.leaves.map(|_| child.leaf_count()), depth: self.depth - 1 }
    }
}

#[derive(Clone, Copy)]
pub(in crate::train::sized) struct Search<'a> {
    pub(super) matrix: &'a Matrix,
    pub(super) targets: &'a Targets,
    /// `min_samples_leaf` and `min_samples_split`, in the sums' units.
    pub(super) least_leaf: i32,
    pub(super) least_split: i32,
    /// What a split of pure noise adds to the score, on average.
    pub(super) noise: f64,
    /// Whether greedy growing, too, counts correct predictions. It suits a choice by cost.
    pub grows_by_accuracy: bool,
}

impl<'a> Search<'a> {
    /// `noise` is the variance of a row's values, times its weight.
    pub fn new(matrix: &'a Matrix, targets: &'a Targets, stop: &Stop, noise: f64) -> Self {
        let size = |rows: usize| (rows as f64 * targets.size_unit).ceil() as i32;
        Self {
            matrix,
            targets,
            least_leaf: size(stop.min_samples_leaf),
            least_split: size(stop.min_samples_split),
            noise: noise * targets.unit,
            grows_by_accuracy: false,
        }
    }

    /// The same search on every `step`th row.
    pub(super) fn sampled(self, step: usize) -> Self {
        let scale = |size: i32| {
            let rows = f64::from(size) / self.targets.size_unit / step as f64;
            (rows.floor() * self.targets.size_unit) as i32
        };
        Self { least_leaf: scale(self.least_leaf), least_split: scale(self.least_split), ..self }
    }

    pub fn all_rows(&self) -> Vec<u32> {
        (0..self.targets.len() as u32).collect()
    }

    /// The sum of the leaves' scores, less the rules' penalties.
    pub fn score(&self, tree: &SearchNode) -> f64 {
        match tree.split.as_deref() {
            None => self.targets.leaf_score(&tree.sums),
            Some((rule, [left, right])) => self.score(left) + self.score(right) - rule.penalty,
        }
    }

    /// Replaces `tree` if `rival` scores higher, and says whether it does.
    pub fn keep_better(&self, tree: &mut SearchNode, rival: SearchNode) -> bool {
        let is_better = self.score(&rival) > self.score(tree) + LEAST_GAIN;
        if is_better {
            *tree = rival;
        }
        is_better
    }

    /// Whether a node's own split, if any, leaves enough rows on each side.
    pub(super) fn has_enough_rows(&self, node: &SearchNode) -> bool {
        node.children().iter().all(|child| {
            child.sums[0][SIZE] >= self.least_leaf && node.sums[0][SIZE] >= self.least_split
        })
    }

    /// Whether a node's own split, if any, goes the way that its feature must.
    pub(super) fn is_in_order(&self, node: &SearchNode) -> bool {
        let Some((rule, [left, right])) = node.split.as_deref() else { return true };
        let Ordering::Monotone { output, direction } = self.matrix.features[rule.feature].ordering
        else {
            return true;
        };
        let places = self.targets.value_and_weight(output);
        let read = |sums: &[Lanes]| places.map(|place| sums.as_flattened()[place]);
        follows(direction, read(&left.sums), read(&right.sums))
    }
}

/// Whether the means of two sides, each given as a value and a weight, go in `direction`.
#[inline]
pub(super) fn follows(direction: Direction, left: [i32; 2], right: [i32; 2]) -> bool {
    let [low, high] =
        if direction == Direction::Increasing { [left, right] } else { [right, left] };
    i64::from(low[0]) * i64::from(high[1]) <= i64::from(high[0]) * i64::from(low[1])
}
