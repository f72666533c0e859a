//! What every search of every tree shares: the data, the plan and the encoded columns.

use std::sync::OnceLock;

use rayon::prelude::*;

use super::sparse::SparseRows;
use super::threshold::midpoint;
use crate::data::{Column, ColumnId, Dataset};
use crate::plan::{Algorithm, Criterion, Direction, Ensemble, MissingPolicy, Plan};
use crate::train::choice::SoftLabels;
use crate::train::grow::columns::{
    Blocks, Codes, EncodedColumn, FEWEST_ROWS_BUCKETED, MOST_CLASSES_BUCKETED, ManyValues,
    OrderSettings, WideCategory,
};
use crate::train::grow::criterion::{SplitObjective, XLogX};

/// With more rows than this, dividing every blended row exactly takes too long.
const MOST_ROWS_BLENDED_EXACTLY: usize = 2000;

/// A dataset prepared, once, for growing any number of trees on its rows.
pub(crate) struct GrowContext<'a> {
    pub data: &'a Dataset,
    pub plan: &'a Plan,
    /// None for a column that may not be split on.
    pub columns: Vec<Option<EncodedColumn>>,
    /// Those that may, by case-folded name and then by bytes, so that their order in the file
    /// never breaks a tie.
    pub tie_order: Vec<ColumnId>,
    /// By column; empty if there is none.
    wide: Vec<Option<WideCategory>>,
    blocks: OnceLock<Blocks>,
    pub has_lists: bool,
    /// A node with no more rows than this sorts its bucketed columns, once, for all its descendants.
    pub most_rows_sorted: usize,
    /// Whether blended rows are divided into a bounded number of pieces.
    pub limits_pieces: bool,
    /// Made by the first search that could use it.
    pub sparse: OnceLock<Option<SparseRows>>,
    /// What all the rows count towards `min_samples_*`.
    pub size: f64,
    pub x_log_x: XLogX,
    /// For a choice, where a row is one sample for each option.
    pub soft_labels: Option<SoftLabels<'a>>,
}

impl<'a> GrowContext<'a> {
    /// `binned` gives values to encode in place of a column's own, if the algorithm has bins.
    pub fn new(
        data: &'a Dataset,
        plan: &'a Plan,
        binned: impl Fn(ColumnId) -> Option<Vec<f64>> + Sync,
    ) -> Self {
        let described = &data.schema.columns;
        let mut tie_order: Vec<ColumnId> =
            (0..described.len()).filter(|&id| plan.splits_on(&data.schema, id)).collect();
        tie_order
            .sort_by_cached_key(|&id| (described[id].name.to_lowercase(), &described[id].name));

        let columns: Vec<_> = (described, &data.columns)
            .into_par_iter()
            .enumerate()
            .map(|(id, (column, values))| {
                let many_values = encoding_of_many_values(data, plan, column, tie_order.len());
                let max_bins = plan.growing.max_bins.filter(|_| column.kind.is_ordered());
                plan.splits_on(&data.schema, id).then(|| {
                    let binned = binned(id);
                    EncodedColumn::new(binned.as_ref().unwrap_or(values), max_bins, many_values)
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
        let is_wide =
            |id: ColumnId| columns[id].is_some() && plan.growing.regularises(&data.schema, id);
        let (mut wide, blocks) = (Vec::new(), OnceLock::new());
        if (0..columns.len()).any(is_wide) {
            let blocks = blocks.get_or_init(|| Blocks::new(data));
            let prepare = |id| is_wide(id).then(|| WideCategory::new(data, id, blocks));
            wide = (0..columns.len()).into_par_iter().map(prepare).collect();
        }
        let limits_pieces = plan.growing.missing == MissingPolicy::Fractional
            && data.len() > MOST_ROWS_BLENDED_EXACTLY
            && columns.iter().flatten().any(|encoded| encoded.has_missing);
        let size = data.total_size();
        Self {
            data,
            plan,
            columns,
            tie_order,
            wide,
            blocks,
            has_lists,
            most_rows_sorted: FEWEST_ROWS_BUCKETED / 2,
            limits_pieces,
            sparse: OnceLock::new(),
            size,
            x_log_x,
            soft_labels: SoftLabels::of(data),
        }
    }

    #[inline]
    pub fn encoded(&self, column: ColumnId) -> &EncodedColumn {
        self.columns[column].as_ref().expect("searches are offered only encoded columns")
    }

    #[inline]
    pub fn sparse(&self) -> Option<&SparseRows> {
        let Self { data, columns, .. } = self;
        let make = || SparseRows::new(columns, data.len(), data.schema.width().max(2));
        self.sparse.get_or_init(make).as_ref()
    }

    /// None unless the column is a category whose splits are regularised.
    #[inline]
    pub fn wide(&self, column: ColumnId) -> Option<&WideCategory> {
        self.wide.get(column)?.as_ref()
    }

    pub fn has_wide(&self) -> bool {
        !self.wide.is_empty()
    }

    pub fn blocks(&self) -> &Blocks {
        self.blocks.get_or_init(|| Blocks::new(self.data))
    }

    /// How a tree fits its label orders. None if there is no wide category.
    pub fn order_settings(
        &self,
        objective: SplitObjective,
        seed: u64,
    ) -> Option<OrderSettings<'_>> {
        // Boosting's residuals soon differ less than chance between labels, yet have more to give.
        // Its many trees each need only a coarse order.
        let (max_bins, least_evidence) = match objective {
            // The samples of one row under a choice are not independent, so chance is overstated.
            SplitObjective::Impurity(_) if self.soft_labels.is_some() => (255, f64::NEG_INFINITY),
            SplitObjective::Impurity(_) => (255, 1.5),
            SplitObjective::Newton { .. } => (32, f64::NEG_INFINITY),
        };
        let scores_missing = self.plan.growing.missing.learns();
        self.has_wide().then(|| OrderSettings {
            blocks: self.blocks(),
            seed,
            scores_missing,
            max_bins,
            least_evidence,
        })
    }

    #[inline]
    pub fn is_ordered(&self, column: ColumnId) -> bool {
        self.data.schema.columns[column].kind.is_ordered()
    }

    #[inline]
    pub fn direction(&self, column: ColumnId) -> Option<Direction> {
        self.plan.growing.direction(column)
    }

    /// The least size of a branch; 0 where any row is enough.
    #[inline]
    pub fn min_size(&self) -> f64 {
        if self.needs_sizes() { self.plan.growing.stop.min_samples_leaf as f64 } else { 0.0 }
    }

    #[inline]
    pub fn needs_sizes(&self) -> bool {
        let growing = &self.plan.growing;
        growing.stop.min_samples_leaf > 1
            || growing.missing == MissingPolicy::Fractional
            || growing.algorithm != Algorithm::Cart
    }

    /// Midway between two neighbouring values, or at a real value if they stand for bins.
    #[inline]
    pub fn threshold(&self, column: ColumnId, below: f64, above: f64) -> f64 {
        let middle = midpoint(below, above, self.data.schema.float);
        if self.plan.growing.max_bins.is_some() {
            self.real_threshold(column, middle)
        } else {
            middle
        }
    }

    /// Lowers a threshold to the nearest value that the column takes in training.
    pub fn real_threshold(&self, column: ColumnId, threshold: f64) -> f64 {
        let real = self.encoded(column).value_at_most(&self.data.columns[column], threshold);
        real.filter(|value| value.is_finite()).unwrap_or(threshold)
    }
}

fn encoding_of_many_values(
    data: &Dataset,
    plan: &Plan,
    column: &Column,
    columns: usize,
) -> ManyValues {
    let growing = &plan.growing;
    let needs_only_sums =
        !matches!(growing.criterion, Criterion::GainRatio | Criterion::AbsoluteError);
    match plan.ensemble {
        // A presorted list has room for only one sample of each row.
        _ if data.costs.is_some() => ManyValues::Ranks,
        _ if growing.algorithm != Algorithm::Cart || !column.kind.is_ordered() => {
            ManyValues::Sorted
        }
        // Keeping every column sorted does not pay where each node looks at few of them.
        Some(Ensemble::Forest(forest)) if forest.max_features.of(columns) * 4 <= columns => {
            ManyValues::Ranks
        }
        _ if needs_only_sums
            && data.len() >= FEWEST_ROWS_BUCKETED
            && data.schema.width() <= MOST_CLASSES_BUCKETED =>
        {
            ManyValues::Buckets
        }
        _ => ManyValues::Sorted,
    }
}
