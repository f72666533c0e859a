//! What backfitting needs of a loss.

use crate::model::Link;
use crate::train::sized::search::Targets;

/// A tree as a function of the rows.
#[derive(Clone)]
pub(in crate::train::sized) struct Term {
    pub leaf_of_row: Vec<u32>,
    /// Each leaf's values, one leaf after another.
    pub values: Vec<f64>,
}

/// Every row's scores. In each method, `term` is one of the terms that they now include.
pub(in crate::train::sized) trait Scores {
    fn link(&self) -> Link;

    /// The scores before any tree adds to them.
    fn base(&self) -> &[f64];

    /// What a term's value of 1 stands for in the model.
    fn unit(&self) -> f64 {
        1.0
    }

    /// What a tree that replaces `term` should fit: the loss's quadratic approximation.
    fn targets(&self, term: &Term, l2: f64) -> Targets;

    /// The sums behind each value of a tree that replaces `term`, and has these leaves.
    fn sums(&self, term: &Term, leaf_of_row: &[u32], leaves: usize) -> Vec<NewtonSums>;

    fn replace(&mut self, term: &Term, by: &Term);

    /// For a single score: what each row would have `term` be, in the model's units.
    fn partial_residuals(&self, term: &Term) -> Option<Vec<f64>>;
}

/// Sums over a leaf's rows, for one score.
#[derive(Clone, Copy, Default)]
pub(in crate::train::sized) struct NewtonSums {
    /// Of the negated gradient.
    pub gradient: f64,
    pub hessian: f64,
    /// Of the Hessian times the value that the replaced term gave the row.
    pub held: f64,
}

impl NewtonSums {
    /// The leaf's value after one Newton step, under a ridge penalty.
    pub fn value(self, link: Link, l2: f64) -> f64 {
        let [step, held] =
            [self.gradient, self.held].map(|sum| sum / (self.hessian + l2).max(1e-12));
        // A class's odds grow exponentially with its score, so a long step would overshoot.
        held + if link == Link::Identity { step } else { libm::asinh(step) }
    }
}

/// The logarithm of a class's share of the rows, which may be 0 in a fold.
pub(super) fn log_share(share: f64) -> f64 {
    libm::log(share.max(1e-15))
}
