//! Decides the type of each column, converts its cells, and refuses what should not be learnt from.

mod bad_cell;
mod convert;
mod profile;
pub(super) mod suspects;
pub(super) mod target;
mod times;
pub(super) mod totals;

pub(super) use convert::{Converter, RowStatus, Unseen};
pub(super) use profile::ColumnProfile;
