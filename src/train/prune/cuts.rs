//! Deciding which nodes become leaves, so that rounding never breaks a tie.

use crate::model::{NodeId, Tree};

/// Sums that are mathematically equal differ by less than this share of their size.
pub(super) const ROUNDING: f64 = 1e-10;

/// `a <= b`, allowing for rounding.
pub(super) fn at_most(a: f64, b: f64) -> bool {
    a <= b + ROUNDING * b.abs()
}

/// Decides bottom-up which nodes to cut. `is_cut` is given a node's `loss` as a leaf, and the sum
/// of the losses of the leaves that are left below it. With [`at_most`], the result is the
/// smallest pruning that has the least loss.
pub(super) fn cuts_where(
    tree: &Tree,
    mut loss: impl FnMut(NodeId) -> f64,
    is_cut: impl Fn(f64, f64) -> bool,
) -> Vec<bool> {
    let mut cuts = vec![true; tree.len()];
    let mut left = vec![0.0; tree.len()];
    for node in (0..tree.len()).rev() {
        let (as_leaf, below) = (loss(node), tree.children(node).map(|child| left[child]).sum());
        cuts[node] = tree.is_leaf(node) || is_cut(as_leaf, below);
        left[node] = if cuts[node] { as_leaf } else { below };
    }
    cuts
}
