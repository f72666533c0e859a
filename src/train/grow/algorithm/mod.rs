//! Where the algorithms differ: how each chooses a node's split, and what it does before and after
//! growing.
//!
//! Those with many branches start from a group per value (`groups`) and join some. ID3, C4.5 and
//! C5.0 then choose among the columns `by_gain`; CHAID and ctree choose by `significance`.

mod by_gain;
mod c45;
mod c50;
mod cart;
mod chaid;
mod ctree;
mod groups;
mod id3;
mod purity;
mod search;
mod significance;
mod surrogate;
#[cfg(test)]
mod tests;
mod winnow;

use self::search::Search;
use crate::data::{ColumnId, Dataset, Draw};
use crate::model::Tree;
use crate::plan::{Algorithm, Criterion, Growing};
use crate::train::grow::search::{Candidate, GrowContext, NodeRows, Scratch};
use crate::train::grow::splitter::Searches;

pub(super) const SEARCHES: Searches = Searches { split: search, surrogates: surrogate::surrogates };

/// The split that the plan's algorithm chooses among `columns`; ties go to the earlier. Columns
/// found to have one value are added to `constant`, and are not offered to the node's descendants.
#[inline]
fn search(
    node: &NodeRows,
    columns: &[ColumnId],
    scratch: &mut Scratch,
    constant: &mut Vec<ColumnId>,
) -> Option<Candidate> {
    let growing = &node.context.plan.growing;
    if growing.algorithm == Algorithm::Cart && growing.criterion != Criterion::GainRatio {
        return cart::search(node, columns, scratch, constant);
    }
    let search = Search { node, scratch, constant };
    match growing.algorithm {
        Algorithm::Chaid { alpha, alpha_merge } => {
            chaid::search(search, columns, alpha, alpha_merge)
        }
        Algorithm::Ctree { alpha } => ctree::search(search, columns, alpha),
        _ => by_gain::search(search, columns),
    }
}

/// Grows a tree, with whatever the algorithm does before and after. `grow` takes the rows and the
/// columns to use, in the order of `columns`.
pub(super) fn grow(
    context: &GrowContext,
    draws: &[Draw],
    columns: &[ColumnId],
    mut grow: impl FnMut(&[Draw], &[ColumnId]) -> Tree,
) -> Tree {
    let mut grow_collapsed =
        |draws: &[Draw], columns: &[ColumnId]| c45::collapsed(&grow(draws, columns));
    match context.plan.growing.algorithm {
        Algorithm::C50 { winnow: true } => {
            let kept = winnow::winnow(context, draws, columns, &mut grow_collapsed);
            grow_collapsed(draws, &kept)
        }
        Algorithm::C45 | Algorithm::C50 { .. } => grow_collapsed(draws, columns),
        _ => grow(draws, columns),
    }
}

/// What to encode in place of a column's values, if the algorithm has bins of its own.
pub(super) fn binned(growing: &Growing, data: &Dataset, column: ColumnId) -> Option<Vec<f64>> {
    let is_number = data.schema.columns[column].kind.level_count().is_none();
    (is_number && matches!(growing.algorithm, Algorithm::Chaid { .. }))
        .then(|| chaid::binned(data, column, growing.max_bins.unwrap_or(chaid::DEFAULT_BINS)))
}
