//! Error-based pruning with grafting, also called subtree raising. Besides becoming a leaf, a node
//! may be replaced by its heaviest child's subtree, which then takes all of the node's rows.
//!
//! A graft's errors are estimated by sending down only the rows that the heaviest child lacks. If
//! missing values were blended at or below the node, their shares would change, so every row goes.
//!
//! At a regularised split of a wide category, the training rows did not simply follow their labels.
//! Sending them down again would make its leaves look purer than they are. So from such a split
//! down, nodes keep their counts and can only be cut, and a subtree that holds one is not raised.

use std::borrow::Cow;

use super::error_estimate::ErrorEstimator;
use crate::model::{Split, Tree};
use crate::train::prune::context::Context;
use crate::train::prune::editable::{EditableNode, EditableTree, Rerouted};
use crate::train::prune::routing::Portion;

pub(super) fn prune(tree: &Tree, estimator: &ErrorEstimator, context: Context) -> Tree {
    let tree = EditableTree::new(tree, context.train);
    let mut grafter = Grafter { tree, subtrees: Vec::new(), estimator };
    let mut waiting = vec![Visit::Down(0)];
    let schema = &context.train.data.schema;
    let is_regularised = |split: &Split| context.plan.growing.regularises(schema, split.column);
    while let Some(visit) = waiting.pop() {
        grafter.subtrees.resize(grafter.tree.nodes.len(), Subtree::default());
        match visit {
            Visit::Down(node)
                if grafter.tree.nodes[node].split.as_ref().is_some_and(is_regularised) =>
            {
                let errors = grafter.cut_only(node);
                let is_regularised = grafter.tree.nodes[node].split.is_some();
                grafter.subtrees[node] = Subtree { errors, blends: false, is_regularised };
            }
            Visit::Down(node) => {
                grafter.tree.hand_down(node);
                waiting.push(Visit::Up(node));
                waiting.extend(grafter.tree.nodes[node].children.iter().copied().map(Visit::Down));
            }
            Visit::Up(node) => waiting.extend(grafter.decide(node)),
        }
    }
    grafter.tree.into_tree(context)
}

enum Visit {
    Down(usize),
    Up(usize),
}

/// What is known of a subtree once it has been pruned.
#[derive(Clone, Copy, Default)]
struct Subtree {
    /// The sum of its leaves' estimated errors.
    errors: f64,
    /// Whether some row's missing value is blended in it.
    blends: bool,
    /// Whether it holds a regularised split.
    is_regularised: bool,
}

struct Grafter<'a> {
    tree: EditableTree<'a>,
    /// By node.
    subtrees: Vec<Subtree>,
    estimator: &'a ErrorEstimator<'a>,
}

impl Grafter<'_> {
    /// Keeps, cuts or replaces a node whose children are pruned. A replacement is pruned again.
    fn decide(&mut self, node: usize) -> Option<Visit> {
        self.tree.recount(node);
        let EditableNode { children, class_weights, rows, .. } = &self.tree.nodes[node];
        let leaf = Subtree { errors: self.estimator.of_leaf(class_weights), ..Subtree::default() };
        let by_weight =
            |&a: &usize, &b: &usize| self.tree.weight(a).total_cmp(&self.tree.weight(b));
        let Some(heaviest) = children.iter().copied().max_by(by_weight) else {
            self.subtrees[node] = leaf;
            return None;
        };
        let blends_here = !rows.is_empty();
        let below = children.iter().map(|&child| self.subtrees[child]);
        let kept = Subtree {
            errors: below.clone().map(|child| child.errors).sum(),
            blends: blends_here || below.clone().any(|child| child.blends),
            is_regularised: below.clone().any(|child| child.is_regularised),
        };

        let of_heaviest = self.tree.gather(node, heaviest);
        let (rows, margin) = (&self.tree.nodes[node].rows, self.estimator.margin());
        let limit = kept.errors + margin;
        let grafted = if self.tree.nodes[heaviest].split.is_none() {
            leaf.errors
        } else if self.subtrees[heaviest].is_regularised {
            f64::INFINITY
        } else if blends_here || self.subtrees[heaviest].blends {
            self.errors_with(heaviest, rows, false, limit)
        } else {
            self.errors_with(heaviest, &rows[of_heaviest..], true, limit)
        };

        if leaf.errors <= kept.errors.min(grafted) + margin {
            self.tree.make_leaf(node);
            self.subtrees[node] = leaf;
        } else if grafted <= limit {
            self.tree.raise(node, heaviest);
            return Some(Visit::Down(node));
        } else {
            self.subtrees[node] = kept;
        }
        None
    }

    /// Prunes the subtree at `top` by the counts that it has, and returns its estimated errors.
    fn cut_only(&mut self, top: usize) -> f64 {
        let mut parents_first = vec![top];
        let mut next = 0;
        while let Some(&node) = parents_first.get(next) {
            parents_first.extend(&self.tree.nodes[node].children);
            next += 1;
        }
        for node in parents_first.into_iter().rev() {
            let EditableNode { children, class_weights, .. } = &self.tree.nodes[node];
            let as_leaf = self.estimator.of_leaf(class_weights);
            let below: f64 = children.iter().map(|&child| self.subtrees[child].errors).sum();
            let is_cut = children.is_empty() || as_leaf <= below + self.estimator.margin();
            self.subtrees[node].errors = if is_cut { as_leaf } else { below };
            if is_cut {
                self.tree.make_leaf(node);
            }
        }
        self.subtrees[top].errors
    }

    /// The estimated errors of the subtree at `top` if it had `rows`, either in addition to its
    /// own or in their place. More rows never lower the estimate, so it stops once past `limit`.
    fn errors_with(&self, top: usize, rows: &[Portion], keeps_own: bool, limit: f64) -> f64 {
        let counted = |node: Option<usize>| node.filter(|_| keeps_own);
        let mut errors = counted(Some(top)).map_or(0.0, |top| self.subtrees[top].errors);
        let mut class_weights = self.tree.nodes[top].class_weights.clone();
        let mut waiting = vec![(Some(top), Cow::Borrowed(rows))];
        while let Some((node, rows)) = waiting.pop().filter(|_| errors <= limit) {
            if let Some(EditableNode { split: Some(split), children, .. }) =
                node.map(|node| &self.tree.nodes[node])
            {
                let Rerouted { children, mut partition, .. } =
                    self.tree.reroute(split, children, &rows);
                if !partition.blended.is_empty() {
                    let held = |branch: usize| {
                        counted(children[branch]).map_or(0.0, |child| self.tree.weight(child))
                    };
                    partition.blend(&partition.known_shares(held));
                }
                let branches = children.into_iter().zip(partition.branches);
                let reached = branches.filter(|(_, rows)| !rows.is_empty());
                waiting.extend(reached.map(|(child, rows)| (child, Cow::Owned(rows))));
                continue;
            }
            class_weights.fill(0.0);
            if let Some(leaf) = counted(node) {
                class_weights.copy_from_slice(&self.tree.nodes[leaf].class_weights);
                errors -= self.subtrees[leaf].errors;
            }
            self.tree.add_classes(&rows, &mut class_weights);
            errors += self.estimator.of_leaf(&class_weights);
        }
        errors
    }
}
