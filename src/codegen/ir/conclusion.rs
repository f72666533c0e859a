//! The steps from a row's summed scores to its probabilities and its answer. They repeat
//! [`Predictor::conclude`] operation by operation.

use crate::data::Schema;
use crate::model::{Link, Predictor, Segment};
use crate::plan::Loss;

pub(crate) struct Conclusion {
    /// Applied in order to the scores, they give the probabilities or the number.
    pub stages: Vec<Stage>,
    pub verdict: Verdict,
}

/// Takes a list of values in the model's float to another.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Stage {
    /// Each value times this, in the model's float.
    Multiply(f64),
    /// Each value divided by this count, in the model's float.
    Divide(usize),
    /// The formula of each value, in `f64`, rounded once.
    Each(Formula),
    /// From one value to two: `1 - p` and `p`, where `p` is its formula in `f64`. Each is rounded once.
    Pair(Formula),
    /// In `f64`: `exp(value - greatest value)`, divided by the sum of those from first to last.
    Softmax,
    /// Of two values, takes the one at `positive` as `p`. With the last segment that starts at or
    /// below it, or else the first, `q = min(low + (p - start) * slope, high)` in `f64`. That value
    /// becomes `q`, and the other `1 - q`.
    Calibrate { positive: usize, segments: Vec<Segment> },
}

/// A function of one value `s`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Formula {
    Identity,
    /// 1 if `s > 0`, else 0.
    IsPositive,
    /// `1 / (1 + exp(-s))`.
    Sigmoid,
    Exp,
    /// `ln(1 + exp(s))`.
    Softplus,
    /// `s * |s|`.
    SignedSquare,
}

/// What `predict` answers. The first class wins a tie.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Verdict {
    /// The one value that the stages give.
    Number,
    /// The class with the greatest score, before any stage.
    GreatestScore,
    /// The second class if the one score, before any stage, is above this.
    ScoreAbove(f64),
    GreatestProbability,
    /// The class with the least expected cost. Costs are `[actual][predicted]`, and each sum of
    /// probability times cost is made in `f64`, from 0.
    Cheapest(Vec<Vec<f64>>),
    /// The class `positive` if its probability is at least `at_least`, and else the other one.
    Threshold {
        positive: usize,
        at_least: f64,
    },
}

impl Conclusion {
    pub fn of(schema: &Schema, predictor: &Predictor) -> Self {
        let scale = (predictor.scale != 1.0).then_some(Stage::Multiply(predictor.scale));
        let link = match predictor.link {
            Link::Identity => None,
            Link::Mean => Some(Stage::Divide(predictor.members.len())),
            Link::Logistic => Some(Stage::Pair(Formula::Sigmoid)),
            Link::Softmax => Some(Stage::Softmax),
            Link::Probability => Some(Stage::Pair(Formula::Identity)),
            Link::Step => Some(Stage::Pair(Formula::IsPositive)),
            Link::Sigmoid => Some(Stage::Each(Formula::Sigmoid)),
            Link::Exp => Some(Stage::Each(Formula::Exp)),
            Link::Softplus => Some(Stage::Each(Formula::Softplus)),
            Link::SignedSquare => Some(Stage::Each(Formula::SignedSquare)),
        };
        let decision = predictor.decision.as_ref();
        let calibration = decision.and_then(|decision| {
            let segments = decision.calibration.as_ref()?.segments().collect();
            Some(Stage::Calibrate { positive: decision.positive, segments })
        });
        let threshold =
            decision.and_then(|decision| Some((decision.positive, decision.threshold?)));
        let verdict = match (threshold, &predictor.loss, predictor.link.boundary()) {
            _ if schema.classes().is_none() => Verdict::Number,
            (Some((positive, at_least)), ..) => Verdict::Threshold { positive, at_least },
            (_, Loss::Cost(costs), _) => Verdict::Cheapest(costs.clone()),
            _ if calibration.is_some() => Verdict::GreatestProbability,
            (.., Some(boundary)) => Verdict::ScoreAbove(boundary),
            (.., None) => Verdict::GreatestScore,
        };
        Self { stages: [scale, link, calibration].into_iter().flatten().collect(), verdict }
    }
}
