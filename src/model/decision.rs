//! `[decision]` in a trained model: from the probabilities of two classes to calibrated ones, and
//! to a class.
//!
//! Generated code repeats this arithmetic operation by operation, so it is kept to comparisons, a
//! subtraction, a multiplication and an addition. The result depends only on the positive class's
//! probability, and never falls as that rises.

use serde::{Deserialize, Serialize};

use crate::support::Float;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Decision {
    /// The class to find: 0 or 1.
    pub positive: usize,
    /// The positive class is answered when its probability, after calibration, is at least this.
    /// It is exact in the model's float. Without one, the model's loss decides as usual.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub threshold: Option<f64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub calibration: Option<Calibration>,
}

/// A rising, piecewise linear map from the positive class's probability to its calibrated one.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub(crate) struct Calibration {
    /// Each is `[probability, calibrated]`. The probabilities rise from exactly 0 to exactly 1.
    pub knots: Vec<[f64; 2]>,
}

/// The straight piece of a [`Calibration`] between two knots.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Segment {
    /// The least probability that the segment applies to.
    pub start: f64,
    /// The calibrated probability at its start.
    pub low: f64,
    pub slope: f64,
    /// The calibrated probability at its end.
    pub high: f64,
}

impl Decision {
    /// Replaces two probabilities by the calibrated ones, if there is a calibration. It works in
    /// `f64` and rounds each once.
    pub fn calibrate(&self, float: Float, probabilities: &mut [f64]) {
        if let Some(calibration) = &self.calibration {
            let calibrated = calibration.apply(probabilities[self.positive]);
            probabilities[self.positive] = float.round(calibrated);
            probabilities[1 - self.positive] = float.round(1.0 - calibrated);
        }
    }

    /// The class that the threshold gives the final probabilities, if there is a threshold.
    pub fn class(&self, probabilities: &[f64]) -> Option<usize> {
        let is_positive = probabilities[self.positive] >= self.threshold?;
        Some(if is_positive { self.positive } else { 1 - self.positive })
    }

    /// Whether the model answers anything else than it would without this decision.
    pub fn changes_answers(&self) -> bool {
        self.threshold.is_some() || self.calibration.is_some()
    }

    /// What is wrong with a decision from a file, for a model of this many classes.
    pub fn validate(&self, float: Float, classes: usize) -> Result<(), &'static str> {
        let is_exact_probability = |p: f64| (0.0..=1.0).contains(&p) && float.round(p) == p;
        if classes != 2 || self.positive >= 2 {
            Err("`decision` needs two classes, and one of them as `positive`")
        } else if !self.threshold.is_none_or(is_exact_probability) {
            Err("the decision's `threshold` is not a probability in the model's float")
        } else if !self.calibration.as_ref().is_none_or(Calibration::is_valid) {
            Err("the decision's `calibration` does not rise from 0 to 1")
        } else {
            Ok(())
        }
    }
}

impl Calibration {
    /// In rising order. There is at least one.
    pub fn segments(&self) -> impl ExactSizeIterator<Item = Segment> {
        self.knots.windows(2).map(|ends| Segment::between(ends[0], ends[1]))
    }

    /// Applies the last segment that starts at or below `probability`, or else the first.
    pub fn apply(&self, probability: f64) -> f64 {
        let inner = &self.knots[1..self.knots.len() - 1];
        let segment = inner.partition_point(|&[start, _]| start <= probability);
        Segment::between(self.knots[segment], self.knots[segment + 1]).apply(probability)
    }

    fn is_valid(&self) -> bool {
        let [[0.0, least], .., [1.0, greatest]] = self.knots[..] else { return false };
        let rises = |a: &[f64; 2], b: &[f64; 2]| a[0] < b[0] && a[1] <= b[1];
        (0.0 <= least && greatest <= 1.0)
            && self.knots.is_sorted_by(rises)
            && self.segments().all(|segment| segment.slope.is_finite())
    }
}

impl Segment {
    fn between([start, low]: [f64; 2], [end, high]: [f64; 2]) -> Self {
        Self { start, low, slope: (high - low) / (end - start), high }
    }

    /// The cap keeps rounding from lifting the end of a segment above the start of the next.
    pub fn apply(self, probability: f64) -> f64 {
        let calibrated = self.low + (probability - self.start) * self.slope;
        if calibrated < self.high { calibrated } else { self.high }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn decision(positive: usize, threshold: f64, knots: &[[f64; 2]]) -> Decision {
        let calibration = Some(Calibration { knots: knots.to_vec() });
        Decision { positive, threshold: Some(threshold), calibration }
    }

    const KNOTS: [[f64; 2]; 3] = [[0.0, 0.0625], [0.5, 0.125], [1.0, 0.875]];

    #[test]
    fn calibration_interpolates_between_its_knots() {
        let calibration = Calibration { knots: KNOTS.into() };
        let calibrated = [0.0, 0.25, 0.5, 0.75, 1.0, 1.001].map(|p| calibration.apply(p));
        assert_eq!(calibrated, [0.0625, 0.09375, 0.125, 0.5, 0.875, 0.875]);
    }

    #[test]
    fn the_threshold_itself_is_positive_for_either_class() {
        let answer = |positive: usize, mut probabilities: [f64; 2]| {
            let decision = decision(positive, 0.125, &KNOTS);
            decision.calibrate(Float::F64, &mut probabilities);
            (probabilities, decision.class(&probabilities))
        };
        assert_eq!(answer(1, [0.5, 0.5]), ([0.875, 0.125], Some(1)));
        assert_eq!(answer(1, [0.75, 0.25]), ([0.90625, 0.09375], Some(0)));
        assert_eq!(answer(0, [0.5, 0.5]), ([0.125, 0.875], Some(0)));
        assert_eq!(answer(0, [0.25, 0.75]), ([0.09375, 0.90625], Some(1)));
    }

    #[test]
    fn a_decision_that_could_not_be_applied_is_invalid() {
        assert_eq!(decision(1, 0.5, &KNOTS).validate(Float::F32, 2), Ok(()));
        assert!(decision(1, 0.5, &KNOTS).validate(Float::F32, 3).is_err());
        for invalid in [
            decision(2, 0.5, &KNOTS),
            decision(1, 0.1, &KNOTS),
            decision(1, 1.5, &KNOTS),
            decision(1, 0.5, &[]),
            decision(1, 0.5, &KNOTS[..2]),
            decision(1, 0.5, &[[0.0, 0.5], [1.0, 0.25]]),
            decision(1, 0.5, &[[0.0, -0.5], [1.0, 0.25]]),
            decision(1, 0.5, &[[0.0, 0.5], [1.0, 1.25]]),
            decision(1, 0.5, &[[0.0, 0.0], [0.0, 0.5], [1.0, 1.0]]),
            decision(1, 0.5, &[[0.0, 0.0], [1e-320, 0.5], [1.0, 1.0]]),
        ] {
            assert!(invalid.validate(Float::F32, 2).is_err(), "{invalid:?}");
        }
    }
}
