//! Finds the delimiter and the header, which titles may precede, at the start of a file.

use rustc_hash::{FxHashMap, FxHashSet};

use super::records::{CsvRecords, prepare};
use crate::data::cells::{number, text};
use crate::data::limits::MAX_COLUMNS;
use crate::data::source::input::FileDialect;

const DELIMITERS: [u8; 4] = [b',', b';', b'\t', b'|'];
const SAMPLED_ROWS: usize = 200;
const SAMPLED_CELLS: usize = 600;

#[derive(Clone)]
pub(super) struct CsvLayout {
    pub delimiter: u8,
    /// At most one more than the limit.
    pub names: Vec<String>,
    /// None if the names come from the `header` key.
    pub header_line: Option<usize>,
    pub first_row_line: usize,
}

/// `start` is the first lines of the file, and `expected` the columns that it should have.
pub(super) fn find(start: &str, dialect: &FileDialect, expected: &[&str]) -> Option<CsvLayout> {
    let announced = announced_delimiter(start);
    let first_line = 1 + usize::from(announced.is_some());
    let start = if announced.is_some() { start.split_once('\n')?.1 } else { start };
    let remembered = dialect.remembered.as_ref();
    let known = [dialect.given.delimiter, remembered.and_then(|format| format.delimiter)];
    let known = known.into_iter().flatten().filter_map(|c| u8::try_from(c).ok());
    let given_names = dialect.given.header.as_deref();
    let expected: Vec<_> = match given_names {
        Some(names) => names.iter().map(|name| lowercase(name)).collect(),
        None => expected.iter().map(|name| lowercase(name)).collect(),
    };

    let is_given = |layout: &CsvLayout| dialect.given.delimiter == Some(layout.delimiter.into());
    let mut others = Vec::new();
    for delimiter in known.chain(announced).chain(DELIMITERS) {
        match header(&sample(start, delimiter, first_line), &expected) {
            Some(layout)
                if has_all(&layout, &expected) && (layout.names.len() > 1 || is_given(&layout)) =>
            {
                return Some(layout);
            }
            layout => others.extend(layout),
        }
    }
    // Any delimiter shows the name of a file's only column.
    if let Some(only_column) = others.iter().find(|layout| has_all(layout, &expected)) {
        return Some(only_column.clone());
    }
    // No line has the names, so there is no header line, or the caller will say which are absent.
    // Commas come last on a tie, since they may be decimal marks.
    let name_count = given_names.or(remembered.and_then(|it| it.header.as_deref())).map(<[_]>::len);
    let likeliest = others.into_iter().rev().max_by_key(|layout| {
        let width = layout.names.len();
        let is_split = width > 1;
        (
            is_split && is_given(layout),
            Some(width) == name_count,
            width,
            is_split && layout.delimiter != b',',
        )
    })?;
    let names = given_names
        .map(<[_]>::to_vec)
        .or_else(|| remembered_names(remembered?.header.as_ref()?, &likeliest, &expected));
    Some(match names {
        Some(names) => {
            CsvLayout { names, header_line: None, first_row_line: first_line, ..likeliest }
        }
        None => likeliest,
    })
}

/// The names for new rows that, like the training file, have no header line: all of the training
/// file's columns, or else only the expected ones.
fn remembered_names(
    names: &[String],
    first: &CsvLayout,
    expected: &[String],
) -> Option<Vec<String>> {
    let is_known = |cell: &String| names.iter().any(|name| lowercase(name) == lowercase(cell));
    if first.names.iter().filter(|cell| is_known(cell)).count() * 2 > first.names.len() {
        return None;
    }
    let needed = names.iter().filter(|name| expected.contains(&lowercase(name))).cloned().collect();
    [names.to_vec(), needed].into_iter().find(|names| names.len() == first.names.len())
}

/// The delimiter in a first line such as `sep=;`, which spreadsheets write.
fn announced_delimiter(start: &str) -> Option<u8> {
    let delimiter = *start.trim_start_matches('"').strip_prefix("sep=")?.as_bytes().first()?;
    let is_usable = !b"\"\n".contains(&delimiter) && !delimiter.is_ascii_alphanumeric();
    (delimiter.is_ascii() && is_usable).then_some(delimiter)
}

fn lowercase(name: &str) -> String {
    text::tidy(name).to_lowercase()
}

/// The first rows that are not blank, each as if it were the header.
fn sample(start: &str, delimiter: u8, first_line: usize) -> Vec<CsvLayout> {
    let text = prepare(start.into(), delimiter);
    let mut records = CsvRecords::new(&text, delimiter, first_line);
    let (mut rows, mut cells) = (Vec::new(), 0);
    while rows.len() < SAMPLED_ROWS && (cells < SAMPLED_CELLS || rows.len() < 4) {
        let Some(record) = records.next() else { break };
        let names = record.texts().take(MAX_COLUMNS + 1).map(|cell| text::tidy(cell).into());
        let row = CsvLayout {
            delimiter,
            names: names.collect(),
            header_line: Some(record.line),
            first_row_line: record.line + record.line_count,
        };
        cells += filled(&row);
        rows.extend((filled(&row) > 0).then_some(row));
    }
    rows
}

fn filled(row: &CsvLayout) -> usize {
    row.names.iter().filter(|cell| !cell.is_empty()).count()
}

fn has_all(row: &CsvLayout, expected: &[String]) -> bool {
    let names: FxHashSet<_> = row.names.iter().map(|name| name.to_lowercase()).collect();
    expected.iter().all(|name| names.contains(name))
}

/// The first row that is as wide as the table and mostly filled. If it lacks an expected name, it
/// may be a row of group names, so a later one that has them all and is unlike data goes first.
fn header(rows: &[CsvLayout], expected: &[String]) -> Option<CsvLayout> {
    let mut cells_by_width = FxHashMap::default();
    rows.iter()
        .for_each(|row| *cells_by_width.entry(row.names.len()).or_insert(0) += row.names.len());
    let (_, width) = cells_by_width.into_iter().map(|(width, cells)| (cells, width)).max()?;
    let most = rows.iter().filter(|row| row.names.len() == width).map(filled).max()?;
    // A trailing separator can make the header a cell longer or shorter than the rows.
    let is_full = |row: &CsvLayout| row.names.len().abs_diff(width) <= 1 && filled(row) * 2 > most;
    let first = rows.iter().position(is_full)?;
    let is_header = |&at: &usize| {
        has_all(&rows[at], expected)
            && (at == first || filled(&rows[at]) > 1 && (at < first || holds_only_names(rows, at)))
    };
    Some(rows[[first].into_iter().chain(0..rows.len()).find(is_header).unwrap_or(first)].clone())
}

/// Whether a row has rows below it, no number, and no cell that is repeated in its column.
fn holds_only_names(rows: &[CsvLayout], at: usize) -> bool {
    let is_name = |(column, name): (usize, &String)| {
        let uses = || rows.iter().filter(|row| row.names.get(column) == Some(name)).count();
        name.is_empty() || number::any(name).is_none() && uses() == 1
    };
    at + 1 < rows.len() && rows[at].names.iter().enumerate().all(is_name)
}
