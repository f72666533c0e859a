//! How many trees grow, and on which rows.

use super::{Algorithm, Backfitting, Growing};
use crate::data::{Dataset, Task};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Ensemble {
    /// Bagging is a forest whose nodes see every column.
    Forest(Forest),
    AdaBoost {
        trees: usize,
        learning_rate: f64,
    },
    GradientBoosting(Boosting),
    Backfitting(Backfitting),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Forest {
    pub trees: usize,
    pub max_features: MaxFeatures,
    pub vote: Vote,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Boosting {
    /// Rounds. With more than two classes a round adds a tree per class.
    pub trees: usize,
    pub learning_rate: f64,
    pub l2: f64,
    /// The least sum of second derivatives in a child.
    pub min_child_weight: f64,
    /// The share of rows that each round draws.
    pub subsample: f64,
    pub max_features: MaxFeatures,
    /// Stop after this many rounds without a better loss on the pruning set.
    pub early_stopping: Option<usize>,
}

/// How many columns each node draws.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum MaxFeatures {
    Sqrt,
    Log2,
    Count(usize),
    Share(f64),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Vote {
    Soft,
    Majority,
}

impl Boosting {
    /// Numbers are binned by default if there are more rows than this.
    const MOST_ROWS_EXACT: usize = 10_000;

    /// For a target with this many classes, or 1 for a number.
    pub fn defaults(classes: usize) -> Self {
        Self {
            trees: 100,
            // Softmax takes half steps, because every class's score moves in the same round.
            learning_rate: if classes > 2 { 0.2 } else { 0.1 },
            l2: 2.0,
            min_child_weight: 1.0,
            subsample: 0.8,
            max_features: MaxFeatures::ALL,
            early_stopping: None,
        }
    }

    /// How the trees grow by default. They fit numbers, whatever the target. `is_sized` says that
    /// the spec limits their depth or leaves, and so needs no other limit.
    pub fn growing(data: Option<&Dataset>, is_sized: bool) -> Growing {
        let mut growing = Algorithm::Cart.defaults(Task::Regression);
        if !is_sized {
            (growing.stop.max_depth, growing.stop.max_leaves) = (Some(10), Some(31));
        }
        if let Some(data) = data {
            // A tiny table must still be able to split.
            growing.stop.min_samples_leaf = (data.total_size() as usize / 50).clamp(1, 10);
            growing.max_bins = (data.len() > Self::MOST_ROWS_EXACT).then_some(255);
        }
        growing
    }
}

impl MaxFeatures {
    pub const ALL: Self = Self::Share(1.0);

    pub fn of(self, columns: usize) -> usize {
        let count = match self {
            Self::Sqrt => columns.isqrt(),
            Self::Log2 => columns.max(1).ilog2() as usize,
            Self::Count(count) => count,
            Self::Share(share) => (share * columns as f64) as usize,
        };
        count.max(1).min(columns)
    }
}
