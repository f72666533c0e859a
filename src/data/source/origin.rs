//! Where in its input each row was.

use std::sync::Arc;

use crate::support::error::{Diagnostic, Place};

#[derive(Clone, Debug, Default)]
pub(in crate::data) struct RowOrigin {
    /// None for columns in memory.
    pub file: Option<Arc<str>>,
    /// Whether the input is text, whose rows are known by their lines.
    has_lines: bool,
    /// The first row of each run of consecutive lines, and its line.
    runs: Vec<(usize, usize)>,
}

impl RowOrigin {
    pub fn new(file: Option<Arc<str>>, has_lines: bool) -> Self {
        Self { file, has_lines, runs: Vec::new() }
    }

    /// Notes the line, or else the number, of each row from `first_row` on.
    pub fn extend(&mut self, first_row: usize, lines: impl IntoIterator<Item = usize>) {
        for (row, line) in (first_row..).zip(lines) {
            if self.runs.last().is_none_or(|(start, first)| first + (row - start) != line) {
                self.runs.push((row, line));
            }
        }
    }

    fn line(&self, row: usize) -> usize {
        let runs = &self.runs[..self.runs.partition_point(|&(start, _)| start <= row)];
        runs.last().map_or(row + 1, |(start, first)| first + (row - start))
    }

    /// Such as "line 7", or "row 6" of an input without lines.
    pub fn name(&self, row: usize) -> String {
        format!("{} {}", if self.has_lines { "line" } else { "row" }, self.line(row))
    }

    pub fn place(&self, line: Option<usize>) -> Place {
        self.file.clone().map_or(Place::Nowhere, |file| Place::File(file, line))
    }

    pub fn place_of(&self, row: usize) -> Place {
        self.place(self.has_lines.then(|| self.line(row)))
    }

    /// An error about the input as a whole.
    pub fn error(&self, message: impl Into<String>) -> Diagnostic {
        Diagnostic::error(message).at(self.place(None))
    }

    /// An error about one row. `message` is given the row's name.
    pub fn error_in(&self, row: usize, message: impl FnOnce(&str) -> String) -> Diagnostic {
        Diagnostic::error(message(&self.name(row))).at(self.place_of(row))
    }
}
