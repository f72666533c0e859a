//! How one tree grows.

use super::Criterion;
use crate::data::ColumnId;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Growing {
    pub algorithm: Algorithm,
    /// CHAID and ctree split by their own tests, and only report this.
    pub criterion: Criterion,
    pub missing: MissingPolicy,
    pub stop: Stop,
    pub max_bins: Option<usize>,
    /// Ordered columns that the value, or the second of two classes' probability, must follow.
    pub monotone: Vec<(ColumnId, Direction)>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Algorithm {
    Cart,
    Id3,
    C45,
    C50 { winnow: bool },
    Chaid { alpha: f64, alpha_merge: f64 },
    Ctree { alpha: f64 },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum MissingPolicy {
    /// Gaps take the branch that scores best.
    Learn,
    /// Splits are scored on the known rows, and gaps follow other columns.
    Surrogate,
    /// Splits are scored on the known rows, and a gap goes down every branch.
    Fractional,
    /// A gap is one more value.
    Category,
    /// Splits are scored on the known rows, and gaps take the largest branch.
    Majority,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Stop {
    pub max_depth: Option<usize>,
    pub min_samples_split: usize,
    pub min_samples_leaf: usize,
    pub max_leaves: Option<usize>,
    pub min_impurity: f64,
    pub min_gain: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Direction {
    Increasing,
    Decreasing,
}

impl Growing {
    #[inline]
    pub fn direction(&self, column: ColumnId) -> Option<Direction> {
        self.monotone
            .iter()
            .find(|(constrained, _)| *constrained == column)
            .map(|(_, direction)| *direction)
    }
}
