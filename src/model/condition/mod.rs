//! What must hold of a row for it to take a branch or reach a node.

mod path;
mod wording;

#[cfg(feature = "cli")]
pub(crate) use path::Arrival;
pub(crate) use path::MissingValues;
pub(crate) use wording::printable;
#[cfg(feature = "cli")]
pub(crate) use wording::{Labels, Wording};

use super::{Branch, Missing, Split};
use crate::data::{ColumnId, Schema};

/// The values of one column that lead somewhere.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Condition {
    pub column: ColumnId,
    pub values: Values,
    /// Whether a missing value can lead there too: always, in part, or by a surrogate.
    pub missing: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Values {
    /// Of a number: `above < x <= at_most`.
    Range { above: Option<f64>, at_most: Option<f64> },
    /// Of a category or a bool, ascending. Empty, for any column, where only missing values get through.
    Levels(Vec<u32>),
}

impl Split {
    /// What can lead down each branch.
    pub fn conditions(&self, schema: &Schema) -> Vec<Condition> {
        self.conditions_where(schema, |branch| match &self.missing {
            Missing::Branch(taken) => *taken == branch,
            Missing::Surrogates { ranked, otherwise } => !ranked.is_empty() || *otherwise == branch,
            Missing::Blend(shares) => shares[branch as usize] > 0.0,
        })
    }

    /// The branches' conditions, if missing values go down the branches that `takes_missing`.
    pub fn conditions_where(
        &self,
        schema: &Schema,
        takes_missing: impl Fn(Branch) -> bool,
    ) -> Vec<Condition> {
        let of_missing: Vec<_> =
            (0..self.branches).filter(|&branch| takes_missing(branch)).collect();
        let level_count = schema.columns[self.column].kind.level_count();
        let mut levels = vec![Vec::new(); self.branches as usize];
        for level in 0..level_count.unwrap_or(0) as u32 {
            match self.test.branch(level.into()) {
                Some(branch) => levels[branch as usize].push(level),
                None => of_missing.iter().for_each(|&branch| levels[branch as usize].push(level)),
            }
        }
        let condition = |(branch, levels): (usize, _)| {
            let values = match (level_count, self.test.bounds()) {
                (None, Some(bounds)) if branch <= bounds.len() => Values::Range {
                    above: branch.checked_sub(1).map(|below| bounds[below]),
                    at_most: bounds.get(branch).copied(),
                },
                _ => Values::Levels(levels),
            };
            Condition { column: self.column, values, missing: takes_missing(branch as Branch) }
        };
        levels.into_iter().enumerate().map(condition).collect()
    }
}

impl Condition {
    /// What both conditions, on one column, let through.
    pub fn and(&self, other: &Self) -> Self {
        let values = match (&self.values, &other.values) {
            (&Values::Range { above: a, at_most: b }, &Values::Range { above: c, at_most: d }) => {
                match (
                    a.into_iter().chain(c).reduce(f64::max),
                    b.into_iter().chain(d).reduce(f64::min),
                ) {
                    (Some(above), Some(at_most)) if above >= at_most => Values::Levels(Vec::new()),
                    (above, at_most) => Values::Range { above, at_most },
                }
            }
            (Values::Levels(ours), Values::Levels(theirs)) => Values::Levels(
                ours.iter().copied().filter(|level| theirs.binary_search(level).is_ok()).collect(),
            ),
            _ => Values::Levels(Vec::new()),
        };
        Self { column: self.column, values, missing: self.missing && other.missing }
    }
}
