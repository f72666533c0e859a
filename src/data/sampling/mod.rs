//! Hold-outs, folds and bootstraps, none of which depends on the order of the rows in the file.

mod bootstrap;
pub(super) mod copies;
mod folds;
pub(super) mod keys;
mod shuffle;

pub(crate) use bootstrap::Bootstrap;
pub(crate) use folds::{Fold, Folds, hold_out};
