//! Reduced-error pruning (Quinlan 1987), bottom-up as in Elomaa and Kääriäinen (2001): the smallest
//! pruning with the least loss on the pruning set. A node that none of its rows reach is cut.

use crate::model::Tree;
use crate::train::prune::context::Context;
use crate::train::prune::cuts::{at_most, cuts_where};
use crate::train::prune::selection::losses;

pub(crate) fn prune(tree: &Tree, context: Context) -> Tree {
    let Some(rows) = context.validation else { return tree.clone() };
    let losses = losses::as_leaves(tree, rows, context.objective());
    let is_cut = cuts_where(tree, |node| losses[node].sum, at_most);
    tree.pruned(|node| is_cut[node])
}
