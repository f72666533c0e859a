//! What a model says about rows.

use std::sync::Arc;

use crate::data::Schema;
use crate::model::Metrics;
use crate::predict::Answers;
use crate::support::error::Diagnostic;

/// The answer for one row.
#[derive(Clone, Debug, PartialEq)]
pub enum Prediction<'a> {
    /// From a classifier.
    Class {
        /// The class decided on. With `model.cost`, it need not be the likeliest.
        label: &'a str,
        /// Its position in [`Model::classes`](crate::Model::classes).
        index: usize,
        /// One for each class.
        probabilities: Vec<f64>,
    },
    /// From a regression.
    Number(f64),
}

impl<'a> Prediction<'a> {
    pub(super) fn new(schema: &'a Schema, index: usize, output: Vec<f64>) -> Self {
        match schema.classes() {
            Some(labels) => Self::Class { label: &labels[index], index, probabilities: output },
            None => Self::Number(output[0]),
        }
    }

    /// The label, unless this is a number.
    pub fn label(&self) -> Option<&'a str> {
        match self {
            Self::Class { label, .. } => Some(label),
            Self::Number(_) => None,
        }
    }

    /// The number, unless this is a class.
    pub fn number(&self) -> Option<f64> {
        match self {
            Self::Class { .. } => None,
            Self::Number(number) => Some(*number),
        }
    }
}

/// The answers for many rows, in their order.
#[derive(Clone, Debug)]
pub struct Predictions {
    pub(super) schema: Arc<Schema>,
    pub(super) answers: Answers,
    pub(super) warnings: Vec<Diagnostic>,
}

impl Predictions {
    /// Each row's answer.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Prediction<'_>> {
        (self.answers.classes.iter().zip(self.answers.outputs.chunks_exact(self.schema.width())))
            .map(|(&class, output)| Prediction::new(&self.schema, class, output.to_vec()))
    }

    /// Each row's position in [`Model::classes`](crate::Model::classes). Empty for a regression.
    pub fn classes(&self) -> &[usize] {
        if self.schema.classes().is_some() { &self.answers.classes } else { &[] }
    }

    /// Each row's number, or its probabilities, one row after another.
    pub fn outputs(&self) -> &[f64] {
        &self.answers.outputs
    }

    /// What was doubtful in the rows, such as a label that training never saw.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.warnings
    }
}

/// How a model did on labelled rows.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Evaluation {
    /// Of the rows that have a target.
    pub metrics: Metrics,
    /// What was doubtful in the rows.
    pub warnings: Vec<Diagnostic>,
}

/// The SHAP values of many rows.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Explanations {
    /// The model's features, and then its derived columns.
    pub columns: Vec<String>,
    /// For each row, the output that is expected before any column is known.
    pub bases: Vec<f64>,
    /// For each row, what each of `columns` adds to its base.
    pub values: Vec<Vec<f64>>,
    /// What was doubtful in the rows.
    pub warnings: Vec<Diagnostic>,
}
