//! A job becomes a model: tune, fit, measure, check.

use std::sync::Arc;

use crate::data::Dataset;
use crate::eval::{explain, metrics, require, tune};
use crate::model::{MetricSets, Metrics, Model, Record, Tuning};
use crate::plan::{Algorithm, EmitOptions, Ensemble, MaxFeatures, Plan};
use crate::predict::Batch;
use crate::spec::Job;
use crate::support::error::{Diagnostic, Result};
use crate::train::fit::{Fitted, OverBudget, Progress, fit_within};

/// What a model is wanted for, which decides what training may skip or must refuse. Its trees and
/// metrics are the same for all.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Purpose {
    /// Predicting or drawing.
    #[cfg(feature = "cli")]
    Use,
    /// Rust source, so `[emit] max_nodes` applies.
    Emit,
    /// A summary, a report or a model file, so importance is measured.
    Review,
}

pub(crate) struct Trained {
    pub model: Model,
    /// An error for each line of `[require]` that does not hold.
    pub failures: Vec<Diagnostic>,
}

/// The trees of a job, not yet measured.
pub(crate) struct Learnt<'a> {
    plan: &'a Plan,
    tuning: Option<Tuning>,
    fitted: Fitted,
}

pub(crate) fn train(job: &Job, purpose: Purpose, progress: &Progress) -> Result<Trained> {
    assess(job, purpose, learn(job, purpose, progress)?)
}

/// Tunes, grows and prunes.
pub(crate) fn learn<'a>(job: &'a Job, purpose: Purpose, progress: &Progress) -> Result<Learnt<'a>> {
    let max_nodes = if purpose == Purpose::Emit { job.emit.max_nodes } else { usize::MAX };
    let fit = |plan| {
        fit_within(max_nodes, plan, &job.train, job.validation.as_ref(), progress)
            .map_err(|OverBudget { nodes }| EmitOptions::over_budget(max_nodes, nodes, true))
    };
    let Some(grid) = &job.tune else {
        return Ok(Learnt { plan: &job.plan, tuning: None, fitted: fit(&job.plan)? });
    };
    let plans = grid.points.iter().map(|point| &point.plan);
    // If every point is too large, that is known long before the winner is.
    if purpose == Purpose::Emit && plans.clone().all(|plan| plan.ensemble.is_some()) {
        let refusals: Option<Vec<_>> = plans.map(|plan| fit(plan).err()).collect();
        if let Some(refusal) = refusals.into_iter().flatten().next() {
            return Err(refusal.into());
        }
    }
    let tuning = tune::tune(job, grid, progress)?;
    let plan = &grid.points[tuning.chosen].plan;
    Ok(Learnt { plan, tuning: Some(tuning), fitted: fit(plan)? })
}

/// Measures and checks.
pub(crate) fn assess(job: &Job, purpose: Purpose, learnt: Learnt) -> Result<Trained> {
    let Learnt { plan, tuning, fitted } = learnt;
    let held_out = (!fitted.held_out.is_empty()).then(|| job.train.select(&fitted.held_out));
    let validation = job.validation.as_ref().or(held_out.as_ref());
    let metrics = measure(job, &fitted, validation);
    let Fitted { predictor, pruning, .. } = fitted;
    let schema = Arc::clone(&job.train.schema);
    let importance = match purpose {
        Purpose::Review => {
            explain::importance(&schema, &predictor, job.test.as_ref().or(validation), plan.seed)
        }
        _ => Vec::new(),
    };

    let checks: Vec<_> =
        job.checks.iter().map(|check| require::test(check, &predictor, &metrics)).collect();
    let failures = (job.checks.iter().zip(&checks))
        .filter(|(_, result)| !result.holds)
        .map(|(check, result)| require::failure(check, result))
        .collect();
    let record = Record {
        spec_text: job.spec_text.clone(),
        overrides: job.overrides.clone(),
        method: describe(plan, predictor.members.len()),
        metrics,
        pruning,
        tuning,
        checks,
        importance,
    };
    let model = Model::new(schema, predictor, job.emit.clone(), record)?;
    Ok(Trained { model, failures })
}

fn measure(job: &Job, fitted: &Fitted, validation: Option<&Dataset>) -> MetricSets {
    let Fitted { predictor, held_out, left_out, .. } = fitted;
    let all = 0..job.train.len() as u32;
    let grown_on: Vec<_> = all.filter(|row| held_out.binary_search(row).is_err()).collect();
    let batch = Batch::new(&job.train.schema, predictor);
    MetricSets {
        train: Metrics {
            leaf_impurity: predictor.only_tree().and_then(metrics::leaf_impurity),
            ..metrics::measure_rows(&batch, &job.train, &grown_on)
        },
        validation: validation.map(|data| metrics::measure(&batch, data)),
        test: job.test.as_ref().map(|data| metrics::measure(&batch, data)),
        oob: (left_out.as_ref().and_then(|rows| rows.answers(&batch, &job.train)))
            .map(|answers| metrics::measure_out_of_bag(&answers, &job.train, &predictor.loss)),
    }
}

/// Such as "cart, gini" or "random forest of 100 cart trees".
fn describe(plan: &Plan, trees: usize) -> String {
    let algorithm = plan.growing.algorithm.name();
    let ensemble = match (plan.ensemble, plan.growing.algorithm) {
        (None, Algorithm::Chaid { .. } | Algorithm::Ctree { .. }) => return algorithm.to_owned(),
        (None, _) => {
            let criterion = heck::AsSnakeCase(format!("{:?}", plan.growing.criterion));
            return format!("{algorithm}, {criterion}");
        }
        (Some(Ensemble::Forest(forest)), _) if forest.max_features == MaxFeatures::ALL => "bagging",
        (Some(Ensemble::Forest(_)), _) => "random forest",
        (Some(Ensemble::AdaBoost { .. }), _) => "AdaBoost",
        (Some(Ensemble::GradientBoosting(_)), _) => "gradient boosting",
    };
    format!("{ensemble} of {trees} {algorithm} tree{}", if trees == 1 { "" } else { "s" })
}
