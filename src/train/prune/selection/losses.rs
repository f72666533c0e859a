//! Sums of losses over rows, with what it takes to give their standard error.

use std::iter::Sum;
use std::ops::{Add, AddAssign, Sub};

use crate::data::{Rows, Task, Truth};
use crate::model::{NodeId, Tree};
use crate::plan::Loss;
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

    /// The losses of giving one answer to rows with these class weights.
    pub fn of_answer(answer: usize, class_weights: &[f64], loss: &Loss) -> Self {
        let of_class = |(class, &weight)| Self::of(weight, loss.of_class(Some(class), answer));
        class_weights.iter().enumerate().map(of_class).sum()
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
pub(crate) fn as_leaves(tree: &Tree, rows: Rows, loss: &Loss) -> Vec<LossSum> {
    let mut sums = vec![LossSum::default(); tree.len()];
    routing::descend(tree, rows, |node, portions| {
        let output = tree.output(node);
        let answer = loss.decide(output);
        let loss_on = |row: u32| match rows.data.truth(row as usize) {
            Truth::Class(class) => loss.of_class(Some(class), answer),
            truth => loss.of(truth, output),
        };
        sums[node] = portions.iter().map(|p| LossSum::of(p.weight, loss_on(p.row))).sum();
    });
    sums
}

/// A classifying node's loss on its own training rows, unshrunk.
pub(crate) fn on_training_rows(tree: &Tree, node: NodeId, loss: &Loss) -> LossSum {
    LossSum::of_answer(loss.decide(tree.totals(node)), tree.totals(node), loss)
}

/// The mean loss of the leaves' outputs on their training rows. A tree of medians does not hold
/// its means, so after shrinkage its figure is approximate.
pub(crate) fn training_error(tree: &Tree, loss: &Loss) -> f64 {
    let of_leaf = |leaf| {
        let (stats, totals, output) = (tree.stats(leaf), tree.totals(leaf), tree.output(leaf));
        match tree.task() {
            Task::Classification => LossSum::of_answer(loss.decide(output), totals, loss).sum,
            Task::Regression => {
                stats.error + stats.weight * loss.of(Truth::Number(totals[0]), output)
            }
        }
    };
    tree.leaves().map(of_leaf).sum::<f64>() / tree.stats(0).weight
}

/// For each answer, the mean cost of being wrong with it, over the root's other classes. Methods
/// that add imagined errors to a leaf price them so. Without costs every price is 1.
pub(crate) fn prices(tree: &Tree, loss: &Loss) -> Vec<f64> {
    let of_answer = |answer| {
        let wrong = LossSum::of_answer(answer, tree.totals(0), &Loss::Misclassification).sum;
        if wrong > 0.0 { LossSum::of_answer(answer, tree.totals(0), loss).sum / wrong } else { 1.0 }
    };
    (0..tree.width()).map(of_answer).collect()
}
