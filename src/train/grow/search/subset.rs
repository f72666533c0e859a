//! The best way to share a category's levels between two branches.

use super::histogram::Bins;
use super::node::{NodeRows, WithScorer};
use super::sweep::{Cut, SortedRows, SplitRules, best_cut};
use crate::data::ColumnId;
use crate::train::grow::columns::{SIZE_SLACK, SortedEntry};
use crate::train::grow::criterion::{BinScorer, MedianScorer, median};

/// With three classes or more, up to this many levels are tried in every combination.
const MOST_LEVELS_ENUMERATED: usize = 10;

/// The levels in an order whose first `cut.left` go one way. Where missing values learn, they are
/// the level NaN.
pub(crate) struct Subset {
    pub cut: Cut,
    pub levels: Vec<f64>,
}

/// A search for a category's best subset, to be run with the node's scorer.
pub(crate) struct Subsets<'a>(pub &'a Bins<'a>, pub &'a SplitRules);

impl WithScorer for Subsets<'_> {
    type Output = Option<Subset>;

    fn run(self, mut side: impl BinScorer) -> Option<Subset> {
        let Self(bins, rules) = self;
        let mut order = if rules.learns_missing { bins.occupied } else { bins.known() }.to_vec();
        if order.len() < 2 {
            return None;
        }
        if let Some(missing) = bins.missing().filter(|_| !rules.learns_missing) {
            side.add_bin(bins.sums(missing));
            side.drop_left();
        }
        let cut = if bins.layout.stride() > 2 && order.len() <= MOST_LEVELS_ENUMERATED {
            enumerate(bins, &mut order, side, rules)
        } else {
            sort_by_score(bins, &mut order);
            best_cut(&Bins { occupied: &order, has_missing: false, ..*bins }, side, rules)
        }?;
        let level =
            |&bin: &u32| if Some(bin) == bins.missing() { f64::NAN } else { bins.value(bin) };
        Some(Subset { cut, levels: order.iter().map(level).collect() })
    }
}

/// For a number or two classes, the best subset is a cut of the levels in order of their means
/// (Fisher 1958; Breiman et al. 1984). For more classes, the order along the first principal
/// component of their class shares comes close (Coppersmith, Hong and Hosking 1999).
pub(crate) fn sort_by_score(bins: &Bins, order: &mut [u32]) {
    let scores = if bins.layout.stride() == 2 {
        order.iter().map(|&bin| bins.layout.mean(bins.sums(bin))).collect()
    } else {
        principal_scores(bins, order)
    };
    let mut scored: Vec<(f64, u32)> = scores.into_iter().zip(order.iter().copied()).collect();
    scored.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
    order.iter_mut().zip(scored).for_each(|(bin, (_, sorted))| *bin = sorted);
}

/// By power iteration, from the direction of the level that departs most from the node.
fn principal_scores(bins: &Bins, order: &[u32]) -> Vec<f64> {
    const ITERATIONS: usize = 8;
    // Each level's classes and their shares. Most labels of a wide category have few.
    let weights: Vec<f64> = order.iter().map(|&bin| bins.weight(bin)).collect();
    let total: f64 = weights.iter().sum();
    let (mut shares, mut mean) = (Vec::new(), vec![0.0; bins.layout.stride()]);
    for (level, &bin) in order.iter().enumerate() {
        for (class, &weight) in
            bins.sums(bin).iter().enumerate().filter(|(_, weight)| **weight > 0.0)
        {
            shares.push((level, class, weight / weights[level]));
            mean[class] += weight / total;
        }
    }
    let mut scores = vec![mean.iter().map(|share| share * share).sum::<f64>(); order.len()];
    shares
        .iter()
        .for_each(|&(level, class, share)| scores[level] += share * (share - 2.0 * mean[class]));
    let departure = |level: usize| scores[level] * weights[level];
    let start =
        (0..order.len()).max_by(|&a, &b| departure(a).total_cmp(&departure(b))).unwrap_or(0);
    scores.iter_mut().enumerate().for_each(|(level, score)| *score = f64::from(level == start));
    for _ in 0..ITERATIONS {
        let gradient: f64 = scores.iter().zip(&weights).map(|(score, weight)| score * weight).sum();
        let mut axis: Vec<f64> = mean.iter().map(|share| -gradient * share).collect();
        shares.iter().for_each(|&(level, class, share)| {
            axis[class] += weights[level] * scores[level] * share
        });
        let length = axis.iter().fold(f64::MIN_POSITIVE, |longest, part| longest.max(part.abs()));
        scores
            .fill(-axis.iter().zip(&mean).map(|(part, share)| part / length * share).sum::<f64>());
        shares
            .iter()
            .for_each(|&(level, class, share)| scores[level] += axis[class] / length * share);
    }
    scores
}

/// Tries every subset in Gray-code order, so that each moves one level. Puts the best one first.
fn enumerate(
    bins: &Bins,
    order: &mut [u32],
    mut side: impl BinScorer,
    rules: &SplitRules,
) -> Option<Cut> {
    let negated: Vec<f64> = order.iter().flat_map(|&bin| bins.sums(bin)).map(|sum| -sum).collect();
    let sizes: Vec<f64> = order.iter().map(|&bin| bins.size(bin)).collect();
    let (size, stride) = (sizes.iter().sum::<f64>(), bins.layout.stride());
    let (mut best, mut bar, mut subset, mut left_size) = (None, rules.bar, 0_u32, 0.0);
    for count in 1_u32..1 << (order.len() - 1) {
        let level = count.trailing_zeros() as usize;
        subset ^= 1 << level;
        let joins = subset >> level & 1 == 1;
        side.add_bin(if joins {
            bins.sums(order[level])
        } else {
            &negated[level * stride..][..stride]
        });
        left_size += if joins { sizes[level] } else { -sizes[level] };
        let gain = side.gain();
        if gain > bar
            && left_size.min(size - left_size) + SIZE_SLACK >= rules.min_size
            && rules.admit(&side, false)
        {
            let left = subset.count_ones() as usize;
            best =
                Some((subset, Cut { gain, left, missing: None, weights: side.weights(), cuts: 0 }));
            bar = gain + rules.slack;
        }
    }
    let (subset, cut) = best?;
    let mut sides: Vec<(bool, u32)> =
        order.iter().enumerate().map(|(i, &bin)| (subset >> i & 1 == 0, bin)).collect();
    sides.sort_unstable();
    order.iter_mut().zip(sides).for_each(|(bin, (_, sorted))| *bin = sorted);
    Some(cut)
}

/// For absolute error: the best cut of the levels in order of their medians.
pub(crate) fn by_medians(rows: SortedRows, column: ColumnId, rules: &SplitRules) -> Option<Subset> {
    let node: &NodeRows = rows.node;
    let (ordered, missing) =
        rows.sorted.split_at(if rules.learns_missing { rows.sorted.len() } else { rows.known });
    let median_of = |run: &[SortedEntry]| {
        let samples = run.iter().map(|entry| &node.samples[entry.position()]);
        let mut targets: Vec<_> = samples.map(|sample| (sample.target, sample.weight)).collect();
        targets.sort_by(|a, b| a.0.total_cmp(&b.0));
        median(&targets)
    };
    let mut runs: Vec<_> =
        ordered.chunk_by(|_, next| !next.starts_value()).map(|run| (median_of(run), run)).collect();
    runs.sort_by(|a, b| a.0.total_cmp(&b.0));
    let sorted: Vec<SortedEntry> =
        runs.iter().flat_map(|(_, run)| *run).chain(missing).copied().collect();
    let rows = SortedRows { node, sorted: &sorted, known: ordered.len() };
    let mut cut = best_cut(&rows, MedianScorer::new(&node.summary.ranked), rules)?;
    cut.left = sorted[..cut.left].iter().filter(|entry| entry.starts_value()).count();
    Some(Subset {
        cut,
        levels: runs.iter().map(|(_, run)| node.value_at(column, run[0].position())).collect(),
    })
}
