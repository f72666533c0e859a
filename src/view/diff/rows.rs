//! The rows on which two models disagree.

use std::collections::BTreeMap;

use serde::Serialize;

use super::LISTS_ALL;
use crate::data::Schema;
use crate::model::Metrics;
use crate::support::Float;
use crate::view::Grid;
use crate::view::number::{count, counted, percent, short};

/// What one model makes of a file of rows.
pub(crate) struct Answers<'a> {
    pub schema: &'a Schema,
    /// For each row, a class's index or a number.
    pub values: Vec<f64>,
    /// Present if the rows have the target.
    pub metrics: Option<Metrics>,
}

#[derive(Clone, Copy, Serialize)]
#[serde(untagged)]
enum Answer<'a> {
    Class(&'a str),
    Number(f64),
}

#[derive(Serialize)]
pub(super) struct Changes<'a> {
    total: usize,
    changed: usize,
    /// Between two models of numbers, the mean and the greatest size of a change.
    mean_change: Option<f64>,
    greatest_change: Option<f64>,
    /// Between classes, the commonest first.
    transitions: Vec<Transition<'a>>,
    /// In the order of the file or, for numbers, with the largest change first.
    changes: Vec<ChangedRow<'a>>,
    #[serde(skip)]
    floats: [Float; 2],
}

#[derive(Serialize)]
struct Transition<'a> {
    old: &'a str,
    new: &'a str,
    rows: usize,
}

#[derive(Serialize)]
struct ChangedRow<'a> {
    /// Counted from 1.
    row: usize,
    old: Answer<'a>,
    new: Answer<'a>,
}

impl<'a> Answers<'a> {
    fn iter(&self) -> impl Iterator<Item = Answer<'a>> {
        self.values.iter().map(|&value| match self.schema.classes() {
            Some(labels) => Answer::Class(&labels[value as usize]),
            None => Answer::Number(value),
        })
    }
}

impl<'a> Answer<'a> {
    fn spell(self, float: Float) -> String {
        match self {
            Self::Class(label) => label.into(),
            Self::Number(number) => float.spell(number),
        }
    }

    fn class(self) -> &'a str {
        if let Self::Class(label) = self { label } else { "a number" }
    }
}

impl ChangedRow<'_> {
    fn size(&self) -> Option<f64> {
        let (Answer::Number(old), Answer::Number(new)) = (self.old, self.new) else { return None };
        Some((new - old).abs())
    }
}

pub(super) fn changes<'a>(old: &Answers<'a>, new: &Answers<'a>) -> Changes<'a> {
    let floats = [old.schema.float, new.schema.float];
    let differs = |change: &ChangedRow| match (change.old, change.new) {
        (Answer::Number(before), Answer::Number(now)) => before != now,
        (Answer::Class(before), Answer::Class(now)) => before != now,
        (before, now) => before.spell(floats[0]) != now.spell(floats[1]),
    };
    let pairs = (1..).zip(old.iter().zip(new.iter()));
    let mut changes: Vec<_> =
        pairs.map(|(row, (old, new))| ChangedRow { row, old, new }).filter(differs).collect();
    changes.sort_by(|a, b| b.size().unwrap_or(0.0).total_cmp(&a.size().unwrap_or(0.0)));
    let greatest_change = changes.first().and_then(ChangedRow::size);
    let sum: f64 = changes.iter().filter_map(ChangedRow::size).sum();
    Changes {
        total: old.values.len().min(new.values.len()),
        changed: changes.len(),
        mean_change: greatest_change.map(|_| sum / changes.len() as f64),
        greatest_change,
        transitions: transitions(&changes),
        changes,
        floats,
    }
}

fn transitions<'a>(changes: &[ChangedRow<'a>]) -> Vec<Transition<'a>> {
    let mut counts = BTreeMap::<_, usize>::new();
    for change in changes.iter().filter(|change| change.size().is_none()) {
        *counts.entry((change.old.class(), change.new.class())).or_default() += 1;
    }
    let mut transitions: Vec<_> =
        counts.into_iter().map(|((old, new), rows)| Transition { old, new, rows }).collect();
    transitions.sort_by_key(|transition| std::cmp::Reverse(transition.rows));
    transitions
}

impl Changes<'_> {
    /// How many rows changed and in what way, then up to `most` of them.
    pub fn text(&self, most: usize) -> String {
        let all = counted(self.total as f64, "row", "rows");
        if self.changed == 0 {
            return format!("No answer changes on {all}.\n");
        }
        let (changed, share) =
            (count(self.changed as f64), percent(self.changed as f64 / self.total as f64));
        let sizes = self.mean_change.zip(self.greatest_change).map(|(mean, greatest)| {
            format!(", by {} on average and {} at most", short(mean), short(greatest))
        });
        let sizes = sizes.unwrap_or_default();

        let mut transitions = Grid::new(["old", "new", "rows"]).left(2);
        for Transition { old, new, rows } in self.transitions.iter().take(most) {
            transitions.row([old, new, count(*rows as f64).as_str()]);
        }
        transitions.left_out(self.transitions.len().saturating_sub(most), LISTS_ALL);

        let mut rows = Grid::new(["row", "old", "new"]).left(3);
        for ChangedRow { row, old, new } in self.changes.iter().take(most) {
            rows.row([row.to_string(), old.spell(self.floats[0]), new.spell(self.floats[1])]);
        }
        rows.left_out(self.changed.saturating_sub(most), LISTS_ALL);
        format!("The answer changes on {changed} of {all} ({share}){sizes}.\n{transitions}\n{rows}")
    }
}
