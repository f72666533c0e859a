//! The metrics of a model on its sets of rows.

use serde::{Deserialize, Serialize};

use crate::model::file::number;
use crate::plan::{Measure, Metric};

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
    /// A model that ignores every column, on the first there is of `test`, `oob`, `validation` and
    /// `train`. It always gives the training rows' class shares, or their mean.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub constant: Option<Metrics>,
    /// The model that `require.baseline` names, on the rows of `test`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub baseline: Option<Metrics>,
}

/// How well a model does on one set of rows. Figures that do not apply are absent.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Metrics {
    /// How many rows were scored.
    pub rows: usize,
    /// The first and the last of their times, with `data.time`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub time_span: Option<[String; 2]>,
    /// The share of correct predictions.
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
    /// The area under the precision-recall curve of `positive`, or else of the rarer of two classes.
    #[serde(with = "number", skip_serializing_if = "Option::is_none")]
    pub average_precision: Option<f64>,
    /// For two classes, the mean distance between probabilities and observed rates, over ten bins.
    #[serde(with = "number", skip_serializing_if = "Option::is_none")]
    pub calibration_error: Option<f64>,
    /// The mean cost, with `model.cost` or for a choice.
    #[serde(with = "number", skip_serializing_if = "Option::is_none")]
    pub cost: Option<f64>,
    /// For a choice: the share of the way from `single_best_cost` to `oracle_cost` that `cost` goes.
    #[serde(with = "number", skip_serializing_if = "Option::is_none")]
    pub gap_closed: Option<f64>,
    /// For a choice: the mean cost of each row's cheapest option.
    #[serde(with = "number", skip_serializing_if = "Option::is_none")]
    pub oracle_cost: Option<f64>,
    /// For a choice: the mean cost of the one option that is cheapest over these rows.
    #[serde(with = "number", skip_serializing_if = "Option::is_none")]
    pub single_best_cost: Option<f64>,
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
    /// The class that `decision.positive` names.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub positive: Option<String>,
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

    /// The value of a metric, if these rows define it.
    pub(crate) fn value(&self, measure: impl Into<Measure>) -> Option<f64> {
        let Measure { metric, class } = measure.into();
        match metric {
            Metric::Accuracy => self.accuracy,
            Metric::Cost => self.cost,
            Metric::GapClosed => self.gap_closed,
            Metric::OracleCost => self.oracle_cost,
            Metric::SingleBestCost => self.single_best_cost,
            Metric::Precision | Metric::Recall | Metric::F1 => {
                let is_positive =
                    |class: &ClassMetrics| self.positive.as_ref() == Some(&class.label);
                match class.or(self.classes.iter().position(is_positive)) {
                    Some(class) => self.of_class(metric, class),
                    None => self.mean_over_classes(metric),
                }
            }
            Metric::Auc => self.auc,
            Metric::AveragePrecision => self.average_precision,
            Metric::LogLoss => self.log_loss,
            Metric::Brier => self.brier,
            Metric::CalibrationError => self.calibration_error,
            Metric::Rmse => self.rmse,
            Metric::Mae => self.mae,
            Metric::R2 => self.r2,
            Metric::LeafImpurity => self.leaf_impurity,
        }
    }

    /// The metrics that sum a model up, by name. Precision, recall and F1 are among them only for a
    /// positive class.
    pub(crate) fn figures(&self) -> Vec<(&'static str, Option<f64>)> {
        let is_shown = |metric: &Metric| !metric.is_per_class() || self.positive.is_some();
        let figure = |metric: Metric| {
            (metric.name(), Some(metric).filter(is_shown).and_then(|it| self.value(it)))
        };
        Metric::all().map(figure).collect()
    }

    fn of_class(&self, metric: Metric, class: usize) -> Option<f64> {
        let figures = self.classes.get(class)?;
        let is_defined = match metric {
            Metric::Recall => figures.support > 0.0,
            Metric::Precision => self.is_answered(class) && !self.lacks_a_second_class(),
            _ => self.occurs_or_is_answered(class) && !self.lacks_a_second_class(),
        };
        is_defined.then(|| figures.value(metric))
    }

    fn mean_over_classes(&self, metric: Metric) -> Option<f64> {
        let counted = (0..self.classes.len()).filter(|&class| self.occurs_or_is_answered(class));
        let values: Vec<_> = counted.map(|class| self.classes[class].value(metric)).collect();
        (!values.is_empty() && !self.lacks_a_second_class())
            .then(|| values.iter().sum::<f64>() / values.len() as f64)
    }

    fn is_answered(&self, class: usize) -> bool {
        self.confusion.iter().any(|actual| actual[class] > 0.0)
    }

    fn occurs_or_is_answered(&self, class: usize) -> bool {
        self.classes[class].support > 0.0 || self.is_answered(class)
    }

    /// On rows of one class, a model that always answers that class would look perfect.
    fn lacks_a_second_class(&self) -> bool {
        self.classes.iter().filter(|class| class.support > 0.0).count() < self.classes.len().min(2)
    }
}

/// How well a model finds one class.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct ClassMetrics {
    /// The class.
    pub label: String,
    /// The share of the rows predicted as this class that belong to it.
    #[serde(with = "number")]
    pub precision: f64,
    /// The share of its rows that were predicted as this class.
    #[serde(with = "number")]
    pub recall: f64,
    /// The harmonic mean of the two.
    #[serde(with = "number")]
    pub f1: f64,
    /// The weight of its rows.
    #[serde(with = "number")]
    pub support: f64,
}

impl ClassMetrics {
    fn value(&self, metric: Metric) -> f64 {
        match metric {
            Metric::Precision => self.precision,
            Metric::Recall => self.recall,
            _ => self.f1,
        }
    }
}
