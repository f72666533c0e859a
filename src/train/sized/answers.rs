//! What a lookahead tree should answer for each row, and how the search sums that.

use super::examples::Examples;
use super::search::{Score, Targets};
use super::teacher::SyntheticRows;
use crate::data::Task;
use crate::plan::{Criterion, Loss, Plan};
use crate::train::grow::class_factors;

/// The search ignores a teacher's probability below this, which keeps many classes quick.
const NEGLIGIBLE: f64 = 0.04;

/// The rows are the examples, and then the synthetic rows.
pub(super) struct Answers<'a> {
    pub examples: &'a Examples<'a>,
    pub synthetic: SyntheticRows,
}

/// How a row's weighted answer becomes the values that the search sums.
enum Encoding {
    /// A number is standardised.
    Number { mean: f64, deviation: f64 },
    /// Each class weighs what it costs to get wrong. Two classes become −1 and 1.
    Classes { factors: Vec<f64> },
    /// Each option has what it saves against the row's mean cost.
    Choice,
}

impl Answers<'_> {
    fn len(&self) -> usize {
        self.examples.len() + self.synthetic.origins.len()
    }

    /// Adds the row's weighted answer to `sums`, and returns its weight.
    #[inline]
    fn add(&self, row: usize, sums: &mut [f64]) -> f64 {
        let Some(row) = row.checked_sub(self.examples.len()) else {
            self.examples.add_answer(row, self.examples.weights[row], sums);
            return self.examples.weights[row];
        };
        let weight = self.examples.weights[self.synthetic.origins[row] as usize];
        let answer = &self.synthetic.answers[row * sums.len()..];
        sums.iter_mut().zip(answer).for_each(|(sum, part)| *sum += weight * part);
        weight
    }

    /// The weight of `rows`, and their mean answer.
    pub fn mean(&self, rows: &[u32]) -> (f64, Vec<f64>) {
        let mut sums = vec![0.0; self.examples.schema().width()];
        let weight: f64 = rows.iter().map(|&row| self.add(row as usize, &mut sums)).sum();
        (weight, sums.iter().map(|sum| sum / weight).collect())
    }

    /// What the search sums, and the variance of that in a real row.
    pub fn targets(&self, plan: &Plan) -> (Targets, f64) {
        let (examples, schema) = (self.examples, self.examples.schema());
        let (encoding, accuracy_share) = match schema.task() {
            Task::Regression => {
                let (mean, deviation) = examples.mean_and_deviation();
                (Encoding::Number { mean, deviation }, 0.0)
            }
            // What is left of Gini breaks the ties between splits that change no answer.
            _ if schema.is_choice() => (Encoding::Choice, 0.999),
            Task::Classification => {
                let factors = match &plan.loss {
                    Loss::Cost(costs) => class_factors(costs),
                    _ => vec![1.0; schema.width()],
                };
                (
                    Encoding::Classes { factors },
                    if plan.growing.criterion == Criterion::Error { 0.97 } else { 0.5 },
                )
            }
        };
        let mut buffer = vec![0.0; schema.width()];
        let used = if buffer.len() <= 2 { 1 } else { buffer.len() };
        let mut encode = |row: usize, visit: &mut dyn FnMut(f64, &[f64])| {
            buffer.fill(0.0);
            let weight = encoding.apply(self.add(row, &mut buffer), &mut buffer);
            visit(weight, &buffer[..used]);
        };

        let (mut bound, mut real_weight, mut squares, mut sums) = (0.0, 0.0, 0.0, vec![0.0; used]);
        for row in 0..self.len() {
            encode(row, &mut |weight, values| {
                bound += values.iter().fold(weight, |most, value| value.abs().max(most));
                if row < examples.len() {
                    real_weight += weight;
                    squares += values.iter().map(|value| value * value).sum::<f64>() / weight;
                    sums.iter_mut().zip(values).for_each(|(sum, value)| *sum += value);
                }
            });
        }
        let explained = sums.iter().map(|sum| sum * sum).sum::<f64>() / real_weight;

        let score = if used == 1 {
            Score::Scalar { accuracy_share }
        } else {
            Score::Vector { accuracy_share }
        };
        let mut targets = Targets::new(score, used, bound, examples.total_size);
        for row in 0..self.len() {
            let size = if row < examples.len() { examples.size(row) } else { 0.0 };
            encode(row, &mut |weight, values| match values {
                [value] => targets.push_scalar(size, weight, *value),
                _ => targets.push_vector(size, weight, values),
            });
        }
        (targets, (squares - explained).max(0.0) / examples.total_size)
    }
}

impl Encoding {
    /// Changes a weighted answer in place, and returns its new weight. Of two values, only the
    /// first is then used.
    fn apply(&self, mut weight: f64, values: &mut [f64]) -> f64 {
        match self {
            Self::Number { mean, deviation } => values[0] = (values[0] - weight * mean) / deviation,
            Self::Classes { factors } => {
                values.iter_mut().zip(factors).for_each(|(value, factor)| *value *= factor);
                weight = values.iter().sum();
                if values.len() > 2 {
                    let least = weight * NEGLIGIBLE.min(1.0 / values.len() as f64);
                    values.iter_mut().for_each(|value| *value *= f64::from(*value >= least));
                }
            }
            Self::Choice => {
                let options = values.len() as f64;
                values.iter_mut().for_each(|share| *share = *share * options - weight);
            }
        }
        if let [first, second] = values {
            *first = *second - *first;
        }
        weight
    }
}
