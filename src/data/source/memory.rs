//! Columns in memory.

use std::sync::Arc;

use super::block::{ColumnCells, RowBlock, RowSource, TOO_MUCH_TEXT, TextCells, rows_per_block};
use crate::data::cells::text::quoted;
use crate::support::error::Diagnostic;

/// Named columns of equal length, to train on or predict without a file.
///
/// They are typed and checked as the columns of a CSV file are, so a spec's `[data]` keys apply.
///
/// ```
/// let table = treespec::Table::new()
///     .numbers("mass", [3750.0, 5000.0, f64::NAN])
///     .labels("island", ["Dream", "Biscoe", ""])
///     .bools("tagged", [true, false, true]);
/// assert_eq!(table.len(), 3);
/// ```
#[derive(Clone, Debug, Default)]
pub struct Table {
    columns: Vec<(String, TableColumn)>,
}

#[derive(Clone, Debug)]
enum TableColumn {
    Numbers(Vec<f64>),
    Labels(Vec<String>),
}

impl Table {
    /// A table without columns.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a column of numbers. NaN is a missing value.
    #[must_use]
    pub fn numbers(mut self, name: &str, values: impl IntoIterator<Item: Into<f64>>) -> Self {
        self.columns.push((
            name.into(),
            TableColumn::Numbers(values.into_iter().map(Into::into).collect()),
        ));
        self
    }

    /// Adds a column of text, read as the cells of a CSV file are. An empty string is a missing value.
    #[must_use]
    pub fn labels(mut self, name: &str, values: impl IntoIterator<Item: AsRef<str>>) -> Self {
        self.columns.push((
            name.into(),
            TableColumn::Labels(values.into_iter().map(|text| text.as_ref().into()).collect()),
        ));
        self
    }

    /// Adds a column of the labels `false` and `true`.
    #[must_use]
    pub fn bools(self, name: &str, values: impl IntoIterator<Item = bool>) -> Self {
        self.labels(name, values.into_iter().map(|value| if value { "true" } else { "false" }))
    }

    /// The number of rows in the first column.
    pub fn len(&self) -> usize {
        self.columns.first().map_or(0, |(_, values)| values.len())
    }

    /// Whether there are no rows.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    fn check_lengths(&self) -> Result<(), Diagnostic> {
        let Some((name, values)) =
            self.columns.iter().find(|(_, values)| values.len() != self.len())
        else {
            return Ok(());
        };
        let (name, first) = (quoted(name), quoted(&self.columns[0].0));
        Err(Diagnostic::error(format!(
            "column {name} has {} rows, but {first} has {}",
            values.len(),
            self.len()
        ))
        .help("give every column a value for each row: NaN or an empty string is a missing value"))
    }
}

impl TableColumn {
    fn len(&self) -> usize {
        match self {
            Self::Numbers(values) => values.len(),
            Self::Labels(values) => values.len(),
        }
    }
}

/// Reads a [`Table`] a block at a time.
pub(super) struct TableSource {
    table: Arc<Table>,
    next_row: usize,
}

impl TableSource {
    /// The source, and the names of its columns.
    pub fn open(table: &Arc<Table>) -> Result<(Self, Vec<String>), Diagnostic> {
        table.check_lengths()?;
        let names = table.columns.iter().map(|(name, _)| name.clone()).collect();
        Ok((Self { table: Arc::clone(table), next_row: 0 }, names))
    }
}

impl RowSource for TableSource {
    fn next_block(&mut self, positions: &[usize]) -> Result<Option<RowBlock>, Diagnostic> {
        let rows = rows_per_block(positions.len()).min(self.table.len() - self.next_row);
        let range = self.next_row..self.next_row + rows;
        self.next_row += rows;
        let cells = |&position: &usize| match &self.table.columns[position].1 {
            TableColumn::Numbers(values) => {
                Some(ColumnCells::Numbers(values[range.clone()].to_vec()))
            }
            TableColumn::Labels(labels) => {
                let mut cells = TextCells::column();
                labels[range.clone()].iter().try_for_each(|label| cells.push(label))?;
                Some(ColumnCells::Text(cells))
            }
        };
        let columns = positions.iter().map(cells).collect::<Option<_>>();
        let columns = columns.ok_or_else(|| Diagnostic::error(TOO_MUCH_TEXT))?;
        Ok((rows > 0).then_some(RowBlock::Columns { columns, rows }))
    }

    fn estimated_rows(&self) -> Option<usize> {
        Some(self.table.len())
    }
}
