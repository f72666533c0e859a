//! Chooses the threshold that meets a demand for precision or recall on new rows.
//!
//! A threshold that only just meets a demand on the held-out rows would miss it on half of all new
//! samples. So each rate is lowered by a margin first, which has two parts:
//!
//! - one standard error, by the Wilson (1927) interval, since the held-out rows are a sample;
//! - the spread between the folds that sampling does not explain, since the final model differs
//!   from the folds' models as they do from each other. A large leaf near the threshold may lie on
//!   either side of it, and rates drift over time and between groups.
//!
//! The final model must also meet the demand on its own training rows.

use super::ranked_rows::RankedRows;
use crate::eval::metrics::ScoreGroup;
use crate::eval::outer::mean_and_variance;
use crate::plan::Demand;
use crate::support::Float;
use crate::support::error::Diagnostic;

/// The folds' variance counts only beyond this multiple of what sampling explains, because a few
/// folds estimate it roughly.
const CHANCE_VARIANCE: f64 = 2.0;

/// Among the many thresholds near the top of a ranking, some flag a few rows that are positive by
/// luck. A precision counts only if it rests on this many rows, or on half of the positive ones.
const LEAST_FLAGGED: f64 = 20.0;

/// A threshold, and the rates that can be expected of it on new rows.
#[derive(Clone, Copy, Debug)]
struct OperatingPoint {
    threshold: f64,
    precision: f64,
    recall: f64,
}

/// An observed share, and the effective number of observations behind it.
#[derive(Clone, Copy)]
pub(super) struct Rate {
    pub share: f64,
    pub count: f64,
}

/// `folds` are the held-out predictions, and `own` the final model's for its training rows.
pub(super) fn choose(
    demand: Demand,
    folds: &[RankedRows],
    own: &RankedRows,
    float: Float,
) -> Result<f64, Diagnostic> {
    let candidates = candidates(folds, own, float);
    let Demand { min_precision, min_recall } = demand;
    let with_recall = || candidates.iter().filter(|it| it.recall >= min_recall.unwrap_or(0.0));
    let meeting = with_recall().filter(|it| it.precision >= min_precision.unwrap_or(0.0));
    let best = match (min_precision, min_recall) {
        (Some(_), None) => highest(meeting, |it| it.recall),
        (None, _) => highest(meeting, |it| it.precision),
        _ => highest(meeting, |it| it.precision * it.recall / (it.precision + it.recall)),
    };
    best.map(|best| best.threshold).ok_or_else(|| {
        let nearest = highest(with_recall(), |it| it.precision);
        unmet(demand, nearest.expect("the lowest threshold finds every positive row"))
    })
}

/// Among equals the first, which has the highest threshold.
fn highest<'a>(
    candidates: impl DoubleEndedIterator<Item = &'a OperatingPoint>,
    figure: fn(&OperatingPoint) -> f64,
) -> Option<OperatingPoint> {
    candidates.rev().max_by(|a, b| figure(a).total_cmp(&figure(b))).copied()
}

fn unmet(demand: Demand, nearest: OperatingPoint) -> Diagnostic {
    // Rounded down, so that asking for exactly this succeeds.
    let [precision, recall] =
        [nearest.precision, nearest.recall].map(|it| (it * 1e4).floor() / 1e4);
    let wanted = demand.min_precision.unwrap_or_default();
    let condition = demand.min_recall.map(|least| format!(" with a recall of {least}"));
    Diagnostic::error(format!(
        "no threshold gives a precision of {wanted}{}: the best possible is {precision}, with a recall of {recall}",
        condition.unwrap_or_default()
    ))
    .help("these are the rates on held-out rows, less a margin for sampling error")
    .help("ask for less, or train a stronger model, such as `method = \"gradient_boosting\"` in `[ensemble]`")
}

/// A threshold between each two neighbouring held-out probabilities, from the highest, and then 0.
fn candidates(folds: &[RankedRows], own: &RankedRows, float: Float) -> Vec<OperatingPoint> {
    let pooled = RankedRows::pooled(folds);
    let between = pooled.ranking.groups().windows(2).map(|pair| {
        let (above, below) = (pair[0].probability, pair[1].probability);
        Some(float.round(f64::midpoint(above, below))).filter(|&it| it > below).unwrap_or(above)
    });
    let precision = |set: &RankedRows, threshold| {
        let flagged = set.at_or_above(threshold);
        let count = pooled.effective_count(flagged.weight(), flagged.rate());
        Some(Rate { share: flagged.rate(), count }).filter(|_| flagged.weight() > 0.0)
    };
    let recall = |set: &RankedRows, threshold| {
        let ScoreGroup { positives, .. } = set.all();
        let share = set.at_or_above(threshold).positives / positives;
        Some(Rate { share, count: positives / pooled.positives.unit() }).filter(|_| positives > 0.0)
    };
    let candidate = |threshold: f64| {
        let is_broad = recall(&pooled, threshold).is_some_and(|recall| recall.share >= 0.5);
        let expected = |rate: &dyn Fn(&RankedRows, f64) -> Option<Rate>, least_count: f64| {
            let [held_out, trained] = [&pooled, own].map(|set| {
                rate(set, threshold).filter(|rate| is_broad || rate.count >= least_count)
            });
            let Some((held_out, trained)) = held_out.zip(trained) else { return 0.0 };
            // With a margin, a demand for 1 could never be met.
            if held_out.share == 1.0 && is_broad {
                return trained.share;
            }
            let by_fold: Vec<_> = folds.iter().filter_map(|fold| rate(fold, threshold)).collect();
            held_out.less_margin(&by_fold).min(trained.share)
        };
        OperatingPoint {
            threshold,
            precision: expected(&precision, LEAST_FLAGGED),
            recall: expected(&recall, 0.0),
        }
    };
    between.chain([0.0]).map(candidate).collect()
}

impl Rate {
    /// `parts` are the same rate in each fold.
    pub fn less_margin(self, parts: &[Self]) -> f64 {
        let Self { share, count } = self;
        let variance = share * (1.0 - share);
        let wilson = (count * share + 0.5 - (count * variance + 0.25).sqrt()) / (count + 1.0);
        let (_, observed) = mean_and_variance(parts.iter().map(|part| part.share));
        let (by_chance, _) = mean_and_variance(parts.iter().map(|part| variance / part.count));
        let unexplained = (observed - CHANCE_VARIANCE * by_chance).max(0.0);
        (share - ((share - wilson) * (share - wilson) + unexplained).sqrt()).max(0.0)
    }
}
