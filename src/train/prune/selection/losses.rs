//! Sums of losses over rows, with what it takes to give their standard error.

use std::iter::Sum;
use std::ops::{Add, AddAssign, Sub};

use crate::data::Rows;
use crate::model::{NodeId, Tree};
use crate::plan::Loss;
use crate::train::prune::objective::Objective;
use crate::train::prune::routing;

/// Σ weight·loss and Σ weight·loss².
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct LossSum {
    pub sum: f64,
    pub squares: f64,
}

impl LossSum {
    pub fn of(weight: f64, loss: f64) -> Self {
        Self { sum: weight * loss, squares: weight * loss * loss }
    }

    /// The standard error of the sum, if each of `weight` units is one observation.
    pub fn standard_error(self, weight: f64) -> f64 {
        (self.squares - self.sum * self.sum / weight).max(0.0).sqrt()
    }
}

impl Add for LossSum {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { sum: self.sum + other.sum, squares: self.squares + other.squares }
    }
}

impl Sub for LossSum {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self { sum: self.sum - other.sum, squares: self.squares - other.squares }
    }
}

impl AddAssign for LossSum {
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl Sum for LossSum {
    fn sum<I: Iterator<Item = Self>>(sums: I) -> Self {
        sums.fold(Self::default(), Add::add)
    }
}

/// Each node's loss, as a leaf, on those of `rows` that reach it. A blended row counts as a
/// fraction of a row in each branch, so that a pruning's loss is the sum over its leaves.
pub(crate) fn as_leaves(tree: &Tree, rows: Rows, objective: Objective) -> Vec<LossSum> {
    let mut sums = vec![LossSum::default(); tree.len()];
    routing::descend(tree, rows, |node, portions| {
        let output = tree.output(node);
        let loss_on = objective.of_output(&output, rows.data);
        sums[node] = portions.iter().map(|p| LossSum::of(p.weight, loss_on(p.row as usize))).sum();
    });
    sums
}

/// A classifying node's loss on its own training rows, unshrunk.
pub(crate) fn on_training_rows(tree: &Tree, node: NodeId, loss: &Loss) -> LossSum {
    let answer = loss.decide(&tree.totals(node));
    let of_class = |(class, &weight)| LossSum::of(weight, loss.of_class(Some(class), answer));
    tree.totals(node).iter().enumerate().map(of_class).sum()
}

/// For each answer, the mean cost of being wrong with it, over the root's other classes. Methods
/// that add imagined errors to a leaf price them so. Without costs every price is 1.
pub(crate) fn prices(tree: &Tree, loss: &Loss) -> Vec<f64> {
    let of_answer = |answer| {
        let wrong = Loss::Misclassification.of_answer(&tree.totals(0), answer);
        if wrong > 0.0 { loss.of_answer(&tree.totals(0), answer) / wrong } else { 1.0 }
    };
    (0..tree.width()).map(of_answer).collect()
}
