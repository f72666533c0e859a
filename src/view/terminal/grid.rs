//! Aligned tables for the terminal.

use std::fmt::{self, Write};

use anstyle::Style;
use unicode_width::UnicodeWidthStr;

use super::screen;
use super::style::DIM;
use crate::model::printable;
use crate::view::number::count;

/// The spaces between two columns.
const GUTTER: usize = 2;
/// In a file or a pipe, a wider cell pushes its own row out of line rather than widen every row.
const WIDEST_COLUMN: usize = 80;
/// To fit a terminal, a column of text is wrapped to no less than this width.
const NARROWEST_WRAPPED: usize = 16;

/// A header and rows. It prints within the terminal's width, and prints nothing without rows.
pub(crate) struct Grid {
    pub(in crate::view) rows: Vec<Vec<(Style, String)>>,
    /// How many columns are flush left. The rest hold figures.
    pub(in crate::view) left: usize,
}

impl Grid {
    pub fn new(header: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        let mut grid = Self { rows: Vec::new(), left: 1 };
        grid.styled_row(DIM, header);
        grid
    }

    /// Sets how many columns are flush left. The default is one.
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

    /// Says how many rows were left out, if any, and what `lists` them.
    pub(in crate::view) fn left_out(&mut self, rows: usize, lists: &str) {
        if rows > 0 {
            self.styled_row(DIM, [format!("… and {} more, which {lists}", count(rows as f64))]);
        }
    }

    /// The width of a line if no cell is wrapped.
    pub(super) fn natural_width(&self) -> usize {
        line_width(self.widths())
    }

    /// The table as text, in lines of at most `room` characters if that is given. Long cells are
    /// wrapped. Columns that still do not fit go on below, beside a copy of the first column.
    pub(super) fn fitted(&self, room: Option<usize>) -> String {
        let mut text = String::new();
        if self.rows.len() == 1 {
            return text;
        }
        let mut widths = self.widths();
        match room {
            Some(room) => self.narrow(&mut widths, room),
            None => widths.iter_mut().for_each(|width| *width = WIDEST_COLUMN.min(*width)),
        }
        for block in blocks(&widths, room.unwrap_or(usize::MAX)) {
            if !text.is_empty() {
                text.push('\n');
            }
            for row in &self.rows {
                let columns = block.iter().filter(|&&column| column < row.len());
                let lines = |&column: &usize| match (&row[column].1, room) {
                    (cell, Some(_)) if row.len() > 1 && cell.width() > widths[column] => {
                        (column, screen::break_line(cell, widths[column], "  "))
                    }
                    (cell, _) => (column, vec![cell.clone()]),
                };
                self.write_row(&mut text, row, &columns.map(lines).collect::<Vec<_>>(), &widths);
            }
        }
        text
    }

    fn widths(&self) -> Vec<usize> {
        let mut widths = vec![0; self.rows.iter().map(Vec::len).max().unwrap_or(0)];
        // A row of one cell is a remark, which runs across the columns.
        for row in self.rows.iter().filter(|row| row.len() > 1) {
            for (width, (_, text)) in widths.iter_mut().zip(row) {
                *width = text.width().max(*width);
            }
        }
        widths
    }

    /// Caps the columns of text at the greatest width with which a line fits, or else at the least
    /// that is allowed.
    fn narrow(&self, widths: &mut [usize], room: usize) {
        let (text, figures) = widths.split_at_mut(self.left.min(widths.len()));
        let fits = |&cap: &usize| {
            line_width(text.iter().map(|&width| width.min(cap)).chain(figures.to_vec())) <= room
        };
        let cap = (NARROWEST_WRAPPED..=room).rev().find(fits).unwrap_or(NARROWEST_WRAPPED);
        text.iter_mut().for_each(|width| *width = cap.min(*width));
    }

    /// `cells` holds each column's position and its lines.
    fn write_row(
        &self,
        out: &mut String,
        row: &[(Style, String)],
        cells: &[(usize, Vec<String>)],
        widths: &[usize],
    ) {
        for line in 0..cells.iter().map(|(_, lines)| lines.len()).max().unwrap_or(1) {
            // Spaces are written only before some text, so that no line ends in them.
            let mut spaces = 0;
            for &(column, ref lines) in cells {
                let (style, text) = (row[column].0, lines.get(line).map_or("", String::as_str));
                let slack = widths[column].saturating_sub(text.width());
                let before = if column < self.left { 0 } else { slack };
                spaces += before;
                if !text.is_empty() {
                    let margin = " ".repeat(std::mem::take(&mut spaces));
                    write!(out, "{margin}{style}{text}{style:#}").expect("a string takes any text");
                }
                spaces += slack - before + GUTTER;
            }
            out.push('\n');
        }
    }
}

fn line_width(widths: impl IntoIterator<Item = usize>) -> usize {
    widths.into_iter().map(|width| width + GUTTER).sum::<usize>().saturating_sub(GUTTER)
}

/// Divides the columns into runs that fit in `room`. Each run starts with the first column.
fn blocks(widths: &[usize], room: usize) -> Vec<Vec<usize>> {
    let (mut blocks, mut block) = (Vec::new(), vec![0]);
    let mut used = widths[0];
    for (column, width) in widths.iter().enumerate().skip(1) {
        if block.len() > 1 && used + GUTTER + width > room {
            blocks.push(std::mem::replace(&mut block, vec![0]));
            used = widths[0];
        }
        block.push(column);
        used += GUTTER + width;
    }
    blocks.push(block);
    blocks
}

impl fmt::Display for Grid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.fitted(screen::width()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn plain(grid: &Grid, room: Option<usize>) -> String {
        anstream::adapter::strip_str(&grid.fitted(room)).to_string()
    }

    #[test]
    fn columns_line_up_by_their_width_on_screen() {
        let mut grid = Grid::new(["name", "rows"]);
        grid.row(["企鵝", "7"]);
        grid.row(["a\tb", ""]);
        assert_eq!(plain(&grid, None), "name  rows\n企鵝     7\na\\tb\n");
    }

    #[test]
    fn long_text_wraps_within_its_column() {
        let mut grid = Grid::new(["name", "rows"]);
        grid.row(["one two three four five", "7"]);
        let expected = "name                rows\none two three four     7\n  five\n";
        assert_eq!(plain(&grid, Some(24)), expected);
    }

    #[test]
    fn columns_that_do_not_fit_go_on_below() {
        let mut grid = Grid::new(["k", "aaa", "bbb", "ccc"]);
        grid.row(["x", "1", "2", "3"]);
        assert_eq!(plain(&grid, Some(12)), "k  aaa  bbb\nx    1    2\n\nk  ccc\nx    3\n");
    }
}
