//! A trained model: its trees, how rows go down them, and its file.

mod columns_read;
mod condition;
mod decision;
mod exp;
pub(crate) mod file;
mod grid;
mod link;
mod predictor;
mod record;
mod rounding;
#[cfg(test)]
pub(crate) mod samples;
mod size;
mod split;
mod statistics;
mod totals;
mod tree;
mod validate;

use std::sync::Arc;

#[cfg(feature = "cli")]
pub(crate) use condition::{Arrival, Labels, Wording};
pub(crate) use condition::{Condition, MissingValues, Values, printable};
pub(crate) use decision::{Calibration, Decision, Segment};
pub(crate) use exp::exp;
pub(crate) use grid::Grid;
pub(crate) use link::Link;
pub(crate) use predictor::{Member, Predictor, Role};
pub(crate) use record::{
    Candidate, CheckResult, DecisionReport, Record, Selection, StepReport, TunedPoint, Tuning,
};
pub use record::{ClassMetrics, Importance, MetricSets, Metrics};
pub(crate) use size::{BudgetReport, Size, SizePoint};
pub(crate) use split::{Branch, Missing, Route, Split, Surrogate, Test};
pub(crate) use totals::Totals;
pub(crate) use tree::{Node, NodeId, Stats, Tree};
pub(crate) use validate::Invalid;

use crate::data::Schema;
use crate::plan::EmitOptions;

/// A trained tree or ensemble, with all that is needed to predict, explain and emit it.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Model {
    pub(crate) schema: Arc<Schema>,
    pub(crate) predictor: Predictor,
    pub(crate) emit: EmitOptions,
    pub(crate) record: Record,
}

impl Model {
    /// Checks everything that prediction, the views and code generation take for granted.
    pub(crate) fn new(
        schema: Arc<Schema>,
        predictor: Predictor,
        emit: EmitOptions,
        record: Record,
    ) -> Result<Self, Invalid> {
        let model = Self { schema, predictor, emit, record };
        validate::model(&model).map_err(Invalid)?;
        Ok(model)
    }
}
