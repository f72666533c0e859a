//! What a wrong answer costs, and so which class to answer.

use serde::{Deserialize, Serialize};

use crate::data::Truth;

/// `costs[actual][predicted]`.
pub(crate) type Costs = Vec<Vec<f64>>;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Loss {
    SquaredError,
    Misclassification,
    Cost(Costs),
}

impl Loss {
    /// The class to answer, given class weights or shares. Ties go to the first.
    pub fn decide(&self, shares: &[f64]) -> usize {
        match self {
            Self::Cost(costs) => {
                first_greatest((0..shares.len()).map(|k| -expected_cost(costs, shares, k)))
            }
            _ => first_greatest(shares.iter().copied()),
        }
    }

    /// The loss on a node's own rows, which have these class weights, if it is a leaf.
    pub fn as_leaf(&self, class_weights: &[f64]) -> f64 {
        self.of_answer(class_weights, self.decide(class_weights))
    }

    /// The summed loss of giving one `answer` to rows with these class weights.
    pub fn of_answer(&self, class_weights: &[f64], answer: usize) -> f64 {
        match self {
            Self::Cost(costs) => expected_cost(costs, class_weights, answer),
            _ => {
                class_weights.iter().enumerate().filter(|(k, _)| *k != answer).map(|(_, w)| w).sum()
            }
        }
    }

    /// The loss of answering `predicted` for a row of the class `actual`, if training saw it.
    pub fn of_class(&self, actual: Option<usize>, predicted: usize) -> f64 {
        match (self, actual) {
            (Self::Cost(costs), Some(actual)) => costs[actual][predicted],
            _ => f64::from(actual != Some(predicted)),
        }
    }

    /// The loss of an output (class shares, or one number) on one row.
    pub fn of(&self, truth: Truth, output: &[f64]) -> f64 {
        match truth {
            Truth::Number(value) => (value - output[0]) * (value - output[0]),
            Truth::Class(class) => self.of_class(Some(class), self.decide(output)),
            Truth::UnseenClass => self.of_class(None, 0),
        }
    }
}

fn expected_cost(costs: &Costs, shares: &[f64], predicted: usize) -> f64 {
    shares.iter().zip(costs).fold(0.0, |sum, (share, of_actual)| sum + share * of_actual[predicted])
}

fn first_greatest(values: impl Iterator<Item = f64>) -> usize {
    values
        .enumerate()
        .reduce(|best, next| if next.1 > best.1 { next } else { best })
        .map_or(0, |best| best.0)
}
