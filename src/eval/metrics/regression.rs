//! The metrics of a regression.

use super::ratio;
use crate::model::Metrics;

/// Weighted sums over the rows seen so far.
#[derive(Default)]
pub(super) struct RegressionSums {
    weight: f64,
    squared_error: f64,
    absolute_error: f64,
    /// The first target. The others are measured from it, so that a large offset costs no precision.
    origin: Option<f64>,
    /// The targets' running mean, and their squared deviations from it (West 1979).
    mean: f64,
    squared_deviation: f64,
}

impl RegressionSums {
    pub fn add(&mut self, actual: f64, predicted: f64, weight: f64) {
        let (error, actual) = (actual - predicted, actual - *self.origin.get_or_insert(actual));
        let deviation = actual - self.mean;
        self.weight += weight;
        self.squared_error += weight * error * error;
        self.absolute_error += weight * error.abs();
        self.mean += deviation * (weight / self.weight);
        self.squared_deviation += weight * deviation * (actual - self.mean);
    }

    pub fn finish(self) -> Metrics {
        let r2 = match (self.weight, self.squared_deviation) {
            (0.0, _) => None,
            // A constant target is explained wholly or not at all, as in scikit-learn.
            (_, 0.0) => Some(f64::from(self.squared_error == 0.0)),
            (_, spread) => ratio(self.squared_error, spread).map(|unexplained| 1.0 - unexplained),
        };
        Metrics {
            rmse: ratio(self.squared_error, self.weight).map(f64::sqrt),
            mae: ratio(self.absolute_error, self.weight),
            r2,
            ..Metrics::default()
        }
    }
}
