//! C4.5's estimate of a leaf's errors (Quinlan 1993): the upper confidence limit of the errors that
//! it makes on its training rows, with the approximations of Weka's J48.
//!
//! With costs, the errors beyond those seen have the mean cost of a mistake with the leaf's answer.

use crate::model::Tree;
use crate::plan::Loss;
use crate::train::prune::selection::losses;

/// The smaller of two trees wins even if its estimate is higher by this many errors.
const MARGIN: f64 = 0.1;

pub(crate) struct ErrorEstimator<'a> {
    loss: &'a Loss,
    prices: Vec<f64>,
    /// The mean price of an error.
    pub unit: f64,
    log_confidence: f64,
    z: f64,
}

impl<'a> ErrorEstimator<'a> {
    pub fn new(tree: &Tree, confidence: f64, loss: &'a Loss) -> Self {
        let prices = losses::prices(tree, loss);
        Self {
            loss,
            unit: prices.iter().sum::<f64>() / prices.len() as f64,
            prices,
            log_confidence: libm::log(confidence),
            z: normal_point_above(confidence),
        }
    }

    pub fn margin(&self) -> f64 {
        MARGIN * self.unit
    }

    pub fn of_leaf(&self, class_weights: &[f64]) -> f64 {
        let answer = self.loss.decide(class_weights);
        let weight: f64 = class_weights.iter().sum();
        let errors = weight - class_weights[answer];
        let limit = self.upper_limit(weight, errors);
        match self.loss {
            Loss::Cost(_) => {
                let seen = self.loss.of_answer(class_weights, answer);
                seen + self.prices[answer] * (limit - errors)
            }
            _ => limit,
        }
    }

    /// The most errors that `n` rows plausibly make, given that they made `e`.
    fn upper_limit(&self, n: f64, e: f64) -> f64 {
        if n <= 0.0 {
            return 0.0;
        }
        if e >= 1.0 {
            return self.wilson_limit(n, e);
        }
        let without_errors = -n * libm::expm1(self.log_confidence / n);
        if e > 0.0 {
            without_errors + e * (self.wilson_limit(n, 1.0) - without_errors)
        } else {
            without_errors
        }
    }

    /// Wilson's score limit, with a continuity correction.
    fn wilson_limit(&self, n: f64, e: f64) -> f64 {
        if e + 0.5 >= n {
            return n;
        }
        let (seen, z) = (e + 0.5, self.z);
        let spread = z * (seen * (n - seen) / n + z * z / 4.0).sqrt();
        n * (seen + z * z / 2.0 + spread) / (n + z * z)
    }
}

/// The z that a standard normal exceeds with this `probability`, by bisection.
fn normal_point_above(probability: f64) -> f64 {
    let (mut low, mut high) = (-40.0, 40.0);
    for _ in 0..64 {
        let middle = f64::midpoint(low, high);
        let tail = libm::erfc(middle / std::f64::consts::SQRT_2) / 2.0;
        *(if tail > probability { &mut low } else { &mut high }) = middle;
    }
    low
}
