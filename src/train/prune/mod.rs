//! Pruning and shrinkage: a pipeline of steps, each of which takes a tree and returns a tree.
//!
//! Steps compose in any order. Cutting keeps every remaining node's output, so a pruner after a
//! shrinker reads the same training counts, and scores the shrunk outputs on held-out rows. A
//! second shrinker shrinks the first one's outputs further.

// Each module imports only those above it.
mod cuts;
mod objective;
mod routing;

mod context;

mod editable;

mod selection;

mod methods;

mod ensemble;

#[cfg(test)]
mod tests;

pub(crate) use self::context::Context;
use self::context::Pruned;
pub(crate) use self::ensemble::{shrink_forest, sum_reports};
pub(crate) use self::methods::min_plus::best_shares;
use self::methods::shrinkage::Shrinker;
use self::methods::{
    cost_complexity, critical_value, error_based, global, minimum_error, optimal, pessimistic,
    reduced_error, trim,
};
use crate::data::{Draw, Rows};
use crate::model::{StepReport, Tree};
use crate::plan::PruneStep;

/// Applies `steps` in order, to a tree that `context.grow` made.
pub(crate) fn prune(
    mut tree: Tree,
    steps: &[PruneStep],
    context: Context,
) -> (Tree, Vec<StepReport>) {
    let mut reports = Vec::new();
    let mut shrunk_by: Vec<(Shrinker, f64)> = Vec::new();
    for (position, &step) in steps.iter().enumerate() {
        // A cross-validated step must see, in each fold, a tree that has had the earlier steps.
        let grow = &|draws: &[Draw]| {
            let in_fold = Context { train: Rows { draws, ..context.train }, ..context };
            prune((context.grow)(draws), &steps[..position], in_fold).0
        };
        let mut pruned = apply(step, &tree, Context { grow, ..context });
        if let PruneStep::ErrorBased { graft: true, .. } = step {
            // Grafting recounts the nodes, which undoes their shrinkage.
            for &(shrinker, lambda) in &shrunk_by {
                shrinker.shrink(&mut pruned.tree, lambda);
            }
        }
        shrunk_by.extend(Shrinker::of(step).zip(pruned.parameter.map(|(_, lambda)| lambda)));
        let objective = context.objective();
        reports.push(StepReport {
            method: step.name().to_owned(),
            leaves_before: tree.leaf_count(),
            leaves_after: pruned.tree.leaf_count(),
            error_before: objective.training_error(&tree),
            error_after: objective.training_error(&pruned.tree),
            parameter: pruned.parameter.map(|(name, value)| (name.to_owned(), value)),
            selection: pruned.selection,
        });
        tree = pruned.tree;
    }
    (tree, reports)
}

fn apply(step: PruneStep, tree: &Tree, context: Context) -> Pruned {
    let folds = step.folds(context.train.draws.len()).unwrap_or_default();
    match step {
        PruneStep::CostComplexity { penalty, risk } => {
            cost_complexity::prune(tree, penalty, risk, context)
        }
        PruneStep::ReducedError => Pruned::plain(reduced_error::prune(tree, context)),
        PruneStep::Pessimistic => Pruned::plain(pessimistic::prune(tree, &context.plan.loss)),
        PruneStep::MinimumError { m } => minimum_error::prune(tree, m, context),
        PruneStep::CriticalValue { threshold } => critical_value::prune(tree, threshold, context),
        PruneStep::ErrorBased { confidence, graft } => {
            let tree = error_based::prune(tree, confidence, graft, context);
            Pruned::at(tree, "confidence", confidence)
        }
        PruneStep::Global => Pruned::plain(global::prune(tree, &context.plan.loss)),
        PruneStep::Optimal(goal) => optimal::prune(tree, goal, context),
        PruneStep::HierarchicalShrinkage { lambda, trim, .. } => {
            trim::trim(Shrinker::Hierarchical.apply(tree, lambda, folds, context), trim, context)
        }
        PruneStep::LeafShrinkage { lambda, .. } => {
            Shrinker::Leaf.apply(tree, lambda, folds, context)
        }
    }
}
