//! A job becomes a model: tune, fit, decide, measure, check.

mod baseline;
mod budget;
mod imported;
mod measure;
mod method;

use std::sync::Arc;

pub(crate) use self::imported::finish;
use crate::codegen::flash_bound;
use crate::eval::decision::{Provenance, decide, flags_every_row, shrunk_plan};
use crate::eval::{explain, require, tune};
use crate::model::{BudgetReport, DecisionReport, Model, Record, Tuning};
use crate::plan::{EmitOptions, Form, Plan};
use crate::spec::Job;
use crate::support::error::{Diagnostic, Result};
use crate::train::fit::{Fitted, OverBudget, Progress, fit, fit_within};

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
    budget: Option<BudgetReport>,
    decision: Option<DecisionReport>,
}

pub(crate) fn train(job: &Job, purpose: Purpose, progress: &Progress) -> Result<Trained> {
    assess(job, purpose, learn(job, purpose, progress)?)
}

/// Chooses a plan, trains by it, and fits the decision.
pub(crate) fn learn(job: &Job, purpose: Purpose, progress: &Progress) -> Result<Learnt> {
    baseline::expect_file(job)?;
    let train =
        |plan: &Plan| fit_decision(job, tune_and_fit(job, plan, purpose, progress)?, progress);
    let Some(budget) = &job.budget else { return train(&job.plan) };
    let (learnt, report) = budget::search(job, budget, progress, train, |it| &it.fitted.predictor)?;
    Ok(Learnt { budget: Some(report), ..learnt })
}

fn fit_decision(job: &Job, mut learnt: Learnt, progress: &Progress) -> Result<Learnt> {
    let Some(request) = &job.decision else { return Ok(learnt) };
    let (predictor, validation) = (&mut learnt.fitted.predictor, job.validation.as_ref());
    let provenance = Provenance::Trained { plan: &learnt.plan, validation };
    learnt.decision = decide(request, predictor, &job.train, provenance, progress)?;
    let Some(plan) = shrunk_plan(request, &learnt.plan, predictor) else { return Ok(learnt) };
    let fitted = fit(&plan, &job.train, validation, progress);
    fit_decision(job, Learnt { plan, fitted, ..learnt }, progress)
}

fn tune_and_fit(job: &Job, plan: &Plan, purpose: Purpose, progress: &Progress) -> Result<Learnt> {
    let max_nodes = if purpose == Purpose::Emit { job.emit.max_nodes } else { usize::MAX };
    let fit = |plan| {
        fit_within(max_nodes, plan, &job.train, job.validation.as_ref(), progress)
            .map_err(|OverBudget { nodes }| EmitOptions::over_budget(max_nodes, nodes, true))
    };
    let (mut plan, mut tuning) = (plan, None);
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
    Ok(Learnt { plan: plan.clone(), fitted: fit(plan)?, tuning, budget: None, decision: None })
}

/// Measures and checks.
pub(crate) fn assess(job: &Job, purpose: Purpose, learnt: Learnt) -> Result<Trained> {
    let Learnt { plan, fitted, tuning, budget, decision } = learnt;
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
        method: method::describe(&plan, predictor.members.len()),
        metrics,
        pruning,
        tuning,
        budget,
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
    let form = job.emit.form.or(record.budget.as_ref().and_then(|budget| budget.form));
    let emit = EmitOptions { form, ..job.emit.clone() };
    let flash = || {
        let form = form.or(predictor.only_tree().map(|_| Form::Branches))?;
        flash_bound(&schema, &predictor, form)
    };
    let (checks, failures) = require::run(&job.checks, &predictor, &record.metrics, &flash);
    let (spec_text, overrides) = (job.spec_text.clone(), job.overrides.clone());
    let record = Record { spec_text, overrides, checks, ..record };
    let model = Model { schema, predictor, emit, record };
    let mut warnings =
        Vec::from_iter(job.decision.as_ref().and_then(|it| flags_every_row(it, &model)));
    if !failures.is_empty() {
        warnings.extend(baseline::seems_trained_on_test(job, &model.record.metrics));
    }
    Ok(Trained { model, failures, warnings })
}
