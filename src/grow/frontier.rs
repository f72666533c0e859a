//! The order in which nodes split, and the rules that stop them.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use crate::model::{Node, Split, Stats};
use crate::plan::Stop;

/// Sizes are sums of fractions of rows, so they reach a bound with this much to spare.
pub(super) const SIZE_SLACK: f64 = 1e-6;

/// Holds a tree's rows, and finds and makes its splits.
pub(super) trait Splitter {
    /// The rows of one node.
    type Part;
    /// A split that has been found and not yet made.
    type Found;

    /// Sums up a node, appends its totals, and says whether its rows' targets differ.
    fn examine(&mut self, part: &Self::Part, totals: &mut Vec<f64>) -> (Stats, bool);

    /// The best split of the node last examined, and the summed impurity that it removes.
    fn search(&mut self, part: &mut Self::Part) -> Option<(Self::Found, f64)>;

    /// Makes a split, and appends a part for each branch. `is_last` says that none will be searched.
    fn divide(
        &mut self,
        part: Self::Part,
        found: Self::Found,
        is_last: bool,
        parts: &mut Vec<Self::Part>,
    ) -> Split;

    /// How many children a split would have.
    fn branches(found: &Self::Found) -> usize;

    /// Says that every part made after this one is finished with.
    fn resume(&mut self, _part: &Self::Part) {}

    /// Takes back the part of a node that stays a leaf.
    fn finish(&mut self, _part: Self::Part) {}
}

/// Grows a tree. Returns its nodes in preorder, and their totals.
pub(super) fn grow<S: Splitter>(
    splitter: &mut S,
    root: S::Part,
    stop: &Stop,
) -> (Vec<Node>, Vec<f64>) {
    let mut growth = Growth { splitter, stop, nodes: Vec::new(), totals: Vec::new() };
    match stop.max_leaves {
        None => growth.depth_first(root),
        Some(max_leaves) => growth.best_first(root, max_leaves),
    }
    (growth.nodes, growth.totals)
}

struct Growth<'a, S> {
    splitter: &'a mut S,
    stop: &'a Stop,
    nodes: Vec<Node>,
    totals: Vec<f64>,
}

impl<S: Splitter> Growth<'_, S> {
    /// Adds a leaf, and returns the split that the rules allow it.
    fn add_leaf(&mut self, part: &mut S::Part, depth: usize) -> Option<(S::Found, f64)> {
        let (stats, is_mixed) = self.splitter.examine(part, &mut self.totals);
        self.nodes.push(Node { stats, split: None });
        let Stop { min_samples_split, min_samples_leaf, min_impurity, min_gain, .. } = *self.stop;
        let may_split = is_mixed
            && !self.is_deepest(depth)
            && stats.rows + SIZE_SLACK
                >= min_samples_split.max(min_samples_leaf.saturating_mul(2)) as f64
            && (min_impurity == 0.0 || stats.impurity > min_impurity);
        let least_gain = min_gain * self.nodes[0].stats.weight;
        may_split
            .then(|| self.splitter.search(part))?
            .filter(|(_, gain)| min_gain == 0.0 || *gain >= least_gain)
    }

    fn is_deepest(&self, depth: usize) -> bool {
        self.stop.max_depth.is_some_and(|max_depth| depth >= max_depth)
    }

    fn depth_first(&mut self, root: S::Part) {
        let (mut waiting, mut children) = (vec![(root, 0)], Vec::new());
        while let Some((mut part, depth)) = waiting.pop() {
            self.splitter.resume(&part);
            if let Some((found, _)) = self.add_leaf(&mut part, depth) {
                let (node, is_last) = (self.nodes.len() - 1, self.is_deepest(depth + 1));
                self.nodes[node].split =
                    Some(self.splitter.divide(part, found, is_last, &mut children));
                waiting.extend(children.drain(..).rev().map(|child| (child, depth + 1)));
            } else {
                self.splitter.finish(part);
            }
        }
    }

    /// Always splits the leaf with the greatest gain, the oldest on a tie.
    fn best_first(&mut self, root: S::Part, max_leaves: usize) {
        let (mut queue, mut pending, mut first_child) = (BinaryHeap::new(), Vec::new(), Vec::new());
        let (mut parts, mut depth, mut leaves) = (vec![root], 0, 1);
        loop {
            for mut part in parts.drain(..) {
                let best = self.add_leaf(&mut part, depth);
                if let Some((_, gain)) = best {
                    // The bits of a positive float order as it does; the last few are rounding noise.
                    queue.push((
                        (gain.max(0.0).to_bits() + (1 << 15)) >> 16,
                        Reverse(pending.len()),
                    ));
                }
                pending.push(best.map(|(found, _)| (part, found, depth)));
                first_child.push(0);
            }
            let mut fitting = std::iter::from_fn(|| queue.pop())
                .filter_map(|(_, Reverse(node))| Some((node, pending[node].take()?)))
                .filter(|(_, (_, found, _))| leaves + S::branches(found) - 1 <= max_leaves);
            let Some((node, (part, found, parent_depth))) = fitting.next() else { break };
            leaves += S::branches(&found) - 1;
            depth = parent_depth + 1;
            first_child[node] = self.nodes.len();
            let is_last = self.is_deepest(depth);
            self.nodes[node].split = Some(self.splitter.divide(part, found, is_last, &mut parts));
        }
        self.put_in_preorder(&first_child);
    }

    fn put_in_preorder(&mut self, first_child: &[usize]) {
        let (mut nodes, totals) =
            (std::mem::take(&mut self.nodes), std::mem::take(&mut self.totals));
        let width = totals.len() / nodes.len();
        let mut waiting = vec![0];
        while let Some(node) = waiting.pop() {
            let split = nodes[node].split.take();
            let branches = split.as_ref().map_or(0, |split| split.branches as usize);
            waiting.extend((first_child[node]..first_child[node] + branches).rev());
            self.nodes.push(Node { stats: nodes[node].stats, split });
            self.totals.extend_from_slice(&totals[node * width..][..width]);
        }
    }
}
