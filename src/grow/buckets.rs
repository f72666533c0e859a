//! The exact best cut of a wide column in a node too large for the cache, without sorting it.
//!
//! Each row has the number of a bucket of neighbouring values, so one pass gives the gain at every
//! bucket's edge. The gain is convex in the left side's sums, so inside a bucket it is at most the
//! gain from moving the bucket's whole weight left as one extreme target. Only the few buckets
//! where that could beat the best edge are sorted.

use super::encode::{BinFiller, sort_rows};
use super::node::{NodeRows, Scratch, WithSide};
use super::side::BinSide;
use super::summary::Layout;
use super::sweep::{Rules, Sweep, begin_pass, gap_passes};
use super::table::{Bins, Table};
use super::two_way::Outcome;
use crate::data::ColumnId;

/// Data with fewer rows is presorted whole. Tests lower this to reach the code with little data.
pub(super) const FEWEST_ROWS: usize = if cfg!(test) { 6000 } else { 1 << 18 };

/// A node with no more rows than this sorts its wide columns, once, for all its descendants.
pub(super) const MOST_ROWS_SORTED: usize = FEWEST_ROWS / 8;

/// The bound costs the square of the number of classes.
pub(super) const MOST_CLASSES: usize = 8;

/// Each row's bucket, a gap's being one past the last, and the number of buckets.
pub(super) fn assign(column: &[f64]) -> (Vec<u16>, usize) {
    const BUCKETS: usize = FEWEST_ROWS / 256;
    const GAP: u16 = u16::MAX;
    // Equal steps across the bulk of the values, which are then joined into buckets of equal counts.
    let mut sample: Vec<f64> =
        column.iter().step_by(64).copied().filter(|x| x.is_finite()).collect();
    sample.sort_unstable_by(f64::total_cmp);
    let bulk = &sample[sample.len() / 1000..sample.len() - sample.len() / 1000];
    let (low, high) = (bulk.first().copied().unwrap_or(0.0), bulk.last().copied().unwrap_or(0.0));
    let scale = (f64::from(GAP) / (high - low)).clamp(f64::MIN_POSITIVE, f64::MAX);
    let step = |&x: &f64| if x.is_nan() { GAP } else { (((x - low) * scale) as u16).min(GAP - 1) };
    let mut codes: Vec<u16> = column.iter().map(step).collect();
    let mut counts = vec![0_u32; usize::from(GAP) + 1];
    codes.iter().for_each(|&step| counts[usize::from(step)] += 1);
    let known = &counts[..usize::from(GAP)];
    let rows = known.iter().map(|&count| count as usize).sum();
    let mut filler =
        BinFiller::new(rows, known.iter().filter(|&&count| count > 0).count(), BUCKETS);
    let (mut bucket_of, mut buckets) = (Vec::with_capacity(counts.len()), 0_u16);
    for &count in known {
        buckets += u16::from(count > 0 && !filler.joins_last_bin(count as usize));
        bucket_of.push(buckets.saturating_sub(1));
    }
    bucket_of.push(buckets);
    codes.iter_mut().for_each(|code| *code = bucket_of[usize::from(*code)]);
    (codes, buckets.into())
}

pub(super) fn two_way(
    node: &NodeRows,
    column: ColumnId,
    codes: &[u16],
    rules: &Rules,
    scratch: &mut Scratch,
) -> Outcome {
    let (encoded, [table, ..]) = (node.encoded(column), &mut scratch.tables);
    Table::fill(std::array::from_mut(table), node, [(codes, encoded)]);
    let buckets = table.bins(encoded);
    let rules = &Rules { direction: node.grower.direction(column), ..*rules };
    let at_edges = node.with_side(&mut scratch.side, Sweep(&buckets, rules));
    // With this margin both buckets beside the winning cut are sorted, which its threshold needs.
    let bar = at_edges.map_or(rules.bar, |cut| cut.gain) - 1000.0 * rules.slack;
    let may_win = node.with_side(&mut scratch.side, Bounds { node, buckets: &buckets, rules, bar });

    let bucket_at = |position: usize| codes[node.samples[position].row as usize];
    let positions: Vec<usize> =
        (0..node.samples.len()).filter(|&at| may_win[usize::from(bucket_at(at))]).collect();
    let picked: Vec<f64> =
        positions.iter().map(|&position| node.value_at(column, position)).collect();
    let sorted = sort_rows(&picked);
    let mut runs = sorted.chunk_by(|_, next| !next.starts_value()).peekable();

    // A bin for each value in the buckets that may win, and one for each other bucket.
    let (mut sums, mut sizes, mut values) = (Vec::new(), Vec::new(), Vec::new());
    for &bucket in buckets.occupied {
        if !may_win[bucket as usize] {
            sums.extend_from_slice(buckets.sums(bucket));
            sizes.push(buckets.size(bucket));
            values.push(f64::NAN);
        }
        while let Some(run) =
            runs.next_if(|run| u32::from(bucket_at(positions[run[0].position()])) == bucket)
        {
            let (start, members) =
                (sums.len(), run.iter().map(|entry| positions[entry.position()]));
            sums.resize(start + buckets.layout.stride(), 0.0);
            members
                .clone()
                .for_each(|position| node.summary.add(node.samples, position, &mut sums[start..]));
            sizes.push(members.map(|position| node.size_at(position)).sum());
            values.push(picked[run[0].position()] + 0.0);
        }
    }
    let occupied: Vec<u32> = (0..values.len() as u32).collect();
    let bins = Bins { occupied: &occupied, sums: &sums, sizes: &sizes, values: &values, ..buckets };
    node.two_way_of_bins(column, &bins, rules, &mut scratch.side)
}

/// Finds, by code, the buckets in or beside which a cut may reach `bar`.
struct Bounds<'a> {
    node: &'a NodeRows<'a>,
    buckets: &'a Bins<'a>,
    rules: &'a Rules,
    bar: f64,
}

impl Bounds<'_> {
    /// False, too, where an empty side leaves the gain undefined.
    fn is_below_bar(&self, side: &impl BinSide) -> bool {
        side.gain() < self.bar
            && side.weights().iter().all(|&weight| weight > self.rules.min_weight)
    }
}

impl WithSide for Bounds<'_> {
    type Output = Vec<bool>;

    fn run(self, mut side: impl BinSide) -> Vec<bool> {
        let Self { node, buckets, rules, .. } = self;
        let stride = buckets.layout.stride();
        let mut may_win = vec![false; buckets.values.len() + 1];
        let mut moved = vec![0.0; stride];
        for &gap in gap_passes(buckets, rules) {
            begin_pass(buckets, &mut side, gap);
            let mut right = node.summary.totals.clone();
            let take = |right: &mut [f64], bucket| {
                right.iter_mut().zip(buckets.sums(bucket)).for_each(|(all, part)| *all -= part)
            };
            buckets
                .gaps()
                .filter(|_| gap != Some(1))
                .into_iter()
                .for_each(|gaps| take(&mut right, gaps));
            for &bucket in buckets.known() {
                let weight = buckets.weight(bucket);
                let mut is_ruled_out = self.is_below_bar(&side);
                for extreme in 0..stride {
                    if buckets.layout == Layout::Moments {
                        moved.copy_from_slice(&[
                            weight * (node.summary.extremes[extreme] - node.summary.centre),
                            weight,
                        ]);
                    } else if buckets.sums(bucket)[extreme] > 0.0 {
                        // The gain is convex only while no class's weight is negative.
                        is_ruled_out &= right[extreme] >= weight;
                        moved.fill(0.0);
                        moved[extreme] = weight;
                    } else {
                        continue;
                    }
                    side.add_bin(&moved);
                    is_ruled_out &= self.is_below_bar(&side);
                    moved.iter_mut().for_each(|sum| *sum = -*sum);
                    side.add_bin(&moved);
                }
                may_win[bucket as usize] |= !is_ruled_out;
                side.add_bin(buckets.sums(bucket));
                take(&mut right, bucket);
            }
        }
        may_win
    }
}
