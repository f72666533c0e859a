//! Every pruning method, cross-validated on the same folds.

use serde::Serialize;

use super::metrics::measure;
use super::outer::{cross_validate, mean_and_standard_error};
use crate::data::{Dataset, Schema, Task};
use crate::model::Metrics;
use crate::plan::{Ensemble, Loss, Penalty, Plan, PruneStep, Risk, SelectBy, SizeGoal};
use crate::predict::Batch;
use crate::train::fit::{Progress, fit};

#[derive(Serialize)]
pub(crate) struct Comparison {
    pub rows: usize,
    pub folds: usize,
    pub repeats: usize,
    pub measure: ErrorKind,
    pub methods: Vec<MethodScore>,
}

/// What each method's `error` is.
#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum ErrorKind {
    ErrorRate,
    Cost,
    Rmse,
}

/// One method's means over all folds.
#[derive(Serialize)]
pub(crate) struct MethodScore {
    pub method: String,
    /// Whether this is the spec's own pipeline.
    pub in_spec: bool,
    pub error: f64,
    /// Of one repeat's mean, averaged. Repeats reuse the rows, so they do not shrink it.
    pub standard_error: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub log_loss: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub auc: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub r2: Option<f64>,
    pub leaves: f64,
    pub depth: f64,
}

/// One method on one fold.
struct FoldResult {
    metrics: Metrics,
    leaves: usize,
    depth: usize,
}

/// None if the rows allow no folds.
pub(crate) fn compare(
    plan: &Plan,
    data: &Dataset,
    folds: usize,
    repeats: usize,
    progress: &Progress,
) -> Option<Comparison> {
    let pipelines = pipelines(plan, &data.schema);
    let data = &*data.winsorised();
    let run_fold = |train: &Dataset, held_out: &Dataset| -> Vec<FoldResult> {
        let run = |(_, pruning): &(String, Vec<PruneStep>)| {
            let plan = Plan { pruning: pruning.clone(), scores_validation: false, ..plan.clone() };
            let predictor = fit(&plan, train, None, progress).predictor;
            let (leaves, depth) = (predictor.leaf_count(), predictor.depth());
            FoldResult {
                metrics: measure(&Batch::new(&train.schema, &predictor), held_out),
                leaves,
                depth,
            }
        };
        pipelines.iter().map(run).collect()
    };
    let seeds = (0..repeats as u64).map(|repeat| plan.seed.wrapping_add(repeat));
    let trials: Vec<_> = seeds.map(|seed| cross_validate(data, folds, seed, run_fold)).collect();
    let folds = trials.iter().map(Vec::len).min().filter(|&folds| folds > 0)?;
    let score = |(position, (method, pruning)): (usize, (String, Vec<PruneStep>))| {
        let repeats: Vec<Vec<_>> =
            trials.iter().map(|folds| folds.iter().map(|fold| &fold[position]).collect()).collect();
        MethodScore::of(method, pruning == plan.pruning, &repeats)
    };
    let measure = match plan.loss {
        _ if data.schema.is_choice() => ErrorKind::Cost,
        Loss::SquaredError => ErrorKind::Rmse,
        Loss::Misclassification => ErrorKind::ErrorRate,
        Loss::Cost(_) => ErrorKind::Cost,
    };
    let methods = pipelines.into_iter().enumerate().map(score).collect();
    Some(Comparison { rows: data.len(), folds, repeats, measure, methods })
}

/// No pruning, each method that applies with its defaults, and the plan's own pipeline.
fn pipelines(plan: &Plan, schema: &Schema) -> Vec<(String, Vec<PruneStep>)> {
    let folds = PruneStep::FOLDS;
    let cost_complexity = |one_standard_error| PruneStep::CostComplexity {
        penalty: Penalty::Chosen { by: SelectBy::CrossValidation { folds }, one_standard_error },
        risk: Risk::Error,
    };
    let steps = [
        (cost_complexity(false), " (cv)"),
        (cost_complexity(true), " (cv_1se)"),
        (PruneStep::ReducedError, ""),
        (PruneStep::Pessimistic, ""),
        (PruneStep::MinimumError { m: None }, ""),
        (PruneStep::CriticalValue { threshold: None }, ""),
        (PruneStep::ErrorBased { confidence: PruneStep::CONFIDENCE, graft: true }, ""),
        (PruneStep::Global, ""),
        (PruneStep::Optimal(SizeGoal::Validation), ""),
        (PruneStep::HierarchicalShrinkage { lambda: None, trim: PruneStep::TRIM, folds: None }, ""),
        (PruneStep::LeafShrinkage { lambda: None, folds: None }, ""),
    ];
    let trees_classify = schema.task() == Task::Classification
        && !schema.is_choice()
        && !matches!(plan.ensemble, Some(Ensemble::GradientBoosting(_)));
    let applicable = steps.into_iter().filter(|(step, _)| trees_classify || !step.needs_classes());
    let mut pipelines = vec![("none".to_owned(), Vec::new())];
    pipelines.extend(applicable.map(|(step, how)| (format!("{}{how}", step.name()), vec![step])));
    if pipelines.iter().all(|(_, pruning)| *pruning != plan.pruning) {
        pipelines.push(("as specified".to_owned(), plan.pruning.clone()));
    }
    pipelines
}

impl MethodScore {
    fn of(method: String, in_spec: bool, repeats: &[Vec<&FoldResult>]) -> Self {
        let mean = |value: fn(&FoldResult) -> Option<f64>| {
            let values: Vec<_> =
                repeats.iter().flatten().filter_map(|&trial| value(trial)).collect();
            (!values.is_empty()).then(|| mean_and_standard_error(&values).0)
        };
        let (mut error, mut standard_error) = (0.0, 0.0);
        for folds in repeats {
            let errors: Vec<_> = folds.iter().filter_map(|trial| trial.error()).collect();
            let (own_mean, own_standard_error) = mean_and_standard_error(&errors);
            error += own_mean / repeats.len() as f64;
            standard_error += own_standard_error / repeats.len() as f64;
        }
        Self {
            method,
            in_spec,
            error,
            standard_error,
            log_loss: mean(|trial| trial.metrics.log_loss),
            auc: mean(|trial| trial.metrics.auc),
            r2: mean(|trial| trial.metrics.r2),
            leaves: mean(|trial| Some(trial.leaves as f64)).unwrap_or_default(),
            depth: mean(|trial| Some(trial.depth as f64)).unwrap_or_default(),
        }
    }
}

impl FoldResult {
    fn error(&self) -> Option<f64> {
        let Metrics { cost, accuracy, rmse, .. } = self.metrics;
        cost.or(accuracy.map(|accuracy| 1.0 - accuracy)).or(rmse)
    }
}

impl Comparison {
    /// The method with the least error, and the smallest within one standard error of it.
    pub fn leaders(&self) -> Option<(&MethodScore, &MethodScore)> {
        let best = self.methods.iter().min_by(|a, b| a.error.total_cmp(&b.error))?;
        let close = self.methods.iter().filter(|m| m.error <= best.error + best.standard_error);
        Some((best, close.min_by(|a, b| a.leaves.total_cmp(&b.leaves))?))
    }
}
