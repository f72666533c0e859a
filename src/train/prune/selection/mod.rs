//! Choosing a step's parameter by the loss on held-out rows.

pub(super) mod losses;
mod nested;
mod scores;

pub(super) use losses::LossSum;
pub(super) use nested::{NestedPrunings, drop_in};
pub(super) use scores::{Scores, in_each_fold, winner};
