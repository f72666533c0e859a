//! Where the algorithms differ: how each chooses a node's split, and what it does with a grown tree.

use super::node::{NodeRows, Scratch};
use super::{Candidate, Grower, cart};
use crate::data::{ColumnId, Draw};
use crate::model::{Surrogate, Tree};

/// The split that the plan's algorithm chooses among `columns`; ties go to the earlier. Columns
/// found to have one value are added to `constant`, and are not offered to the node's descendants.
#[inline]
pub(super) fn search(
    node: &NodeRows,
    columns: &[ColumnId],
    scratch: &mut Scratch,
    constant: &mut Vec<ColumnId>,
) -> Option<Candidate> {
    cart::search(node, columns, scratch, constant)
}

/// The tests on others of `columns` that best mimic a two-way split.
pub(super) fn surrogates(
    _node: &NodeRows,
    _primary: &Candidate,
    _columns: &[ColumnId],
    _scratch: &mut Scratch,
) -> Box<[Surrogate]> {
    Box::new([])
}

/// Grows a tree, with whatever the algorithm does before and after. `grow` takes the rows and the
/// columns to use, in the order of `columns`.
pub(super) fn grow(
    _grower: &Grower,
    draws: &[Draw],
    columns: &[ColumnId],
    mut grow: impl FnMut(&[Draw], &[ColumnId]) -> Tree,
) -> Tree {
    grow(draws, columns)
}
