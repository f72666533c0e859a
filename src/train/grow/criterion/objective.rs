//! What a split should lower.

use crate::plan::Criterion;

/// What a split should lower.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum SplitObjective {
    Impurity(Criterion),
    /// Boosting's loss, to the second order. A sample's target is −g/h and its weight is h.
    Newton {
        l2: f64,
        min_weight: f64,
    },
}

/// A row's weighted −g and h: the loss's first derivative, negated, and its second.
pub(crate) type Gradient = [f64; 2];
