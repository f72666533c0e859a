//! Pruning and shrinkage: one file per method.
//!
//! In the methods' formulas n(t) is a node's training weight, e(t) its training loss as a leaf,
//! T its subtree, L that subtree's non-empty leaves and N the root's weight.
//!
//! Steps compose in any order. Cutting keeps every remaining node's output, so a pruner after a
//! shrinker reads the same training counts, and scores the shrunk outputs on held-out rows. A
//! second shrinker shrinks the first one's outputs further.

mod cost_complexity;
mod critical_value;
mod error_based;
mod forest;
mod global;
mod graft;
mod hierarchical_shrinkage;
mod leaf_shrinkage;
mod min_plus;
mod minimum_error;
mod nested;
mod optimal;
mod pessimistic;
mod reduced_error;
mod routing;
mod selection;
mod shrinkage;
mod tally;
#[cfg(test)]
mod tests;

pub(crate) use forest::{shrink_forest, sum_reports};

use crate::data::{Draw, Rows, Task};
use crate::model::{NodeId, Selection, StepReport, Tree};
use crate::plan::{Loss, Plan, PruneStep};
use shrinkage::Shrinker;

/// What the steps may consult besides the tree.
#[derive(Clone, Copy)]
pub(crate) struct Context<'a> {
    pub plan: &'a Plan,
    /// The rows that the tree grew on.
    pub train: Rows<'a>,
    /// Present if a step needs a pruning set, unless the data is too small to spare one.
    pub validation: Option<Rows<'a>>,
    /// Grows an unpruned tree on other draws from the training data.
    pub grow: &'a (dyn Fn(&[Draw]) -> Tree + Sync),
}

impl<'a> Context<'a> {
    /// Boosting for classes grows regression trees, which the plan's loss does not judge.
    fn loss(&self) -> &'a Loss {
        match self.train.data.schema.task() {
            Task::Classification => &self.plan.loss,
            Task::Regression => &Loss::SquaredError,
        }
    }
}

/// What a step made, and how it chose.
struct Outcome {
    tree: Tree,
    parameter: Option<(&'static str, f64)>,
    selection: Option<Selection>,
}

impl Outcome {
    fn plain(tree: Tree) -> Self {
        Self { tree, parameter: None, selection: None }
    }

    fn at(tree: Tree, name: &'static str, value: f64) -> Self {
        Self { tree, parameter: Some((name, value)), selection: None }
    }
}

/// Applies `steps` in order.
pub(crate) fn prune(
    mut tree: Tree,
    steps: &[PruneStep],
    context: Context,
) -> (Tree, Vec<StepReport>) {
    let mut reports = Vec::new();
    let mut shrunk_by: Vec<(Shrinker, f64)> = Vec::new();
    for (position, &step) in steps.iter().enumerate() {
        let mut outcome = apply(step, &tree, &steps[..position], context);
        if let PruneStep::ErrorBased { graft: true, .. } = step {
            // Grafting recounts the nodes, which undoes their shrinkage.
            for &(shrinker, lambda) in &shrunk_by {
                shrinker.shrink(&mut outcome.tree, lambda);
            }
        }
        shrunk_by.extend(Shrinker::of(step).zip(outcome.parameter.map(|(_, lambda)| lambda)));
        reports.push(StepReport {
            method: step.name().to_owned(),
            leaves_before: tree.leaf_count(),
            leaves_after: outcome.tree.leaf_count(),
            error_before: tally::training_error(&tree, context.loss()),
            error_after: tally::training_error(&outcome.tree, context.loss()),
            parameter: outcome.parameter.map(|(name, value)| (name.to_owned(), value)),
            selection: outcome.selection,
        });
        tree = outcome.tree;
    }
    (tree, reports)
}

fn apply(step: PruneStep, tree: &Tree, earlier: &[PruneStep], context: Context) -> Outcome {
    match step {
        PruneStep::CostComplexity { penalty, risk } => {
            cost_complexity::prune(tree, penalty, risk, earlier, context)
        }
        PruneStep::ReducedError => Outcome::plain(reduced_error::prune(tree, context)),
        PruneStep::Pessimistic => Outcome::plain(pessimistic::prune(tree, context.loss())),
        PruneStep::MinimumError { m } => minimum_error::prune(tree, m, context),
        PruneStep::CriticalValue { threshold } => critical_value::prune(tree, threshold, context),
        PruneStep::ErrorBased { confidence, graft } => {
            let tree = error_based::prune(tree, confidence, graft, context);
            Outcome::at(tree, "confidence", confidence)
        }
        PruneStep::Global => Outcome::plain(global::prune(tree, context.loss())),
        PruneStep::Optimal(goal) => optimal::prune(tree, goal, context),
        PruneStep::HierarchicalShrinkage { lambda, trim, folds } => {
            let outcome = Shrinker::Hierarchical.apply(tree, lambda, folds, earlier, context);
            hierarchical_shrinkage::trim(outcome, trim)
        }
        PruneStep::LeafShrinkage { lambda, folds } => {
            Shrinker::Leaf.apply(tree, lambda, folds, earlier, context)
        }
    }
}

/// Sums that are equal on paper differ by less than this share of their size.
const ROUNDING: f64 = 1e-10;

/// `a <= b`, where rounding does not break a tie.
fn at_most(a: f64, b: f64) -> bool {
    a <= b + ROUNDING * b.abs()
}

/// Decides bottom-up which nodes to cut: those that `is_cut`, given their `charge` as a leaf and the
/// sum over the leaves left below them. With `at_most`, that is the smallest cheapest pruning.
fn cuts_where(
    tree: &Tree,
    mut charge: impl FnMut(NodeId) -> f64,
    is_cut: impl Fn(f64, f64) -> bool,
) -> Vec<bool> {
    let mut cuts = vec![true; tree.len()];
    let mut left = vec![0.0; tree.len()];
    for node in (0..tree.len()).rev() {
        let (as_leaf, below) = (charge(node), tree.children(node).map(|child| left[child]).sum());
        cuts[node] = tree.is_leaf(node) || is_cut(as_leaf, below);
        left[node] = if cuts[node] { as_leaf } else { below };
    }
    cuts
}
