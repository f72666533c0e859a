//! A random order of rows that depends on their contents and a seed, not on their positions.

use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::xxh3_64;

use crate::data::{Column, Kind, Rows};

/// Rows that stay together, in the order that hold-outs and folds cut.
pub(in crate::data) struct Units {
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

/// The positions of evenly spread keys from least to greatest, in linear time.
fn ascending(keys: &[u64], break_tie: impl Fn(u32, u32) -> std::cmp::Ordering) -> Vec<u32> {
    let bucket = |key: u64| (((key >> 32) * keys.len() as u64) >> 32) as usize;
    let mut starts = vec![0_u32; keys.len() + 1];
    keys.iter().for_each(|&key| starts[bucket(key)] += 1);
    (1..starts.len()).for_each(|at| starts[at] += starts[at - 1]);
    let mut order = vec![0; keys.len()];
    for (position, &key) in keys.iter().enumerate().rev() {
        starts[bucket(key)] -= 1;
        order[starts[bucket(key)] as usize] = position as u32;
    }
    for bounds in starts.windows(2).filter(|bounds| bounds[1] - bounds[0] > 1) {
        let same_bucket = &mut order[bounds[0] as usize..bounds[1] as usize];
        same_bucket.sort_by(|&a, &b| {
            keys[a as usize].cmp(&keys[b as usize]).then_with(|| break_tie(a, b))
        });
    }
    order
}

/// A hash of the seed, each draw's cells, and its number among the draws with the same cells.
///
/// A numeric target and the weight only order such draws, so that rescaling them moves no row.
fn row_keys(rows: Rows, seed: u64) -> Vec<u64> {
    let (data, schema) = (rows.data, &rows.data.schema);
    let mut keys = vec![mix(seed); rows.draws.len()];
    let mut add = |values: &[f64], salt: u64, labels: Option<&[String]>| {
        let labels: Option<Vec<_>> =
            labels.map(|labels| labels.iter().map(|label| hash_text(label)).collect());
        for (key, draw) in keys.iter_mut().zip(rows.draws) {
            let cell = match (values[draw.row as usize], &labels) {
                (gap, _) if gap.is_nan() => u64::MAX,
                (level, Some(labels)) => labels[level as usize],
                (value, None) => value.to_bits(),
            };
            // A sum, so that the order of the columns does not matter.
            *key = key.wrapping_add(mix(cell ^ salt));
        }
    };
    for ((column, values), salt) in
        schema.inputs().iter().zip(&data.columns).zip(salts(schema.inputs()))
    {
        add(
            values,
            salt,
            if let Kind::Category { levels, .. } = &column.kind { Some(levels) } else { None },
        );
    }
    if let Some(classes) = schema.classes() {
        add(&data.targets, 0, Some(classes));
    }
    keys.iter_mut().for_each(|key| *key = mix(*key));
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

/// A hash of each column's name, whatever its case and punctuation unless only they set it apart.
fn salts(columns: &[Column]) -> Vec<u64> {
    let loose = |column: &Column| {
        hash_text(&column.name.to_lowercase().replace(|c: char| !c.is_alphanumeric(), ""))
    };
    let salts: Vec<_> = columns.iter().map(loose).collect();
    let mut uses = FxHashMap::default();
    salts.iter().for_each(|&salt| *uses.entry(salt).or_insert(0) += 1);
    salts
        .iter()
        .zip(columns)
        .map(|(salt, column)| if uses[salt] == 1 { *salt } else { hash_text(&column.name) })
        .collect()
}

pub(in crate::data) fn hash_text(text: &str) -> u64 {
    xxh3_64(text.as_bytes())
}

/// SplitMix64's step: every bit of the input reaches every bit of the output.
#[inline]
fn mix(value: u64) -> u64 {
    let value = value.wrapping_add(0x9e37_79b9_7f4a_7c15);
    let value = (value ^ value >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let value = (value ^ value >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    value ^ value >> 31
}
