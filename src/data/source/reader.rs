//! An input, opened: first its header, then the cells of chosen columns.

use std::sync::Arc;

use rayon::prelude::*;

use super::block::{ColumnCells, RowBlock, RowSource};
use super::column::{ColumnRequest, RawColumn, ReadAs};
use super::decimal::DecimalMark;
use super::header::ColumnNames;
use super::input::{FileDialect, Input, OpenedInput};
use super::origin::RowOrigin;
use crate::data::cells::text::{quoted, toml_string};
use crate::data::limits::{MAX_COLUMNS, MAX_LABEL_BYTES, MAX_LEVELS, MAX_ROWS};
use crate::support::error::{Diagnostic, Place};

type Result<T> = std::result::Result<T, Diagnostic>;

pub(in crate::data) struct InputReader {
    pub header: ColumnNames,
    pub header_place: Place,
    /// Of a text file.
    pub delimiter: Option<char>,
    name: Option<Arc<str>>,
    source: Box<dyn RowSource>,
    decimal: DecimalMark,
    is_training: bool,
    /// The block that was read while the one before it was parsed.
    ahead: Option<RowBlock>,
    rows_read: usize,
}

/// Consecutive rows of the requested columns.
pub(in crate::data) struct RawBatch<'a> {
    pub columns: Vec<RawColumn<'a>>,
    pub len: usize,
    pub origin: RowOrigin,
}

impl InputReader {
    /// `expected` are names that the header should have.
    pub fn open(input: &Input, dialect: &FileDialect, expected: &[&str]) -> Result<Self> {
        let OpenedInput { source, names, delimiter, header_line } =
            input.open(dialect, expected)?;
        let (header, name) = (ColumnNames::new(names), input.name());
        let header_place =
            name.clone().map_or(Place::Nowhere, |name| Place::File(name, header_line));
        check_names(&header).map_err(|problem| problem.at(header_place.clone()))?;
        let decimal = DecimalMark::new(dialect, delimiter);
        let is_training = dialect.remembered.is_none();
        Ok(Self {
            header,
            header_place,
            delimiter,
            name,
            source,
            decimal,
            is_training,
            ahead: None,
            rows_read: 0,
        })
    }

    /// Every row that has a value. There is at least one.
    pub fn read_all<'a>(mut self, requests: &[ColumnRequest<'a>]) -> Result<RawBatch<'a>> {
        let batch = self.read(requests, None)?;
        match (batch.len, self.delimiter) {
            (0, Some(_)) => Err(batch.origin.error("the file has a header but no rows")),
            (0, None) => Err(batch.origin.error("the table has no rows")),
            _ => Ok(batch),
        }
    }

    /// The next `rows` or more, including empty ones, unless the input has ended.
    pub fn next_batch<'a>(
        &mut self,
        requests: &[ColumnRequest<'a>],
        rows: usize,
    ) -> Result<Option<RawBatch<'a>>> {
        self.source.keep_empty_rows();
        Ok(Some(self.read(requests, Some(rows))?).filter(|batch| batch.len > 0))
    }

    fn read<'a>(
        &mut self,
        requests: &[ColumnRequest<'a>],
        enough: Option<usize>,
    ) -> Result<RawBatch<'a>> {
        let new_column =
            |request| RawColumn::new(request, self.decimal.given, self.decimal.prefers_point());
        let mut columns: Vec<_> = requests.iter().map(new_column).collect();
        let positions: Vec<_> = requests.iter().map(|request| request.position).collect();
        let (mut origin, mut len) =
            (RowOrigin::new(self.name.clone(), self.delimiter.is_some()), 0);
        if self.ahead.is_none() {
            self.ahead = self.source.next_block(&positions)?;
        }
        if let (None, Some(rows)) = (enough, self.source.estimated_rows()) {
            reserve(&mut columns, rows, &origin)?;
        }
        while let Some(block) = self.ahead.take_if(|_| enough.is_none_or(|rows| len < rows)) {
            let next = || self.source.next_block(&positions);
            self.ahead = rayon::join(next, || append(&mut columns, &positions, &block)).0?;
            let rows = match block {
                RowBlock::Rows { lines, .. } => {
                    origin.extend(len, lines.iter().copied());
                    lines.len()
                }
                RowBlock::Columns { rows, .. } => {
                    origin.extend(len, [self.rows_read + 1]);
                    rows
                }
            };
            (len, self.rows_read) = (len + rows, self.rows_read + rows);
            check_limits(requests, &columns, len, &origin)?;
        }
        self.finish(requests, &mut columns, &origin)?;
        Ok(RawBatch { columns, len, origin })
    }

    fn finish(
        &mut self,
        requests: &[ColumnRequest],
        columns: &mut [RawColumn],
        origin: &RowOrigin,
    ) -> Result<()> {
        if let Some(row) = self.repeated_header(requests, columns) {
            let error = origin.error_in(row, |row| format!("{row} repeats the header"));
            return Err(error.help("delete it: files that are joined need only one"));
        }
        let is_training = self.is_training;
        columns.par_iter_mut().for_each(|column| {
            column.finish();
            if is_training && matches!(column.read_as, ReadAs::Numbers | ReadAs::Integers) {
                column.adopt_currency();
            }
        });
        let numbers: Vec<_> = (columns.iter().zip(requests))
            .filter(|(column, request)| {
                request.read_as != ReadAs::Labels && column.is_mostly_numbers()
            })
            .map(|(column, _)| column)
            .collect();
        let notation = self.decimal.settle(&numbers, origin)?;
        columns.iter_mut().for_each(|column| column.notation = notation);
        Ok(())
    }

    /// The first row in which each of several columns holds its own name.
    fn repeated_header(&self, requests: &[ColumnRequest], columns: &[RawColumn]) -> Option<usize> {
        let rows_with_name = |(column, request): (&RawColumn, &ColumnRequest)| {
            let name = &self.header.names[request.position];
            let at = column.spellings.iter().position(|text| text == name)?;
            let rows = column.text_cells().enumerate().filter(|&(_, cell)| cell == Some(at));
            Some(rows.map(|(row, _)| row).collect::<Vec<_>>())
        };
        let rows: Vec<_> =
            columns.iter().zip(requests).map(rows_with_name).collect::<Option<_>>()?;
        let [first, others @ ..] = &rows[..] else { return None };
        let is_header = |row: &usize| others.iter().all(|rows| rows.binary_search(row).is_ok());
        first.iter().copied().find(|row| !others.is_empty() && is_header(row))
    }
}

fn check_names(header: &ColumnNames) -> Result<()> {
    let message = if header.names.len() > MAX_COLUMNS {
        format!("there are more columns than the limit of {MAX_COLUMNS}")
    } else if let Some(name) = header.names.iter().find(|name| name.len() > MAX_LABEL_BYTES) {
        format!("the name {} is longer than the limit of {MAX_LABEL_BYTES} bytes", quoted(name))
    } else if let Some((first, second)) = header.repeated() {
        let name = quoted(&header.names[first]);
        let message = format!("columns {} and {} are both named {name}", first + 1, second + 1);
        return Err(Diagnostic::error(message).help(
            "rename one of them; if the file has no header line, name its columns with `header`",
        ));
    } else {
        return Ok(());
    };
    Err(Diagnostic::error(message))
}

fn append(columns: &mut [RawColumn], positions: &[usize], block: &RowBlock) {
    columns.par_iter_mut().enumerate().for_each(|(at, column)| match block {
        RowBlock::Rows { cells, .. } => column.extend(cells, positions[at]),
        RowBlock::Columns { columns, .. } => match &columns[at] {
            ColumnCells::Numbers(values) => column.extend_numbers(values),
            ColumnCells::Text(cells) => column.extend(cells, 0),
        },
    });
}

/// Makes room for the rows that are expected, or refuses the input at once.
fn reserve(columns: &mut [RawColumn], rows: usize, origin: &RowOrigin) -> Result<()> {
    if rows > MAX_ROWS {
        return Err(too_many_rows(origin));
    }
    let megabytes = (rows * size_of::<f64>()).saturating_mul(columns.len()) >> 20;
    columns.iter_mut().try_for_each(|column| column.cells.try_reserve_exact(rows)).map_err(|_| {
        let message = format!(
            "the file's columns need about {megabytes} MiB, which is more memory than there is"
        );
        origin.error(message).help("train on fewer rows, or name fewer columns in `features`")
    })
}

fn check_limits(
    requests: &[ColumnRequest],
    columns: &[RawColumn],
    rows: usize,
    origin: &RowOrigin,
) -> Result<()> {
    if rows > MAX_ROWS {
        return Err(too_many_rows(origin));
    }
    // Rows may yet be dropped, so the exact limit applies later.
    let overflows = |(request, column): &(&ColumnRequest, &RawColumn)| {
        request.is_bounded && column.word_count > 2 * MAX_LEVELS
    };
    match requests.iter().zip(columns).find(overflows) {
        Some((request, _)) => Err(too_many_levels(request.name, origin)),
        None => Ok(()),
    }
}

fn too_many_rows(origin: &RowOrigin) -> Diagnostic {
    origin.error(format!("the file has more rows than the limit of {MAX_ROWS}"))
}

pub(in crate::data) fn too_many_levels(name: &str, origin: &RowOrigin) -> Diagnostic {
    let message =
        format!("column {} has more distinct labels than the limit of {MAX_LEVELS}", quoted(name));
    origin.error(message).help(format!("leave it out with `ignore = [{}]`", toml_string(name)))
}
