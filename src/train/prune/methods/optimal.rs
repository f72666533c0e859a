//! Optimal pruning (Bohanec and Bratko 1994; Almuallim 1996): the pruning with the least training
//! loss at every size, by dynamic programming over the ways to share leaves among children.
//!
//! Sizes count empty leaves too, since they take up code. A size that does no better than a smaller
//! one is never a candidate.

use std::collections::VecDeque;

use super::min_plus;
use crate::model::Tree;
use crate::plan::{Loss, SizeGoal};
use crate::train::prune::context::{Context, Pruned};
use crate::train::prune::cuts::{ROUNDING, at_most};
use crate::train::prune::selection::{LossSum, Scores, winner};

pub(crate) fn prune(tree: &Tree, goal: SizeGoal, context: Context) -> Pruned {
    let errors: Vec<_> = tree.nodes().iter().map(|node| node.stats.error).collect();
    match goal {
        SizeGoal::MaxLeaves(most) => {
            let optima = OptimalPrunings::of(tree, &errors, None, most);
            Pruned::at(optima.tree(optima.root.errors.len()), "max_leaves", most as f64)
        }
        SizeGoal::MinAccuracy(accuracy) => {
            Pruned::at(smallest_with(accuracy, tree, &context.plan.loss), "min_accuracy", accuracy)
        }
        SizeGoal::Validation => best_on_pruning_set(tree, &errors, context),
    }
}

/// If no pruning is that accurate, the smallest of the most accurate.
fn smallest_with(accuracy: f64, tree: &Tree, loss: &Loss) -> Tree {
    let misclassified = |node| {
        let answer = loss.decide(&tree.output(node));
        Loss::Misclassification.of_answer(&tree.totals(node), answer)
    };
    let errors: Vec<_> = (0..tree.len()).map(misclassified).collect();
    let optima = OptimalPrunings::of(tree, &errors, None, usize::MAX);
    let (weight, least) = (tree.stats(0).weight, &optima.root.errors);
    let too_small = least.partition_point(|error| !at_most(accuracy * weight, weight - error));
    optima.tree(least.len().min(too_small + 1))
}

fn best_on_pruning_set(tree: &Tree, errors: &[f64], context: Context) -> Pruned {
    let mut found = None;
    let scores = Scores::on_pruning_set(tree, context, |as_leaves| {
        let optima = found.insert(OptimalPrunings::of(tree, errors, Some(as_leaves), usize::MAX));
        optima.sizes().map(|size| optima.root.held_out[size - 1]).collect()
    });
    let Some((scores, optima)) = scores.zip(found) else { return Pruned::plain(tree.clone()) };
    let selection = scores.choose(optima.sizes().map(|size| (size as f64, size)), false);
    let size = winner(&selection).leaves;
    Pruned {
        selection: Some(selection),
        ..Pruned::at(optima.tree(size), "max_leaves", size as f64)
    }
}

/// The best prunings of a subtree, or of some siblings together, by how many spare leaves they may
/// use beyond one each. It ends at the least error.
struct ErrorCurve {
    errors: Vec<f64>,
    /// The same prunings' losses on the pruning set; empty without one.
    held_out: Vec<LossSum>,
    allocation: usize,
}

/// How to hand a curve's spare leaves down. The numbers are positions among the allocations.
enum Allocation {
    Leaf,
    /// The node is worth splitting with `from` spare leaves, and the split itself uses `uses`.
    Split {
        node: usize,
        from: usize,
        uses: usize,
        children: usize,
    },
    /// `first` takes `shares[spare]`, and `second` the rest.
    Pair {
        first: usize,
        second: usize,
        shares: Vec<u32>,
    },
}

struct OptimalPrunings<'a> {
    tree: &'a Tree,
    root: ErrorCurve,
    allocations: Vec<Allocation>,
}

struct CurveBuilder {
    most: usize,
    /// Whole errors differ by at least 1, which ends most searches at their first pair.
    errors_are_whole: bool,
    allocations: Vec<Allocation>,
}

impl<'a> OptimalPrunings<'a> {
    fn of(tree: &'a Tree, errors: &[f64], held_out: Option<&[LossSum]>, most: usize) -> Self {
        let errors_are_whole = errors.iter().all(|&error| error == f64::from(error as u32));
        let mut builder = CurveBuilder {
            most: most.max(1),
            errors_are_whole,
            allocations: vec![Allocation::Leaf],
        };
        let mut finished = Vec::new();
        let mut siblings = VecDeque::new();
        for node in (0..tree.len()).rev() {
            let mut curve = ErrorCurve {
                errors: vec![errors[node]],
                held_out: held_out.map(|sums| sums[node]).into_iter().collect(),
                allocation: 0,
            };
            if let Some(split) = tree.split(node) {
                let branches = split.branches as usize;
                // Pairing off in rounds keeps a split with thousands of branches cheap.
                siblings.extend(finished.drain(finished.len() - branches..));
                while let Some(first) = siblings.pop_front() {
                    match siblings.pop_front() {
                        Some(second) => {
                            siblings.push_back(builder.pair(first, second, errors[node]))
                        }
                        None => builder.allow_split(&mut curve, node, branches - 1, first),
                    }
                }
            }
            finished.push(curve);
        }
        Self { tree, root: finished.swap_remove(0), allocations: builder.allocations }
    }

    /// Descending, the sizes that do better than every smaller one.
    fn sizes(&self) -> impl Iterator<Item = usize> {
        let errors = &self.root.errors;
        (1..=errors.len()).rev().filter(|&n| n == 1 || !at_most(errors[n - 2], errors[n - 1]))
    }

    /// The best pruning with at most `leaves`.
    fn tree(&self, leaves: usize) -> Tree {
        let mut is_split = vec![false; self.tree.len()];
        let mut waiting = vec![(self.root.allocation, leaves - 1)];
        while let Some((allocation, spare)) = waiting.pop() {
            match self.allocations[allocation] {
                Allocation::Split { node, from, uses, children } if spare >= from => {
                    is_split[node] = true;
                    waiting.push((children, spare - uses));
                }
                Allocation::Pair { first, second, ref shares } => {
                    let share = shares[spare] as usize;
                    waiting.extend([(first, share), (second, spare - share)]);
                }
                _ => {}
            }
        }
        self.tree.pruned(|node| !is_split[node])
    }
}

impl CurveBuilder {
    fn pair(&mut self, a: ErrorCurve, b: ErrorCurve, parents_error: f64) -> ErrorCurve {
        match (a.errors.len(), b.errors.len()) {
            (_, 1) => return a.beside(&b),
            (1, _) => return b.beside(&a),
            _ => {}
        }
        let slack = if self.errors_are_whole { 0.999 } else { ROUNDING * parents_error };
        let shares = min_plus::best_shares(&a.errors, &b.errors, slack, self.most);
        let pairs = shares.iter().enumerate().map(|(k, &i)| (i as usize, k - i as usize));
        let errors = pairs.clone().map(|(i, j)| a.errors[i] + b.errors[j]).collect();
        let held_out = if a.held_out.is_empty() {
            Vec::new()
        } else {
            pairs.map(|(i, j)| a.held_out[i] + b.held_out[j]).collect()
        };
        self.allocations.push(Allocation::Pair {
            first: a.allocation,
            second: b.allocation,
            shares,
        });
        ErrorCurve { errors, held_out, allocation: self.allocations.len() - 1 }
    }

    /// Extends the curve of `node` as a leaf with the sizes at which its `children` do better.
    fn allow_split(
        &mut self,
        curve: &mut ErrorCurve,
        node: usize,
        uses: usize,
        children: ErrorCurve,
    ) {
        let affordable =
            &children.errors[..children.errors.len().min(self.most.saturating_sub(uses))];
        let Some(&least) = affordable.last() else { return };
        let first = affordable.partition_point(|&error| at_most(curve.errors[0], error));
        let last = affordable.partition_point(|&error| !at_most(error, least)).max(first);
        if first == affordable.len() {
            return;
        }
        let from = uses + first;
        curve.errors.resize(from, curve.errors[0]);
        curve.errors.extend_from_slice(&affordable[first..=last]);
        if let Some(&as_leaf) = curve.held_out.first() {
            curve.held_out.resize(from, as_leaf);
            curve.held_out.extend_from_slice(&children.held_out[first..=last]);
        }
        curve.allocation = self.allocations.len();
        self.allocations.push(Allocation::Split {
            node,
            from,
            uses,
            children: children.allocation,
        });
    }
}

impl ErrorCurve {
    /// Together with a sibling that has no use for spare leaves.
    fn beside(mut self, fixed: &Self) -> Self {
        self.errors.iter_mut().for_each(|error| *error += fixed.errors[0]);
        self.held_out.iter_mut().for_each(|loss| *loss += fixed.held_out[0]);
        self
    }
}
