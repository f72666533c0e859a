//! The criteria: what a node's rows add up to, and how much a cut gains.

mod chi_squared;
mod classes;
mod median;
mod objective;
mod pairs;
mod scorer;
mod sums;
mod x_log_x;

pub(crate) use self::chi_squared::{ChiSquaredScorer, pearson};
pub(crate) use self::classes::{ClassRule, ClassScorer, Gini, Majority};
pub(crate) use self::median::{MedianScorer, median};
pub(crate) use self::objective::{Gradient, SplitObjective};
pub(crate) use self::pairs::{Newton, PairScorer, Poisson, Purity, Variance};
pub(crate) use self::scorer::{BinScorer, SplitScorer};
pub(crate) use self::sums::{NodeSums, SumLayout, add_sums};
pub(crate) use self::x_log_x::XLogX;
