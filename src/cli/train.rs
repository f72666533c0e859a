//! `treespec train`.

use std::path::PathBuf;
use std::time::Instant;

use serde::Serialize;

use super::input::SpecArg;
use super::{output, progress};
use crate::data::Dropped;
use crate::eval::constant;
use crate::frontend::checked::Checked;
use crate::job::{Purpose, Trained, assess, finish, learn};
use crate::model::{
    BudgetReport, CheckResult, DecisionReport, Importance, MetricSets, Model, StepReport, Tuning,
    file,
};
use crate::plan::Metric;
use crate::support::error::{Error, Result};
use crate::view::summary;

/// Trains a spec and sums up the model: the tree, the pruning, the metrics and the checks
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  treespec train birds.toml --set stop.max_depth=4 -o birds.tree.json"
)]
pub(super) struct Args {
    #[command(flatten)]
    spec: SpecArg,
    /// Saves the model, unless it fails a check
    #[arg(short, long, value_name = "NAME.tree.json")]
    output: Option<PathBuf>,
    /// Prints the summary as one JSON object
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Summary<'a> {
    name: &'a str,
    method: &'a str,
    trees: usize,
    leaves: usize,
    nodes: usize,
    depth: usize,
    seconds: Seconds,
    dropped: DroppedRows,
    metrics: &'a MetricSets,
    /// The metrics by which the model does no better than `metrics.constant`.
    no_better_than_constant: Vec<&'static str>,
    pruning: &'a [StepReport],
    tuning: &'a Option<Tuning>,
    #[serde(skip_serializing_if = "Option::is_none")]
    budget: &'a Option<BudgetReport>,
    decision: Option<DecisionSummary<'a>>,
    importance: &'a [Importance],
    checks: &'a [CheckResult],
}

#[derive(Serialize)]
struct DecisionSummary<'a> {
    positive: &'a str,
    threshold: Option<f64>,
    calibrated: bool,
    held_out: &'a Option<DecisionReport>,
}

#[derive(Serialize)]
struct Seconds {
    load: f64,
    fit: f64,
}

#[derive(Serialize)]
struct DroppedRows {
    filtered: usize,
    without_target: usize,
    zero_weight: usize,
}

pub(super) fn run(args: Args) -> Result<()> {
    let start = Instant::now();
    let Checked { job, imported } = args.spec.check()?;
    let load = start.elapsed().as_secs_f64();
    let inputs = [std::slice::from_ref(&args.spec.path), &job.files].concat();
    let destination = args.output.as_deref();
    if let Some(file) = destination {
        output::refuse_input(file, &inputs)?;
    }

    let (fit, Trained { model, failures, warnings }) = progress::watch(|progress| -> Result<_> {
        if let Some(model) = imported {
            return Ok((0.0, finish(&job, model)?));
        }
        let start = Instant::now();
        let learnt = learn(&job, Purpose::Review, progress)?;
        Ok((start.elapsed().as_secs_f64(), assess(&job, Purpose::Review, learnt)?))
    })?;
    output::report(&warnings);
    // A model on stdout must be all that is there.
    if !destination.is_some_and(output::is_stdout) {
        if args.json {
            output::print_json(&Summary::new(&model, Seconds { load, fit }, job.dropped))?;
        } else {
            output::print_styled(&summary::of_training(&model, job.dropped))?;
        }
    }
    Error::unless_empty(failures)?;
    if destination.is_some() {
        output::write(destination, &inputs, |out| out.write_all(file::to_json(&model).as_bytes()))?;
    }
    Ok(())
}

impl<'a> Summary<'a> {
    fn new(model: &'a Model, seconds: Seconds, dropped: Dropped) -> Self {
        let Model { predictor, record, .. } = model;
        let Dropped { filtered, without_target, zero_weight } = dropped;
        Self {
            name: &model.emit.name,
            method: &record.method,
            trees: predictor.members.len(),
            leaves: predictor.leaf_count(),
            nodes: predictor.node_count(),
            depth: predictor.depth(),
            seconds,
            dropped: DroppedRows { filtered, without_target, zero_weight },
            metrics: &record.metrics,
            pruning: &record.pruning,
            tuning: &record.tuning,
            budget: &record.budget,
            no_better_than_constant: constant::unbeaten(model)
                .into_iter()
                .map(Metric::name)
                .collect(),
            decision: predictor.decision.as_ref().map(|decision| DecisionSummary {
                positive: &model.schema.classes().unwrap_or_default()[decision.positive],
                threshold: decision.threshold,
                calibrated: decision.calibration.is_some(),
                held_out: &record.decision,
            }),
            importance: &record.importance,
            checks: &record.checks,
        }
    }
}
