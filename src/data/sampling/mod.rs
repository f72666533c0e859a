//! Hold-outs, folds and bootstraps.

pub(super) mod bootstrap;
pub(super) mod folds;
pub(super) mod shuffle;
