//! Error-based pruning (Quinlan 1993), with the margins of Weka's J48. A node is cut if its
//! estimated errors as a leaf are no more than the sum of those of the leaves below it.

use super::error_estimate::ErrorEstimator;
use super::graft;
use crate::model::{NodeId, Tree};
use crate::train::prune::context::Context;
use crate::train::prune::cuts::cuts_where;

/// A subtree must save more than this many training errors to be considered at all.
const LEAST_SAVING: f64 = 0.001;

pub(crate) fn prune(tree: &Tree, confidence: f64, graft: bool, context: Context) -> Tree {
    let estimator = ErrorEstimator::new(tree, confidence, &context.plan.loss);
    let useful = without_useless_splits(tree, &estimator);
    if graft {
        graft::prune(&useful, &estimator, context)
    } else {
        cut_bottom_up(&useful, estimator.margin(), |node| estimator.of_leaf(&useful.totals(node)))
    }
}

pub(crate) fn without_useless_splits(tree: &Tree, estimator: &ErrorEstimator) -> Tree {
    cut_bottom_up(tree, LEAST_SAVING * estimator.unit, |node| tree.stats(node).error)
}

/// Cuts each node whose `errors` are within `margin` of those of what is left of its subtree.
fn cut_bottom_up(tree: &Tree, margin: f64, errors: impl Fn(NodeId) -> f64) -> Tree {
    let is_cut = cuts_where(tree, errors, |as_leaf, below| as_leaf <= below + margin);
    tree.pruned(|node| is_cut[node])
}
