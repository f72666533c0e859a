//! Finds the delimiter and the header, which titles may precede, at the start of a file.

use std::cmp::Reverse;

use rustc_hash::{FxHashMap, FxHashSet};

use super::records::{Records, cell, unquote};
use crate::data::cells::{number, text};
use crate::data::limits::MAX_COLUMNS;

const DELIMITERS: [u8; 4] = [b',', b';', b'\t', b'|'];
const SAMPLED_ROWS: usize = 200;

#[derive(Clone)]
pub(super) struct Layout {
    pub delimiter: u8,
    /// At most one more than the limit.
    pub names: Vec<String>,
    pub header_line: usize,
    /// The byte and the line that follow the header.
    pub body: (usize, usize),
}

/// `given` is the delimiter that the user named, and `wanted` the columns that are expected.
pub(super) fn find(
    start: &str,
    is_whole: bool,
    given: Option<u8>,
    wanted: &[&str],
) -> Option<Layout> {
    let announced = match start.lines().next().map(|line| line.trim_start_matches('"').as_bytes()) {
        Some([b's', b'e', b'p', b'=', delimiter @ ..=127, ..])
            if *delimiter != b'"' && !delimiter.is_ascii_alphanumeric() =>
        {
            Some(*delimiter)
        }
        _ => None,
    };
    let wanted: FxHashSet<_> = wanted.iter().map(|name| text::tidy(name).to_lowercase()).collect();
    // New rows need not be written as the training file was, so a given delimiter only goes first.
    let delimiters = given.into_iter().chain(announced).chain(DELIMITERS);
    let mut best: Option<((usize, usize), Layout)> = None;
    for delimiter in delimiters {
        let mut rows = sample(start, is_whole, delimiter);
        if announced.is_some() && !rows.is_empty() {
            rows.remove(0);
        }
        let Some((found, header)) = header(&rows, &wanted) else { continue };
        let score = (found, rows[header].names.len());
        if best.as_ref().is_none_or(|(best, _)| score > *best) {
            best = Some((score, rows.swap_remove(header)));
        }
        if found == wanted.len() && (score.1 > 1 || given == Some(delimiter)) {
            break;
        }
    }
    best.map(|(_, layout)| layout)
}

/// The first rows that are not blank, each as if it were the header.
fn sample(start: &str, is_whole: bool, delimiter: u8) -> Vec<Layout> {
    const SAMPLED_CELLS: usize = 600;
    let mut records = Records::new(start, delimiter, 1, is_whole);
    let (mut rows, mut starts, mut cells) = (Vec::new(), Vec::new(), 0);
    while rows.len() < SAMPLED_ROWS && (cells < SAMPLED_CELLS || rows.len() < 4) {
        let header_line = records.line;
        starts.clear();
        if records.next(&mut starts) != Ok(true) {
            break;
        }
        let name = |starts| text::tidy(&unquote(cell(start, starts))).into_owned();
        let names: Vec<_> = starts.windows(2).take(MAX_COLUMNS + 1).map(name).collect();
        if filled(&names) > 0 {
            cells += filled(&names);
            rows.push(Layout {
                delimiter,
                names,
                header_line,
                body: (records.position, records.line),
            });
        }
    }
    rows
}

fn filled(cells: &[String]) -> usize {
    cells.iter().filter(|cell| !cell.is_empty()).count()
}

/// How many of the wanted names the header has, and its place among `rows`.
fn header(rows: &[Layout], wanted: &FxHashSet<String>) -> Option<(usize, usize)> {
    let mut tally = FxHashMap::default();
    rows.iter().for_each(|row| *tally.entry(row.names.len()).or_insert(0) += row.names.len());
    let (_, width) = tally.iter().map(|(&width, &cells)| (cells, width)).max()?;
    let most =
        rows.iter().filter(|row| row.names.len() == width).map(|row| filled(&row.names)).max()?;
    // A trailing separator can make the header a cell longer or shorter than the rows.
    let is_full =
        |row: &Layout| row.names.len().abs_diff(width) <= 1 && filled(&row.names) * 2 > most;
    let first_full = rows.iter().position(is_full)?;
    let found = |at: usize| {
        let names: FxHashSet<_> = rows[at].names.iter().map(|name| name.to_lowercase()).collect();
        names.intersection(wanted).count()
    };
    if found(first_full) == wanted.len() {
        return Some((wanted.len(), first_full));
    }
    let may_be_header = |&at: &usize| {
        at == first_full
            || filled(&rows[at].names) > 1 && (at < first_full || holds_only_names(rows, at))
    };
    let score = |at: usize| (found(at), at == first_full, Reverse(at));
    let (found, _, Reverse(at)) = (0..rows.len()).filter(may_be_header).map(score).max()?;
    Some((found, at))
}

/// Whether a row is unlike data: it has no number, and no cell that recurs in its column.
fn holds_only_names(rows: &[Layout], at: usize) -> bool {
    let is_name = |(column, name): (usize, &String)| {
        let uses = || rows.iter().filter(|row| row.names.get(column) == Some(name)).count();
        name.is_empty() || number::any(name).is_none() && uses() == 1
    };
    at + 1 < rows.len() && rows[at].names.iter().enumerate().all(is_name)
}
