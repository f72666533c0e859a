//! The tree as indented lines.

use anstyle::Style;

use super::Grid;
use super::style::{DIM, of_class, paint};
use crate::model::{Importance, Model};
use crate::view::Subject;
use crate::view::number::{count, percent, short};
use crate::view::outline::{Entry, depth_within, outline};
use crate::view::wrap::wrap;

/// Deeper nodes start again at the margin, so that size grows with the nodes and not their depth.
const DEEPEST_INDENT: usize = 16;
const PREVIEW_NODES: usize = 40;
const PREVIEW_COLUMNS: usize = 10;

/// The top of a model's only tree, for a summary. Nothing for an ensemble.
pub(crate) fn preview(model: &Model) -> String {
    let Some(only) = model.predictor.only_tree() else { return String::new() };
    let depth = depth_within(only, PREVIEW_NODES);
    let mut text = tree(Subject::new(model, 0), Some(depth));
    if depth < only.depth() {
        text += &format!("{}\n", paint(DIM, "`treespec show` prints the whole tree."));
    }
    text
}

/// The tree down to `max_depth`, and its notes.
pub(crate) fn tree(subject: Subject, max_depth: Option<usize>) -> String {
    let entries = outline(subject, max_depth, |condition| condition.wording(subject.schema));
    let mut grid = answer_grid(subject, vec![String::new()]);
    let mut parts = vec![0];
    let mut part = 0;
    while let Some(&top) = parts.get(part) {
        if part > 0 {
            grid.row([""]);
        }
        let title = if part == 0 { "all rows".into() } else { format!("[{part}]") };
        let mut waiting = vec![(top, title, String::new(), 0)];
        while let Some((position, mut line, indent, depth)) = waiting.pop() {
            let Entry { node, children, folded, .. } = &entries[position];
            let continues = depth == DEEPEST_INDENT && !children.is_empty();
            if continues {
                line += &format!(" … see [{}]", parts.len());
                parts.push(position);
            } else if let Some(leaves) = folded {
                line += &format!(" … {leaves}");
            }
            let (twig, label) =
                line.split_at(line.char_indices().nth(3 * depth).map_or(0, |(at, _)| at));
            let room = (Grid::WIDEST_COLUMN - 3 * depth - 2) as f64;
            let mut lines = wrap(label, room, usize::MAX).into_iter();
            let first = format!("{twig}{}", lines.next().unwrap_or_default());
            grid.styled_cells(answer_row(subject, *node, children.is_empty(), vec![first]));
            let trunk = if continues || children.is_empty() { ' ' } else { '│' };
            lines.for_each(|more| grid.row([format!("{indent}{trunk} {more}")]));
            if continues || children.is_empty() {
                continue;
            }
            for remark in subject.surrogates(*node) {
                grid.styled_row(DIM, [format!("{indent}│  {remark}")]);
            }
            for (from_last, &child) in children.iter().rev().enumerate() {
                let (twig, trunk) =
                    if from_last == 0 { ("└─", "  ") } else { ("├─", "│ ") };
                let line = format!("{indent}{twig} {}", entries[child].label);
                waiting.push((child, line, format!("{indent}{trunk} "), depth + 1));
            }
        }
        part += 1;
    }
    format!("{grid}{}", notes(subject))
}

/// A table whose `leading` columns are followed by those of [`answer_row`].
pub(in crate::view) fn answer_grid(subject: Subject, mut leading: Vec<String>) -> Grid {
    let has_classes = subject.classes().is_some();
    let left = leading.len() + usize::from(has_classes);
    leading.push(subject.answer_name());
    leading.extend(has_classes.then(|| "probability".into()));
    leading.push("rows".into());
    Grid::new(leading).left(left)
}

/// The `leading` cells, then a node's answer and rows, which stand out if a row `ends` there.
pub(in crate::view) fn answer_row(
    subject: Subject,
    node: usize,
    ends: bool,
    leading: Vec<String>,
) -> Vec<(Style, String)> {
    let answer = subject.answer(node);
    let (strong, plain) = if ends { (of_class(answer.class), Style::new()) } else { (DIM, DIM) };
    let mut cells: Vec<_> = leading.into_iter().map(|cell| (Style::new(), cell)).collect();
    // An inner node's answer is never given, and would only crowd those that are.
    let shown = |text: String| if ends { text } else { String::new() };
    cells.push((strong, shown(answer.text)));
    cells.extend(answer.class.map(|_| (plain, shown(answer.probability))));
    cells.push((plain, count(subject.tree.stats(node).rows)));
    cells
}

pub(in crate::view) fn notes(subject: Subject) -> String {
    subject.notes().iter().map(|note| paint(DIM, note) + "\n").collect()
}

/// The columns that the model uses, the most important first.
pub(in crate::view) fn ranked(importance: &[Importance]) -> Vec<&Importance> {
    let is_used = |column: &&Importance| {
        column.impurity != 0.0 || column.permutation.is_some_and(|rise| rise != 0.0)
    };
    let mut used: Vec<_> = importance.iter().filter(is_used).collect();
    used.sort_by(|a, b| b.impurity.total_cmp(&a.impurity));
    used
}

/// A table of the most important columns. Nothing if the model uses none.
pub(crate) fn importance(importance: &[Importance]) -> String {
    let used = ranked(importance);
    let Some(first) = used.first() else { return String::new() };
    let shuffled = first.permutation.map(|_| "loss added by shuffling");
    let mut grid = Grid::new(["column", "impurity removed"].into_iter().chain(shuffled));
    for column in used.iter().take(PREVIEW_COLUMNS) {
        let cells = [column.feature.clone(), percent(column.impurity)];
        grid.row(cells.into_iter().chain(column.permutation.map(short)));
    }
    grid.left_out(used.len().saturating_sub(PREVIEW_COLUMNS), "`train --json` lists");
    grid.to_string()
}
