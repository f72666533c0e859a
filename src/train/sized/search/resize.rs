//! Prunes a tree to its best subtree of a given size (Bohanec and Bratko 1994).

use super::context::{LEAST_GAIN, Search};
use super::node::SearchNode;
use crate::train::prune::best_shares;

/// A subtree's best prunings, by their number of leaves less one.
struct Prunings {
    /// Each one's score, negated.
    losses: Vec<f64>,
    /// For each that keeps the root's split, the left child's pruning.
    left_prunings: Vec<u32>,
    children: Vec<Prunings>,
}

impl Search<'_> {
    /// The best pruning of `tree` with at most `leaves`, and the smallest among equals.
    pub(super) fn prune_to(&self, mut tree: SearchNode, leaves: usize) -> SearchNode {
        let prunings = self.prunings(&tree, leaves);
        let least = prunings.losses.iter().copied().fold(f64::INFINITY, f64::min);
        let chosen = prunings.losses.iter().position(|&loss| loss <= least + LEAST_GAIN);
        prunings.apply(chosen.unwrap_or(0), &mut tree);
        tree
    }

    /// `tree` without the splits that add nothing to its score.
    pub fn without_idle_splits(&self, mut tree: SearchNode) -> SearchNode {
        let Some((rule, children)) = tree.split.take().map(|split| *split) else { return tree };
        let children = children.map(|child| self.without_idle_splits(child));
        let split = SearchNode { sums: tree.sums.clone(), split: Some(Box::new((rule, children))) };
        self.keep_better(&mut tree, split);
        tree
    }

    fn prunings(&self, node: &SearchNode, leaves: usize) -> Prunings {
        let mut losses = vec![-self.targets.leaf_score(&node.sums)];
        let Some((rule, children)) = node.split.as_deref() else {
            return Prunings { losses, left_prunings: Vec::new(), children: Vec::new() };
        };
        let [left, right] = children.each_ref().map(|child| self.prunings(child, leaves));
        let left_prunings = best_shares(&left.losses, &right.losses, 0.0, leaves - 1);
        losses.extend(left_prunings.iter().enumerate().map(|(both, &on_left)| {
            left.losses[on_left as usize] + right.losses[both - on_left as usize] + rule.penalty
        }));
        Prunings { losses, left_prunings, children: vec![left, right] }
    }
}

impl Prunings {
    fn apply(&self, pruning: usize, node: &mut SearchNode) {
        match (pruning.checked_sub(1), node.split.as_deref_mut()) {
            (Some(both), Some((_, [left, right]))) => {
                let on_left = self.left_prunings[both] as usize;
                self.children[0].apply(on_left, left);
                self.children[1].apply(both - on_left, right);
            }
            _ => node.split = None,
        }
    }
}
