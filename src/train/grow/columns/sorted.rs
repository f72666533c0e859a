//! Lists of rows in order of a column's value.

use super::radix;
use super::sample::Sample;

/// A row's place in a sorted list, and whether its value differs from the one before it.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct SortedEntry(pub u32);

impl SortedEntry {
    /// Either of these bits marks the start of a value, which lets a partition set them cheaply.
    pub const MARKS: u32 = 3;

    #[inline]
    pub fn new(position: u32, starts_value: bool) -> Self {
        Self(position << 2 | u32::from(starts_value))
    }

    #[inline]
    pub fn position(self) -> usize {
        (self.0 >> 2) as usize
    }

    #[inline]
    pub fn starts_value(self) -> bool {
        self.0 & Self::MARKS != 0
    }
}

/// How many entries of a sorted list have a value. The missing values, if any, are its last run.
#[inline]
pub(crate) fn known_count(
    sorted: &[SortedEntry],
    is_missing: impl FnOnce(&SortedEntry) -> bool,
) -> usize {
    if sorted.last().is_some_and(is_missing) {
        sorted.iter().rposition(|entry| entry.starts_value()).unwrap_or(0)
    } else {
        sorted.len()
    }
}

/// Radix-sorts by the values as `f32`, then settles the few that it cannot tell apart.
pub(crate) fn sort_rows(column: &[f64]) -> Vec<SortedEntry> {
    let coarse = |value: f64| {
        let bits = (value as f32 + 0.0).to_bits();
        if value.is_nan() {
            u32::MAX
        } else {
            bits ^ ((bits.cast_signed() >> 31).cast_unsigned() | 1 << 31)
        }
    };
    let mut pairs: Vec<u64> =
        column.iter().zip(0..).map(|(&value, row)| radix::pack(coarse(value), row)).collect();
    radix::sort(&mut pairs, u32::MAX, &mut Vec::new());
    let value = |pair: u64| column[pair as u32 as usize] + 0.0;
    let mut sorted = Vec::with_capacity(column.len());
    for run in pairs.chunk_by_mut(|&a, &b| radix::key(a) == radix::key(b)) {
        let is_known = radix::key(run[0]) != u32::MAX;
        if is_known && run.len() > 1 {
            run.sort_by(|&a, &b| value(a).total_cmp(&value(b)));
        }
        sorted.push(SortedEntry::new(run[0] as u32, true));
        sorted.extend(run.windows(2).map(|two| {
            SortedEntry::new(two[1] as u32, is_known && value(two[0]) != value(two[1]))
        }));
    }
    sorted
}

pub(crate) fn ranks(sorted: &[SortedEntry]) -> Vec<u32> {
    let (mut ranks, mut values) = (vec![0; sorted.len()], 0);
    for entry in sorted {
        values += u32::from(entry.starts_value());
        ranks[entry.position()] = values - 1;
    }
    ranks
}

pub(crate) fn sort_samples(samples: &[Sample], column: &[f64]) -> Vec<SortedEntry> {
    sort_rows(&samples.iter().map(|sample| column[sample.row as usize]).collect::<Vec<_>>())
}

/// Sorts a node's samples by their codes, in buffers that serve node after node.
#[derive(Default)]
pub(crate) struct Sorter {
    pairs: Vec<u64>,
    spare: Vec<u64>,
    pub sorted: Vec<SortedEntry>,
}

impl Sorter {
    pub fn sort<C: Copy + Into<u32>>(
        &mut self,
        samples: &[Sample],
        codes: &[C],
        greatest: usize,
    ) -> &[SortedEntry] {
        self.pairs.clear();
        self.pairs.extend(
            samples
                .iter()
                .enumerate()
                .map(|(i, s)| radix::pack(codes[s.row as usize].into(), i as u32)),
        );
        radix::sort(&mut self.pairs, greatest as u32, &mut self.spare);
        let mut last = u32::MAX;
        self.sorted.clear();
        self.sorted.extend(self.pairs.iter().map(|&pair| {
            SortedEntry::new(
                pair as u32,
                std::mem::replace(&mut last, radix::key(pair)) != radix::key(pair),
            )
        }));
        &self.sorted
    }
}
