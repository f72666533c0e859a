//! What `[decision]` asks for.

use crate::support::error::Place;

#[derive(Clone, Debug)]
pub(crate) struct DecisionPlan {
    /// The class to find, of two.
    pub positive: usize,
    pub cutoff: Option<Cutoff>,
    pub calibrate: bool,
    /// How many folds give the predictions that a demand or a calibration is fitted on.
    pub folds: usize,
    /// Whether the spec has no `[[prune]]`, so that a step may be added.
    pub may_shrink: bool,
    /// The demand, or else the table, for errors that only training can find.
    pub place: Place,
}

/// Where the threshold comes from.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Cutoff {
    Fixed(f64),
    Chosen(Demand),
}

/// What the positive class's answers must achieve on new rows. At least one is given.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Demand {
    pub min_precision: Option<f64>,
    pub min_recall: Option<f64>,
}

impl DecisionPlan {
    pub const FOLDS: usize = 5;

    /// Whether anything is fitted, which takes predictions for rows that the model has not seen.
    pub fn needs_held_out_rows(&self) -> bool {
        self.calibrate || matches!(self.cutoff, Some(Cutoff::Chosen(_)))
    }
}
