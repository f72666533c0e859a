//! A job becomes a model: tune, fit, decide, measure, check.

mod baseline;
mod imported;
mod measure;

use std::sync::Arc;

pub(crate) use self::imported::finish;
use crate::eval::decision::{HeldOut, decide, flags_every_row};
use crate::eval::{explain, require, tune};
use crate::model::{DecisionReport, Model, Record, Tuning};
use crate::plan::{Algorithm, EmitOptions, Ensemble, MaxFeatures, Plan};
use crate::spec::Job;
use crate::support::error::{Diagnostic, Result};
use crate::train::fit::{Fitted, OverBudget, Progress, fit_within};

/// What a model is wanted for, which decides what training may skip or must refuse. Its trees and
/// metrics are the same for all.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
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
    /// What is doubtful in the model, as opposed to its spec and data.
    pub warnings: Vec<Diagnostic>,
}

/// The trees of a job and what was chosen for them, not yet measured.
pub(crate) struct Learnt {
    plan: Plan,
    fitted: Fitted,
    tuning: Option<Tuning>,
    decision: Option<DecisionReport>,
}

pub(crate) fn train(job: &Job, purpose: Purpose, progress: &Progress) -> Result<Trained> {
    assess(job, purpose, learn(job, purpose, progress)?)
}

/// Chooses a plan, trains by it, and fits the decision.
pub(crate) fn learn(job: &Job, purpose: Purpose, progress: &Progress) -> Result<Learnt> {
    baseline::expect_file(job)?;
    let mut learnt = tune_and_fit(job, purpose, progress)?;
    if let Some(request) = &job.decision {
        let held_out = HeldOut::Folds { plan: &learnt.plan, validation: job.validation.as_ref() };
        learnt.decision =
            decide(request, &mut learnt.fitted.predictor, &job.train, held_out, progress)?;
    }
    Ok(learnt)
}

fn tune_and_fit(job: &Job, purpose: Purpose, progress: &Progress) -> Result<Learnt> {
    let max_nodes = if purpose == Purpose::Emit { job.emit.max_nodes } else { usize::MAX };
    let fit = |plan| {
        fit_within(max_nodes, plan, &job.train, job.validation.as_ref(), progress)
            .map_err(|OverBudget { nodes }| EmitOptions::over_budget(max_nodes, nodes, true))
    };
    let (mut plan, mut tuning) = (&job.plan, None);
    if let Some(grid) = &job.tune {
        let plans = grid.points.iter().map(|point| &point.plan);
        // If every point is too large to emit, say so before the long search.
        if purpose == Purpose::Emit && plans.clone().all(|plan| plan.ensemble.is_some()) {
            let refusals: Option<Vec<_>> = plans.map(|plan| fit(plan).err()).collect();
            if let Some(refusal) = refusals.into_iter().flatten().next() {
                return Err(refusal.into());
            }
        }
        plan = &grid.points[tuning.insert(tune::tune(job, grid, progress)?).chosen].plan;
    }
    Ok(Learnt { plan: plan.clone(), fitted: fit(plan)?, tuning, decision: None })
}

/// Measures and checks.
pub(crate) fn assess(job: &Job, purpose: Purpose, learnt: Learnt) -> Result<Trained> {
    let Learnt { plan, fitted, tuning, decision } = learnt;
    job.unseen.refuse(&fitted.predictor.columns_read(&job.train.schema))?;
    let held_out = (!fitted.held_out.is_empty()).then(|| job.train.select(&fitted.held_out));
    let validation = job.validation.as_ref().or(held_out.as_ref());
    let metrics = measure::all_sets(job, &fitted, validation)?;
    let Fitted { predictor, pruning, .. } = fitted;
    let schema = Arc::clone(&job.train.schema);
    let importance = match purpose {
        Purpose::Review => {
            explain::importance(&schema, &predictor, job.test.as_ref().or(validation), plan.seed)
        }
        _ => Vec::new(),
    };
    let record = Record {
        method: describe(&plan, predictor.members.len()),
        metrics,
        pruning,
        tuning,
        decision,
        importance,
        ..Record::default()
    };
    recheck(job, Model::new(schema, predictor, job.emit.clone(), record)?)
}

/// Applies the parts of a job that do not change what is learnt: its text, `[emit]` and the checks.
/// A cached model needs only this when nothing else in its spec has changed.
pub(crate) fn recheck(job: &Job, model: Model) -> Result<Trained> {
    let Model { schema, predictor, record, .. } = model;
    let (checks, failures) = require::run(&job.checks, &predictor, &record.metrics);
    let (spec_text, overrides) = (job.spec_text.clone(), job.overrides.clone());
    let record = Record { spec_text, overrides, checks, ..record };
    let model = Model { schema, predictor, emit: job.emit.clone(), record };
    let warnings =
        job.decision.iter().filter_map(|request| flags_every_row(request, &model)).collect();
    Ok(Trained { model, failures, warnings })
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
