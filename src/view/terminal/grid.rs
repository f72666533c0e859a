//! Aligned tables for the terminal.

use std::fmt;

use anstyle::Style;
use unicode_width::UnicodeWidthStr;

use super::style::DIM;
use crate::model::printable;
use crate::view::number::count;

/// A header and rows, each on a line of its own. Without rows it prints nothing.
pub(crate) struct Grid {
    pub(in crate::view) rows: Vec<Vec<(Style, String)>>,
    /// How many columns are flush left. The rest hold figures.
    pub(in crate::view) left: usize,
}

impl Grid {
    /// A cell wider than this pushes its own row out of line, rather than widening every row.
    pub const WIDEST_COLUMN: usize = 80;

    pub fn new(header: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        let mut grid = Self { rows: Vec::new(), left: 1 };
        grid.styled_row(DIM, header);
        grid
    }

    /// Sets how many columns are flush left: one, unless told.
    pub fn left(self, left: usize) -> Self {
        Self { left, ..self }
    }

    pub fn row(&mut self, cells: impl IntoIterator<Item = impl AsRef<str>>) {
        self.styled_row(Style::new(), cells);
    }

    pub fn styled_row(&mut self, style: Style, cells: impl IntoIterator<Item = impl AsRef<str>>) {
        self.styled_cells(cells.into_iter().map(|cell| (style, cell)));
    }

    pub fn styled_cells(&mut self, cells: impl IntoIterator<Item = (Style, impl AsRef<str>)>) {
        let cells = cells.into_iter().map(|(style, text)| (style, printable(text.as_ref()).into()));
        self.rows.push(cells.collect());
    }

    /// Remarks on rows that did not fit, if any, and on what `lists` them.
    pub(in crate::view) fn left_out(&mut self, rows: usize, lists: &str) {
        if rows > 0 {
            self.styled_row(DIM, [format!("… and {} more, which {lists}", count(rows as f64))]);
        }
    }

    fn widths(&self) -> Vec<usize> {
        let mut widths = vec![0; self.rows.iter().map(Vec::len).max().unwrap_or(0)];
        // A row of one cell is a remark, which runs across the columns.
        for row in self.rows.iter().filter(|row| row.len() > 1) {
            for (width, (_, text)) in widths.iter_mut().zip(row) {
                *width = text.width().min(Self::WIDEST_COLUMN).max(*width);
            }
        }
        widths
    }
}

impl fmt::Display for Grid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.rows.len() == 1 {
            return Ok(());
        }
        let widths = self.widths();
        for row in &self.rows {
            // Spaces wait for the next text, so that no line ends in them.
            let mut spaces = 0;
            for (column, ((style, text), width)) in row.iter().zip(&widths).enumerate() {
                let slack = width.saturating_sub(text.width());
                let before = if column < self.left { 0 } else { slack };
                spaces += before;
                if !text.is_empty() {
                    write!(f, "{}{style}{text}{style:#}", " ".repeat(std::mem::take(&mut spaces)))?;
                }
                spaces += slack - before + 2;
            }
            writeln!(f)?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn columns_line_up_by_their_width_on_screen() {
        let mut grid = Grid::new(["name", "rows"]);
        grid.row(["企鵝", "7"]);
        grid.row(["a\tb", ""]);
        let plain = anstream::adapter::strip_str(&grid.to_string()).to_string();
        assert_eq!(plain, "name  rows\n企鵝     7\na\\tb\n");
    }
}
