//! Each algorithm's classic defaults, and the settings that have a meaning for it.

use super::{Algorithm, Categories, Criterion, Growing, MissingPolicy, Stop};
use crate::data::Task;

impl Algorithm {
    pub fn name(self) -> &'static str {
        match self {
            Self::Cart => "cart",
            Self::Id3 => "id3",
            Self::C45 => "c45",
            Self::C50 { .. } => "c50",
            Self::Chaid { .. } => "chaid",
            Self::Ctree { .. } => "ctree",
            Self::Lookahead(_) => "lookahead",
        }
    }

    pub fn handles(self, task: Task) -> bool {
        task == Task::Classification || !matches!(self, Self::C45 | Self::C50 { .. })
    }

    /// Whether `model.max_bins` has a meaning.
    pub fn takes_bins(self) -> bool {
        matches!(self, Self::Cart | Self::Chaid { .. })
    }

    /// The values that `model.criterion` may take, of either task.
    pub fn criteria(self) -> &'static [Criterion] {
        use Criterion::{AbsoluteError, Entropy, Error, GainRatio, Gini, Poisson, SquaredError};
        match self {
            Self::Cart => &[Gini, Entropy, GainRatio, Error, SquaredError, AbsoluteError, Poisson],
            Self::Id3 => &[Entropy, GainRatio, Gini, Error, SquaredError, AbsoluteError, Poisson],
            Self::C45 | Self::C50 { .. } => &[GainRatio, Entropy, Gini, Error],
            Self::Chaid { .. } | Self::Ctree { .. } => &[],
            Self::Lookahead(_) => &[Gini, Error, SquaredError],
        }
    }

    /// The values that `model.missing` may take, the default first. Surrogates need two-way splits.
    pub fn missing_policies(self) -> &'static [MissingPolicy] {
        use MissingPolicy::{Category, Fractional, Learn, Majority, Surrogate};
        match self {
            Self::Cart => &[Learn, Surrogate, Fractional, Category, Majority],
            Self::Id3 | Self::Chaid { .. } => &[Category, Fractional, Learn, Majority],
            Self::C45 | Self::C50 { .. } => &[Fractional, Category, Learn, Majority],
            Self::Ctree { .. } => &[Majority, Surrogate, Fractional, Learn, Category],
            Self::Lookahead(_) => &[Learn],
        }
    }

    pub fn defaults(self, task: Task) -> Growing {
        let (max_depth, min_samples_split, min_samples_leaf) = match self {
            Self::Cart | Self::Id3 | Self::Lookahead(_) => (None, 2, 1),
            Self::C45 | Self::C50 { .. } => (None, 2, 2),
            Self::Chaid { .. } => (Some(3), 100, 50),
            Self::Ctree { .. } => (None, 20, 7),
        };
        let fallback =
            if task == Task::Regression { Criterion::SquaredError } else { Criterion::Gini };
        Growing {
            algorithm: self,
            criterion: self
                .criteria()
                .iter()
                .copied()
                .find(|c| c.task() == task)
                .unwrap_or(fallback),
            missing: self.missing_policies()[0],
            stop: Stop {
                max_depth,
                min_samples_split,
                min_samples_leaf,
                max_leaves: None,
                min_impurity: 0.0,
                min_gain: 0.0,
            },
            categories: if self == Self::Cart {
                Categories::Regularised
            } else {
                Categories::Exact
            },
            max_bins: None,
            monotone: Vec::new(),
        }
    }
}
