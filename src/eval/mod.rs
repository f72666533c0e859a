//! Measuring and explaining a model.

#[cfg(feature = "cli")]
pub(crate) mod compare;
pub(crate) mod constant;
pub(crate) mod decision;
pub(crate) mod explain;
pub(crate) mod metrics;
pub(crate) mod outer;
pub(crate) mod require;
pub(crate) mod tune;
