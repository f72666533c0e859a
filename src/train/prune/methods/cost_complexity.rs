//! Cost-complexity pruning (Breiman, Friedman, Olshen and Stone 1984): the smallest pruning that
//! minimises R(T) + α·L, where the risk R is a share of all rows.

use crate::data::Folds;
use crate::model::{NodeId, Tree};
use crate::plan::{Penalty, Risk, SelectBy};
use crate::train::prune::context::{Context, Pruned};
use crate::train::prune::selection::{NestedPrunings, Scores, drop_in, losses};

pub(crate) fn prune(tree: &Tree, penalty: Penalty, risk: Risk, context: Context) -> Pruned {
    let sequence = weakest_links(tree, risk);
    match penalty {
        Penalty::Alpha(alpha) => Pruned::at(sequence.cut_at(alpha), "alpha", alpha),
        Penalty::Cp(cp) => {
            let alpha = cp * risk_of(tree, 0, risk) / tree.stats(0).weight;
            Pruned::at(sequence.cut_at(alpha), "cp", cp)
        }
        Penalty::Chosen { by, one_standard_error } => {
            let alphas = sequence.thresholds();
            let scores = match by {
                SelectBy::Validation => sequence.scores_on_pruning_set(&alphas, context),
                SelectBy::CrossValidation { folds } => {
                    cross_validate(&alphas, risk, folds, context)
                }
            };
            sequence.choose("alpha", &alphas, scores, one_standard_error)
        }
    }
}

pub(crate) fn weakest_links(tree: &Tree, risk: Risk) -> NestedPrunings<'_> {
    NestedPrunings::by_weakest_link(tree, |node| gain(tree, node, risk))
}

pub(crate) fn gain(tree: &Tree, node: NodeId, risk: Risk) -> f64 {
    drop_in(tree, node, |node| risk_of(tree, node, risk))
}

fn risk_of(tree: &Tree, node: NodeId, risk: Risk) -> f64 {
    let stats = tree.stats(node);
    match risk {
        Risk::Error => stats.error,
        Risk::Impurity => stats.weight * stats.impurity,
    }
}

/// A member is best from its own α to the next, so the folds' trees are cut at the geometric mean.
fn cross_validate(alphas: &[f64], risk: Risk, count: usize, context: Context) -> Option<Scores> {
    let middles = alphas.windows(2).map(|pair| pair[0].sqrt() * pair[1].sqrt());
    let typical: Vec<_> = middles.chain([f64::INFINITY]).collect();
    let folds = Folds::new(context.train, count, context.plan.seed);
    let objective = context.objective();
    let scored_by = format!("{}-fold cross-validated {}", folds.len(), objective.name());
    Scores::cross_validated(&folds, &scored_by, context, |tree, held_out| {
        weakest_links(tree, risk).losses(&typical, &losses::as_leaves(tree, held_out, objective))
    })
}
