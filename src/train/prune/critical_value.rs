//! Critical-value pruning (Mingers 1987): a node is cut if no split at or below it lowers the
//! impurity, as a share of all rows, by more than a threshold.

use super::cost_complexity::gain;
use super::nested::Nested;
use super::{Context, Outcome};
use crate::model::Tree;
use crate::plan::Risk;

pub(super) fn prune(tree: &Tree, threshold: Option<f64>, context: Context) -> Outcome {
    let sequence = Nested::by_strongest_below(tree, |node| gain(tree, node, Risk::Impurity));
    if let Some(threshold) = threshold {
        return Outcome::at(sequence.cut_at(threshold), "threshold", threshold);
    }
    let thresholds = sequence.thresholds();
    let scores = sequence.scores_on_pruning_set(&thresholds, context);
    sequence.choose("threshold", &thresholds, scores, false)
}
