//! Pessimistic pruning (Quinlan 1987). Half an error is added to those of every leaf, so
//! E = e(T) + L/2. From the root down, a node is cut if e(t) + ½ ≤ E + √(E·(n − E)/n).
//!
//! With costs, the half error has the mean cost of a mistake with the leaf's answer, and the square
//! root becomes the standard error of the summed cost.

use crate::model::Tree;
use crate::plan::Loss;
use crate::train::prune::cuts::at_most;
use crate::train::prune::selection::{LossSum, losses};

pub(crate) fn prune(tree: &Tree, loss: &Loss) -> Tree {
    let prices = losses::prices(tree, loss);
    let as_leaf = |node| {
        let correction = if tree.stats(node).weight > 0.0 { 0.5 } else { 0.0 };
        let price = prices[loss.decide(&tree.totals(node))];
        losses::on_training_rows(tree, node, loss) + LossSum::of(correction, price)
    };
    let mut as_grown = vec![LossSum::default(); tree.len()];
    for node in (0..tree.len()).rev() {
        as_grown[node] = if tree.is_leaf(node) {
            as_leaf(node)
        } else {
            tree.children(node).map(|child| as_grown[child]).sum()
        };
    }
    tree.pruned(|node| {
        let margin = as_grown[node].standard_error(tree.stats(node).weight);
        at_most(as_leaf(node).sum, as_grown[node].sum + margin)
    })
}
