//! `[budget]`: the best model within limits on its size.
//!
//! Quick drafts of each kind of model are scored on held-out training rows. The best candidate is
//! then trained in full on all the rows, measured, and made smaller until it fits.

mod candidate;
mod climb;
mod size;
mod trial;

use self::candidate::Candidate;
use self::climb::{Climber, Outcome};
use self::size::{final_size, least_size};
use self::trial::{Judge, Trial};
use super::method::describe;
use crate::model::{BudgetReport, Predictor, Size, SizePoint};
use crate::plan::{Budget, Effort, Ensemble, Plan};
use crate::spec::Job;
use crate::support::error::{Diagnostic, Result};
use crate::train::fit::{Progress, fit};

/// Kinds are compared at no more nodes than this. The best one then doubles while that helps.
const FIRST_NODES: usize = 8_192;
/// With fewer nodes, a forest or gradient boosting never beats backfitting.
const NODES_OF_A_LARGE_ENSEMBLE: usize = 2_000;

/// The model that `train` makes from the best plan. `predictor` finds the trees in what it returns.
pub(super) fn search<T>(
    job: &Job,
    budget: &Budget,
    progress: &Progress,
    train: impl Fn(&Plan) -> Result<T>,
    predictor: impl Fn(&T) -> &Predictor,
) -> Result<(T, BudgetReport)> {
    let limits = budget.limits;
    let most_nodes = job.emit.max_nodes;
    // More nodes than this would give most rows a leaf of their own.
    let useful = (2 * job.train.len()).clamp(64, FIRST_NODES).min(most_nodes);
    let first_nodes = limits.nodes.unwrap_or(usize::MAX).min(useful);
    let starts = possible_kinds(job, budget, first_nodes)?;
    let judge = Judge::new(job, progress);
    let outcome =
        judge.as_ref().map(|judge| Climber { judge, limits, first_nodes, most_nodes }.run(&starts));

    let mut candidate = outcome.as_ref().map_or(starts[0], |outcome| outcome.best.candidate);
    // The drafts of a candidate that the flash holds back only came close to filling it.
    if let Some((flash, Outcome { best, doubled: Some(_), .. })) =
        limits.flash.zip(outcome.as_ref())
        && best.size.flash > Some(flash - flash / 4)
    {
        let filling = candidate.filling(best.size, flash - flash / 64);
        candidate = filling.with_nodes(filling.nodes.min(limits.nodes.unwrap_or(most_nodes)));
    }
    loop {
        let trained = train(&candidate.plan(Effort::Full))?;
        let (size, form) = final_size(job, predictor(&trained));
        if size.is_within(limits) {
            let metrics =
                judge.iter().flat_map(|judge| judge.metrics).map(|it| it.name().into()).collect();
            let (points, chosen) = outcome.map(points).unwrap_or_default();
            return Ok((trained, BudgetReport { limits, size, form, metrics, points, chosen }));
        }
        if candidate.nodes == 0 || limits.flash.is_some() && size.flash.is_none() {
            return Err(impossible(budget, size).into());
        }
        candidate = candidate.shrunk(size, limits);
    }
}

/// A first candidate of each kind that is worth trying and can be small enough.
fn possible_kinds<'a>(
    job: &'a Job,
    budget: &'a Budget,
    nodes: usize,
) -> Result<Vec<Candidate<'a>>> {
    let (schema, limits) = (&*job.train.schema, budget.limits);
    // A node takes a few bytes.
    let nodes = nodes.min(limits.flash.map_or(usize::MAX, |flash| flash / 3));
    let has_backfitting =
        budget.kinds.iter().any(|kind| matches!(kind.ensemble, Some(Ensemble::Backfitting(_))));
    let is_worth_trying = |kind: &&Plan| match kind.ensemble {
        _ if !has_backfitting => true,
        Some(Ensemble::Forest(_)) => nodes >= NODES_OF_A_LARGE_ENSEMBLE,
        Some(Ensemble::GradientBoosting(_)) => {
            nodes >= NODES_OF_A_LARGE_ENSEMBLE && schema.width() <= 2
        }
        _ => true,
    };
    let rank = |size: &Size| (size.flash.unwrap_or(usize::MAX), size.nodes);
    let (mut possible, mut too_large) = (Vec::new(), Vec::new());
    for kind in budget.kinds.iter().filter(is_worth_trying) {
        let candidate = Candidate::typical(budget, schema, kind, nodes);
        let size_of = |candidate: Candidate| {
            let plan = candidate.plan(Effort::Draft);
            least_size(
                job,
                &fit(&plan, &job.train, job.validation.as_ref(), &Progress::default()).predictor,
            )
        };
        let mut least = size_of(candidate.smallest(1));
        // Leaves that are all the same round to no useful step, so a split can save flash.
        if limits.flash.is_some() && !least.is_within(limits) {
            least = std::cmp::min_by_key(least, size_of(candidate.smallest(2)), rank);
        }
        match least {
            size if size.is_within(limits) => possible.push(candidate),
            size => too_large.push(size),
        }
    }
    match too_large.into_iter().min_by_key(rank) {
        Some(least) if possible.is_empty() => Err(impossible(budget, least).into()),
        _ => Ok(possible),
    }
}

/// `least` is the size of the smallest model, or of one whose flash has no bound.
fn impossible(budget: &Budget, least: Size) -> Diagnostic {
    let fewer_trees = if budget.has_fixed_trees { ", or lower `ensemble.trees`" } else { "" };
    let (message, remedy) = match (budget.limits.nodes.filter(|&most| least.nodes > most), least.flash) {
        (Some(most), _) => (
            format!("no model fits `nodes = {most}`: the least possible is {}", least.nodes),
            format!("that is a model with no splits; raise `nodes`{fewer_trees}"),
        ),
        (None, Some(flash)) => (
            format!("no model fits `flash = {}`: the least possible is {flash} bytes", budget.limits.flash.unwrap_or(0)),
            format!("that is a model with hardly a split; raise `flash`{fewer_trees}"),
        ),
        (None, None) => (
            "`flash` cannot be guaranteed for this model".to_owned(),
            "remove `emit.form`, and any key that needs floating-point arithmetic; or limit `nodes` instead".to_owned(),
        ),
    };
    Diagnostic::error(message).at(budget.place.clone()).help(remedy)
}

/// The trials as the record keeps them, smallest first, and the position of the best.
fn points(outcome: Outcome) -> (Vec<SizePoint>, usize) {
    let point = |trial: Trial, is_on_curve, is_over_budget| SizePoint {
        method: describe(&trial.candidate.plan(Effort::Draft), trial.trees),
        size: trial.size,
        scores: trial.scores,
        is_on_curve,
        is_over_budget,
    };
    let best = point(outcome.best, true, false);
    let mut points = vec![best.clone()];
    points.extend(outcome.other_sizes.into_iter().map(|trial| point(trial, true, false)));
    points.extend(outcome.doubled.map(|trial| point(trial, true, true)));
    points.extend(outcome.other_kinds.into_iter().map(|trial| point(trial, false, false)));
    points.sort_by_key(|point| (point.is_over_budget, point.size.flash, point.size.nodes));
    let chosen = points.iter().position(|point| *point == best).unwrap_or(0);
    (points, chosen)
}
