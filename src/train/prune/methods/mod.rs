//! One file per method.
//!
//! In the formulas, n(t) is a node's training weight, e(t) its training loss as a leaf, T its
//! subtree, L that subtree's non-empty leaves and N the root's weight.

pub(super) mod cost_complexity;
pub(super) mod critical_value;
pub(super) mod error_based;
pub(super) mod error_estimate;
pub(super) mod global;
mod graft;
mod hierarchical_shrinkage;
mod leaf_shrinkage;
pub(super) mod min_plus;
pub(super) mod minimum_error;
pub(super) mod optimal;
mod outline;
pub(super) mod pessimistic;
pub(super) mod reduced_error;
pub(super) mod shrinkage;
pub(super) mod trim;
