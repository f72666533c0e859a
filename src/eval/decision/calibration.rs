//! Fits a calibration that is as smooth as few rows need, and as flexible as many rows allow.
//!
//! 1. Platt scaling on the log-odds undoes class weights and any uniform over- or
//!    underconfidence with two parameters.
//! 2. The rows are cut into bins. Each bin's observed rate is shrunk towards Platt's, by as much as
//!    chance explains the bins' departures from it (DerSimonian and Laird 1986).
//! 3. Bins that break the order are pooled, as in isotonic regression, and each remaining bin is a
//!    knot. Straight lines between them rise strictly, so the ranking of rows is kept.

use super::platt::Platt;
use super::ranked_rows::RankedRows;
use crate::eval::metrics::{ScoreGroup, equal_bins};
use crate::model::Calibration;

const BINS: usize = 20;

pub(super) fn fit(predictions: &RankedRows) -> Calibration {
    let platt = Platt::fit(predictions);
    let bins = bins(predictions, &platt);
    let knots = pool_violators(shrink_rates(&bins, predictions));
    let mut knots: Vec<_> = knots.iter().map(|knot| [knot.probability, knot.rate()]).collect();

    // Beyond the outer knots, the distance to 0 or 1 shrinks as it does under Platt scaling, and
    // always a little, so that no segment is flat.
    let shrunk = |distance: f64, factor: f64| distance * factor.min(0.99);
    let [[first, least], [last, greatest]] = [knots[0], knots[knots.len() - 1]];
    if first > 0.0 {
        knots.insert(0, [0.0, shrunk(least, platt.apply(0.0) / platt.apply(first))]);
    }
    if last < 1.0 {
        let factor = (1.0 - platt.apply(1.0)) / (1.0 - platt.apply(last));
        knots.push([1.0, 1.0 - shrunk(1.0 - greatest, factor)]);
    }
    Calibration { knots }
}

/// Neighbouring rows, with their classes' weights as observed and as Platt scaling expects them.
#[derive(Clone, Copy)]
struct Bin {
    observed: ScoreGroup,
    expected: ScoreGroup,
}

/// From the lowest probability. Each class fills half of the bins, so a rare one is resolved too.
fn bins(predictions: &RankedRows, platt: &Platt) -> Vec<Bin> {
    let of_group = |&observed: &ScoreGroup| Bin {
        observed,
        expected: observed.at_rate(platt.apply(observed.probability)),
    };
    let merged = |groups: &[Bin]| Bin {
        observed: ScoreGroup::of_all(groups.iter().map(|group| &group.observed)),
        expected: ScoreGroup::of_all(groups.iter().map(|group| &group.expected)),
    };
    let groups: Vec<_> = predictions.ranking.groups().iter().rev().map(of_group).collect();
    let all = merged(&groups).expected;
    equal_bins(&groups, BINS, |group| group.expected.balanced_share(all)).map(merged).collect()
}

/// Each bin with its weight divided between the classes by its shrunk rate.
fn shrink_rates(bins: &[Bin], predictions: &RankedRows) -> Vec<ScoreGroup> {
    // One over the sampling variance of a bin's log-odds.
    let information = |bin: &Bin| {
        let rate = bin.expected.rate();
        predictions.effective_count(bin.observed.weight(), rate) * rate * (1.0 - rate)
    };
    let squared_z = |bin: &Bin| {
        let rate = bin.expected.rate();
        let departure = (bin.observed.rate() - rate) / (rate * (1.0 - rate));
        departure * departure * information(bin)
    };
    let excess = bins.iter().map(squared_z).sum::<f64>() - bins.len() as f64;
    let true_variance = excess.max(0.0) / bins.iter().map(information).sum::<f64>();
    let shrink = |bin: &Bin| {
        let Bin { observed, expected } = *bin;
        let doubt = 1.0 / (1.0 + true_variance * information(bin));
        observed.at_rate((1.0 - doubt) * observed.rate() + doubt * expected.rate())
    };
    bins.iter().map(shrink).collect()
}

/// Merges neighbours until both the probabilities and the rates rise strictly.
fn pool_violators(bins: Vec<ScoreGroup>) -> Vec<ScoreGroup> {
    let mut pooled = Vec::<ScoreGroup>::new();
    for mut bin in bins {
        while let Some(lower) = pooled.pop_if(|lower| {
            lower.rate() >= bin.rate() || bin.probability - lower.probability < f64::MIN_POSITIVE
        }) {
            bin = lower.merged(bin);
        }
        pooled.push(bin);
    }
    pooled
}
