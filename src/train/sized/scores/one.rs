//! One score for each row: a number under squared error, or two classes' log-odds under log loss.

use super::term::{NewtonSums, Scores, Term, log_share};
use crate::model::{Link, exp};
use crate::train::sized::examples::Examples;
use crate::train::sized::search::{Score, Targets};

/// The least Hessian of a row. Without it, confident rows would seem free to move to any leaf.
const LEAST_CURVATURE: f64 = 0.005;

pub(super) struct OneScore<'a> {
    examples: &'a Examples<'a>,
    link: Link,
    base: [f64; 1],
    /// A number is fitted in units of its standard deviation.
    unit: f64,
    /// Each row's class, or its number less the base, in units.
    targets: Vec<f64>,
    /// Each row's number in the same units, or its odds. Odds spare an exponential for each row.
    scores: Vec<f64>,
}

impl<'a> OneScore<'a> {
    pub fn of_number(examples: &'a Examples<'a>) -> Self {
        let (mean, unit) = examples.mean_and_deviation();
        let targets = (0..examples.len()).map(|row| (examples.target(row) - mean) / unit).collect();
        let scores = vec![0.0; examples.len()];
        Self { examples, link: Link::Identity, base: [mean], unit, targets, scores }
    }

    pub fn of_two_classes(examples: &'a Examples<'a>) -> Self {
        let shares = examples.mean_answer();
        let log_odds = log_share(shares[1]) - log_share(shares[0]);
        let targets = (0..examples.len()).map(|row| examples.target(row)).collect();
        let scores = vec![exp(log_odds); examples.len()];
        Self { examples, link: Link::Logistic, base: [log_odds], unit: 1.0, targets, scores }
    }

    /// For each row: its weight, its residual, the loss's curvature, and its value under `term`.
    #[inline]
    fn rows(&self, term: &Term) -> impl Iterator<Item = [f64; 4]> {
        let rows = self.examples.weights.iter().zip(&self.targets).zip(&self.scores);
        rows.zip(&term.leaf_of_row).map(|(((&weight, target), score), &leaf)| {
            let (answer, curvature) = if self.link == Link::Identity {
                (*score, 1.0)
            } else {
                let share = score / (1.0 + score);
                (share, (share * (1.0 - share)).max(LEAST_CURVATURE))
            };
            [weight, target - answer, curvature, term.values[leaf as usize]]
        })
    }
}

impl Scores for OneScore<'_> {
    fn link(&self) -> Link {
        self.link
    }

    fn base(&self) -> &[f64] {
        &self.base
    }

    fn unit(&self) -> f64 {
        self.unit
    }

    fn targets(&self, term: &Term, l2: f64) -> Targets {
        let size = self.examples.total_size;
        let bound = self
            .rows(term)
            .map(|[weight, residual, _, value]| weight * (residual.abs() + value.abs()));
        let mut targets = Targets::new(Score::ScalarNewton { l2 }, 1, size.max(bound.sum()), size);
        for (row, [weight, residual, curvature, value]) in self.rows(term).enumerate() {
            targets.push_scalar(
                self.examples.size(row),
                weight * curvature,
                weight * (residual + curvature * value),
            );
        }
        targets
    }

    fn sums(&self, term: &Term, leaf_of_row: &[u32], leaves: usize) -> Vec<NewtonSums> {
        let mut sums = vec![NewtonSums::default(); leaves];
        for ([weight, residual, curvature, value], &leaf) in self.rows(term).zip(leaf_of_row) {
            let sums = &mut sums[leaf as usize];
            sums.gradient += weight * residual;
            sums.hessian += weight * curvature;
            sums.held += weight * curvature * value;
        }
        sums
    }

    fn replace(&mut self, term: &Term, by: &Term) {
        let leaves = term.leaf_of_row.iter().zip(&by.leaf_of_row);
        let rows =
            self.scores.iter_mut().zip(leaves.map(|(&old, &new)| (old as usize, new as usize)));
        if self.link == Link::Identity {
            rows.for_each(|(score, (old, new))| *score += by.values[new] - term.values[old]);
        } else {
            let out: Vec<_> = term.values.iter().map(|value| exp(-value)).collect();
            let into: Vec<_> = by.values.iter().map(|value| exp(*value)).collect();
            rows.for_each(|(odds, (old, new))| *odds *= out[old] * into[new]);
        }
    }

    fn partial_residuals(&self, term: &Term) -> Option<Vec<f64>> {
        // Log loss curves by a quarter at most, so its shortest step is four times the residual.
        let step = if self.link == Link::Identity { 1.0 } else { 4.0 };
        Some(
            self.rows(term)
                .map(|[_, residual, _, value]| self.unit * (value + step * residual))
                .collect(),
        )
    }
}
