//! Numbers the masks that some trees need, and lists what makes them.

use std::collections::BTreeMap;

use super::Sliced;
use super::forks::{DraftFork, ForkedTree, Taken};
use crate::data::ColumnId;
use crate::predict::Reading;
use crate::predict::kernels::masks::{BUCKET, MANY_BOUNDS};

/// The distinct tests of one column. Only one of the two lists is used.
#[derive(Default)]
struct Tests<'a> {
    /// Descending.
    bounds: Vec<f64>,
    /// Sorted.
    sets: Vec<&'a [(u32, u32)]>,
}

/// Trees whose masks are made together.
pub(super) struct Stage<'a> {
    trees: &'a [ForkedTree],
    columns: BTreeMap<ColumnId, Tests<'a>>,
    reading: Reading<'a>,
}

impl<'a> Stage<'a> {
    pub fn new(trees: &'a [ForkedTree], reading: Reading<'a>) -> Self {
        let mut columns: BTreeMap<_, Tests> = BTreeMap::new();
        for fork in trees.iter().flat_map(|tree| &tree.forks) {
            let tests = columns.entry(fork.column).or_default();
            match &fork.takes {
                Taken::AtMost { bound, .. } => tests.bounds.push(*bound),
                Taken::Entries(ranges) => tests.sets.push(ranges),
                Taken::Missing => {}
            }
        }
        for Tests { bounds, sets } in columns.values_mut() {
            bounds.sort_unstable_by(|a, b| b.total_cmp(a));
            bounds.dedup();
            if bounds.len() >= MANY_BOUNDS {
                bounds.resize(bounds.len().next_multiple_of(BUCKET), bounds[bounds.len() - 1]);
            }
            sets.sort_unstable();
            sets.dedup();
        }
        Self { trees, columns, reading }
    }

    pub fn mask_count(&self) -> usize {
        1 + self.columns.values().map(|tests| tests.mask_count(self.reading)).sum::<usize>()
    }

    /// How many words the tables of its categories take.
    pub fn table_size(&self) -> usize {
        let words = |tests: &Tests| tests.sets.len().div_ceil(self.reading.key_bits());
        self.columns.values().map(|tests| words(tests) * tests.entries()).sum()
    }

    /// Adds its columns and forks to the tables. Its masks must be few enough for a `u16`.
    pub fn write(&self, tables: &mut Sliced) {
        let (mut first_masks, mut next_mask) = (BTreeMap::new(), 1);
        for (&column, tests) in &self.columns {
            let (count, entries) = (tests.mask_count(self.reading), tests.entries());
            tables.columns.push((self.reading.position(column), count as u16, entries as u32));
            tables.bounds.extend(&tests.bounds);
            for sets in tests.sets.chunks(self.reading.key_bits()) {
                tables.sets.extend(table(sets, entries));
            }
            first_masks.insert(column, next_mask);
            next_mask += count;
        }
        for DraftFork { from, column, takes } in self.trees.iter().flat_map(|tree| &tree.forks) {
            let (first, tests) = (first_masks[column], &self.columns[column]);
            let (a, b) = match takes {
                Taken::Missing => (first, 0),
                Taken::AtMost { bound, missing } => {
                    let greater = tests.bounds.partition_point(|other| other > bound);
                    (first + 1 + greater, if *missing { first } else { 0 })
                }
                Taken::Entries(set) => (first + tests.sets.partition_point(|it| *it < &set[..]), 0),
            };
            tables.forks.push((*from, a as u16, b as u16));
        }
    }
}

impl Tests<'_> {
    fn mask_count(&self, reading: Reading) -> usize {
        match self.sets.len() {
            0 => 1 + self.bounds.len(),
            sets => sets.next_multiple_of(reading.key_bits()),
        }
    }

    /// How many entries tell all levels apart. 0 for a column of numbers.
    fn entries(&self) -> usize {
        let ends = self.sets.iter().filter_map(|set| set.last());
        let last_change = ends.map(|&(start, end)| if end == u32::MAX { start } else { end }).max();
        if self.sets.is_empty() { 0 } else { last_change.unwrap_or(0) as usize + 1 }
    }
}

/// For each entry, a word whose bit `n` says whether set `n` holds that entry.
fn table(sets: &[&[(u32, u32)]], entries: usize) -> impl Iterator<Item = u64> {
    let mut changes = vec![0; entries];
    for (bit, set) in sets.iter().enumerate() {
        for edge in set.iter().flat_map(|&(start, end)| [start, end]) {
            changes.get_mut(edge as usize).into_iter().for_each(|word| *word ^= 1 << bit);
        }
    }
    changes.into_iter().scan(0, |word, change| {
        *word ^= change;
        Some(*word)
    })
}
