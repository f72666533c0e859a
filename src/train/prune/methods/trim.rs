//! Trimming, which is this project's addition to hierarchical shrinkage. Deep splits move the
//! shrunk outputs so little that most can go. They are cut, weakest link first, until their summed
//! effect reaches a set share of the loss.

use crate::model::{NodeId, Tree};
use crate::train::prune::context::Pruned;
use crate::train::prune::selection::{NestedPrunings, winner};

/// Trims a shrunk tree by `share` of its cross-validated loss, if it has one. Where the data is mostly
/// noise, that would be much of what the tree explains, so the share is of whichever is less.
pub(crate) fn trim(shrunk: Pruned, share: f64) -> Pruned {
    let Some(selection) = shrunk.selection.as_ref().filter(|_| share > 0.0) else { return shrunk };
    let effect = |node| effect(&shrunk.tree, node);
    let explained: f64 = (0..shrunk.tree.len()).map(effect).sum();
    let budget = share * winner(selection).error.min(explained);
    let tree = NestedPrunings::by_weakest_link(&shrunk.tree, effect).cut_within(budget, effect);
    Pruned { tree, ..shrunk }
}

/// The mean, over all training rows, of the squared change that a split makes to the output.
fn effect(tree: &Tree, node: NodeId) -> f64 {
    let of_child = |child| {
        let changes = tree.output(child).iter().zip(tree.output(node)).map(|(new, old)| new - old);
        tree.stats(child).weight * changes.map(|change| change * change).sum::<f64>()
    };
    tree.children(node).map(of_child).sum::<f64>() / tree.stats(0).weight
}
