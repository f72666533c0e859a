//! Typed columns, and weighted selections of their rows.

use std::sync::Arc;

use rayon::prelude::*;

use super::Schema;

/// Rows with a target. Every cell is a float: a category is its level's index, and a missing value is NaN.
#[derive(Clone, Debug)]
pub(crate) struct Dataset {
    pub schema: Arc<Schema>,
    /// One per column of the schema. Only a derived column can hold an infinity in training.
    pub columns: Vec<Vec<f64>>,
    /// A number, or a class's index. Held-out rows have NaN for a label that training lacked.
    pub targets: Vec<f64>,
    /// Each row's relative weight times its frequency; none if that is always 1. They are above 0,
    /// and add up to the number of rows that the dataset stands for.
    pub weights: Option<Vec<f64>>,
    /// How many rows each stands for; none if that is always 1.
    pub frequencies: Option<Vec<f64>>,
    /// For each row, a number that it shares with the rows that it must stay together with.
    pub groups: Option<Vec<u64>>,
    /// Whether `groups` are the copies of each row, rather than the cells of `data.group`.
    pub groups_are_copies: bool,
    /// For each row, a number that orders its `data.time` cell.
    pub times: Option<Vec<f64>>,
    /// Whether `times` are dates, as seconds from the start of 1970.
    pub times_are_dates: bool,
    /// For a choice, each row's cost of every option, one row after another. The target is then
    /// the cheapest option.
    pub costs: Option<Vec<f64>>,
    /// Where each row was among the rows of its input, if it was loaded.
    pub positions: Option<Vec<u32>>,
}

/// What a row's answer should be.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Truth {
    Class(usize),
    /// A label that training never saw: every prediction is wrong.
    UnseenClass,
    Number(f64),
}

/// A row as one tree sees it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Draw {
    pub row: u32,
    /// How often a bootstrap drew it.
    pub copies: u32,
    /// Copies × row weight × class and boosting weights. Above 0.
    pub weight: f64,
}

/// Some of a dataset's rows, weighted, in ascending order.
#[derive(Clone, Copy)]
pub(crate) struct Rows<'a> {
    pub data: &'a Dataset,
    pub draws: &'a [Draw],
}

impl Dataset {
    /// Independent rows of equal weight.
    pub fn new(schema: Arc<Schema>, columns: Vec<Vec<f64>>, targets: Vec<f64>) -> Self {
        Self {
            schema,
            columns,
            targets,
            weights: None,
            frequencies: None,
            groups: None,
            groups_are_copies: false,
            times: None,
            times_are_dates: false,
            costs: None,
            positions: None,
        }
    }

    pub fn len(&self) -> usize {
        self.targets.len()
    }

    pub fn weight(&self, row: usize) -> f64 {
        self.weights.as_ref().map_or(1.0, |weights| weights[row])
    }

    /// What a draw counts towards `min_samples_split` and `min_samples_leaf`.
    pub fn size(&self, draw: Draw) -> f64 {
        f64::from(draw.copies) * self.row_size(draw.row as usize)
    }

    /// The same for one copy of a row.
    #[inline]
    pub fn row_size(&self, row: usize) -> f64 {
        self.frequencies.as_ref().map_or(1.0, |frequencies| frequencies[row])
    }

    /// How many rows the dataset stands for.
    pub fn total_size(&self) -> f64 {
        self.frequencies.as_ref().map_or(self.len() as f64, |frequencies| frequencies.iter().sum())
    }

    /// For a choice, what each option costs on this row.
    pub fn costs_of(&self, row: usize) -> Option<&[f64]> {
        let width = self.schema.width();
        self.costs.as_ref().map(|costs| &costs[row * width..][..width])
    }

    pub fn truth(&self, row: usize) -> Truth {
        match (self.schema.classes(), self.targets[row]) {
            (None, value) => Truth::Number(value),
            (Some(_), unseen) if unseen.is_nan() => Truth::UnseenClass,
            (Some(_), class) => Truth::Class(class as usize),
        }
    }

    /// A row's cells, by column.
    #[inline]
    pub fn cells(&self, row: usize) -> impl Fn(usize) -> f64 + Copy {
        move |column| self.columns[column][row]
    }

    /// Every row once, at its row weight.
    pub fn draws(&self) -> Vec<Draw> {
        (0..self.len())
            .map(|row| Draw { row: row as u32, copies: 1, weight: self.weight(row) })
            .collect()
    }

    /// The first and the last time, as people write them.
    pub fn time_span(&self) -> Option<[String; 2]> {
        let times = self.times.as_ref()?.iter().copied();
        let spell = |time| match self.times_are_dates {
            true => super::cells::date::spell(time),
            false => crate::support::Float::F64.spell(time),
        };
        Some([times.clone().reduce(f64::min)?, times.reduce(f64::max)?].map(spell))
    }

    /// Keeps only the given rows, in that order. It works a column at a time, since a large
    /// dataset leaves no room for a copy.
    pub(super) fn rearrange(&mut self, rows: &[u32]) {
        let mut columns = std::mem::take(&mut self.columns);
        // Each thread reuses the memory of the column that it has just replaced.
        let per_thread = columns.len().div_ceil(rayon::current_num_threads()).max(1);
        columns.par_chunks_mut(per_thread).for_each(|columns| {
            let mut spare = Vec::new();
            for column in columns {
                spare.clear();
                spare.extend(rows.iter().map(|&row| column[row as usize]));
                std::mem::swap(column, &mut spare);
                column.shrink_to_fit();
            }
        });
        *self = Self { columns, ..self.select(rows) };
    }

    /// A copy of the given rows.
    pub fn select(&self, rows: &[u32]) -> Self {
        fn pick<T: Copy>(values: &[T], rows: &[u32]) -> Vec<T> {
            rows.iter().map(|&row| values[row as usize]).collect()
        }
        Self {
            schema: Arc::clone(&self.schema),
            columns: self.columns.iter().map(|column| pick(column, rows)).collect(),
            targets: pick(&self.targets, rows),
            weights: self.weights.as_deref().map(|weights| pick(weights, rows)),
            frequencies: self.frequencies.as_deref().map(|counts| pick(counts, rows)),
            groups_are_copies: self.groups_are_copies,
            times_are_dates: self.times_are_dates,
            costs: self.costs.as_ref().map(|_| {
                rows.iter()
                    .flat_map(|&row| self.costs_of(row as usize))
                    .flatten()
                    .copied()
                    .collect()
            }),
            positions: self.positions.as_deref().map(|positions| pick(positions, rows)),
            groups: self.groups.as_deref().map(|groups| pick(groups, rows)),
            times: self.times.as_deref().map(|times| pick(times, rows)),
        }
    }
}
