//! What every kind of input gives: blocks of consecutive rows.

use crate::support::error::Diagnostic;

pub(super) trait RowSource: Send {
    /// The next rows, of at least the columns at `positions`, which are the same in every call.
    fn next_block(&mut self, positions: &[usize]) -> Result<Option<Block>, Diagnostic>;

    /// About how many rows there are in all, if that can be told from the blocks so far.
    fn estimated_rows(&self) -> Option<usize>;

    /// From now on, a row whose cells are all empty is a row like any other.
    fn keep_empty_rows(&mut self) {}
}

pub(super) enum Block {
    /// Every column of a text file, and the line that each row starts on.
    Rows { cells: TextCells, lines: Vec<usize> },
    /// The columns that were asked for, in that order.
    Columns { columns: Vec<Cells>, rows: usize },
}

pub(super) enum Cells {
    /// NaN is a missing value.
    Numbers(Vec<f64>),
    Text(TextCells),
}

/// Cells of text, one row after another in a single string.
pub(super) struct TextCells {
    text: String,
    /// Where each cell starts, and then where the last one ends.
    bounds: Vec<usize>,
    width: usize,
}

impl TextCells {
    pub fn new(width: usize) -> Self {
        Self { text: String::new(), bounds: vec![0], width }
    }

    pub fn push(&mut self, cell: &str) {
        self.text.push_str(cell);
        self.bounds.push(self.text.len());
    }

    /// Adds a row, cut or filled up with empty cells to the width of the others.
    pub fn push_row(&mut self, row: &csv::StringRecord) {
        let (mut end, count) = (self.text.len(), self.bounds.len() + self.width);
        self.text.push_str(row.as_slice());
        self.bounds.extend(row.as_byte_record().iter().map(|cell| {
            end += cell.len();
            end
        }));
        self.bounds.resize(count, end);
        self.text.truncate(self.bounds[count - 1]);
    }

    pub fn column(&self, position: usize) -> impl ExactSizeIterator<Item = &str> {
        let bounds = self.bounds[position..].windows(2).step_by(self.width);
        bounds.map(|bounds| &self.text[bounds[0]..bounds[1]])
    }
}

/// How many rows a block of so many separate columns has.
pub(super) fn rows_per_block(columns: usize) -> usize {
    ((1 << 17) / columns.max(1)).max(256)
}
