//! Prediction on many rows, with the same bits as [`Predictor::predict`].

use super::Predictor;
use crate::data::{ColumnId, Dataset, Schema};

/// What a model answers for many rows.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Answers {
    /// Each row's probabilities or number, one row after another.
    pub outputs: Vec<f64>,
    /// Each row's class; 0 for regression.
    pub classes: Vec<usize>,
}

/// A predictor laid out for speed. Each call runs on the current thread pool.
pub(crate) struct Batch<'a> {
    schema: &'a Schema,
    predictor: &'a Predictor,
}

impl<'a> Batch<'a> {
    pub fn new(schema: &'a Schema, predictor: &'a Predictor) -> Self {
        Self { schema, predictor }
    }

    pub fn dataset(&self, data: &Dataset) -> Answers {
        self.cells(data.len(), |row, column| data.columns[column][row])
    }

    /// `cell(row, column)` is as in a [`Dataset`]: rounded, and derived columns included.
    pub fn cells(&self, rows: usize, cell: impl Fn(usize, ColumnId) -> f64 + Sync) -> Answers {
        let mut outputs = vec![0.0; rows * self.schema.width()];
        let classes = (outputs.chunks_mut(self.schema.width()).enumerate())
            .map(|(row, output)| self.predictor.predict(|column| cell(row, column), output))
            .collect();
        Answers { outputs, classes }
    }

    /// `input(row, column)` is as a caller supplies it to [`Schema::complete_row`].
    pub fn inputs(&self, rows: usize, input: impl Fn(usize, ColumnId) -> f64 + Sync) -> Answers {
        let complete = |row| {
            let inputs: Vec<_> = (0..self.schema.inputs().len()).map(|c| input(row, c)).collect();
            let mut cells = Vec::new();
            self.schema.complete_row(&inputs, &mut cells);
            cells
        };
        let completed: Vec<_> = (0..rows).map(complete).collect();
        self.cells(rows, |row, column| completed[row][column])
    }
}
