//! Decides the type of each column, and converts its cells.

pub(super) mod bad_cell;
pub(super) mod convert;
pub(super) mod profile;
pub(super) mod target;
pub(super) mod totals;
