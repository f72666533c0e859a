//! The one grower behind every algorithm and ensemble.
//!
//! Columns are encoded once (`encode`). The `frontier` decides which node splits next, and a
//! splitter holds the rows. A search sees a `node` as a `table` of sums per value or as sorted rows,
//! and a `sweep` moves them to the left `side` one by one, scoring each cut.

mod algorithm;
mod boosting;
mod buckets;
mod cart;
mod costs;
mod encode;
mod frontier;
mod gaps;
mod histograms;
mod median;
mod node;
mod radix;
mod samples;
mod side;
mod sparse;
mod splitter;
mod subset;
mod summary;
mod sweep;
mod table;
#[cfg(test)]
mod tests;
mod two_way;
mod x_log_x;

use std::sync::OnceLock;

use rand::rngs::ChaCha8Rng;
use rand::seq::SliceRandom;
use rayon::prelude::*;

pub(crate) use self::boosting::{Gradient, StepGrower};
use self::encode::{Codes, Encoded, Wide};
pub(crate) use self::histograms::Workspace;
use self::samples::Sample;
use self::sparse::SparseRows;
use self::x_log_x::XLogX;
use crate::data::{Column, ColumnId, Dataset, Draw};
use crate::model::{Branch, Test, Tree};
use crate::plan::{
    Algorithm, Criterion, Direction, Ensemble, Loss, MaxFeatures, MissingPolicy, Plan,
};

/// A dataset prepared, once, for growing any number of trees on its rows.
pub(crate) struct Grower<'a> {
    data: &'a Dataset,
    plan: &'a Plan,
    /// None for a column that may not be split on.
    columns: Vec<Option<Encoded>>,
    /// Those that may, by case-folded name and then by bytes, so that their order in the file
    /// never breaks a tie.
    tie_order: Vec<ColumnId>,
    has_lists: bool,
    /// Made by the first search that could use it.
    sparse: OnceLock<Option<SparseRows>>,
    /// What all the rows count towards `min_samples_*`.
    size: f64,
    x_log_x: XLogX,
}

/// Each node sees only `count` columns, drawn at random.
pub(crate) struct ColumnDraw<'a> {
    count: usize,
    rng: &'a mut ChaCha8Rng,
}

impl<'a> ColumnDraw<'a> {
    /// None if every node sees every column.
    pub fn of(max_features: MaxFeatures, grower: &Grower, rng: &'a mut ChaCha8Rng) -> Option<Self> {
        let count = max_features.of(grower.tie_order.len());
        (count < grower.tie_order.len()).then_some(Self { count, rng })
    }

    /// Searches a draw from `columns`, and draws again for as long as that finds nothing.
    fn until_found<T>(
        &mut self,
        mut columns: &mut [usize],
        mut search: impl FnMut(&[usize]) -> Option<T>,
    ) -> Option<T> {
        loop {
            let (drawn, others) = columns.partial_shuffle(self.rng, self.count);
            match search(drawn) {
                None if !others.is_empty() => columns = others,
                found => return found,
            }
        }
    }
}

/// What a split should lower.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Objective {
    Impurity(Criterion),
    /// Boosting's loss, to the second order. A sample's target is −g/h and its weight is h.
    Newton {
        l2: f64,
        min_weight: f64,
    },
}

/// A split that a search chose. Where gaps go may still be open.
struct Candidate {
    column: ColumnId,
    test: Test,
    branches: Branch,
    /// The branch that the node's gaps learnt, if it has any and they may learn.
    gap: Option<Branch>,
    /// The summed impurity that it removes.
    gain: f64,
}

impl<'a> Grower<'a> {
    pub fn new(data: &'a Dataset, plan: &'a Plan) -> Self {
        let described = &data.schema.columns;
        let mut tie_order: Vec<ColumnId> =
            (0..described.len()).filter(|&id| plan.splits_on(&data.schema, id)).collect();
        tie_order
            .sort_by_cached_key(|&id| (described[id].name.to_lowercase(), &described[id].name));

        let columns: Vec<_> = (described, &data.columns)
            .into_par_iter()
            .enumerate()
            .map(|(id, (column, values))| {
                let wide = wide_encoding(data, plan, column, tie_order.len());
                let max_bins = plan.growing.max_bins.filter(|_| column.kind.is_ordered());
                plan.splits_on(&data.schema, id).then(|| {
                    let binned = algorithm::binned(&plan.growing, data, id);
                    Encoded::new(binned.as_ref().unwrap_or(values), max_bins, wide)
                })
            })
            .collect();
        let has_lists = columns
            .iter()
            .flatten()
            .any(|encoded| matches!(encoded.codes, Codes::Sorted(_) | Codes::Buckets(_)));
        let x_log_x = match plan.growing.criterion {
            Criterion::Entropy | Criterion::GainRatio => XLogX::up_to(data.len()),
            _ => XLogX::up_to(0),
        };
        let size = (0..data.len()).map(|row| data.row_size(row)).sum();
        Self { data, plan, columns, tie_order, has_lists, sparse: OnceLock::new(), size, x_log_x }
    }

    pub fn grow(&self, draws: &[Draw]) -> Tree {
        self.grow_drawing(draws, None)
    }

    pub fn grow_drawing(&self, draws: &[Draw], mut column_draw: Option<ColumnDraw>) -> Tree {
        let Plan { growing, loss, .. } = self.plan;
        let stakes = if let Loss::Cost(costs) = loss { Some(costs::stakes(costs)) } else { None };
        algorithm::grow(self, draws, &self.tie_order, |draws, columns| {
            let sample = |&draw: &Draw| {
                let target = self.data.targets[draw.row as usize];
                let weight =
                    draw.weight * stakes.as_ref().map_or(1.0, |stakes| stakes[target as usize]);
                Sample { target, weight, row: draw.row, size: self.data.size(draw) as f32 }
            };
            let (objective, samples) =
                (Objective::Impurity(growing.criterion), draws.iter().map(sample).collect());
            let (mut nodes, mut totals) =
                splitter::grow(self, objective, samples, columns, column_draw.as_mut());
            if let Some(stakes) = &stakes {
                costs::restore(&mut nodes, &mut totals, stakes, growing.criterion, loss);
            }
            Tree::new(self.data.schema.task(), nodes, totals)
        })
    }

    #[inline]
    fn encoded(&self, column: ColumnId) -> &Encoded {
        self.columns[column].as_ref().expect("searches are offered only encoded columns")
    }

    #[inline]
    fn sparse(&self) -> Option<&SparseRows> {
        let Self { data, columns, .. } = self;
        let make = || SparseRows::new(columns, data.len(), data.schema.width().max(2));
        self.sparse.get_or_init(make).as_ref()
    }

    #[inline]
    fn is_ordered(&self, column: ColumnId) -> bool {
        self.data.schema.columns[column].kind.is_ordered()
    }

    #[inline]
    fn direction(&self, column: ColumnId) -> Option<Direction> {
        self.plan.growing.direction(column)
    }

    /// The least size of a branch; 0 where any row is enough.
    #[inline]
    fn min_size(&self) -> f64 {
        if self.needs_sizes() { self.plan.growing.stop.min_samples_leaf as f64 } else { 0.0 }
    }

    #[inline]
    fn needs_sizes(&self) -> bool {
        let growing = &self.plan.growing;
        growing.stop.min_samples_leaf > 1
            || growing.missing == MissingPolicy::Fractional
            || growing.algorithm != Algorithm::Cart
    }

    /// Midway between two neighbouring values, or at a real value if they stand for bins.
    #[inline]
    fn threshold(&self, column: ColumnId, below: f64, above: f64) -> f64 {
        let middle = two_way::midpoint(below, above, self.data.schema.float);
        if self.plan.growing.max_bins.is_some() {
            self.real_threshold(column, middle)
        } else {
            middle
        }
    }

    /// Lowers a threshold to the nearest value that the column takes in training.
    fn real_threshold(&self, column: ColumnId, threshold: f64) -> f64 {
        let real = self.encoded(column).value_at_most(&self.data.columns[column], threshold);
        real.filter(|value| value.is_finite()).unwrap_or(threshold)
    }
}

fn wide_encoding(data: &Dataset, plan: &Plan, column: &Column, columns: usize) -> Wide {
    let growing = &plan.growing;
    let needs_only_sums =
        !matches!(growing.criterion, Criterion::GainRatio | Criterion::AbsoluteError);
    match plan.ensemble {
        _ if growing.algorithm != Algorithm::Cart || !column.kind.is_ordered() => Wide::Sorted,
        // Keeping every column sorted does not pay where each node looks at few of them.
        Some(Ensemble::Forest(forest)) if forest.max_features.of(columns) * 4 <= columns => {
            Wide::Ranks
        }
        _ if needs_only_sums
            && data.len() >= buckets::FEWEST_ROWS
            && data.schema.width() <= buckets::MOST_CLASSES =>
        {
            Wide::Buckets
        }
        _ => Wide::Sorted,
    }
}
