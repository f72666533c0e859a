//! Puts the rows of an input together as a dataset.

pub(super) mod formulas;
pub(super) mod new_rows;
pub(super) mod pooling;
pub(super) mod roles;
pub(super) mod rows;
#[cfg(feature = "cli")]
pub(super) mod survey;
pub(super) mod training;
pub(super) mod weights;
