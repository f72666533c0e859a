//! The exact best cut of a many-valued column in a node too large for the cache, without sorting
//! it.
//!
//! Each row has the number of a bucket of neighbouring values, so one pass gives the gain at every
//! bucket's edge. Inside a bucket, the left side's sums stay within a polytope that the bucket's
//! totals give, and the gain is convex, so it is at most that at a corner. Only the few buckets
//! where that could beat the best edge are sorted.

use rayon::prelude::*;

use super::histogram::{Bins, Histogram};
use super::node::{NodeRows, WithScorer};
use super::sweep::{SplitRules, Sweep, begin_pass, missing_passes};
use crate::data::ColumnId;
use crate::train::grow::columns::{Codes, sort_rows};
use crate::train::grow::criterion::{BinScorer, SumLayout};

/// A column's place in a tie, its id, and each row's bucket.
type Bucketed<'a> = (usize, ColumnId, &'a [u16]);

/// A column's buckets, unless the node has it sorted.
fn codes<'a>(node: &NodeRows<'a>, column: ColumnId) -> Option<&'a [u16]> {
    match &node.encoded(column).codes {
        Codes::Buckets(codes) if node.lists[column].is_empty() => Some(codes),
        _ => None,
    }
}

/// For each of `columns` that is in buckets, its place and a histogram that has every cut of it
/// that may be the node's best.
pub(crate) fn refined_histograms(node: &NodeRows, columns: &[ColumnId]) -> Vec<(usize, Refined)> {
    if node.samples.len() <= node.context.most_rows_sorted {
        return Vec::new();
    }
    let bucketed: Vec<_> = (columns.iter().enumerate())
        .filter_map(|(place, &column)| Some((place, column, codes(node, column)?)))
        .collect();
    let mut histograms: Vec<_> = bucketed.iter().map(|_| Histogram::default()).collect();
    let fill = |(histograms, group): (&mut [Histogram], &[Bucketed])| {
        let columns: Vec<_> =
            group.iter().map(|&(_, id, codes)| (codes, node.encoded(id))).collect();
        Histogram::fill_few(histograms, node, &columns);
    };
    histograms
        .par_chunks_mut(Histogram::FEW)
        .zip(bucketed.par_chunks(Histogram::FEW))
        .for_each(fill);

    let rules = |column| SplitRules { direction: node.context.direction(column), ..node.rules() };
    let at_edges = histograms.iter().zip(&bucketed).filter_map(|(histogram, &(_, column, _))| {
        node.with_scorer(
            &mut Vec::new(),
            Sweep(&histogram.bins(node.encoded(column)), &rules(column)),
        )
    });
    // With this margin both buckets beside the winning cut are sorted, which its threshold needs.
    let bar =
        at_edges.fold(f64::MIN, |best, cut| best.max(cut.gain)) - 1000.0 * node.summary.slack();
    let rows: Vec<_> = node.samples.iter().map(|sample| sample.row).collect();
    let refined =
        histograms.par_iter().zip(&bucketed).map(|(histogram, &(place, column, codes))| {
            let buckets = &histogram.bins(node.encoded(column));
            let bounds = GainBounds { node, codes, buckets, rules: &rules(column), bar };
            let may_win = node.with_scorer(&mut Vec::new(), bounds);
            let rows = if may_win.contains(&true) { &rows[..] } else { &[] };
            let row_buckets = rows.iter().map(|&row| codes[row as usize]);
            (place, refine(node, column, row_buckets, buckets, &may_win))
        });
    refined.collect()
}

/// A bin for each value in the buckets that may win, and one for each other bucket.
pub(crate) struct Refined {
    occupied: Vec<u32>,
    has_missing: bool,
    sums: Vec<f64>,
    sizes: Vec<f64>,
    values: Vec<f64>,
}

impl Refined {
    pub fn bins(&self, layout: SumLayout) -> Bins<'_> {
        let Self { occupied, has_missing, sums, sizes, values } = self;
        Bins { layout, occupied, has_missing: *has_missing, sums, sizes, values }
    }
}

fn refine(
    node: &NodeRows,
    column: ColumnId,
    row_buckets: impl Iterator<Item = u16>,
    buckets: &Bins,
    may_win: &[bool],
) -> Refined {
    let (picked_buckets, positions): (Vec<_>, Vec<u32>) =
        row_buckets.zip(0..).filter(|&(bucket, _)| may_win[usize::from(bucket)]).unzip();
    let cells = &node.context.data.columns[column];
    let picked: Vec<_> =
        positions.iter().map(|&at| cells[node.samples[at as usize].row as usize]).collect();
    let sorted = sort_rows(&picked);
    let mut runs = sorted.chunk_by(|_, next| !next.starts_value()).peekable();

    let (mut sums, mut sizes, mut values) = (Vec::new(), Vec::new(), Vec::new());
    for &bucket in buckets.occupied {
        if !may_win[bucket as usize] {
            sums.extend_from_slice(buckets.sums(bucket));
            sizes.push(buckets.size(bucket));
            values.push(f64::NAN);
        }
        while let Some(run) =
            runs.next_if(|run| u32::from(picked_buckets[run[0].position()]) == bucket)
        {
            let (start, members) =
                (sums.len(), run.iter().map(|entry| positions[entry.position()] as usize));
            sums.resize(start + buckets.layout.stride(), 0.0);
            members
                .clone()
                .for_each(|position| node.summary.add(node.samples, position, &mut sums[start..]));
            sizes.push(members.map(|position| node.size_at(position)).sum());
            values.push(picked[run[0].position()] + 0.0);
        }
    }
    let occupied = (0..values.len() as u32).collect();
    Refined { occupied, has_missing: buckets.has_missing, sums, sizes, values }
}

/// Finds, by code, the buckets in or beside which a cut may reach `bar`.
struct GainBounds<'a> {
    node: &'a NodeRows<'a>,
    codes: &'a [u16],
    buckets: &'a Bins<'a>,
    rules: &'a SplitRules,
    bar: f64,
}

impl GainBounds<'_> {
    fn mean(&self) -> f64 {
        SumLayout::Moments.mean(&self.node.summary.totals)
    }

    /// For a numeric target, how far each bucket's rows that lie above the mean do so in all.
    fn surpluses(&self) -> Vec<f64> {
        if self.buckets.layout != SumLayout::Moments {
            return Vec::new();
        }
        let (mean, mut surpluses) = (self.mean(), vec![0.0; self.buckets.values.len() + 1]);
        for (sample, [moment, weight]) in self.node.samples.iter().zip(&self.node.summary.pairs) {
            let bucket = usize::from(self.codes[sample.row as usize]);
            surpluses[bucket] += (moment - weight * mean).max(0.0);
        }
        surpluses
    }

    /// The corners around any part of a bucket's moments.
    fn box_of(&self, sums: &[f64], surplus: f64) -> [[f64; 2]; 4] {
        let (even, weight) = (sums[1] * self.mean(), sums[1]);
        let deficit = sums[0] - even - surplus;
        [[surplus, 0.0], [deficit, 0.0], [even + surplus, weight], [even + deficit, weight]]
    }

    /// With an empty side, the gain is 0 for classes and has no bound for numbers.
    fn is_below_bar(&self, side: &impl BinScorer) -> bool {
        let least = self.rules.min_weight;
        if side.weights().iter().all(|&weight| weight > least) {
            side.gain() < self.bar
        } else {
            self.buckets.layout != SumLayout::Moments && self.bar > 1000.0 * least
        }
    }
}

impl WithScorer for GainBounds<'_> {
    type Output = Vec<bool>;

    fn run(self, mut side: impl BinScorer) -> Vec<bool> {
        let Self { node, buckets, rules, .. } = self;
        let surpluses = self.surpluses();
        let mut may_win = vec![false; buckets.values.len() + 1];
        let mut corners = Vec::new();
        for &missing in missing_passes(buckets, rules) {
            begin_pass(buckets, &mut side, missing);
            let mut right = node.summary.totals.clone();
            let take = |right: &mut [f64], bucket| {
                right.iter_mut().zip(buckets.sums(bucket)).for_each(|(all, part)| *all -= part)
            };
            if let Some(missing) = buckets.missing().filter(|_| missing != Some(1)) {
                take(&mut right, missing);
            }
            for &bucket in buckets.known() {
                let sums = buckets.sums(bucket);
                corners.clear();
                let mut is_ruled_out = match buckets.layout {
                    SumLayout::Moments => {
                        corners
                            .extend(self.box_of(sums, surpluses[bucket as usize]).as_flattened());
                        true
                    }
                    SumLayout::Classes(2) => {
                        corners.extend([0.0, 0.0, sums[0], 0.0, 0.0, sums[1], sums[0], sums[1]]);
                        true
                    }
                    SumLayout::Classes(_) => simplex_of(sums, &right, &mut corners),
                };
                for corner in corners.chunks_exact_mut(sums.len()) {
                    side.add_bin(corner);
                    is_ruled_out &= self.is_below_bar(&side);
                    corner.iter_mut().for_each(|sum| *sum = -*sum);
                    side.add_bin(corner);
                }
                may_win[bucket as usize] |= !is_ruled_out;
                side.add_bin(sums);
                take(&mut right, bucket);
            }
        }
        may_win
    }
}

/// Adds the corners around any part of these class weights: nothing, and each class's weight times
/// their number. False if one leaves the `right` a negative weight, where the gain is not convex.
fn simplex_of(weights: &[f64], right: &[f64], corners: &mut Vec<f64>) -> bool {
    let count = weights.len();
    corners.resize(count * (count + 1), 0.0);
    weights.iter().zip(right).enumerate().all(|(class, (&weight, &right))| {
        corners[class * count + class] = weight * count as f64;
        weight == 0.0 || weight * count as f64 <= right
    })
}
