//! The tree as indented lines.

use anstyle::Style;

use super::style::{DIM, of_class, paint};
use super::{Grid, screen};
use crate::model::{Importance, Model};
use crate::view::Subject;
use crate::view::number::{count, percent, short};
use crate::view::outline::{ShownNode, depth_within, outline};

/// Deeper nodes start again at the margin, so that size grows with the nodes and not their depth.
const DEEPEST_INDENT: usize = 16;
/// The characters that each level of depth is indented by.
const INDENT: usize = 3;
/// The least and the most room for the column of conditions.
const CONDITIONS_WIDTH: (usize, usize) = (32, 80);
/// The room for a condition at the deepest indent.
const NARROWEST_CONDITION: usize = 24;
const PREVIEW_NODES: usize = 40;
const PREVIEW_COLUMNS: usize = 10;

/// The top of a model's only tree, for a summary. Nothing for an ensemble.
pub(crate) fn preview(model: &Model) -> String {
    let Some(only) = model.predictor.only_tree() else { return String::new() };
    let depth = depth_within(only, PREVIEW_NODES);
    let mut text = tree(Subject::new(model, 0), Some(depth), screen::width());
    if depth < only.depth() {
        text += &format!("{}\n", paint(DIM, "`treespec show` prints the whole tree."));
    }
    text
}

/// The tree down to `max_depth`, and its notes, in lines of at most `width` characters.
pub(crate) fn tree(subject: Subject, max_depth: Option<usize>, width: Option<usize>) -> String {
    let entries = outline(subject, max_depth, |condition| subject.wording(condition));
    let room =
        width.map_or(usize::MAX, |width| width.saturating_sub(answers_width(subject, &entries)));
    let room = room.clamp(CONDITIONS_WIDTH.0, CONDITIONS_WIDTH.1);
    let deepest = DEEPEST_INDENT.min((room - NARROWEST_CONDITION) / INDENT);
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
            let ShownNode { node, children, folded, .. } = &entries[position];
            let continues = depth == deepest && !children.is_empty();
            if continues {
                line += &format!(" … see [{}]", parts.len());
                parts.push(position);
            } else if let Some(leaves) = folded {
                line += &format!(" … {leaves}");
            }
            let (twig, label) =
                line.split_at(line.char_indices().nth(INDENT * depth).map_or(0, |(at, _)| at));
            let label_room = room - INDENT * depth - "│ ".chars().count();
            let mut lines = screen::break_line(label, label_room, "").into_iter();
            let first = format!("{twig}{}", lines.next().unwrap_or_default());
            grid.styled_cells(answer_row(subject, *node, children.is_empty(), vec![first]));
            let trunk = if continues || children.is_empty() { ' ' } else { '│' };
            lines.for_each(|more| grid.row([format!("{indent}{trunk} {more}")]));
            if continues || children.is_empty() {
                continue;
            }
            for remark in subject.surrogates(*node) {
                let room =
                    width.map_or(usize::MAX, |width| width.saturating_sub(INDENT * (depth + 1)));
                for line in screen::break_line(&remark, room.max(NARROWEST_CONDITION), "    ") {
                    grid.styled_row(DIM, [format!("{indent}│  {line}")]);
                }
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
    grid.fitted(width) + &notes(subject)
}

/// The room that the answers take beside the conditions.
fn answers_width(subject: Subject, shown: &[ShownNode]) -> usize {
    let mut grid = answer_grid(subject, vec![String::new()]);
    for ShownNode { node, children, .. } in shown {
        grid.styled_cells(answer_row(subject, *node, children.is_empty(), vec![String::new()]));
    }
    grid.natural_width()
}

/// A table whose `leading` columns are followed by those of [`answer_row`].
pub(in crate::view) fn answer_grid(subject: Subject, mut leading: Vec<String>) -> Grid {
    let has_classes = subject.classes().is_some();
    let left = leading.len() + usize::from(has_classes);
    leading.push(subject.answer_name());
    leading.extend(subject.figure_name().map(Into::into));
    leading.extend(subject.row_count(0).map(|_| "rows".into()));
    Grid::new(leading).left(left)
}

/// The `leading` cells, then a node's answer and rows, which stand out if a row `ends` there.
pub(in crate::view) fn answer_row(
    subject: Subject,
    node: usize,
    ends: bool,
    leading: Vec<String>,
) -> Vec<(Style, String)> {
    // An inner node's answer is never given, and would only crowd those that are.
    let answer = ends.then(|| subject.answer(node)).flatten().unwrap_or_default();
    let (strong, plain) = if ends { (of_class(answer.class), Style::new()) } else { (DIM, DIM) };
    let mut cells: Vec<_> = leading.into_iter().map(|cell| (Style::new(), cell)).collect();
    cells.push((strong, answer.text));
    cells.extend(subject.figure_name().map(|_| (plain, answer.figure)));
    cells.extend(subject.row_count(node).map(|rows| (plain, count(rows))));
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
