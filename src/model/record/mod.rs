//! What training measured. A model keeps it for its docs, its report and its reviewers.

mod metrics;

pub use metrics::{ClassMetrics, MetricSets, Metrics};
use serde::{Deserialize, Serialize};

use super::BudgetReport;
use super::file::number;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Record {
    pub spec_text: String,
    /// The `--set` arguments, as typed.
    pub overrides: Vec<String>,
    /// Such as "cart, gini" or "random forest of 100 cart trees".
    pub method: String,
    pub metrics: MetricSets,
    /// For an ensemble, the leaves and errors are sums over its members.
    pub pruning: Vec<StepReport>,
    pub tuning: Option<Tuning>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub decision: Option<DecisionReport>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub budget: Option<BudgetReport>,
    pub checks: Vec<CheckResult>,
    /// One per column of the schema that can be split on.
    pub importance: Vec<Importance>,
}

/// What one pruning step did.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct StepReport {
    pub method: String,
    pub leaves_before: usize,
    pub leaves_after: usize,
    /// The mean loss on the training rows. In an ensemble, the members' mean of that.
    #[serde(with = "number")]
    pub error_before: f64,
    #[serde(with = "number")]
    pub error_after: f64,
    /// The name and value of the parameter given or chosen.
    #[serde(with = "number")]
    pub parameter: Option<(String, f64)>,
    pub selection: Option<Selection>,
}

/// The sequence that a parameter was chosen from.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Selection {
    /// Such as "10-fold cross-validated Brier score".
    pub scored_by: String,
    pub candidates: Vec<Candidate>,
    pub chosen: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Candidate {
    #[serde(with = "number")]
    pub parameter: f64,
    pub leaves: usize,
    #[serde(with = "number")]
    pub error: f64,
    #[serde(with = "number")]
    pub standard_error: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Tuning {
    pub metric: String,
    pub folds: usize,
    pub points: Vec<TunedPoint>,
    pub chosen: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct TunedPoint {
    /// Each key, and its value in TOML.
    pub settings: Vec<(String, String)>,
    #[serde(with = "number")]
    pub score: f64,
    #[serde(with = "number")]
    pub standard_error: f64,
    /// The mean over folds.
    #[serde(with = "number")]
    pub leaves: f64,
}

/// The held-out predictions that a calibration or a threshold was fitted on.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct DecisionReport {
    /// None for an imported model, which answers the spec's rows itself.
    pub folds: Option<usize>,
    pub rows: usize,
    /// What the threshold achieved on them, if there is one.
    pub precision: Option<f64>,
    pub recall: Option<f64>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct CheckResult {
    pub check: String,
    pub holds: bool,
    /// Each quantity that the check names, and its value if it has one.
    #[serde(with = "number")]
    pub measured: Vec<(String, Option<f64>)>,
}

impl CheckResult {
    /// Such as "test.accuracy is 0.9, leaves is 4".
    pub fn values(&self, spell: impl Fn(f64) -> String) -> String {
        let phrases = self.measured.iter().map(|(name, value)| match value {
            Some(value) => format!("{name} is {}", spell(*value)),
            None => format!("{name} cannot be measured"),
        });
        phrases.collect::<Vec<_>>().join(", ")
    }
}

/// How much one column matters to a model.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Importance {
    /// The column.
    pub feature: String,
    /// Its share of all the impurity that splits removed.
    #[serde(with = "number")]
    pub impurity: f64,
    /// How much the loss on held-out rows rises when it is shuffled: the Brier score, the mean
    /// squared error, or the mean cost of a choice.
    #[serde(with = "number")]
    pub permutation: Option<f64>,
}
