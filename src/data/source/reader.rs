//! A file or a table, opened: its header, then the cells of chosen columns.

use std::sync::Arc;

use rayon::prelude::*;

use crate::data::cells::text::{Gaps, quoted, trim};
use crate::data::infer::totals::{self, Signs, Totals};
use crate::data::limits::{MAX_COLUMNS, MAX_LABEL_BYTES, MAX_LEVELS, MAX_ROWS};
use crate::data::reading::DECIMAL_REMEDY;
use crate::data::source::column::{Cell, Mode, RawColumn};
use crate::data::source::csv::{Block, Reader, Span};
use crate::data::source::header::Header;
use crate::data::source::memory::Values;
use crate::data::source::origin::Origin;
use crate::data::{Format, Input, Table};
use crate::support::error::{Diagnostic, Place};

type Result<T> = std::result::Result<T, Diagnostic>;

pub(in crate::data) struct Sheet<'a> {
    input: &'a Input,
    format: &'a Format,
    /// The names that the header was found by.
    expected: Vec<String>,
    pub header: Header,
    pub header_place: Place,
    body: Body,
}

enum Body {
    File { reader: Box<Reader>, ahead: Option<Block> },
    Table { table: Arc<Table>, next_row: usize },
}

/// A column to read. One can be read more than once, in different modes.
#[derive(Clone, Copy)]
pub(in crate::data) struct Want<'a> {
    pub position: usize,
    pub mode: Mode,
    pub gaps: Gaps<'a>,
    /// Whether reading stops as soon as the column has too many labels to be a category.
    pub is_bounded: bool,
}

/// Consecutive rows of the wanted columns.
pub(in crate::data) struct Part {
    pub columns: Vec<RawColumn>,
    pub len: usize,
    pub origin: Origin,
}

impl<'a> Sheet<'a> {
    /// `expected` are names that the header should have.
    pub fn open(input: &'a Input, format: &'a Format, expected: &[&str]) -> Result<Self> {
        let (header, header_place, body) = match input {
            Input::File { path, name, place } => {
                let reader = Box::new(Reader::open(path, name, place, format, expected)?);
                let place = Place::File(Arc::clone(name), Some(reader.header_line));
                (Header::new(&reader.names), place, Body::File { reader, ahead: None })
            }
            Input::Table(table) => {
                table.check_lengths()?;
                let header = Header::new(table.columns.iter().map(|(name, _)| name));
                (header, Place::Nowhere, Body::Table { table: Arc::clone(table), next_row: 0 })
            }
        };
        let problem = if header.names.len() > MAX_COLUMNS {
            Diagnostic::error(format!("there are more columns than the limit of {MAX_COLUMNS}"))
        } else if let Some(name) = header.names.iter().find(|name| name.len() > MAX_LABEL_BYTES) {
            Diagnostic::error(format!(
                "the name {} is longer than the limit of {MAX_LABEL_BYTES} bytes",
                quoted(name)
            ))
        } else if let Some((first, second)) = header.repeated() {
            let name = quoted(&header.names[first]);
            Diagnostic::error(format!(
                "columns {} and {} are both named {name}",
                first + 1,
                second + 1
            ))
            .help("rename one of them; if this line is data, add a line of column names above it")
        } else {
            let expected = expected.iter().map(|&name| name.into()).collect();
            return Ok(Self { input, format, expected, header, header_place, body });
        };
        Err(problem.at(header_place))
    }

    /// Every row. No column is left with numbers whose spellings turn out to matter.
    pub fn read(mut self, wants: &[Want]) -> Result<Part> {
        let mut part = self.only_part(wants)?;
        let is_lost = |&at: &usize| {
            wants[at].mode == Mode::Undecided && part.columns[at].has_lost_spellings(wants[at].gaps)
        };
        let lost: Vec<_> = (0..wants.len()).filter(is_lost).collect();
        let is_pipe = matches!(&self.body, Body::File { reader, .. } if reader.size.is_none());
        if !lost.is_empty() && !is_pipe {
            let again: Vec<_> =
                lost.iter().map(|&at| Want { mode: Mode::Labels, ..wants[at] }).collect();
            let expected: Vec<_> = self.expected.iter().map(String::as_str).collect();
            let mut sheet = Sheet::open(self.input, self.format, &expected)?;
            let labels = (sheet.header.names == self.header.names).then(|| sheet.only_part(&again));
            let labels = labels.transpose()?.filter(|labels| labels.len == part.len);
            let labels = labels
                .ok_or_else(|| part.origin.error("the file changed while it was being read"))?;
            lost.iter().zip(labels.columns).for_each(|(&at, column)| part.columns[at] = column);
        }
        self.check(wants, &part)?;
        Ok(part)
    }

    /// Hands every row to `each`, about `rows` at a time.
    pub fn stream(
        mut self,
        wants: &[Want],
        rows: usize,
        mut each: impl FnMut(Part) -> crate::support::error::Result<()>,
    ) -> crate::support::error::Result<()> {
        if let Body::File { reader, .. } = &mut self.body {
            reader.keeps_empty_rows = true;
        }
        let (mut columns, mut totals) = (self.columns(wants), Totals::default());
        loop {
            let part = self.next_part(wants, &mut columns, &mut totals, rows)?;
            if part.len == 0 {
                return Ok(());
            }
            self.check(wants, &part)?;
            each(part)?;
        }
    }

    fn columns(&self, wants: &[Want]) -> Vec<RawColumn> {
        let mark = self.format.decimal.map(|mark| if mark == ',' { b',' } else { b'.' });
        wants.iter().map(|want| RawColumn::new(want.mode, mark)).collect()
    }

    fn only_part(&mut self, wants: &[Want]) -> Result<Part> {
        self.next_part(wants, &mut self.columns(wants), &mut Totals::default(), usize::MAX)
    }

    fn next_part(
        &mut self,
        wants: &[Want],
        columns: &mut [RawColumn],
        totals: &mut Totals,
        rows: usize,
    ) -> Result<Part> {
        let file =
            if let Input::File { name, .. } = self.input { Some(Arc::clone(name)) } else { None };
        let (mut origin, mut len) = (Origin::new(file), 0);
        match &mut self.body {
            Body::Table { table, next_row } => {
                len = rows.min(table.len() - *next_row);
                let range = *next_row..*next_row + len;
                columns.par_iter_mut().zip(wants).for_each(|(column, want)| {
                    match &table.columns[want.position].1 {
                        Values::Numbers(values) => column.extend_numbers(&values[range.clone()]),
                        Values::Labels(labels) => {
                            column.extend(labels[range.clone()].iter(), want.gaps)
                        }
                    }
                });
                origin.extend(0, [*next_row + 1]);
                *next_row += len;
            }
            Body::File { reader, ahead } => {
                if ahead.is_none() {
                    *ahead = reader.next()?;
                }
                if let (Some(block), Some(size), usize::MAX) = (&ahead, reader.size, rows) {
                    reserve(columns, block, size, &origin)?;
                }
                while let Some(block) = ahead.take_if(|_| len < rows) {
                    *ahead = rayon::join(|| reader.next(), || absorb(columns, wants, &block)).0?;
                    origin.extend(len, block.lines.iter().copied());
                    let start = len;
                    len += block.lines.len();
                    check_limits(&self.header, wants, columns, len, &origin)?;
                    totals.add(columns, start..len - usize::from(ahead.is_none()));
                    if ahead.is_none()
                        && totals.are_in(columns, len - 1, signs(&block, &self.header))
                    {
                        return Err(origin
                            .error_in(len - 1, |row| format!("{row} is a row of totals"))
                            .help(totals::REMEDY));
                    }
                }
            }
        }
        Ok(Part { columns: columns.iter_mut().map(RawColumn::take).collect(), len, origin })
    }

    fn check(&self, wants: &[Want], part: &Part) -> Result<()> {
        if let Some(row) = self.repeated_header(wants, part) {
            let error = part.origin.error_in(row, |row| format!("{row} repeats the header"));
            return Err(error.help("delete it: files that are joined need only one"));
        }
        self.check_marks(wants, part)
    }

    /// The first row in which each of several columns holds its own name.
    fn repeated_header(&self, wants: &[Want], part: &Part) -> Option<usize> {
        let own_name = |(column, want): (&RawColumn, &Want)| {
            column.spellings.iter().position(|text| *text == self.header.names[want.position])
        };
        let names: Vec<_> = part.columns.iter().zip(wants).map(own_name).collect::<Option<_>>()?;
        let is_header = |&row: &usize| {
            let mut cells =
                part.columns.iter().map(|column| Cell::of(column.cells[row])).zip(&names);
            cells.all(|(cell, &name)| matches!(cell, Cell::Text(at) if at == name))
        };
        (0..part.len).filter(|_| names.len() > 1).find(is_header)
    }

    /// Fails unless the numbers leave no doubt about the decimal mark.
    fn check_marks(&self, wants: &[Want], part: &Part) -> Result<()> {
        let first_use = |mark: fn(&RawColumn) -> Option<&crate::data::source::column::MarkUse>| {
            let uses = || {
                part.columns
                    .iter()
                    .zip(wants)
                    .filter_map(|(column, want)| Some((mark(column)?, want)))
            };
            let sure = uses().filter(|(used, _)| used.is_certain).count();
            uses()
                .min_by_key(|(used, _)| (used.is_certain, used.row))
                .map(|(used, want)| (used, want, sure))
        };
        let has_semicolons =
            matches!(&self.body, Body::File { reader, .. } if reader.delimiter == b';');
        let (used, want, problem) =
            match (first_use(|c| c.point.as_ref()), first_use(|c| c.comma.as_ref())) {
                (Some((point, want, points)), Some((comma, _, commas)))
                    if (points, comma.row) < (commas, point.row) && commas > 0 =>
                {
                    (point, want, "has a point, but other numbers have a decimal comma")
                }
                (Some(_), Some((comma, want, _))) => {
                    (comma, want, "has a comma, but other numbers have a decimal point")
                }
                (None, Some((comma, want, 0))) => {
                    (comma, want, "could be thousands or have a decimal comma")
                }
                (Some((point, want, 0)), None) if has_semicolons => {
                    (point, want, "could be thousands or have a decimal point")
                }
                _ => return Ok(()),
            };
        let (cell, name) = (quoted(&used.cell), quoted(&self.header.names[want.position]));
        Err(part
            .origin
            .error_in(used.row, |row| format!("{cell} in column {name} on {row} {problem}"))
            .help(DECIMAL_REMEDY))
    }
}

fn absorb(columns: &mut [RawColumn], wants: &[Want], block: &Block) {
    columns.par_iter_mut().zip(wants).for_each(|(column, want)| {
        let cells = block.column(want.position);
        if block.has_quotes {
            column.extend(cells.map(Span::unquoted), want.gaps)
        } else {
            column.extend(cells, want.gaps)
        }
    });
}

/// Makes room for as many rows as the first block suggests, or refuses the file at once.
fn reserve(
    columns: &mut [RawColumn],
    first: &Block,
    file_size: u64,
    origin: &Origin,
) -> Result<()> {
    let rows =
        (file_size as f64 / first.text.len() as f64 * first.lines.len() as f64 * 1.02) as usize;
    if rows > MAX_ROWS {
        return Err(too_many_rows(origin));
    }
    let megabytes = (rows * size_of::<f64>()).saturating_mul(columns.len()) >> 20;
    columns.iter_mut().try_for_each(|column| column.cells.try_reserve_exact(rows)).map_err(|_| {
        origin
            .error(format!(
                "the file's columns need about {megabytes} MiB, which is more memory than there is"
            ))
            .help("train on fewer rows, or name fewer columns in `features`")
    })
}

fn too_many_rows(origin: &Origin) -> Diagnostic {
    origin.error(format!("the file has more rows than the limit of {MAX_ROWS}"))
}

fn check_limits(
    header: &Header,
    wants: &[Want],
    columns: &[RawColumn],
    rows: usize,
    origin: &Origin,
) -> Result<()> {
    if rows > MAX_ROWS {
        return Err(too_many_rows(origin));
    }
    // Rows may yet be dropped, so the exact limit applies later.
    let overflows = |(want, column): &(&Want, &RawColumn)| {
        want.is_bounded && column.spellings.len() > 2 * MAX_LEVELS
    };
    match wants.iter().zip(columns).find(overflows) {
        Some((want, _)) => {
            Err(crate::data::infer::profile::too_many_levels(&header.names[want.position], origin))
        }
        None => Ok(()),
    }
}

fn signs(last: &Block, header: &Header) -> Signs {
    let row = last.lines.len() - 1;
    let mut signs = Signs::default();
    for position in (0..header.names.len())
        .filter(|&position| !header.names[position].is_empty() || position == 0)
    {
        let Some(cell) = last.column(position).nth(row) else { continue };
        let text = cell.unquoted();
        signs.gap |= trim(&text).is_empty();
        signs.word |= totals::is_word(trim(&text))
            && !last.column(position).take(row).any(|other| other.as_ref() == cell.as_ref());
    }
    signs
}
