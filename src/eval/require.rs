//! `[require]`: the checks that a model must pass before anything is made from it.

use super::metrics;
use crate::model::{CheckResult, MetricSets, Predictor};
use crate::spec::{Check, Quantity, RowSet};
use crate::support::Float;
use crate::support::error::Diagnostic;

/// A check holds only if it is true. One that turns on a figure that has no value does not.
pub(crate) fn test(check: &Check, predictor: &Predictor, sets: &MetricSets) -> CheckResult {
    let measured: Vec<_> = (check.quantities.iter())
        .map(|(name, quantity)| (name.clone(), value(*quantity, predictor, sets)))
        .collect();
    let truth = check.term.value(Float::F64, &|index| measured[index].1.unwrap_or(f64::NAN));
    CheckResult { check: check.text.clone(), holds: truth == 1.0, measured }
}

/// The error for a check that does not hold, with the values that it was given.
pub(crate) fn failure(check: &Check, result: &CheckResult) -> Diagnostic {
    let values = result.values(|value| Float::F64.spell(value));
    let separator = if values.is_empty() { "" } else { ": " };
    let message = format!("the model fails `{}`{separator}{values}", check.text);
    let error = Diagnostic::error(message).at(check.place.clone());
    if result.measured.iter().all(|(_, value)| value.is_some()) {
        return error;
    }
    error.help(
        "a figure has no value if its set has no rows, or none of the class that it needs; \
         hold out more rows",
    )
}

fn value(quantity: Quantity, predictor: &Predictor, sets: &MetricSets) -> Option<f64> {
    let count = match quantity {
        Quantity::Leaves => predictor.leaf_count(),
        Quantity::Nodes => predictor.node_count(),
        Quantity::Depth => predictor.depth(),
        Quantity::Trees => predictor.members.len(),
        Quantity::Metric(rows, measure) => {
            let set = match rows {
                RowSet::Train => &sets.train,
                RowSet::Validation => sets.validation.as_ref()?,
                RowSet::Test => sets.test.as_ref()?,
                RowSet::OutOfBag => sets.oob.as_ref()?,
            };
            return metrics::value(set, measure);
        }
    };
    Some(count as f64)
}
