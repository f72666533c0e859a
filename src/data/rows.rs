//! New rows, matched by name to the columns that a model was trained on.

use std::sync::Arc;

use super::{Dataset, Dropped, Format, Input, Schema};
use crate::error::{Diagnostic, Result};

/// Some consecutive rows, as trees see them.
pub(crate) struct RowBatch {
    /// One per column of the schema, the derived ones too.
    pub columns: Vec<Vec<f64>>,
    pub len: usize,
}

impl RowBatch {
    /// A row's cells, by column.
    #[inline]
    pub fn cells(&self, row: usize) -> impl Fn(usize) -> f64 + Copy {
        move |column| self.columns[column][row]
    }
}

/// Rows with a target, to score a model on.
pub(crate) struct Labelled {
    pub data: Dataset,
    pub dropped: Dropped,
    pub warnings: Vec<Diagnostic>,
}

/// Hands every row of `input` to `each`, in order and in bounded batches, and returns the warnings.
pub(crate) fn stream_rows(
    _input: &Input,
    _schema: &Schema,
    _format: Format,
    _each: impl FnMut(RowBatch) -> Result<()>,
) -> Result<Vec<Diagnostic>> {
    todo!()
}

pub(crate) fn read_labelled(
    _input: &Input,
    _schema: &Arc<Schema>,
    _format: Format,
) -> Result<Labelled> {
    todo!()
}
