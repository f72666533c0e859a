//! Tells copies of a row from rows that match by chance.
//!
//! If a row's copy is among the training rows, a score on that row measures memory. So copies must
//! stay together in every hold-out and fold. But in a table of a few categories most rows have
//! equals, as new rows will, and keeping those together would hide whole cells of the table.
//!
//! Equal rows are taken for copies if two estimates both say that chance would rarely repeat them:
//! one takes the columns as independent, and the other counts the rows that differ in one column.

use std::ops::Range;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::keys::{identity_keys, mix, outcomes};
use crate::data::Dataset;

/// Copies of a smaller share of the rows move no score by more than its noise.
const LEAST_SHARE: f64 = 0.02;

/// Makes each row and its copies a group. The rows must be in their canonical order.
pub(in crate::data) fn group(data: &mut Dataset) {
    if data.groups.is_some() || data.times.is_some() {
        return;
    }
    let repeats = rows_equal_to_the_one_before(data);
    if repeats.len() as f64 <= LEAST_SHARE * data.len() as f64 {
        return;
    }
    let distinct = runs_of_equal_rows(data.len(), &repeats);
    let are_many = |runs: &[&Range<usize>]| {
        runs.iter().map(|run| run.len() - 1).sum::<usize>() as f64 > LEAST_SHARE * data.len() as f64
    };
    // A row that makes up much of the table, such as all zeros, is a common case and no accident.
    let most_copies = (data.len() / 20).max(10);
    let mut repeated: Vec<_> =
        distinct.iter().filter(|run| (2..=most_copies).contains(&run.len())).collect();
    if !are_many(&repeated) {
        return;
    }
    let shares = ValueShares::of(data, &distinct);
    let repeated_share = repeated.len() as f64 / distinct.len() as f64;
    let unlikely = repeated_share / 10.0 / distinct.len() as f64;
    repeated.retain(|run| shares.is_rarer_than(run.start, unlikely));
    if !are_many(&repeated) || neighbours_explain(data, &distinct, &repeated, &shares) {
        return;
    }
    let mut groups = identity_keys(data);
    let copied: FxHashSet<_> = repeated.iter().map(|run| run.start).collect();
    for run in distinct.iter().filter(|run| !copied.contains(&run.start)) {
        groups[run.clone()].iter_mut().zip(0..).for_each(|(key, number)| *key ^= mix(number));
    }
    (data.groups, data.groups_are_copies) = (Some(groups), true);
}

fn rows_equal_to_the_one_before(data: &Dataset) -> Vec<usize> {
    // Several columns are compared at once, since a branch on each would be a coin toss.
    let columns: Vec<_> = data.columns.iter().chain([&data.targets]).collect();
    let is_repeat = |&row: &usize| {
        let difference =
            |bits, values: &&Vec<f64>| bits | (values[row].to_bits() ^ values[row - 1].to_bits());
        columns.chunks(4).all(|some| some.iter().fold(0, difference) == 0)
            && outcomes(data, row) == outcomes(data, row - 1)
    };
    (1..data.len()).into_par_iter().with_min_len(8_192).filter(is_repeat).collect()
}

fn runs_of_equal_rows(rows: usize, repeats: &[usize]) -> Vec<Range<usize>> {
    let (mut runs, mut repeats) = (Vec::<Range<usize>>::new(), repeats.iter().peekable());
    for row in 0..rows {
        match (runs.last_mut(), repeats.next_if_eq(&&row)) {
            (Some(run), Some(_)) => run.end += 1,
            _ => runs.push(row..row + 1),
        }
    }
    runs
}

/// How common each value of each input is, in a sample of the distinct rows.
struct ValueShares<'a> {
    columns: &'a [Vec<f64>],
    counts: Vec<FxHashMap<u64, u32>>,
    sampled: usize,
}

impl<'a> ValueShares<'a> {
    fn of(data: &'a Dataset, distinct: &[Range<usize>]) -> Self {
        // The canonical order is that of a hash, so the first rows are a random sample.
        let sample = &distinct[..distinct.len().min((distinct.len() / 16).max(1_024))];
        let count = |values: &Vec<f64>| {
            let mut counts = FxHashMap::default();
            sample
                .iter()
                .for_each(|run| *counts.entry(mix(values[run.start].to_bits())).or_insert(0) += 1);
            counts
        };
        Self {
            columns: &data.columns,
            counts: data.columns.par_iter().map(count).collect(),
            sampled: sample.len(),
        }
    }

    /// The share of the rows that have this row's value in a column.
    fn share(&self, column: usize, row: usize) -> f64 {
        let count = self.counts[column].get(&mix(self.columns[column][row].to_bits()));
        f64::from(count.copied().unwrap_or(1)) / self.sampled as f64
    }

    /// Whether independent columns would give this row's inputs with less than this probability.
    /// A column's usual value counts as certain, since the zeros of one-hot columns follow from
    /// their ones.
    fn is_rarer_than(&self, row: usize, limit: f64) -> bool {
        let mut probability = 1.0;
        (0..self.columns.len()).any(|column| {
            let share = self.share(column, row);
            probability *= if share > 0.5 { 1.0 } else { share };
            probability < limit
        })
    }
}

/// Whether related columns make the `repeated` rows common after all. If `n` rows equal a row but
/// for one column, in which its value has the share `p`, chance gives it about `n p / (1 - p)`
/// equals. A row with the same inputs and another class shows the same.
fn neighbours_explain(
    data: &Dataset,
    distinct: &[Range<usize>],
    repeated: &[&Range<usize>],
    shares: &ValueShares,
) -> bool {
    const SAMPLED: usize = 128;
    const LEAST_EXPLAINED: f64 = 0.2;
    let cell =
        |column: usize, row: usize| mix(data.columns[column][row].to_bits() ^ mix(column as u64));
    let mut keys = vec![0_u64; data.len()];
    for column in 0..data.columns.len() {
        keys.iter_mut()
            .enumerate()
            .for_each(|(row, key)| *key = key.wrapping_add(cell(column, row)));
    }
    let sample: Vec<_> = repeated.iter().take(SAMPLED).map(|run| run.start).collect();
    // For each sampled row, how many distinct rows share its key, itself included.
    let matches = |left_out: Option<usize>| -> Vec<f64> {
        let key =
            |row: usize| keys[row].wrapping_sub(left_out.map_or(0, |column| cell(column, row)));
        // Most rows match none, which a sparse table of flags shows faster than the map.
        let (mut counts, mut may_match) = (FxHashMap::default(), vec![false; 1 << 13]);
        for key in sample.iter().map(|&row| key(row)) {
            counts.insert(key, 0.0);
            may_match[(key >> 51) as usize] = true;
        }
        for key in
            distinct.iter().map(|run| key(run.start)).filter(|key| may_match[(key >> 51) as usize])
        {
            counts.entry(key).and_modify(|count| *count += 1.0);
        }
        sample.iter().map(|&row| counts[&key(row)]).collect()
    };
    let same_inputs = matches(None);
    let has_classes = f64::from(data.schema.classes().is_some());
    let mut expected: Vec<_> =
        same_inputs.iter().map(|count| (count - 1.0) * has_classes).collect();
    let near: Vec<_> = (0..data.columns.len()).into_par_iter().map(Some).map(matches).collect();
    for (column, near) in near.iter().enumerate() {
        for (at, &row) in sample.iter().enumerate() {
            let share = shares.share(column, row).min(0.9);
            expected[at] = expected[at].max((near[at] - same_inputs[at]) * share / (1.0 - share));
        }
    }
    expected.iter().map(|equals| equals.min(1.0)).sum::<f64>()
        >= LEAST_EXPLAINED * sample.len() as f64
}

/// Whether nearly all rows of `held_out` are also in `other`, and more of them than `other`'s own
/// chance matches predict.
pub(in crate::data) fn is_copied_from(held_out: &Dataset, other: &Dataset) -> bool {
    const NEARLY_ALL: f64 = 0.95;
    /// Chance gives such an overlap less than once in a thousand times.
    const LEAST_SURPRISE: f64 = 7.0;
    let other_keys = identity_keys(other);
    let mut counts: FxHashMap<u64, f64> = FxHashMap::default();
    other_keys
        .iter()
        .enumerate()
        .for_each(|(row, &key)| *counts.entry(key).or_default() += other.row_size(row));
    let keys = identity_keys(held_out);
    let overlap =
        keys.iter().filter(|key| counts.contains_key(key)).count() as f64 / keys.len() as f64;
    if overlap < NEARLY_ALL {
        return false;
    }
    // A new row has an equal in `other` about as often as one of its own rows has, copies aside.
    let copies = other.groups.as_ref().filter(|_| other.groups_are_copies);
    let has_equal = |&row: &usize| {
        counts[&other_keys[row]] > 1.0 && copies.is_none_or(|groups| groups[row] != other_keys[row])
    };
    let matched: f64 = (0..other.len()).filter(has_equal).map(|row| other.row_size(row)).sum();
    let chance = (matched + 1.0) / (other.total_size() + 2.0);
    // Chernoff's bound on the tail of the binomial distribution.
    let term =
        |seen: f64, expected: f64| if seen > 0.0 { seen * libm::log(seen / expected) } else { 0.0 };
    let divergence = term(overlap, chance) + term(1.0 - overlap, 1.0 - chance);
    let trials = keys.iter().collect::<FxHashSet<_>>().len() as f64;
    overlap > chance && trials * divergence > LEAST_SURPRISE
}
