//! Sequences of prunings in which each lies within the one before.

use std::collections::BinaryHeap;
use std::ops::{AddAssign, Sub};

use super::losses::LossSum;
use super::scores::{Scores, winner};
use crate::model::{NodeId, Tree};
use crate::train::prune::context::{Context, Pruned};
use crate::train::prune::cuts::at_most;

/// A tree in which each split has a strength, and is cut once a threshold reaches that. No split is
/// stronger than its parent.
pub(crate) struct NestedPrunings<'a> {
    tree: &'a Tree,
    strengths: Vec<f64>,
}

/// Splits that are cut together, named by the topmost. `strength` holds the bits of a float that is
/// not negative, which sort as the float does.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct WeakLink {
    strength: u64,
    top: NodeId,
}

impl<'a> NestedPrunings<'a> {
    /// A split is as strong as the greatest `value` at or below it.
    pub fn by_strongest_below(tree: &'a Tree, value: impl Fn(NodeId) -> f64) -> Self {
        let mut strengths = vec![0.0; tree.len()];
        for node in splits(tree).rev() {
            strengths[node] =
                tree.children(node).map(|child| strengths[child]).fold(value(node), f64::max);
        }
        Self { tree, strengths }
    }

    /// A split's strength is the least penalty per leaf that outweighs the `gain` of what is left of
    /// its subtree by then. Merging small heaps into large takes O(nodes·log² nodes).
    pub fn by_weakest_link(tree: &'a Tree, gain: impl Fn(NodeId) -> f64) -> Self {
        let mut strengths = vec![0.0; tree.len()];
        // For each link's top: its gain, and the leaves that it adds.
        let mut worths = vec![(0.0, 0.0); tree.len()];
        let mut heaps: Vec<BinaryHeap<WeakLink>> = Vec::new();
        for node in splits(tree).rev() {
            let mut heap = BinaryHeap::new();
            let inner = tree.children(node).filter(|&child| !tree.is_leaf(child)).count();
            heaps.drain(heaps.len() - inner..).for_each(|mut below| heap.append(&mut below));
            let filled = tree.children(node).filter(|&child| tree.stats(child).weight > 0.0);
            let (mut gained, mut added) = (gain(node), (filled.count().max(2) - 1) as f64);
            // Links below that would outlast this split go when it does.
            while let Some(link) = heap.peek().filter(|link| strengths[link.top] > gained / added) {
                gained += worths[link.top].0;
                added += worths[link.top].1;
                heap.pop();
            }
            worths[node] = (gained, added);
            if gained > 0.0 {
                strengths[node] = gained / added;
                heap.push(WeakLink { strength: strengths[node].to_bits(), top: node });
            }
            heaps.push(heap);
        }
        for node in splits(tree) {
            for child in tree.children(node) {
                strengths[child] = strengths[child].min(strengths[node]);
            }
        }
        Self { tree, strengths }
    }

    pub fn cut_at(&self, threshold: f64) -> Tree {
        self.tree.pruned(|node| at_most(self.strengths[node], threshold))
    }

    /// From 0 up, the least threshold that gives each pruning. The last leaves only the root.
    pub fn thresholds(&self) -> Vec<f64> {
        let mut thresholds: Vec<_> =
            splits(self.tree).map(|node| self.strengths[node]).chain([0.0]).collect();
        thresholds.sort_unstable_by(f64::total_cmp);
        thresholds.dedup_by(|next, kept| at_most(*next, *kept));
        thresholds
    }

    /// For each of the ascending `thresholds`, the sum of `value` over the leaves that it leaves.
    pub fn sum_over_leaves<T>(&self, thresholds: &[f64], value: impl Fn(NodeId) -> T) -> Vec<T>
    where
        T: Copy + Default + AddAssign + Sub<Output = T> + std::iter::Sum,
    {
        let change = |node| value(node) - self.tree.children(node).map(&value).sum();
        self.accumulate(thresholds, self.tree.leaves().map(&value).sum(), change)
    }

    /// For each of the ascending `thresholds`, `start` plus the `change` of every split that it cuts.
    pub fn accumulate<T: Copy + Default + AddAssign>(
        &self,
        thresholds: &[f64],
        mut start: T,
        change: impl Fn(NodeId) -> T,
    ) -> Vec<T> {
        let mut sums = vec![T::default(); thresholds.len() + 1];
        for node in splits(self.tree) {
            let first = thresholds.partition_point(|&t| !at_most(self.strengths[node], t));
            sums[first] += change(node);
        }
        sums.pop();
        for sum in &mut sums {
            start += *sum;
            *sum = start;
        }
        sums
    }

    /// The held-out loss of each pruning, from each node's loss as a leaf.
    pub fn losses(&self, thresholds: &[f64], as_leaves: &[LossSum]) -> Vec<LossSum> {
        self.sum_over_leaves(thresholds, |node| as_leaves[node])
    }

    pub fn scores_on_pruning_set(&self, thresholds: &[f64], context: Context) -> Option<Scores> {
        Scores::on_pruning_set(self.tree, context, |as_leaves| self.losses(thresholds, as_leaves))
    }

    /// The pruning that `scores` favour. With none, only splits of no strength go.
    pub fn choose(
        &self,
        name: &'static str,
        thresholds: &[f64],
        scores: Option<Scores>,
        one_standard_error: bool,
    ) -> Pruned {
        let leaves = self.sum_over_leaves(thresholds, |_| 1_isize);
        let candidates = thresholds.iter().zip(leaves).map(|(&t, leaves)| (t, leaves as usize));
        let selection = scores.map(|scores| scores.choose(candidates, one_standard_error));
        let threshold = selection.as_ref().map_or(0.0, |selection| winner(selection).parameter);
        Pruned { selection, ..Pruned::at(self.cut_at(threshold), name, threshold) }
    }

    /// The smallest pruning whose cut splits' `gain` sums to at most `budget`.
    pub fn cut_within(&self, budget: f64, gain: impl Fn(NodeId) -> f64) -> Tree {
        let thresholds = self.thresholds();
        let spent = self.accumulate(&thresholds, 0.0, gain);
        self.cut_at(thresholds[spent.iter().rposition(|&sum| at_most(sum, budget)).unwrap_or(0)])
    }
}

/// How much lower a split's children's summed `risk` is than its own, as a share of all rows.
pub(crate) fn drop_in(tree: &Tree, node: NodeId, risk: impl Fn(NodeId) -> f64) -> f64 {
    let (own, below) = (risk(node), tree.children(node).map(&risk).sum());
    let is_rounding = at_most(own, below) && at_most(below, own);
    if is_rounding { 0.0 } else { (own - below) / tree.stats(0).weight }
}

fn splits(tree: &Tree) -> impl DoubleEndedIterator<Item = NodeId> {
    (0..tree.len()).filter(|&node| !tree.is_leaf(node))
}
