//! Trimming, which is this project's addition to hierarchical shrinkage. Deep splits move the
//! shrunk outputs so little that most can go. They are cut, weakest link first, until their summed
//! effect reaches a set share of the loss.

use crate::model::{NodeId, Tree};
use crate::train::prune::context::{Context, Pruned};
use crate::train::prune::objective::Objective;
use crate::train::prune::selection::{NestedPrunings, winner};

/// Trims a shrunk tree by `share` of its cross-validated loss, if it has one. Where the data is
/// mostly noise, that would be much of what the tree explains, so the share is of whichever is less.
pub(crate) fn trim(shrunk: Pruned, share: f64, context: Context) -> Pruned {
    let Some(selection) = shrunk.selection.as_ref().filter(|_| share > 0.0) else { return shrunk };
    let (tree, objective) = (&shrunk.tree, context.objective());
    let effects: Vec<_> = (0..tree.len()).map(|node| effect(tree, node, objective)).collect();
    let budget = share * winner(selection).error.min(effects.iter().sum());
    let effect = |node: NodeId| effects[node];
    Pruned {
        tree: NestedPrunings::by_weakest_link(tree, effect).cut_within(budget, effect),
        ..shrunk
    }
}

/// By how much the mean loss would rise without a split, if the shrunk outputs were the truth.
fn effect(tree: &Tree, node: NodeId, objective: Objective) -> f64 {
    let of_child = |child| {
        tree.stats(child).weight * objective.distance(tree.output(child), tree.output(node))
    };
    tree.children(node).map(of_child).sum::<f64>() / tree.stats(0).weight
}
