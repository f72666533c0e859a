//! Sentences about a trained model that the terminal summary and the report share.

use super::number::{counted, short};
use super::tables::named_sets;
use crate::eval::constant;
use crate::model::{Model, printable};
use crate::plan::Metric;

/// Says so if the model does no better than a constant, by all of its criteria or by one.
pub(super) fn against_a_constant(model: &Model) -> Option<String> {
    let (set, _) = named_sets(&model.record.metrics).pop()?;
    let unbeaten = constant::unbeaten(model);
    let metric = *unbeaten.first()?;
    if unbeaten == constant::criteria(model) {
        return Some(format!(
            "On the {set} rows, this model does no better than a constant that ignores every column."
        ));
    }
    let is_calibrated =
        model.predictor.decision.as_ref().is_some_and(|it| it.calibration.is_some());
    let remedy = match (metric, model.schema.width()) {
        (Metric::Accuracy, 2) => {
            " To find a rare class, set `min_recall` or `min_precision` in `[decision]`."
        }
        (Metric::LogLoss, 2) if !is_calibrated => {
            " `calibrate = true` in `[decision]` corrects its probabilities."
        }
        _ => "",
    };
    Some(format!(
        "On the {set} rows, this model's {} is no better than a constant's.{remedy}",
        metric.name()
    ))
}

/// What `[decision]` does, a sentence each.
pub(super) fn decision(model: &Model) -> Vec<String> {
    let Some((decision, labels)) = model.predictor.decision.as_ref().zip(model.schema.classes())
    else {
        return Vec::new();
    };
    let label = printable(&labels[decision.positive]);
    let mut sentences = vec![match decision.threshold.map(short) {
        Some(threshold) => {
            format!("The answer is {label} when its probability is at least {threshold}.")
        }
        None => format!("The positive class is {label}."),
    }];
    let Some(report) = &model.record.decision else { return sentences };
    let rows = counted(report.rows as f64, "held-out row", "held-out rows");
    let folds =
        report.folds.map(|folds| format!(" from {}", counted(folds as f64, "fold", "folds")));
    let rows = format!("{rows}{}", folds.unwrap_or_default());
    if let Some((precision, recall)) = report.precision.map(short).zip(report.recall.map(short)) {
        sentences.push(format!(
            "On {rows}, that has a precision of {precision} and a recall of {recall}."
        ));
    }
    if decision.calibration.is_some() {
        sentences.push(format!("The probabilities are calibrated on {rows}."));
    }
    sentences
}
