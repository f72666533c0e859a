//! Sums of losses over rows, with what it takes to give their standard error.

use std::iter::Sum;
use std::ops::{Add, AddAssign, Sub};

use super::routing;
use crate::data::{Rows, Task, Truth};
use crate::model::{NodeId, Tree};
use crate::plan::Loss;

/// Σ weight·loss and Σ weight·loss².
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Tally {
    pub sum: f64,
    pub squares: f64,
}

impl Tally {
    pub fn of(weight: f64, loss: f64) -> Self {
        Self { sum: weight * loss, squares: weight * loss * loss }
    }

    /// Of giving one answer to rows with these class weights.
    pub fn of_answer(answer: usize, class_weights: &[f64], loss: &Loss) -> Self {
        let of_class = |(class, &weight)| Self::of(weight, loss.of_class(Some(class), answer));
        class_weights.iter().enumerate().map(of_class).sum()
    }

    /// The standard error of the sum, if each of `weight` units is one observation.
    pub fn standard_error(self, weight: f64) -> f64 {
        (self.squares - self.sum * self.sum / weight).max(0.0).sqrt()
    }
}

impl Add for Tally {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { sum: self.sum + other.sum, squares: self.squares + other.squares }
    }
}

impl Sub for Tally {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self { sum: self.sum - other.sum, squares: self.squares - other.squares }
    }
}

impl AddAssign for Tally {
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl Sum for Tally {
    fn sum<I: Iterator<Item = Self>>(tallies: I) -> Self {
        tallies.fold(Self::default(), Add::add)
    }
}

/// Each node's loss, as a leaf, on those of `rows` that reach it. A row whose gap is blended counts
/// as a fraction of a row in each branch, so that a pruning's loss is the sum over its leaves.
pub(super) fn as_leaves(tree: &Tree, rows: Rows, loss: &Loss) -> Vec<Tally> {
    let mut tallies = vec![Tally::default(); tree.len()];
    routing::descend(tree, rows, |node, portions| {
        let output = tree.output(node);
        let answer = loss.decide(output);
        let loss_on = |row: u32| match rows.data.truth(row as usize) {
            Truth::Class(class) => loss.of_class(Some(class), answer),
            truth => loss.of(truth, output),
        };
        tallies[node] = portions.iter().map(|p| Tally::of(p.weight, loss_on(p.row))).sum();
    });
    tallies
}

/// A classifying node's loss on its own training rows, unshrunk.
pub(super) fn on_training_rows(tree: &Tree, node: NodeId, loss: &Loss) -> Tally {
    Tally::of_answer(loss.decide(tree.totals(node)), tree.totals(node), loss)
}

/// The mean loss of the leaves' outputs on their training rows. Where shrinkage has moved a median,
/// the median stands in for the mean that the tree does not hold.
pub(super) fn training_error(tree: &Tree, loss: &Loss) -> f64 {
    let of_leaf = |leaf| {
        let (stats, totals, output) = (tree.stats(leaf), tree.totals(leaf), tree.output(leaf));
        match tree.task() {
            Task::Classification => Tally::of_answer(loss.decide(output), totals, loss).sum,
            Task::Regression => {
                stats.error + stats.weight * loss.of(Truth::Number(totals[0]), output)
            }
        }
    };
    tree.leaves().map(of_leaf).sum::<f64>() / tree.stats(0).weight
}

/// For each answer, the mean cost of being wrong with it, over the root's other classes. Methods
/// that add imagined errors to a leaf price them so. Without costs every price is 1.
pub(super) fn prices(tree: &Tree, loss: &Loss) -> Vec<f64> {
    let of_answer = |answer| {
        let wrong = Tally::of_answer(answer, tree.totals(0), &Loss::Misclassification).sum;
        if wrong > 0.0 { Tally::of_answer(answer, tree.totals(0), loss).sum / wrong } else { 1.0 }
    };
    (0..tree.width()).map(of_answer).collect()
}
