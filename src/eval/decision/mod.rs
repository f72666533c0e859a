//! Fits `[decision]`. A model flatters the rows that it was trained on, so its calibration and
//! threshold come from held-out predictions: each training row is answered by a model that was
//! trained by the same plan on the other folds.

mod calibration;
mod platt;
mod ranked_rows;
#[cfg(test)]
mod tests;
mod threshold;

use self::ranked_rows::RankedRows;
use super::outer::cross_validate;
use crate::data::Dataset;
use crate::model::{Decision, DecisionReport, Model, Predictor};
use crate::plan::{Cutoff, DecisionPlan, Ensemble, Forest, Plan, PruneStep, Vote};
use crate::support::error::Diagnostic;
use crate::train::fit::{self, Progress};

/// With fewer held-out rows of either class, a rate is no more than a guess.
const LEAST_ROWS_OF_A_CLASS: f64 = 5.0;

/// Where a model came from, which decides how to get predictions for rows that it has not seen.
#[derive(Clone, Copy)]
pub(crate) enum Provenance<'a> {
    /// The model was trained on the rows, by this plan and with this pruning set.
    Trained { plan: &'a Plan, validation: Option<&'a Dataset> },
    /// The model was trained elsewhere, so its own predictions serve.
    Imported,
}

/// Gives `predictor`, which has no decision yet, the one that `request` asks for.
pub(crate) fn decide(
    request: &DecisionPlan,
    predictor: &mut Predictor,
    data: &Dataset,
    provenance: Provenance,
    progress: &Progress,
) -> Result<Option<DecisionReport>, Diagnostic> {
    let (positive, float) = (request.positive, predictor.float);
    let mut decision = Decision { positive, threshold: None, calibration: None };
    if let Some(Cutoff::Fixed(threshold)) = request.cutoff {
        decision.threshold = Some(float.round(threshold));
    }
    if !request.needs_held_out_rows() {
        predictor.decision = Some(decision);
        return Ok(None);
    }

    let mut own = RankedRows::of(predictor, data, positive);
    let mut folds = match provenance {
        Provenance::Trained { plan, validation } => {
            cross_validate(data, request.folds, plan.seed, |train, held_out| {
                let predictor = fit::fit(plan, train, validation, progress).predictor;
                RankedRows::of(&predictor, held_out, positive)
            })
        }
        Provenance::Imported => vec![own.clone()],
    };
    let mut pooled = RankedRows::pooled(&folds);
    refuse_too_few(request, data, &pooled)?;

    if request.calibrate {
        let calibration = calibration::fit(&pooled);
        for predictions in folds.iter_mut().chain([&mut own, &mut pooled]) {
            predictions.map(|probability| float.round(calibration.apply(probability)));
        }
        decision.calibration = Some(calibration);
    }
    if let Some(Cutoff::Chosen(demand)) = request.cutoff {
        let chosen = threshold::choose(demand, &folds, &own, float);
        decision.threshold = Some(chosen.map_err(|unmet| unmet.at(request.place.clone()))?);
    }
    let flagged = decision.threshold.map(|threshold| pooled.at_or_above(threshold));
    predictor.decision = Some(decision);
    Ok(Some(DecisionReport {
        folds: matches!(provenance, Provenance::Trained { .. }).then_some(folds.len()),
        rows: pooled.rows,
        precision: flagged.filter(|flagged| flagged.weight() > 0.0).map(|flagged| flagged.rate()),
        recall: flagged.map(|flagged| flagged.positives / pooled.all().positives),
    }))
}

/// Whether the demand was met only by a threshold of 0, which makes `predict` a constant.
fn is_constant(predictor: &Predictor) -> bool {
    predictor.decision.as_ref().is_some_and(|decision| decision.threshold == Some(0.0))
}

/// The plan to train instead, if a forest met the demand only by flagging every row. Unpruned trees
/// give many rows of a rare class a probability of exactly 0, and shrinkage ranks those rows too.
pub(crate) fn shrunk_plan(
    request: &DecisionPlan,
    plan: &Plan,
    predictor: &Predictor,
) -> Option<Plan> {
    let averages = matches!(plan.ensemble, Some(Ensemble::Forest(Forest { vote: Vote::Soft, .. })));
    let shrinkage = PruneStep::HierarchicalShrinkage { lambda: None, trim: 0.0, folds: None };
    (is_constant(predictor) && averages && request.may_shrink && plan.pruning.is_empty())
        .then(|| Plan { pruning: vec![shrinkage], ..plan.clone() })
}

/// A warning for a model that flags every row.
pub(crate) fn flags_every_row(request: &DecisionPlan, model: &Model) -> Option<Diagnostic> {
    let label =
        &model.schema.classes().filter(|_| is_constant(&model.predictor))?[request.positive];
    let warning =
        Diagnostic::warning(format!("to meet this, the model answers `{label}` for every row"));
    Some(warning.at(request.place.clone()).help(
        "ask for less recall or more precision, or use a model whose low probabilities still rank \
         rows: gradient boosting, or trees with `hierarchical_shrinkage`",
    ))
}

fn refuse_too_few(
    request: &DecisionPlan,
    data: &Dataset,
    pooled: &RankedRows,
) -> Result<(), Diagnostic> {
    let labels = data.schema.classes().expect("a decision is for two classes");
    for (class, sample) in
        [(request.positive, pooled.positives), (1 - request.positive, pooled.negatives)]
    {
        if sample.count < LEAST_ROWS_OF_A_CLASS {
            let message = format!(
                "`[decision]` needs at least {LEAST_ROWS_OF_A_CLASS} held-out rows of `{}`, and there are {}",
                labels[class], sample.count
            );
            return Err(Diagnostic::error(message).at(request.place.clone()).help(
                "add more rows of that class, or give a fixed `threshold` without `calibrate`",
            ));
        }
    }
    Ok(())
}
