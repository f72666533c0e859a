//! The rows on which two models disagree.

use std::collections::BTreeMap;

use crate::data::Schema;
use crate::view::Grid;
use crate::view::number::{count, counted, percent, short};

/// A model's answer for each row: a class's index or a number.
pub(crate) struct Decisions<'a> {
    pub schema: &'a Schema,
    pub answers: Vec<f64>,
}

impl Decisions<'_> {
    fn label(&self, row: usize) -> Option<&str> {
        Some(&self.schema.classes()?[self.answers[row] as usize])
    }

    fn spelt(&self, row: usize) -> String {
        self.label(row).map_or_else(|| self.schema.float.spell(self.answers[row]), Into::into)
    }
}

/// How many rows changed and in what way, then up to `most` of them. Labels are matched by text.
pub(super) fn flips(old: &Decisions, new: &Decisions, most: usize) -> String {
    let rows = old.answers.len().min(new.answers.len());
    let are_numbers = old.schema.classes().or(new.schema.classes()).is_none();
    let differs = |&row: &usize| match (old.label(row), new.label(row)) {
        (None, None) => old.answers[row] != new.answers[row],
        (Some(old), Some(new)) => old != new,
        _ => old.spelt(row) != new.spelt(row),
    };
    let mut changed: Vec<usize> = (0..rows).filter(differs).collect();
    let all = counted(rows as f64, "row", "rows");
    if changed.is_empty() {
        return format!("No answer changes on {all}.\n");
    }
    let share = percent(changed.len() as f64 / rows as f64);
    let headline =
        format!("The answer changes on {} of {all} ({share})", count(changed.len() as f64));
    let overview = if are_numbers {
        let size = |row: usize| (new.answers[row] - old.answers[row]).abs();
        let mean = changed.iter().map(|&row| size(row)).sum::<f64>() / changed.len() as f64;
        changed.sort_by(|&a, &b| size(b).total_cmp(&size(a)));
        format!(
            "{headline}, by {} on average and {} at most.\n",
            short(mean),
            short(size(changed[0]))
        )
    } else {
        format!("{headline}.\n{}", transitions(old, new, &changed, most))
    };
    let mut grid = Grid::new(["row", "old", "new"]).left(3);
    for &row in changed.iter().take(most) {
        grid.row([(row + 1).to_string(), old.spelt(row), new.spelt(row)]);
    }
    grid.left_out(changed.len().saturating_sub(most), super::LISTS_ALL);
    format!("{overview}\n{grid}")
}

/// How many rows go from each answer to each other one, the commonest first.
fn transitions(old: &Decisions, new: &Decisions, changed: &[usize], most: usize) -> Grid {
    let mut tally = BTreeMap::<_, usize>::new();
    for &row in changed {
        let pair = [old, new].map(|model| model.label(row).unwrap_or("a number"));
        *tally.entry(pair).or_default() += 1;
    }
    let mut tally: Vec<_> = tally.into_iter().collect();
    tally.sort_by_key(|&(_, rows)| std::cmp::Reverse(rows));
    let mut grid = Grid::new(["old", "new", "rows"]).left(2);
    for &([from, to], rows) in tally.iter().take(most) {
        grid.row([from, to, &count(rows as f64)]);
    }
    grid.left_out(tally.len().saturating_sub(most), super::LISTS_ALL);
    grid
}
