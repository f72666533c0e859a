//! What training measured. A model keeps it for its docs, its report and its reviewers.

use serde::{Deserialize, Serialize};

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
    pub checks: Vec<CheckResult>,
    /// One per column of the schema that can be split on.
    pub importance: Vec<Importance>,
}

/// How well a model does on each set of rows that its spec provides.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct MetricSets {
    /// On the rows that it grew on, which flatter it. An imported model has no rows or figures here.
    #[serde(default, skip_serializing_if = "Metrics::is_empty")]
    pub train: Metrics,
    /// On the pruning set.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub validation: Option<Metrics>,
    /// On `data.test`, which influenced nothing.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub test: Option<Metrics>,
    /// On a forest's training rows, each answered by the trees that did not draw it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub oob: Option<Metrics>,
}

/// How well a model does on one set of rows. Figures that do not apply are absent.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Metrics {
    /// How many rows were scored.
    pub rows: usize,
    /// The share of rows answered rightly.
    #[serde(with = "number", skip_serializing_if = "Option::is_none")]
    pub accuracy: Option<f64>,
    /// The mean of −ln(the true class's probability), clipped below at 1e-15.
    #[serde(with = "number", skip_serializing_if = "Option::is_none")]
    pub log_loss: Option<f64>,
    /// The mean squared error of the probabilities, summed over classes.
    #[serde(with = "number", skip_serializing_if = "Option::is_none")]
    pub brier: Option<f64>,
    /// The area under the ROC curve, for two classes.
    #[serde(with = "number", skip_serializing_if = "Option::is_none")]
    pub auc: Option<f64>,
    /// The mean cost, with `model.cost`.
    #[serde(with = "number", skip_serializing_if = "Option::is_none")]
    pub cost: Option<f64>,
    /// One tree's leaf impurities, each weighted by its share of the rows, summed.
    #[serde(with = "number", skip_serializing_if = "Option::is_none")]
    pub leaf_impurity: Option<f64>,
    /// The root of the mean squared error.
    #[serde(with = "number", skip_serializing_if = "Option::is_none")]
    pub rmse: Option<f64>,
    /// The mean absolute error.
    #[serde(with = "number", skip_serializing_if = "Option::is_none")]
    pub mae: Option<f64>,
    /// The share of the variance explained.
    #[serde(with = "number", skip_serializing_if = "Option::is_none")]
    pub r2: Option<f64>,
    /// One per class.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub classes: Vec<ClassMetrics>,
    /// The weight of rows at `[actual][predicted]`.
    #[serde(with = "number", skip_serializing_if = "Vec::is_empty")]
    pub confusion: Vec<Vec<f64>>,
}

impl Metrics {
    /// Whether nothing was measured.
    pub(crate) fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    /// The figures that are one number, by their names in a spec.
    pub(crate) fn figures(&self) -> [(&'static str, Option<f64>); 9] {
        [
            ("accuracy", self.accuracy),
            ("cost", self.cost),
            ("auc", self.auc),
            ("log_loss", self.log_loss),
            ("brier", self.brier),
            ("rmse", self.rmse),
            ("mae", self.mae),
            ("r2", self.r2),
            ("leaf_impurity", self.leaf_impurity),
        ]
    }
}

/// How well a model finds one class.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct ClassMetrics {
    /// The class.
    pub label: String,
    /// The share of rows given this class that have it.
    #[serde(with = "number")]
    pub precision: f64,
    /// The share of its rows that were given it.
    #[serde(with = "number")]
    pub recall: f64,
    /// The harmonic mean of the two.
    #[serde(with = "number")]
    pub f1: f64,
    /// The weight of its rows.
    #[serde(with = "number")]
    pub support: f64,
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
    /// How much the mean loss on held-out rows rises when it is shuffled.
    #[serde(with = "number")]
    pub permutation: Option<f64>,
}
