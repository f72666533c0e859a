//! How many trees grow, and on which rows.

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Ensemble {
    /// Bagging is a forest whose nodes see every column.
    Forest(Forest),
    AdaBoost {
        trees: usize,
        learning_rate: f64,
    },
    GradientBoosting(Boosting),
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
