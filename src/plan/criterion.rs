//! Measures of a node's impurity.

use crate::data::Task;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Criterion {
    Gini,
    Entropy,
    /// Entropy's gain, divided by the entropy of the branches' weights.
    GainRatio,
    Error,
    SquaredError,
    AbsoluteError,
    Poisson,
}

impl Criterion {
    pub fn task(self) -> Task {
        match self {
            Self::Gini | Self::Entropy | Self::GainRatio | Self::Error => Task::Classification,
            Self::SquaredError | Self::AbsoluteError | Self::Poisson => Task::Regression,
        }
    }

    /// The impurity of a node that holds these class weights.
    pub fn impurity(self, class_weights: &[f64]) -> f64 {
        let total: f64 = class_weights.iter().sum();
        if total <= 0.0 {
            return 0.0;
        }
        let shares =
            class_weights.iter().filter(|&&weight| weight > 0.0).map(|weight| weight / total);
        match self {
            Self::Entropy | Self::GainRatio => shares.map(|p| p * libm::log2(1.0 / p)).sum(),
            Self::Error => 1.0 - shares.fold(0.0, f64::max),
            _ => shares.map(|p| p * (1.0 - p)).sum(),
        }
    }
}
