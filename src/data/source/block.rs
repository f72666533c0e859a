//! What every kind of input gives: blocks of consecutive rows.

use crate::support::error::Diagnostic;

pub(super) trait RowSource: Send {
    /// The next rows, of at least the columns at `positions`, which are the same in every call.
    fn next_block(&mut self, positions: &[usize]) -> Result<Option<RowBlock>, Diagnostic>;

    /// About how many rows there are in all, if that can be told from the blocks so far.
    fn estimated_rows(&self) -> Option<usize>;

    /// From now on, a row whose cells are all empty is a row like any other.
    fn keep_empty_rows(&mut self) {}
}

pub(super) enum RowBlock {
    /// Every column of a text file, and the line that each row starts on.
    Rows { cells: TextCells, lines: Vec<usize> },
    /// The columns that were asked for, in that order.
    Columns { columns: Vec<ColumnCells>, rows: usize },
}

pub(super) enum ColumnCells {
    /// NaN is a missing value.
    Numbers(Vec<f64>),
    Text(TextCells),
}

/// Cells of text, one row after another in a single string.
pub(super) struct TextCells {
    text: String,
    /// Where each cell starts, and then where the last one ends.
    bounds: Vec<u32>,
    width: usize,
}

/// One of the [`TextCells`].
#[derive(Clone, Copy)]
pub(super) struct TextCell<'a> {
    all: &'a str,
    start: usize,
    end: usize,
}

impl TextCells {
    /// An empty column.
    pub fn column() -> Self {
        Self { text: String::new(), bounds: vec![0], width: 1 }
    }

    /// Adds a cell to a column, unless its text would then pass 4 GiB.
    pub fn push(&mut self, cell: &str) -> Option<()> {
        self.text.push_str(cell);
        self.bounds.push(u32::try_from(self.text.len()).ok()?);
        Some(())
    }

    pub fn rows(&self) -> usize {
        (self.bounds.len() - 1) / self.width
    }

    #[inline]
    pub fn get(&self, row: usize, column: usize) -> TextCell<'_> {
        let at = row * self.width + column;
        TextCell {
            all: &self.text,
            start: self.bounds[at] as usize,
            end: self.bounds[at + 1] as usize,
        }
    }
}

/// Gathers the records of a CSV file.
pub(super) struct RowsBuilder {
    bytes: Vec<u8>,
    bounds: Vec<u32>,
    width: usize,
}

impl RowsBuilder {
    /// With room for the cells in so many bytes of CSV, unless most are empty.
    pub fn new(width: usize, bytes: usize) -> Self {
        let mut bounds = Vec::with_capacity(bytes / 2 + 1);
        bounds.push(0);
        Self { bytes: Vec::with_capacity(bytes), bounds, width }
    }

    /// Adds a row, cut or filled up with empty cells to the width of the others.
    #[inline]
    pub fn push(&mut self, row: &csv::ByteRecord) {
        let (start, all) = (self.bytes.len(), row.as_slice());
        let end = |cell| row.range(cell).map_or(all.len(), |range| range.end);
        self.bytes.extend_from_slice(&all[..end(self.width - 1)]);
        self.bounds.extend((0..self.width).map(|cell| (start + end(cell)) as u32));
    }

    pub fn finish(self) -> TextCells {
        let text =
            String::from_utf8(self.bytes).expect("only ASCII is taken out of the file's text");
        TextCells { text, bounds: self.bounds, width: self.width }
    }
}

impl<'a> TextCell<'a> {
    #[inline]
    pub fn text(self) -> &'a str {
        &self.all[self.start..self.end]
    }

    /// A text of up to seven bytes and its length as one number, found with no branch on the length.
    #[inline]
    pub fn short_key(self) -> Option<u64> {
        let len = self.end - self.start;
        let word = self.all.as_bytes().get(self.start..)?.first_chunk().filter(|_| len < 8)?;
        Some(u64::from_le_bytes(*word) & ((1 << (8 * len)) - 1) | (len as u64) << 56)
    }
}

pub(super) const TOO_MUCH_TEXT: &str =
    "a column has too much text to be labels; add it to `ignore`";

/// How many rows a block of so many separate columns has.
pub(super) fn rows_per_block(columns: usize) -> usize {
    ((1 << 17) / columns.max(1)).max(256)
}
