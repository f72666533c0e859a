//! `[require]`: the checks that a model must pass before anything is made from it.

use crate::model::{CheckResult, MetricSets, Predictor};
use crate::spec::{Check, Quantity, RowSet};
use crate::support::Float;
use crate::support::error::Diagnostic;

/// Works out the bound on the generated code's flash, if there is one.
type Flash<'a> = &'a dyn Fn() -> Option<usize>;

/// Each check's result, and an error for each that does not hold.
pub(crate) fn run(
    checks: &[Check],
    predictor: &Predictor,
    sets: &MetricSets,
    flash: Flash,
) -> (Vec<CheckResult>, Vec<Diagnostic>) {
    let results: Vec<_> = checks.iter().map(|check| test(check, predictor, sets, flash)).collect();
    let failed = checks.iter().zip(&results).filter(|(_, result)| !result.holds);
    let failures = failed.map(|(check, result)| failure(check, result)).collect();
    (results, failures)
}

/// A check holds only if it is true. One that depends on a figure without a value does not.
fn test(check: &Check, predictor: &Predictor, sets: &MetricSets, flash: Flash) -> CheckResult {
    let measured: Vec<_> = (check.quantities.iter())
        .map(|(name, quantity)| (name.clone(), value(*quantity, predictor, sets, flash)))
        .collect();
    let truth = check.term.value(Float::F64, &|index| measured[index].1.unwrap_or(f64::NAN));
    CheckResult { check: check.text.clone(), holds: truth == 1.0, measured }
}

/// The error for a check that does not hold, with the values that it was given.
fn failure(check: &Check, result: &CheckResult) -> Diagnostic {
    let values = result.values(|value| Float::F64.spell(value));
    let separator = if values.is_empty() { "" } else { ": " };
    let message = format!("the model fails `{}`{separator}{values}", check.text);
    let error = Diagnostic::error(message).at(check.place.clone());
    if result.measured.iter().all(|(_, value)| value.is_some()) {
        return error;
    }
    let mut values = check.quantities.iter().zip(&result.measured);
    if values.any(|((_, quantity), (_, value))| *quantity == Quantity::Flash && value.is_none()) {
        return error.help("an ensemble's flash is known only with `model.leaf_bits`, and with `emit.form` as `branches` or `table`");
    }
    error.help(
        "a figure has no value if its rows lack a class that it needs, and a precision has none if \
         its class is never answered",
    )
}

fn value(
    quantity: Quantity,
    predictor: &Predictor,
    sets: &MetricSets,
    flash: Flash,
) -> Option<f64> {
    let count = match quantity {
        Quantity::Leaves => predictor.leaf_count(),
        Quantity::Nodes => predictor.node_count(),
        Quantity::Depth => predictor.depth(),
        Quantity::Comparisons => predictor.comparisons(),
        Quantity::Flash => flash()?,
        Quantity::Trees => predictor.members.len(),
        Quantity::Metric(rows, measure) => {
            let set = match rows {
                RowSet::Train => &sets.train,
                RowSet::Validation => sets.validation.as_ref()?,
                RowSet::Test => sets.test.as_ref()?,
                RowSet::OutOfBag => sets.oob.as_ref()?,
                RowSet::Constant => sets.constant.as_ref()?,
                RowSet::Baseline => sets.baseline.as_ref()?,
            };
            return set.value(measure);
        }
    };
    Some(count as f64)
}
