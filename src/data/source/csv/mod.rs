//! A CSV file becomes a header and blocks of cells.

mod layout;
mod lines;
mod records;

use std::ops::RangeInclusive;
use std::sync::Arc;

use csv::ByteRecord;

use super::block::{RowBlock, RowSource, RowsBuilder, TextCells};
use super::input::{Bytes, FileDialect, OpenedInput};
use crate::data::cells::text::{quoted, trim};
use crate::data::limits::MAX_ROW_BYTES;
use crate::support::error::Diagnostic;
use layout::CsvLayout;
use lines::LineReader;
use records::{CsvRecord, CsvRecords};

type Result<T> = std::result::Result<T, Diagnostic>;

/// The largest block stays in the cache while each column is read. A small file has small blocks,
/// so that one thread can split the next while another parses.
const BLOCK_BYTES: RangeInclusive<usize> = 64 << 10..=256 << 10;
const BLOCKS_PER_FILE: u64 = 32;
/// A block of a wide file still has some rows, to share the cost of visiting each column.
const BLOCK_BYTES_PER_COLUMN: usize = 256;
/// The header is looked for among at least this many lines.
const FEWEST_SAMPLED_LINES: usize = 16;

pub(super) struct CsvSource {
    lines: LineReader,
    layout: CsvLayout,
    /// Text that is read but in no block yet, and the line that it starts on.
    waiting: String,
    line: usize,
    file_size: Option<u64>,
    rows_per_byte: f64,
    keeps_empty_rows: bool,
}

impl CsvSource {
    pub fn open(
        name: &Arc<str>,
        bytes: Bytes,
        file_size: Option<u64>,
        dialect: &FileDialect,
        expected: &[&str],
    ) -> Result<OpenedInput> {
        let mut lines = LineReader::new(name, bytes, dialect)?;
        let mut start = String::new();
        while !lines.is_exhausted
            && start.len() <= MAX_ROW_BYTES
            && start.lines().filter(|line| !line.is_empty()).nth(FEWEST_SAMPLED_LINES).is_none()
        {
            start += &lines.read(start.len().max(*BLOCK_BYTES.start()))?;
        }
        let Some(layout) = layout::find(&start, dialect, expected) else {
            return Err(match start.contains('"') {
                true => lines.quote_error(1, "is never closed"),
                false => (lines.error(1, "the file is empty".into()))
                    .help("it needs a line of column names, then a line for each row"),
            });
        };
        let header: usize =
            start.split_inclusive('\n').take(layout.first_row_line - 1).map(str::len).sum();
        if start[..header].matches('\0').count() * 3 > header {
            return Err(lines.not_text(1));
        }
        let (names, delimiter) = (layout.names.clone(), Some(layout.delimiter.into()));
        let header_line = Some(layout.header_line.unwrap_or(1));
        let (waiting, line) = (start.split_off(header), layout.first_row_line);
        let source = Self {
            lines,
            layout,
            waiting,
            line,
            file_size,
            rows_per_byte: 0.0,
            keeps_empty_rows: false,
        };
        Ok(OpenedInput { source: Box::new(source), names, delimiter, header_line })
    }

    /// The whole rows in `text`. A last row whose quote is still open is left waiting.
    fn split(&mut self, text: String) -> Result<(TextCells, Vec<usize>)> {
        let width = self.layout.names.len();
        let text = records::prepare(text, self.layout.delimiter);
        let mut records = CsvRecords::new(&text, self.layout.delimiter, self.line);
        let (mut cells, mut lines) = (RowsBuilder::new(width, text.len()), Vec::new());
        // With one column, a blank line is a row whose only cell is empty.
        let blank_lines_are_rows = self.keeps_empty_rows && width == 1;
        loop {
            let first_blank = records.line();
            let record = records.next();
            let blank_lines = first_blank..record.as_ref().map_or(usize::MAX, |it| it.line);
            let Some(record) = record else {
                if blank_lines_are_rows {
                    push_blank(&mut cells, &mut lines, first_blank..records.line());
                }
                break;
            };
            if blank_lines_are_rows {
                push_blank(&mut cells, &mut lines, blank_lines);
            }
            let is_empty = !record.cells.as_slice().first().is_some_and(u8::is_ascii_graphic)
                && record.texts().all(is_blank);
            if !is_empty || self.keeps_empty_rows && record.cells.len() == width {
                self.check(&record)?;
                cells.push(record.cells);
                lines.push(record.line);
            }
        }
        (self.waiting, self.line) = (records.unclosed().into(), records.line());
        match self.waiting.len() {
            0 => {}
            _ if self.lines.is_exhausted => {
                return Err(self.lines.quote_error(self.line, "is never closed"));
            }
            bytes if bytes > MAX_ROW_BYTES => return Err(self.lines.too_long(self.line)),
            _ => {}
        }
        self.rows_per_byte = lines.len() as f64 / text.len() as f64;
        Ok((cells.finish(), lines))
    }

    fn check(&self, record: &CsvRecord) -> Result<()> {
        if record.text.len() > MAX_ROW_BYTES {
            return Err(self.lines.too_long(record.line));
        }
        if let Some(problem) = record.stray_quote(self.layout.delimiter) {
            return Err(self.lines.quote_error(record.line, problem));
        }
        if record.cells.len() == self.layout.names.len() {
            return Ok(());
        }
        self.check_width(&record.texts().collect::<Vec<_>>(), record.line)
    }

    /// Only trailing separators may make a row longer or shorter than the header.
    #[cold]
    fn check_width(&self, row: &[&str], line: usize) -> Result<()> {
        let (names, cells) = (&self.layout.names, row.len());
        let named = names.iter().rposition(|name| !name.is_empty()).map_or(0, |last| last + 1);
        if cells >= named && row.iter().copied().skip(names.len()).all(is_blank) {
            return Ok(());
        }
        let delimiter = quoted(&char::from(self.layout.delimiter).to_string());
        let remedy = match cells {
            1 => format!("if {} is a note, delete the line", quoted(row[0])),
            _ if cells < named => format!("a missing value still needs its {delimiter}"),
            _ => format!(
                "a cell that holds a {delimiter} needs double quotes around it; if that is not the separator, set `delimiter`"
            ),
        };
        let noun = if cells == 1 { "cell" } else { "cells" };
        let header = self
            .layout
            .header_line
            .map_or("`header`".into(), |line| format!("the header on line {line}"));
        let message = format!("this row has {cells} {noun}, but {header} has {named}");
        Err(self.lines.error(line, message).help(remedy))
    }
}

impl RowSource for CsvSource {
    fn next_block(&mut self, _: &[usize]) -> Result<Option<RowBlock>> {
        let share = self.file_size.map_or(usize::MAX, |size| (size / BLOCKS_PER_FILE) as usize);
        let size = share
            .clamp(*BLOCK_BYTES.start(), *BLOCK_BYTES.end())
            .max(self.layout.names.len() * BLOCK_BYTES_PER_COLUMN);
        while !self.lines.is_exhausted || !self.waiting.is_empty() {
            let mut text = self.lines.read(size.max(self.waiting.len()))?;
            if !self.waiting.is_empty() {
                text.insert_str(0, &self.waiting);
            }
            let (cells, lines) = self.split(text)?;
            if !lines.is_empty() {
                return Ok(Some(RowBlock::Rows { cells, lines }));
            }
        }
        Ok(None)
    }

    fn estimated_rows(&self) -> Option<usize> {
        Some((self.file_size? as f64 * self.rows_per_byte * 1.02) as usize)
    }

    fn keep_empty_rows(&mut self) {
        self.keeps_empty_rows = true;
    }
}

fn push_blank(cells: &mut RowsBuilder, lines: &mut Vec<usize>, blank: std::ops::Range<usize>) {
    blank.clone().for_each(|_| cells.push(&ByteRecord::new()));
    lines.extend(blank);
}

fn is_blank(text: &str) -> bool {
    trim(text).is_empty()
}
