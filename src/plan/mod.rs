//! What to train, with every default filled in and every name resolved.

mod budget;
mod budget_learners;
mod criterion;
mod decision;
mod emit;
mod ensemble;
mod growing;
mod import;
mod loss;
pub(crate) mod metric;
mod presets;
mod pruning;

pub(crate) use budget::{Budget, SizeLimits};
pub(crate) use budget_learners::{Backfitting, Effort, Lookahead};
pub(crate) use criterion::Criterion;
pub(crate) use decision::{Cutoff, DecisionPlan, Demand};
pub(crate) use emit::{EmitOptions, Form};
pub(crate) use ensemble::{Boosting, Ensemble, Forest, MaxFeatures, Vote};
pub(crate) use growing::{Algorithm, Categories, Direction, Growing, MissingPolicy, Stop};
pub(crate) use import::{ImportOptions, ImportPlan};
pub(crate) use loss::{Costs, Loss};
pub(crate) use metric::{Measure, Metric};
pub(crate) use pruning::{Penalty, PruneStep, Risk, SelectBy, SizeGoal};

use crate::data::{ColumnId, Schema};

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Plan {
    pub growing: Growing,
    pub pruning: Vec<PruneStep>,
    pub ensemble: Option<Ensemble>,
    pub class_weight: ClassWeight,
    pub loss: Loss,
    /// How many bits each leaf is rounded to, from 1 to 16.
    pub leaf_bits: Option<u8>,
    pub seed: u64,
    /// The share of the training rows to hold out, if a pruning set is needed and no file gives one.
    pub validation_share: f64,
    /// Whether a check reads the pruning set's metrics, which needs one even if no step does.
    pub scores_validation: bool,
    /// The features that a point of `[tune]` does without, ascending.
    pub withheld: Vec<ColumnId>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum ClassWeight {
    Equal,
    /// Class k weighs n / (K·n_k).
    Balanced,
    /// A weight above 0 for each class.
    Given(Vec<f64>),
}

impl Plan {
    pub const VALIDATION_SHARE: f64 = 1.0 / 3.0;

    /// One unpruned tree, with every other key at its default.
    pub fn new(growing: Growing, loss: Loss) -> Self {
        Self {
            growing,
            pruning: Vec::new(),
            ensemble: None,
            class_weight: ClassWeight::Equal,
            loss,
            leaf_bits: None,
            seed: 0,
            validation_share: Self::VALIDATION_SHARE,
            scores_validation: false,
            withheld: Vec::new(),
        }
    }

    /// Whether splits and surrogates may test a column.
    pub fn splits_on(&self, schema: &Schema, column: ColumnId) -> bool {
        schema.columns[column].splittable && self.withheld.binary_search(&column).is_err()
    }

    pub fn needs_validation(&self) -> bool {
        self.scores_validation || self.chooses_on_pruning_set()
    }

    /// Whether the model depends on a choice made by the loss on held-out rows.
    pub fn uses_held_out_rows(&self) -> bool {
        let is_searched = matches!(self.growing.algorithm, Algorithm::Lookahead(_))
            || matches!(self.ensemble, Some(Ensemble::Backfitting(_)));
        is_searched
            || self.chooses_on_pruning_set()
            || self.pruning.iter().any(PruneStep::uses_held_out_rows)
    }

    fn chooses_on_pruning_set(&self) -> bool {
        let stops_early = matches!(
            self.ensemble,
            Some(Ensemble::GradientBoosting(Boosting { early_stopping: Some(_), .. }))
        );
        stops_early || self.pruning.iter().any(PruneStep::needs_validation)
    }
}
