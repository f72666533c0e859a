//! A tree as a flat list in preorder, so that nothing recurses on depth: a loop forwards visits
//! parents first, and a loop backwards visits children first.

use std::borrow::Cow;
use std::ops::Range;

use super::{Route, Split, Totals};
use crate::data::{ColumnId, Task};
use crate::plan::{Criterion, Loss};
use crate::support::Float;

/// A position in preorder. The root is 0.
pub(crate) type NodeId = usize;

/// What a node's training rows add up to. Every node has them, so any can become a leaf.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Stats {
    /// As `min_samples_*` counts them.
    pub rows: f64,
    /// n(t). Only a leaf for levels that no row had weighs 0.
    pub weight: f64,
    /// Per unit of weight, under the tree's criterion.
    pub impurity: f64,
    /// e(t), the summed loss as a leaf: misclassified weight, cost or squared error.
    pub error: f64,
}

impl Stats {
    #[inline]
    pub fn of_classes(class_weights: &[f64], rows: f64, criterion: Criterion, loss: &Loss) -> Self {
        let weight = class_weights.iter().fold(0.0, |sum, weight| sum + weight);
        Self {
            rows,
            weight,
            impurity: criterion.impurity(class_weights),
            error: loss.as_leaf(class_weights),
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Node {
    pub stats: Stats,
    pub split: Option<Split>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Tree {
    nodes: Vec<Node>,
    /// For each node, the first node after its subtree.
    ends: Vec<u32>,
    /// Per node: the weight of each class, or its mean, median or boosting step.
    totals: Totals,
    /// Per node: what it answers as a leaf. That is its estimate, until something shrinks or clamps
    /// it. With sparse totals this stays empty until then, since it would take far more room.
    outputs: Vec<f64>,
    task: Task,
}

impl Tree {
    /// `nodes` is a whole tree in preorder, and `totals` holds equally many numbers for each.
    pub fn new(task: Task, nodes: Vec<Node>, totals: Vec<f64>) -> Self {
        let totals = Totals::of_dense(totals.len() / nodes.len(), totals);
        Self::with_totals(task, nodes, totals)
    }

    pub fn with_totals(task: Task, nodes: Vec<Node>, totals: Totals) -> Self {
        let mut tree =
            Self { ends: subtree_ends(&nodes), nodes, totals, outputs: Vec::new(), task };
        // An empty node answers as its parent does, which its own totals cannot tell.
        let has_empty = || tree.nodes.iter().any(|node| node.stats.weight == 0.0);
        if !tree.totals.is_sparse() || task != Task::Classification || has_empty() {
            tree.outputs = tree.estimates();
        }
        tree
    }

    pub fn task(&self) -> Task {
        self.task
    }

    pub fn nodes(&self) -> &[Node] {
        &self.nodes
    }

    pub fn len(&self) -> usize {
        self.nodes.len()
    }

    /// How many totals and outputs a node has.
    pub fn width(&self) -> usize {
        self.totals.width()
    }

    pub fn stats(&self, node: NodeId) -> &Stats {
        &self.nodes[node].stats
    }

    pub fn split(&self, node: NodeId) -> Option<&Split> {
        self.nodes[node].split.as_ref()
    }

    pub fn is_leaf(&self, node: NodeId) -> bool {
        self.nodes[node].split.is_none()
    }

    pub fn totals(&self, node: NodeId) -> Cow<'_, [f64]> {
        self.totals.of(node)
    }

    #[inline]
    pub fn output(&self, node: NodeId) -> Cow<'_, [f64]> {
        if !self.outputs.is_empty() {
            return Cow::Borrowed(&self.outputs[self.slot(node)]);
        }
        let mut shares = self.totals(node);
        normalise(shares.to_mut());
        shares
    }

    /// Every node's output, one after another.
    pub fn outputs(&self) -> Cow<'_, [f64]> {
        if self.outputs.is_empty() {
            self.estimates().into()
        } else {
            self.outputs.as_slice().into()
        }
    }

    pub fn outputs_mut(&mut self) -> &mut [f64] {
        if self.outputs.is_empty() {
            self.outputs = self.estimates();
        }
        &mut self.outputs
    }

    /// Every node's v(t), one after another: its unshrunk class shares or value. An empty node has
    /// its parent's.
    pub fn estimates(&self) -> Vec<f64> {
        let mut estimates = self.totals.to_dense();
        for node in 0..self.len() {
            let weight = self.stats(node).weight;
            if self.task == Task::Classification && weight > 0.0 {
                normalise(&mut estimates[self.slot(node)]);
            }
            for empty in self.children(node).filter(|&child| self.stats(child).weight == 0.0) {
                estimates.copy_within(self.slot(node), self.slot(empty).start);
            }
        }
        estimates
    }

    /// The node and everything below it.
    pub fn subtree(&self, node: NodeId) -> Range<NodeId> {
        node..self.ends[node] as NodeId
    }

    /// In the order of the split's branches.
    pub fn children(&self, node: NodeId) -> impl Iterator<Item = NodeId> + Clone {
        let end = self.ends[node] as NodeId;
        let within = move |child: NodeId| (child < end).then_some(child);
        std::iter::successors(within(node + 1), move |&child| within(self.ends[child] as NodeId))
    }

    pub fn leaves(&self) -> impl Iterator<Item = NodeId> + Clone {
        (0..self.len()).filter(|&node| self.is_leaf(node))
    }

    pub fn leaf_count(&self) -> usize {
        self.leaves().count()
    }

    /// Each node's depth. The root's is 0.
    pub fn depths(&self) -> Vec<usize> {
        let mut depths = vec![0; self.len()];
        for node in 0..self.len() {
            for child in self.children(node) {
                depths[child] = depths[node] + 1;
            }
        }
        depths
    }

    pub fn depth(&self) -> usize {
        self.depths().into_iter().max().unwrap_or(0)
    }

    /// The tree in which each node that `is_cut` is a leaf.
    pub fn pruned(&self, mut is_cut: impl FnMut(NodeId) -> bool) -> Self {
        let (mut nodes, mut totals, mut outputs) =
            (Vec::new(), Totals::new(self.width()), Vec::new());
        let mut node = 0;
        while node < self.len() {
            let split = self.split(node).filter(|_| !is_cut(node)).cloned();
            let next = if split.is_some() { node + 1 } else { self.subtree(node).end };
            nodes.push(Node { stats: *self.stats(node), split });
            totals.extend_from(&self.totals, node..node + 1);
            outputs.extend_from_slice(self.outputs.get(self.slot(node)).unwrap_or_default());
            node = next;
        }
        Self { ends: subtree_ends(&nodes), nodes, totals, outputs, task: self.task }
    }

    /// Visits, in preorder, every node that a row reaches, with the share of the row that gets
    /// there: 1 unless a missing value was blended. Shares multiply from the root down, in `float`.
    #[inline]
    pub fn walk(
        &self,
        float: Float,
        cell: impl Fn(ColumnId) -> f64,
        mut visit: impl FnMut(NodeId, f64),
    ) {
        let mut waiting = Vec::new();
        let mut next = Some((0, 1.0));
        while let Some((node, share)) = next {
            visit(node, share);
            next = match self.split(node).map(|split| split.route(&cell)) {
                None => waiting.pop(),
                Some(Route::One(branch)) => {
                    Some(((0..branch).fold(node + 1, |child, _| self.ends[child] as NodeId), share))
                }
                Some(Route::Shared(shares)) => {
                    let first = waiting.len();
                    let taken = self.children(node).zip(shares).filter(|(_, part)| **part > 0.0);
                    waiting.extend(taken.map(|(child, part)| (child, float.round(share * part))));
                    waiting[first..].reverse();
                    waiting.pop()
                }
            };
        }
    }

    /// The answer for a row: from 0, each leaf reached adds share × output, all in `float`.
    #[inline]
    pub fn answer(&self, float: Float, cell: impl Fn(ColumnId) -> f64, answer: &mut [f64]) {
        answer.fill(0.0);
        self.walk(float, cell, |node, share| {
            if self.is_leaf(node) {
                for (sum, &output) in answer.iter_mut().zip(&*self.output(node)) {
                    *sum = float.round(*sum + float.round(share * float.round(output)));
                }
            }
        });
    }

    fn slot(&self, node: NodeId) -> Range<usize> {
        let width = self.width();
        node * width..(node + 1) * width
    }
}

fn normalise(weights: &mut [f64]) {
    let total: f64 = weights.iter().sum();
    weights.iter_mut().for_each(|weight| *weight /= total);
}

fn subtree_ends(nodes: &[Node]) -> Vec<u32> {
    let mut ends = vec![0; nodes.len()];
    for (id, node) in nodes.iter().enumerate().rev() {
        let branches = node.split.as_ref().map_or(0, |split| split.branches);
        ends[id] = (0..branches).fold(id as u32 + 1, |child, _| ends[child as usize]);
    }
    ends
}
