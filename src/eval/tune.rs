//! `[tune]`: every point of a grid is cross-validated on the same folds of the training rows.

use std::sync::atomic::Ordering::Relaxed;

use rayon::prelude::*;

use super::metrics;
use super::outer::{cross_validate, mean_and_standard_error};
use crate::data::Dataset;
use crate::model::{TunedPoint, Tuning};
use crate::predict::Batch;
use crate::spec::{GridPoint, Job, Measure, Tune};
use crate::support::error::{Diagnostic, Result};
use crate::train::fit::{Progress, fit};

/// Scores that differ by less than this share differ only by rounding.
const TIE: f64 = 1e-12;

/// One point on one fold.
struct Trial {
    score: Option<f64>,
    leaves: usize,
}

pub(crate) fn tune(job: &Job, tune: &Tune, progress: &Progress) -> Result<Tuning> {
    progress.expected.fetch_add(tune.folds * tune.points.len(), Relaxed);
    let trial = |point: &GridPoint, train: &Dataset, held_out: &Dataset| {
        let predictor =
            fit(&point.plan, train, job.validation.as_ref(), &Progress::default()).predictor;
        let measured = metrics::measure(&Batch::new(&train.schema, &predictor), held_out);
        let score = metrics::value(&measured, tune.metric);
        progress.grown.fetch_add(1, Relaxed);
        Trial { score, leaves: predictor.leaf_count() }
    };
    let mut folds = cross_validate(&job.train, tune.folds, job.plan.seed, |train, held_out| {
        tune.points.par_iter().map(|point| trial(point, train, held_out)).collect::<Vec<_>>()
    });
    // A fold with one class has no AUC, for any point.
    folds.retain(|trials| trials.iter().any(|trial| trial.score.is_some()));
    let metric = tune.metric_name.clone();
    if folds.is_empty() {
        let error = Diagnostic::error(format!("`[tune]` cannot measure {metric} on any fold"));
        return Err(error.help("it needs more rows, fewer `folds` or another `metric`").into());
    }
    let points: Vec<_> = (tune.points.iter().enumerate())
        .map(|(index, point)| summarise(point, folds.iter().map(|trials| &trials[index])))
        .collect();
    let chosen = choose(&points, is_gain(tune.metric));
    Ok(Tuning { metric, folds: folds.len(), points, chosen })
}

fn summarise<'a>(point: &GridPoint, trials: impl Iterator<Item = &'a Trial>) -> TunedPoint {
    // A point that never answers a class has no precision for it, and earns nothing.
    let (scores, leaves): (Vec<_>, Vec<_>) =
        trials.map(|trial| (trial.score.unwrap_or(0.0), trial.leaves as f64)).unzip();
    let (score, standard_error) = mean_and_standard_error(&scores);
    let (leaves, _) = mean_and_standard_error(&leaves);
    TunedPoint { settings: point.settings.clone(), score, standard_error, leaves }
}

/// The best score; among ties the fewest leaves, and then the first.
fn choose(points: &[TunedPoint], is_gain: bool) -> usize {
    let loss = |point: &TunedPoint| if is_gain { -point.score } else { point.score };
    let least = points.iter().map(loss).fold(f64::INFINITY, f64::min);
    (0..points.len())
        .filter(|&index| loss(&points[index]) <= least + TIE * least.abs())
        .min_by(|&a, &b| points[a].leaves.total_cmp(&points[b].leaves))
        .unwrap_or(0)
}

fn is_gain(measure: Measure) -> bool {
    use Measure::*;
    matches!(measure, Accuracy | Auc | Precision(_) | Recall(_) | F1(_) | R2)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn points(scores_and_leaves: &[(f64, f64)]) -> Vec<TunedPoint> {
        let point = |&(score, leaves)| TunedPoint {
            settings: Vec::new(),
            score,
            standard_error: 0.0,
            leaves,
        };
        scores_and_leaves.iter().map(point).collect()
    }

    #[test]
    fn the_best_score_wins_in_either_direction() {
        let points = points(&[(0.5, 2.0), (0.9, 40.0), (0.1, 9.0)]);
        assert_eq!((choose(&points, true), choose(&points, false)), (1, 2));
    }

    #[test]
    fn a_tie_goes_to_fewer_leaves_and_then_to_the_first() {
        let points = points(&[(0.1 + 0.2, 9.0), (0.3, 4.0), (0.3, 4.0), (0.2, 1.0)]);
        assert_eq!(choose(&points, true), 1);
    }
}
