//! A random order of rows that depends on their contents and a seed, not on their positions.

use super::keys::{ascending, content_keys, mix};
use crate::data::Rows;

/// Rows that stay together, in the order that hold-outs and folds cut.
pub(super) struct Units {
    /// Positions among the draws, one unit after another.
    pub members: Vec<u32>,
    /// Where each unit ends in `members`; none if each is one row.
    ends: Option<Vec<u32>>,
}

impl Units {
    /// Times in order; else groups, or single rows, shuffled so that any stretch of them has its
    /// share of each class.
    pub fn new(rows: Rows, seed: u64) -> Self {
        let row = |member: u32| rows.draws[member as usize].row as usize;
        let all = || (0..rows.draws.len() as u32).collect::<Vec<_>>();
        if let Some(times) = &rows.data.times {
            let mut members = all();
            members.sort_by(|&a, &b| times[row(a)].total_cmp(&times[row(b)]));
            return Self::of_runs(members.chunk_by(|&a, &b| times[row(a)] == times[row(b)]));
        }
        let (strata, count) = strata(rows);
        let Some(groups) = &rows.data.groups else {
            return Self { members: interleave(row_keys(rows, seed), &strata, count), ends: None };
        };
        let mut members = all();
        members.sort_unstable_by_key(|&member| (groups[row(member)], strata[member as usize]));
        let runs: Vec<_> = members.chunk_by(|&a, &b| groups[row(a)] == groups[row(b)]).collect();
        let commonest = |run: &&[u32]| {
            let by_stratum = run.chunk_by(|&a, &b| strata[a as usize] == strata[b as usize]);
            by_stratum.max_by_key(|same| same.len()).map_or(0, |same| strata[same[0] as usize])
        };
        let keys: Vec<_> = runs.iter().map(|run| mix(groups[row(run[0])] ^ mix(seed))).collect();
        let order = interleave(keys, &runs.iter().map(commonest).collect::<Vec<_>>(), count);
        Self::of_runs(order.iter().map(|&unit| runs[unit as usize]))
    }

    fn of_runs<'a>(runs: impl Iterator<Item = &'a [u32]>) -> Self {
        let (mut members, mut ends) = (Vec::new(), Vec::new());
        for run in runs {
            members.extend_from_slice(run);
            ends.push(members.len() as u32);
        }
        Self { members, ends: Some(ends) }
    }

    pub fn len(&self) -> usize {
        self.ends.as_ref().map_or(self.members.len(), Vec::len)
    }

    /// How many rows the units before this one have.
    pub fn start(&self, unit: usize) -> usize {
        match &self.ends {
            Some(ends) if unit > 0 => ends[unit - 1] as usize,
            _ => unit,
        }
    }

    /// How many units come closest to holding this many rows.
    pub fn nearest_cut(&self, rows: f64) -> usize {
        let Some(ends) = &self.ends else { return rows.round() as usize };
        let below = ends.partition_point(|&end| f64::from(end) <= rows).min(ends.len() - 1);
        below + usize::from((self.start(below) + self.start(below + 1)) as f64 <= 2.0 * rows)
    }
}

/// Each draw's class, or its decile of the target; and how many of those there are.
fn strata(rows: Rows) -> (Vec<u16>, usize) {
    const DECILES: usize = 10;
    let targets = || rows.draws.iter().map(|draw| rows.data.targets[draw.row as usize]);
    if let Some(classes) = rows.data.schema.classes() {
        return (targets().map(|class| class as u16).collect(), classes.len().max(1));
    }
    // A stratum needs several rows, or its order would follow the target's rather than the seed.
    let count = (rows.draws.len() / 20).clamp(1, DECILES);
    let mut sorted: Vec<_> = targets().collect();
    sorted.sort_unstable_by(f64::total_cmp);
    let cuts: Vec<_> = (1..count).map(|part| sorted[part * sorted.len() / count]).collect();
    (
        targets().map(|target| cuts.iter().filter(|&&cut| cut <= target).count() as u16).collect(),
        count,
    )
}

/// Orders each stratum by key, and merges them so that each is spread evenly over the whole.
fn interleave(mut keys: Vec<u64>, strata: &[u16], count: usize) -> Vec<u32> {
    let mut sizes = vec![0_u64; count];
    strata.iter().for_each(|&stratum| sizes[usize::from(stratum)] += 1);
    let steps: Vec<_> = sizes.iter().map(|&size| u64::MAX / size.max(1)).collect();
    let mut next: Vec<_> = steps.iter().map(|step| step / 2).collect();
    for unit in ascending(&keys, |a, b| a.cmp(&b)) {
        let (key, stratum) = (&mut keys[unit as usize], usize::from(strata[unit as usize]));
        // The key becomes a place. Its low bits stay, to order the strata that reach the same one.
        *key = (next[stratum] & !0xffff) | (*key & 0xffff);
        next[stratum] = next[stratum].wrapping_add(steps[stratum]);
    }
    ascending(&keys, |a, b| strata[a as usize].cmp(&strata[b as usize]))
}

/// A hash of the seed, each draw's cells, and its number among the draws with the same cells.
///
/// A numeric target and the weight only order such draws, so that rescaling them moves no row.
fn row_keys(rows: Rows, seed: u64) -> Vec<u64> {
    let data = rows.data;
    let contents = content_keys(data, &rows.draws.iter().map(|draw| draw.row).collect::<Vec<_>>());
    let mut keys: Vec<_> = contents.iter().map(|key| mix(key.wrapping_add(mix(seed)))).collect();
    let rest = |member: u32| {
        let draw = rows.draws[member as usize];
        [data.targets[draw.row as usize], data.weight(draw.row as usize), draw.weight]
    };
    let order =
        ascending(&keys, |a, b| rest(a).partial_cmp(&rest(b)).unwrap_or(std::cmp::Ordering::Equal));
    let (mut previous, mut number) = (None, 0);
    for member in order {
        let key = &mut keys[member as usize];
        number = if previous.replace(*key) == Some(*key) { number + 1 } else { 0 };
        *key = mix(key.wrapping_add(mix(number)));
    }
    keys
}
