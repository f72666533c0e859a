//! What pruning minimises, for each kind of target.

use crate::data::{Dataset, Task, Truth};
use crate::model::{NodeId, Tree};
use crate::plan::{Loss, metric};
use crate::train::choice::SoftLabels;

#[derive(Clone, Copy)]
pub(crate) enum Objective<'a> {
    SquaredError,
    /// Misclassification, or its cost.
    Classes(&'a Loss),
    /// For a choice: what the chosen option costs beyond the row's cheapest.
    Regret(SoftLabels<'a>),
}

impl<'a> Objective<'a> {
    /// Boosting for classes grows trees on numbers, which the plan's `loss` does not apply to.
    pub fn of(data: &'a Dataset, loss: &'a Loss) -> Self {
        match data.schema.task() {
            Task::Regression => Self::SquaredError,
            Task::Classification => SoftLabels::of(data).map_or(Self::Classes(loss), Self::Regret),
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::SquaredError => "squared error",
            Self::Classes(Loss::Cost(_)) => "cost",
            Self::Classes(_) => "error rate",
            Self::Regret(_) => "regret",
        }
    }

    /// The loss of giving one `output`, as a function of the row of `data`.
    pub fn of_output(self, output: &[f64], data: &Dataset) -> impl Fn(usize) -> f64 {
        let answer = self.decide(output);
        move |row| match (self, data.truth(row), data.costs_of(row)) {
            (_, Truth::Class(cheapest), Some(costs)) => costs[answer] - costs[cheapest],
            (Self::Classes(loss), Truth::Class(class), _) => loss.of_class(Some(class), answer),
            (_, truth, _) => Loss::SquaredError.of(truth, output),
        }
    }

    /// The loss that shrinkage is chosen by. For classes it is the Brier score, since shrinkage
    /// changes the probabilities far more than the answers.
    #[inline]
    pub fn of_estimate(self, output: &[f64], data: &Dataset, row: usize) -> f64 {
        match (self, data.truth(row)) {
            (Self::Classes(_), Truth::Class(class)) => metric::brier(Some(class), output),
            (_, truth @ Truth::Number(_)) => Loss::SquaredError.of(truth, output),
            _ => self.of_output(output, data)(row),
        }
    }

    /// Whether [`Self::of_estimate`] changes gradually with the output, and not in jumps.
    pub fn is_smooth(self) -> bool {
        !matches!(self, Self::Regret(_))
    }

    pub fn name_of_estimate(self) -> &'static str {
        if matches!(self, Self::Classes(_)) { "Brier score" } else { self.name() }
    }

    /// By how much [`Self::of_estimate`] is expected to rise if rows whose true mean is `output`
    /// are given `other` instead.
    pub fn distance(self, output: &[f64], other: &[f64]) -> f64 {
        match self {
            Self::Regret(labels) => labels.excess(output, self.decide(other)),
            _ => output.iter().zip(other).map(|(a, b)| (a - b) * (a - b)).sum(),
        }
    }

    /// The mean loss of the leaves' outputs on their training rows. A tree of medians does not hold
    /// its means, so after shrinkage its figure is approximate.
    pub fn training_error(self, tree: &Tree) -> f64 {
        let of_leaf = |leaf: NodeId| {
            let (stats, totals, output) =
                (tree.stats(leaf), &*tree.totals(leaf), &*tree.output(leaf));
            match self {
                Self::SquaredError => stats.error + stats.weight * self.distance(totals, output),
                Self::Regret(_) => stats.error + self.distance(totals, output),
                Self::Classes(loss) => loss.of_answer(totals, loss.decide(output)),
            }
        };
        tree.leaves().map(of_leaf).sum::<f64>() / tree.stats(0).weight
    }

    fn decide(self, output: &[f64]) -> usize {
        match self {
            Self::Classes(loss) => loss.decide(output),
            _ => Loss::Misclassification.decide(output),
        }
    }
}
