//! How a row's summed scores become probabilities or a number. Generated code repeats this
//! arithmetic, operation by operation.

use serde::{Deserialize, Serialize};

use super::exp;
use crate::plan::Loss;
use crate::support::Float;

/// Training uses the first four. The others reproduce imported models.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Link {
    /// The scores are the answer.
    Identity,
    /// Each score is divided by the number of members.
    Mean,
    /// The one score is the log-odds of the second of two classes.
    Logistic,
    Softmax,
    /// The one score is the probability of the second of two classes.
    Probability,
    /// The second of two classes is certain if the one score is above 0, and otherwise the first.
    Step,
    /// `1 / (1 + exp(-s))` of each score `s`. Classes' results need not add up to 1.
    Sigmoid,
    /// `exp(s)`, for a number.
    Exp,
    /// `ln(1 + exp(s))`, for a number.
    Softplus,
    /// `s * |s|`, for a number.
    SignedSquare,
}

impl Link {
    /// For a link that turns one score into two classes: the score above which the second wins.
    pub fn boundary(self) -> Option<f64> {
        match self {
            Self::Logistic | Self::Step => Some(0.0),
            Self::Probability => Some(0.5),
            _ => None,
        }
    }

    /// Links `scores`, each first multiplied by `scale` and rounded to `float`. A link works in
    /// `f64` and rounds once.
    pub fn apply(
        self,
        float: Float,
        scale: f64,
        members: usize,
        scores: &[f64],
        output: &mut [f64],
    ) {
        let scaled = |score: f64| float.round(score * scale);
        let each = |output: &mut [f64], link: &dyn Fn(f64) -> f64| {
            for (output, &score) in output.iter_mut().zip(scores) {
                *output = float.round(link(scaled(score)));
            }
        };
        let pair = |second: f64| [float.round(1.0 - second), float.round(second)];
        match self {
            Self::Identity => each(output, &|score| score),
            Self::Mean => each(output, &|sum| sum / members as f64),
            Self::Sigmoid => each(output, &sigmoid),
            Self::Exp => each(output, &exp),
            Self::Softplus => each(output, &softplus),
            Self::SignedSquare => each(output, &|root| root * root.abs()),
            Self::Logistic => output.copy_from_slice(&pair(sigmoid(scaled(scores[0])))),
            Self::Probability => output.copy_from_slice(&pair(scaled(scores[0]))),
            Self::Step => output.copy_from_slice(&pair(f64::from(scores[0] > 0.0))),
            Self::Softmax => {
                let greatest = scaled(scores[Loss::Misclassification.decide(scores)]);
                for (odds, &score) in output.iter_mut().zip(scores) {
                    *odds = exp(scaled(score) - greatest);
                }
                let total = output.iter().fold(0.0, |sum, odds| sum + odds);
                output.iter_mut().for_each(|odds| *odds = float.round(*odds / total));
            }
        }
    }
}

// Generated code holds this file as it is, so it can have no imports of its own.
include!("softplus.rs");

fn sigmoid(score: f64) -> f64 {
    1.0 / (1.0 + exp(-score))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_link_gives_its_formula_of_the_scaled_scores() {
        let ln_3 = 3_f64.ln();
        let cases: [(Link, &[f64], &[f64]); 11] = [
            (Link::Identity, &[1.0, -2.0], &[1.0, -2.0]),
            (Link::Mean, &[1.0, 3.0], &[0.25, 0.75]),
            (Link::Logistic, &[ln_3], &[0.25, 0.75]),
            (Link::Softmax, &[0.0, ln_3], &[0.25, 0.75]),
            (Link::Probability, &[0.75], &[0.25, 0.75]),
            (Link::Step, &[0.1], &[0.0, 1.0]),
            (Link::Step, &[0.0], &[1.0, 0.0]),
            (Link::Sigmoid, &[0.0, ln_3], &[0.5, 0.75]),
            (Link::Exp, &[ln_3], &[3.0]),
            (Link::Softplus, &[ln_3], &[4_f64.ln()]),
            (Link::SignedSquare, &[-3.0], &[-9.0]),
        ];
        for (link, scores, expected) in cases {
            let halved: Vec<_> = scores.iter().map(|score| score / 2.0).collect();
            let mut output = vec![0.0; expected.len()];
            link.apply(Float::F64, 2.0, 4, &halved, &mut output);
            let is_close = output.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-15);
            assert!(is_close, "{link:?} gives {output:?}");
        }
    }

    #[test]
    fn softplus_agrees_with_the_standard_library() {
        for x in (-700..700).map(|step| f64::from(step) * 0.37) {
            let expected = x.exp().ln_1p();
            assert!((softplus(x) - expected).abs() <= 1e-15 * expected, "{x}");
        }
    }
}
