//! How one tree grows.

use super::{Criterion, Lookahead};
use crate::data::{ColumnId, Schema};

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Growing {
    pub algorithm: Algorithm,
    /// CHAID and ctree split by their own tests, and only report this.
    pub criterion: Criterion,
    pub missing: MissingPolicy,
    pub categories: Categories,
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
    Lookahead(Lookahead),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum MissingPolicy {
    /// Missing values take the branch that scores best.
    Learn,
    /// Splits are scored on the known rows, and missing values follow other columns.
    Surrogate,
    /// Splits are scored on the known rows, and a missing value goes down every branch.
    Fractional,
    /// A missing value is one more value.
    Category,
    /// Splits are scored on the known rows, and missing values take the largest branch.
    Majority,
}

/// How a category with many labels is divided in two.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Categories {
    /// By an order fitted out of fold, or by a subset that is charged for its choice.
    Regularised,
    /// By the subset that fits the training rows best.
    Exact,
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

impl MissingPolicy {
    /// Whether missing values choose their own branch.
    pub fn learns(self) -> bool {
        matches!(self, Self::Learn | Self::Category)
    }
}

impl Growing {
    /// A category with no more labels than this is always searched exactly.
    pub const MOST_LABELS_EXACT: usize = 10;

    /// Whether the splits on a column are regularised. Training rows may then have taken another
    /// branch than their label does, so replaying them does not give the nodes' statistics.
    pub fn regularises(&self, schema: &Schema, column: ColumnId) -> bool {
        let kind = &schema.columns[column].kind;
        self.categories == Categories::Regularised
            && !kind.is_ordered()
            && kind.level_count().is_some_and(|count| count > Self::MOST_LABELS_EXACT)
    }

    #[inline]
    pub fn direction(&self, column: ColumnId) -> Option<Direction> {
        self.monotone
            .iter()
            .find(|(constrained, _)| *constrained == column)
            .map(|(_, direction)| *direction)
    }
}
