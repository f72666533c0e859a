//! Critical-value pruning (Mingers 1987): a node is cut if no split at or below it lowers the
//! impurity, as a share of all rows, by more than a threshold.

use super::cost_complexity::gain;
use crate::model::Tree;
use crate::plan::Risk;
use crate::train::prune::context::{Context, Pruned};
use crate::train::prune::selection::NestedPrunings;

pub(crate) fn prune(tree: &Tree, threshold: Option<f64>, context: Context) -> Pruned {
    let sequence =
        NestedPrunings::by_strongest_below(tree, |node| gain(tree, node, Risk::Impurity));
    if let Some(threshold) = threshold {
        return Pruned::at(sequence.cut_at(threshold), "threshold", threshold);
    }
    let thresholds = sequence.thresholds();
    let scores = sequence.scores_on_pruning_set(&thresholds, context);
    sequence.choose("threshold", &thresholds, scores, false)
}
