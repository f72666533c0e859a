//! `[tune]`: every point of a grid is cross-validated on the same folds of the training rows.

use rayon::prelude::*;

use super::decision::{Provenance, decide};
use super::metrics;
use super::outer::{cross_validate, mean_and_standard_error, mean_and_variance};
use crate::data::Dataset;
use crate::model::{TunedPoint, Tuning};
use crate::plan::metric::Needs;
use crate::plan::{DecisionPlan, Metric};
use crate::predict::Batch;
use crate::spec::{GridPoint, Job, Tune};
use crate::support::error::{Diagnostic, Result};
use crate::train::fit::{Progress, fit};

/// Scores that differ by less than this share differ only by rounding.
const TIE: f64 = 1e-12;

/// One point on one fold.
struct Trial {
    /// None if the fold's rows do not define the metric, and an error if the decision failed.
    score: Result<Option<f64>, Diagnostic>,
    leaves: usize,
}

pub(crate) fn tune(job: &Job, tune: &Tune, progress: &Progress) -> Result<Tuning> {
    progress.expect(tune.folds * tune.points.len());
    let decision =
        job.decision.as_ref().map(|request| part_that_matters(request, tune.metric.metric));
    let trial = |point: &GridPoint, train: &Dataset, held_out: &Dataset| {
        let (plan, validation, silent) =
            (&point.plan, job.validation.as_ref(), Progress::default());
        let mut predictor = fit(plan, train, validation, &silent).predictor;
        let decided = decision.as_ref().map(|request| {
            decide(
                request,
                &mut predictor,
                train,
                Provenance::Trained { plan, validation },
                &silent,
            )
        });
        let measured = metrics::measure(&Batch::new(&train.schema, &predictor), held_out);
        progress.advance();
        Trial {
            score: decided.transpose().map(|_| measured.value(tune.metric)),
            leaves: predictor.leaf_count(),
        }
    };
    // One mistyped target would outweigh every other row, and so choose the point.
    let rows = job.train.winsorised();
    let all_folds = cross_validate(&rows, tune.folds, job.plan.seed, |train, held_out| {
        tune.points.par_iter().map(|point| trial(point, train, held_out)).collect::<Vec<_>>()
    });
    // A fold with one class has no AUC, for any point.
    let (folds, unscored): (Vec<_>, Vec<_>) = all_folds
        .into_iter()
        .partition(|trials| trials.iter().any(|trial| trial.value().is_some()));
    let metric = tune.metric_name.clone();
    if folds.is_empty() {
        let cause = unscored.into_iter().flatten().find_map(|trial| trial.score.err());
        return Err(cause
            .unwrap_or_else(|| {
                Diagnostic::error(format!("`[tune]` cannot measure {metric} on any fold"))
                    .help("it needs more rows, fewer `folds` or another `metric`")
            })
            .into());
    }
    let scores: Vec<_> = folds.iter().map(|trials| scores(trials, tune.metric.metric)).collect();
    let summarise = |(index, point): (usize, &GridPoint)| {
        let scores: Vec<_> = scores.iter().map(|of_fold| of_fold[index]).collect();
        let (score, standard_error) = mean_and_standard_error(&scores);
        let (leaves, _) = mean_and_variance(folds.iter().map(|trials| trials[index].leaves as f64));
        TunedPoint { settings: point.settings.clone(), score, standard_error, leaves }
    };
    let points: Vec<_> = tune.points.iter().enumerate().map(summarise).collect();
    let chosen = choose(&points, tune.metric.metric);
    Ok(Tuning { metric, folds: folds.len(), points, chosen })
}

/// Fitting a decision takes a cross-validation within each fold, so whatever cannot change the
/// metric is left out.
fn part_that_matters(request: &DecisionPlan, metric: Metric) -> DecisionPlan {
    let reads_answers = !matches!(metric.needs(), Needs::Probabilities | Needs::TwoClasses);
    DecisionPlan {
        cutoff: request.cutoff.filter(|_| reads_answers),
        calibrate: request.calibrate && !metric.is_of_ranking(),
        ..request.clone()
    }
}

impl Trial {
    fn value(&self) -> Option<f64> {
        *self.score.as_ref().ok()?
    }
}

/// Each point's score on one fold. A point has none if it never answers the class whose precision
/// is asked for, or cannot meet the decision's demand. It then gets 0, or for a loss the fold's worst.
fn scores(trials: &[Trial], metric: Metric) -> Vec<f64> {
    let worst_loss = trials.iter().filter_map(Trial::value).fold(0.0, f64::max);
    let otherwise = if metric.higher_is_better() { 0.0 } else { worst_loss };
    trials.iter().map(|trial| trial.value().unwrap_or(otherwise)).collect()
}

/// The best score; among ties the fewest leaves, and then the first.
fn choose(points: &[TunedPoint], metric: Metric) -> usize {
    let loss = |point: &TunedPoint| metric.as_loss(point.score);
    let least = points.iter().map(loss).fold(f64::INFINITY, f64::min);
    (0..points.len())
        .filter(|&index| loss(&points[index]) <= least + TIE * least.abs())
        .min_by(|&a, &b| points[a].leaves.total_cmp(&points[b].leaves))
        .unwrap_or(0)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::plan::Cutoff;
    use crate::support::error::Place;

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
        assert_eq!((choose(&points, Metric::R2), choose(&points, Metric::Rmse)), (1, 2));
    }

    #[test]
    fn a_point_without_a_score_never_beats_one_that_has_one() {
        let trials =
            [Some(0.25), None, Some(0.5)].map(|score| Trial { score: Ok(score), leaves: 1 });
        assert_eq!(scores(&trials, Metric::Precision), [0.25, 0.0, 0.5]);
        assert_eq!(scores(&trials, Metric::LogLoss), [0.25, 0.5, 0.5]);
    }

    #[test]
    fn only_what_changes_the_metric_is_fitted_in_each_fold() {
        let cutoff = Some(Cutoff::Fixed(0.5));
        let request = DecisionPlan {
            positive: 0,
            cutoff,
            calibrate: true,
            folds: 5,
            may_shrink: true,
            place: Place::Nowhere,
        };
        let kept = [Metric::Auc, Metric::Brier, Metric::F1]
            .map(|metric| part_that_matters(&request, metric))
            .map(|part| (part.cutoff.is_some(), part.calibrate));
        assert_eq!(kept, [(false, false), (false, true), (true, true)]);
    }

    #[test]
    fn a_small_but_real_difference_is_no_tie() {
        let points = points(&[(1e-6 + 1e-15, 2.0), (1e-6, 40.0), (1e-6 + 1e-19, 30.0)]);
        assert_eq!(choose(&points, Metric::Rmse), 2);
    }

    #[test]
    fn a_tie_goes_to_fewer_leaves_and_then_to_the_first() {
        let points = points(&[(0.1 + 0.2, 9.0), (0.3, 4.0), (0.3, 4.0), (0.2, 1.0)]);
        assert_eq!(choose(&points, Metric::R2), 1);
    }
}
