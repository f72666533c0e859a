//! Aligned tables for a terminal.

use std::fmt;

use anstyle::Style;
use unicode_width::UnicodeWidthStr;

pub(super) const BOLD: Style = Style::new().bold();

/// Rows of plain text under a bold header. It prints with control characters escaped.
pub(super) struct Table {
    rows: Vec<Vec<String>>,
    text_columns: usize,
}

impl Table {
    /// The first `text_columns` are aligned to the left, and the rest, being figures, to the right.
    pub fn new(header: impl IntoIterator<Item = impl AsRef<str>>, text_columns: usize) -> Self {
        let mut table = Self { rows: Vec::new(), text_columns };
        table.row(header);
        table
    }

    pub fn row(&mut self, cells: impl IntoIterator<Item = impl AsRef<str>>) {
        self.rows.push(cells.into_iter().map(|cell| printable(cell.as_ref())).collect());
    }
}

impl fmt::Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut widths = vec![0; self.rows.iter().map(Vec::len).max().unwrap_or(0)];
        for row in &self.rows {
            for (width, cell) in widths.iter_mut().zip(row) {
                *width = cell.width().max(*width);
            }
        }
        for (number, row) in self.rows.iter().enumerate() {
            let mut line = String::new();
            for (column, (cell, width)) in row.iter().zip(&widths).enumerate() {
                let padding = " ".repeat(width - cell.width());
                let is_text = column < self.text_columns;
                line.extend(if is_text { ["  ", cell, &padding] } else { ["  ", &padding, cell] });
            }
            let style = if number == 0 { BOLD } else { Style::new() };
            writeln!(f, "{style}{}{style:#}", line.trim_end())?;
        }
        Ok(())
    }
}

/// `text` with its control characters escaped, so that it cannot drive a terminal.
pub(super) fn printable(text: &str) -> String {
    let mut shown = String::new();
    for c in text.chars() {
        if c.is_control() { shown.extend(c.escape_default()) } else { shown.push(c) }
    }
    shown
}
