//! The search for a good tree of a given size, over binned features and integer sums.
//!
//! It grows thousands of trial trees for each one that it keeps, so it has a grower of its own,
//! which is coarser than `train::grow` and keeps no statistics. `docs/internals/sized-models.md`
//! explains the whole search.

mod context;
mod cuts;
mod greedy;
mod histogram;
mod lookahead;
mod matrix;
mod node;
mod refit;
mod resize;
mod sums;
#[cfg(test)]
mod tests;
mod two_levels;

pub(super) use self::context::{Limit, Search};
pub(super) use self::lookahead::Rivals;
pub(super) use self::matrix::{BinnedFeature, COARSE_MISSING, MISSING, Matrix, Ordering};
pub(super) use self::node::{CodeSet, Rule, SearchNode};
pub(super) use self::refit::Change;
pub(super) use self::sums::{Score, Targets};
