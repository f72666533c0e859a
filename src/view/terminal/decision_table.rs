//! The tree as a decision table: a row for each leaf, and a column for each that the tree tests.

use super::style::DIM;
use super::text::{answer_grid, answer_row, notes};
use crate::support::error::{Diagnostic, Result};
use crate::view::Subject;
use crate::view::number::count;
use crate::view::outline::folded;

/// A table grows as leaves times columns, though most of its cells say nothing.
const MOST_CELLS: usize = 5_000_000;
const ANY_VALUE: &str = "-";

pub(crate) fn decision_table(
    subject: Subject,
    max_depth: Option<usize>,
    room: Option<usize>,
) -> Result<String> {
    let tree = subject.tree;
    let mut columns = Vec::new();
    let mut place_of = vec![None; subject.schema.columns.len()];
    let mut rows = 0;
    for (node, depth) in tree.depths().into_iter().enumerate() {
        let limit = max_depth.unwrap_or(usize::MAX);
        match tree.split(node).filter(|_| depth < limit) {
            Some(split) if place_of[split.column].is_none() => {
                place_of[split.column] = Some(columns.len());
                columns.push(subject.column_name(split.column));
            }
            Some(_) => {}
            None => rows += usize::from(depth <= limit),
        }
    }
    let width = columns.len();
    if rows * width > MOST_CELLS {
        let (cells, most) = (count((rows * width) as f64), count(MOST_CELLS as f64));
        return Err(Diagnostic::error(format!(
            "the table has {cells} cells, and the limit is {most}"
        ))
        .help("fold the tree with `--depth`, or use `--format rules`")
        .into());
    }
    let mut grid = answer_grid(subject, columns);
    subject.walk(max_depth, |arrival| {
        if !arrival.is_end {
            return;
        }
        let mut cells = vec![ANY_VALUE.to_owned(); width];
        for condition in arrival.path {
            if let Some(place) = place_of[condition.column] {
                cells[place] = subject.brief(condition).to_string();
            }
        }
        let mut cells = answer_row(subject, arrival.node, true, cells);
        cells.extend(folded(tree, arrival.node).map(|leaves| (DIM, format!("… {leaves}"))));
        grid.styled_cells(cells);
    });
    if room.is_some_and(|room| grid.natural_width() > room) {
        // A leaf may now take several lines, and its number ties them together.
        for (leaf, row) in grid.rows.iter_mut().enumerate() {
            row.insert(0, (DIM, if leaf == 0 { "#".into() } else { leaf.to_string() }));
        }
        grid.left += 1;
    }
    Ok(grid.fitted(room) + &notes(subject))
}
