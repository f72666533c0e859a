//! The one table of metrics, and the losses of a single row that they average.

use crate::data::Task;

/// A figure that says how well a model does on a set of rows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Metric {
    Accuracy,
    Cost,
    GapClosed,
    OracleCost,
    SingleBestCost,
    Precision,
    Recall,
    F1,
    Auc,
    AveragePrecision,
    LogLoss,
    Brier,
    CalibrationError,
    Rmse,
    Mae,
    R2,
    LeafImpurity,
}

/// A metric, and the class that it is measured for if one is named, as in `recall['yes']`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Measure {
    pub metric: Metric,
    pub class: Option<usize>,
}

/// Which end of a metric's scale is the good one.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Better {
    Higher,
    Lower,
}

/// What a metric needs of a model and its target.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Needs {
    Classes,
    /// Classes that are not the options of a choice.
    Probabilities,
    /// The probabilities of exactly two classes.
    TwoClasses,
    /// `model.cost`, or a choice.
    Costs,
    Choice,
    Numbers,
    OneTree,
}

/// In the order of [`Metric`], which is the order in which they are shown.
const TABLE: &[(Metric, &str, Needs, Better)] = &[
    (Metric::Accuracy, "accuracy", Needs::Classes, Better::Higher),
    (Metric::Cost, "cost", Needs::Costs, Better::Lower),
    (Metric::GapClosed, "gap_closed", Needs::Choice, Better::Higher),
    (Metric::OracleCost, "oracle_cost", Needs::Choice, Better::Lower),
    (Metric::SingleBestCost, "single_best_cost", Needs::Choice, Better::Lower),
    (Metric::Precision, "precision", Needs::Classes, Better::Higher),
    (Metric::Recall, "recall", Needs::Classes, Better::Higher),
    (Metric::F1, "f1", Needs::Classes, Better::Higher),
    (Metric::Auc, "auc", Needs::TwoClasses, Better::Higher),
    (Metric::AveragePrecision, "average_precision", Needs::TwoClasses, Better::Higher),
    (Metric::LogLoss, "log_loss", Needs::Probabilities, Better::Lower),
    (Metric::Brier, "brier", Needs::Probabilities, Better::Lower),
    (Metric::CalibrationError, "calibration_error", Needs::TwoClasses, Better::Lower),
    (Metric::Rmse, "rmse", Needs::Numbers, Better::Lower),
    (Metric::Mae, "mae", Needs::Numbers, Better::Lower),
    (Metric::R2, "r2", Needs::Numbers, Better::Higher),
    (Metric::LeafImpurity, "leaf_impurity", Needs::OneTree, Better::Lower),
];

impl Metric {
    pub fn all() -> impl Iterator<Item = Self> + Clone {
        TABLE.iter().map(|&(metric, ..)| metric)
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::all().find(|metric| metric.name() == name)
    }

    /// As a spec spells it.
    pub fn name(self) -> &'static str {
        TABLE[self as usize].1
    }

    pub fn needs(self) -> Needs {
        TABLE[self as usize].2
    }

    pub fn higher_is_better(self) -> bool {
        TABLE[self as usize].3 == Better::Higher
    }

    /// The only task that it applies to, if there is only one.
    pub fn task(self) -> Option<Task> {
        match self.needs() {
            Needs::Numbers => Some(Task::Regression),
            Needs::OneTree => None,
            _ => Some(Task::Classification),
        }
    }

    /// Whether each class has a value of its own.
    pub fn is_per_class(self) -> bool {
        matches!(self, Self::Precision | Self::Recall | Self::F1)
    }

    /// Whether only the order of the probabilities matters, which no `[decision]` changes.
    pub fn is_of_ranking(self) -> bool {
        matches!(self, Self::Auc | Self::AveragePrecision)
    }

    /// A value of this metric, turned so that lower is better.
    pub fn as_loss(self, value: f64) -> f64 {
        if self.higher_is_better() { -value } else { value }
    }
}

impl From<Metric> for Measure {
    fn from(metric: Metric) -> Self {
        Self { metric, class: None }
    }
}

/// The squared error of one row's probabilities, summed over the classes. `actual` is None for a
/// class that training never saw, which has probability 0.
pub(crate) fn brier(actual: Option<usize>, probabilities: &[f64]) -> f64 {
    let miss = 1.0 - probability_of(actual, probabilities);
    let others = probabilities.iter().enumerate().filter(|(class, _)| Some(*class) != actual);
    miss * miss + others.map(|(_, p)| p * p).sum::<f64>()
}

/// −ln of the probability of one row's class, which is clipped so that the loss is finite.
pub(crate) fn log_loss(actual: Option<usize>, probabilities: &[f64]) -> f64 {
    const LEAST_PROBABILITY: f64 = 1e-15;
    -libm::log(probability_of(actual, probabilities).max(LEAST_PROBABILITY))
}

fn probability_of(class: Option<usize>, probabilities: &[f64]) -> f64 {
    class.map_or(0.0, |class| probabilities[class])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_metric_finds_its_own_row_of_the_table() {
        for (row, metric) in Metric::all().enumerate() {
            assert_eq!((metric as usize, Metric::named(metric.name())), (row, Some(metric)));
        }
    }
}
