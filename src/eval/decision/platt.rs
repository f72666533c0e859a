//! Platt scaling (Platt 1999): logistic regression of the class on the log-odds that a model gives.

use super::ranked_rows::RankedRows;
use crate::model::exp;

/// Keeps the ranking of a model that shows no skill on the held-out rows.
const LEAST_SLOPE: f64 = 0.01;
/// Probabilities are kept at least this far from 0 and 1 before their log-odds are taken.
const LEAST_PROBABILITY: f64 = 1e-12;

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
    pub fn fit(predictions: &RankedRows) -> Self {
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
            .map(|group| Observation {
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
    fn improved(self, points: &[Observation]) -> Option<Self> {
        const TOLERANCE: f64 = 1e-10;
        let (mut gradient, mut hessian) = ([0.0; 2], [0.0; 3]);
        for &Observation { log_odds: x, weight, positives } in points {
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

    fn loss(self, points: &[Observation]) -> f64 {
        let of_point = |point: &Observation| {
            let score = self.intercept + self.slope * point.log_odds;
            point.weight * (score.max(0.0) + libm::log1p(exp(-score.abs())))
                - point.positives * score
        };
        points.iter().map(of_point).sum()
    }

    fn log_odds(self, probability: f64) -> f64 {
        log_odds(probability.clamp(self.floor, 1.0 - self.floor))
    }

    pub fn apply(self, probability: f64) -> f64 {
        sigmoid(self.intercept + self.slope * self.log_odds(probability))
            .clamp(LEAST_PROBABILITY, 1.0 - LEAST_PROBABILITY)
    }
}

/// The rows with one probability, as logistic regression sees them.
struct Observation {
    log_odds: f64,
    weight: f64,
    positives: f64,
}

fn log_odds(probability: f64) -> f64 {
    libm::log(probability / (1.0 - probability))
}

fn sigmoid(log_odds: f64) -> f64 {
    1.0 / (1.0 + exp(-log_odds))
}
