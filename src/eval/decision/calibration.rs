//! Fits a calibration that is as smooth as few rows need, and as flexible as many rows allow.
//!
//! 1. Platt scaling (Platt 1999) on the log-odds undoes class weights and any uniform over- or
//!    underconfidence with two parameters.
//! 2. The rows are cut into bins. Each bin's observed rate is shrunk towards Platt's, by as much as
//!    chance explains the bins' departures from it (DerSimonian and Laird 1986).
//! 3. Bins that break the order are pooled, as in isotonic regression, and each remaining bin is a
//!    knot. Straight lines between them rise strictly, so the ranking of rows is kept.

use super::predictions::Predictions;
use crate::eval::metrics::ScoreGroup;
use crate::model::{Calibration, exp};

const BINS: f64 = 20.0;
/// Keeps the ranking of a model that shows no skill on the held-out rows.
const LEAST_SLOPE: f64 = 0.01;
/// Probabilities are kept at least this far from 0 and 1 before their log-odds are taken.
const LEAST_PROBABILITY: f64 = 1e-12;

pub(super) fn fit(predictions: &Predictions) -> Calibration {
    let platt = Platt::fit(predictions);
    let bins = bins(predictions, &platt);
    let knots = pool_violators(shrunk(&bins, predictions));
    let mut knots: Vec<_> = knots.iter().map(|knot| [knot.probability, knot.rate()]).collect();

    // Beyond the outer knots, the distance to 0 or 1 shrinks as it does under Platt scaling.
    let [first, last] = [knots[0], knots[knots.len() - 1]];
    if first[0] > 0.0 {
        knots.insert(0, [0.0, first[1] * platt.apply(0.0) / platt.apply(first[0])]);
    }
    if last[0] < 1.0 {
        let shrinkage = (1.0 - platt.apply(1.0)) / (1.0 - platt.apply(last[0]));
        knots.push([1.0, last[1].max(1.0 - (1.0 - last[1]) * shrinkage)]);
    }
    Calibration { knots }
}

/// The probability whose log-odds are `intercept + slope × log-odds`.
#[derive(Clone, Copy, Debug)]
pub(super) struct Platt {
    pub intercept: f64,
    pub slope: f64,
    /// How near to 0 and 1 a probability may come.
    floor: f64,
}

impl Platt {
    /// Maximum likelihood by Newton's method.
    pub fn fit(predictions: &Predictions) -> Self {
        const MOST_STEPS: usize = 60;
        let groups = predictions.ranking.groups();
        // A pure leaf's 0 counts as a little less than the least other probability, not as −∞.
        let distances = groups.iter().map(|group| group.probability.min(1.0 - group.probability));
        let floor = distances.filter(|&it| it > 0.0).fold(0.01, f64::min) / 2.0;
        let all = predictions.all();
        let mut platt = Self {
            intercept: log_odds(all.rate()),
            slope: 0.0,
            floor: floor.max(LEAST_PROBABILITY),
        };

        // Platt's targets: as if each class had one more row of the other, so that the fit is finite
        // even where the classes do not overlap.
        let row = predictions.positives.unit().min(predictions.negatives.unit());
        let [of_positives, of_negatives] =
            [all.positives, all.negatives].map(|it| row / (it + 2.0 * row));
        let points: Vec<_> = (groups.iter())
            .map(|group| Point {
                log_odds: platt.log_odds(group.probability),
                weight: group.weight(),
                positives: group.positives * (1.0 - of_positives) + group.negatives * of_negatives,
            })
            .collect();
        for _ in 0..MOST_STEPS {
            let Some(next) = platt.improved(&points) else { break };
            platt = next;
        }
        if platt.slope < LEAST_SLOPE {
            let mean = points.iter().map(|it| it.weight * it.log_odds).sum::<f64>() / all.weight();
            (platt.intercept, platt.slope) =
                (log_odds(all.rate()) - LEAST_SLOPE * mean, LEAST_SLOPE);
        }
        platt
    }

    /// One Newton step, halved until it lowers the loss. None if there is nothing left to gain.
    fn improved(self, points: &[Point]) -> Option<Self> {
        const TOLERANCE: f64 = 1e-10;
        let (mut gradient, mut hessian) = ([0.0; 2], [0.0; 3]);
        for &Point { log_odds: x, weight, positives } in points {
            let p = sigmoid(self.intercept + self.slope * x);
            let (residual, curvature) = (positives - weight * p, weight * p * (1.0 - p));
            gradient = [gradient[0] + residual, gradient[1] + residual * x];
            hessian = [
                hessian[0] + curvature,
                hessian[1] + curvature * x,
                hessian[2] + curvature * x * x,
            ];
        }
        let determinant = hessian[0] * hessian[2] - hessian[1] * hessian[1];
        let intercept = (hessian[2] * gradient[0] - hessian[1] * gradient[1]) / determinant;
        let slope = (hessian[0] * gradient[1] - hessian[1] * gradient[0]) / determinant;
        let step = |length: f64| Self {
            intercept: self.intercept + length * intercept,
            slope: self.slope + length * slope,
            ..self
        };
        let goal = self.loss(points) * (1.0 - TOLERANCE);
        let lengths = std::iter::successors(Some(1.0), |length| Some(length / 2.0)).take(12);
        lengths.map(step).find(|next| next.loss(points) < goal)
    }

    fn loss(self, points: &[Point]) -> f64 {
        let of_point = |point: &Point| {
            let score = self.intercept + self.slope * point.log_odds;
            point.weight * (score.max(0.0) + libm::log1p(exp(-score.abs())))
                - point.positives * score
        };
        points.iter().map(of_point).sum()
    }

    fn log_odds(self, probability: f64) -> f64 {
        log_odds(probability.clamp(self.floor, 1.0 - self.floor))
    }

    fn apply(self, probability: f64) -> f64 {
        sigmoid(self.intercept + self.slope * self.log_odds(probability))
            .clamp(LEAST_PROBABILITY, 1.0 - LEAST_PROBABILITY)
    }
}

/// The rows with one probability, as logistic regression sees them.
struct Point {
    log_odds: f64,
    weight: f64,
    positives: f64,
}

/// Neighbouring rows, with their classes' weights as observed and as Platt scaling expects them.
#[derive(Clone, Copy)]
struct Bin {
    observed: ScoreGroup,
    expected: ScoreGroup,
}

/// From the lowest probability. Each class fills half of the bins, so a rare one is resolved too.
fn bins(predictions: &Predictions, platt: &Platt) -> Vec<Bin> {
    let of_group = |&observed: &ScoreGroup| {
        let (weight, rate) = (observed.weight(), platt.apply(observed.probability));
        let expected =
            ScoreGroup { positives: weight * rate, negatives: weight * (1.0 - rate), ..observed };
        Bin { observed, expected }
    };
    let groups: Vec<_> = predictions.ranking.groups().iter().rev().map(of_group).collect();
    let all = groups.iter().fold(ScoreGroup::default(), |all, group| all.merged(group.expected));
    let (mut bins, mut filled) = (Vec::<(usize, Bin)>::new(), 0.0);
    for group in groups {
        let ScoreGroup { positives, negatives, .. } = group.expected;
        let size = BINS * f64::midpoint(positives / all.positives, negatives / all.negatives);
        let number = (filled + size / 2.0) as usize;
        filled += size;
        match bins.last_mut().filter(|(last, _)| *last == number) {
            Some((_, bin)) => {
                bin.observed = bin.observed.merged(group.observed);
                bin.expected = bin.expected.merged(group.expected);
            }
            None => bins.push((number, group)),
        }
    }
    bins.into_iter().map(|(_, bin)| bin).collect()
}

/// Each bin with its weight divided between the classes by its shrunk rate.
fn shrunk(bins: &[Bin], predictions: &Predictions) -> Vec<ScoreGroup> {
    // One over the sampling variance of a bin's log-odds.
    let information = |bin: &Bin| {
        let rate = bin.expected.rate();
        predictions.effective_count(bin.observed.weight(), rate) * rate * (1.0 - rate)
    };
    let squared_z = |bin: &Bin| {
        let rate = bin.expected.rate();
        let departure = (bin.observed.rate() - rate) / (rate * (1.0 - rate));
        departure * departure * information(bin)
    };
    let excess = bins.iter().map(squared_z).sum::<f64>() - bins.len() as f64;
    let true_variance = excess.max(0.0) / bins.iter().map(information).sum::<f64>();
    let shrink = |bin: &Bin| {
        let Bin { observed, expected } = *bin;
        let doubt = 1.0 / (1.0 + true_variance * information(bin));
        ScoreGroup {
            probability: observed.probability,
            positives: (1.0 - doubt) * observed.positives + doubt * expected.positives,
            negatives: (1.0 - doubt) * observed.negatives + doubt * expected.negatives,
        }
    };
    bins.iter().map(shrink).collect()
}

/// Merges neighbours until both the probabilities and the rates rise strictly.
fn pool_violators(bins: Vec<ScoreGroup>) -> Vec<ScoreGroup> {
    let mut pooled = Vec::<ScoreGroup>::new();
    for mut bin in bins {
        while let Some(lower) = pooled.pop_if(|lower| {
            lower.rate() >= bin.rate() || bin.probability - lower.probability < f64::MIN_POSITIVE
        }) {
            bin = lower.merged(bin);
        }
        pooled.push(bin);
    }
    pooled
}

fn log_odds(probability: f64) -> f64 {
    libm::log(probability / (1.0 - probability))
}

fn sigmoid(log_odds: f64) -> f64 {
    1.0 / (1.0 + exp(-log_odds))
}
