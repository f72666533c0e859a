//! The settings of the learners that search for a model of a given size.

use crate::data::Schema;

/// How long a search runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Effort {
    /// Just enough to compare one kind and size of model with another.
    Draft,
    Full,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Lookahead {
    /// Whether the tree also learns from rows that an ensemble labels.
    pub teacher: bool,
    pub effort: Effort,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Backfitting {
    pub trees: usize,
    /// The penalty on leaf values. None: chosen on held-out rows.
    pub l2: Option<f64>,
    pub effort: Effort,
}

impl Lookahead {
    pub const DEFAULT: Self = Self { teacher: true, effort: Effort::Full };
}

impl Backfitting {
    pub const TREES: usize = 10;
    pub const LEAVES: usize = 16;

    /// The penalties worth trying, ascending. A class's rows have smaller Hessians than a number's.
    pub fn l2_candidates(schema: &Schema) -> [f64; 3] {
        match schema.width() {
            1 => [5.0, 30.0, 200.0],
            2 => [1.0, 6.0, 40.0],
            _ => [0.3, 1.5, 8.0],
        }
    }
}
