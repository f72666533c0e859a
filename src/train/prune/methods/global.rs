//! C5.0's last pass, as Kuhn and Johnson (2013) describe it: weakest links go while the training
//! loss stays within one standard error of what it was.

use super::cost_complexity::{gain, weakest_links};
use crate::model::Tree;
use crate::plan::{Loss, Risk};
use crate::train::prune::selection::{LossSum, losses};

pub(crate) fn prune(tree: &Tree, loss: &Loss) -> Tree {
    let weight = tree.stats(0).weight;
    let before: LossSum =
        tree.leaves().map(|leaf| losses::on_training_rows(tree, leaf, loss)).sum();
    let budget = before.standard_error(weight) / weight;
    weakest_links(tree, Risk::Error).cut_within(budget, |node| gain(tree, node, Risk::Error))
}
