//! The `[budget]` table.

use serde::{Deserialize, Serialize};

use super::Plan;
use crate::support::error::Place;

/// What `[budget]` allows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct SizeLimits {
    pub nodes: Option<usize>,
    pub comparisons: Option<usize>,
    /// In bytes, on a Cortex-M0.
    pub flash: Option<usize>,
}

/// The `[budget]` table, and what the rest of the spec leaves to it.
#[derive(Clone, Debug)]
pub(crate) struct Budget {
    pub limits: SizeLimits,
    /// A plan for each kind of model to try; there is at least one. Their limits on leaves and depth
    /// are the spec's own, and the budget only lowers them.
    pub kinds: Vec<Plan>,
    /// Whether the spec gives `ensemble.trees`.
    pub has_fixed_trees: bool,
    /// Whether the spec gives `ensemble.learning_rate`.
    pub has_fixed_rate: bool,
    pub place: Place,
}
