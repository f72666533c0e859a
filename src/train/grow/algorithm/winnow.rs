//! C5.0's winnowing, as Kuhn and Johnson (2013) describe it.

use crate::data::{ColumnId, Draw, Fold, Folds, Rows};
use crate::model::Tree;
use crate::train::grow::search::GrowContext;

/// The columns worth growing on. A tree is grown on half of the rows, and a column is dropped if
/// that tree does not use it, or does better on the other half with its cells hidden. If a tree on
/// the remaining columns then does worse, all are kept.
pub(super) fn winnow(
    context: &GrowContext,
    draws: &[Draw],
    columns: &[ColumnId],
    grow: &mut impl FnMut(&[Draw], &[ColumnId]) -> Tree,
) -> Vec<ColumnId> {
    let halves = Folds::new(Rows { data: context.data, draws }, 2, context.plan.seed);
    let Some(last) = halves.len().checked_sub(1) else { return columns.to_vec() };
    let Fold { train, held_out } = halves.get(last);
    let trial = grow(&train, columns);
    let mut output = vec![0.0; trial.width()];
    let mut loss = |tree: &Tree, draw: &Draw, hidden: Option<ColumnId>| {
        let (row, data) = (draw.row as usize, context.data);
        let cell =
            |column| if Some(column) == hidden { f64::NAN } else { data.columns[column][row] };
        tree.answer(data.schema.float, cell, &mut output);
        draw.weight * context.plan.loss.of(data.truth(row), &output)
    };

    // How much hiding each column that the tree uses adds to its loss.
    let mut harm = vec![None; context.data.columns.len()];
    trial
        .nodes()
        .iter()
        .filter_map(|node| node.split.as_ref())
        .for_each(|split| harm[split.column] = Some(0.0));
    let (mut trial_loss, mut asked) = (0.0, Vec::new());
    for draw in &held_out {
        asked.clear();
        trial.walk(context.data.schema.float, context.data.cells(draw.row as usize), |node, _| {
            asked.extend(trial.split(node).map(|split| split.column));
        });
        asked.sort_unstable();
        asked.dedup();
        let seeing_all = loss(&trial, draw, None);
        trial_loss += seeing_all;
        for &column in &asked {
            *harm[column].get_or_insert(0.0) += loss(&trial, draw, Some(column)) - seeing_all;
        }
    }

    let kept: Vec<ColumnId> =
        columns.iter().copied().filter(|&c| harm[c].is_some_and(|harm| harm >= 0.0)).collect();
    if kept.is_empty() || kept.len() == columns.len() {
        return columns.to_vec();
    }
    let narrowed = grow(&train, &kept);
    let narrowed_loss: f64 = held_out.iter().map(|draw| loss(&narrowed, draw, None)).sum();
    if narrowed_loss <= trial_loss { kept } else { columns.to_vec() }
}
