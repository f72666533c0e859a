//! The rows of a growing tree. Each node owns a range of them, and a split rearranges that range.

use std::ops::Range;

use super::encode::{Codes, Encoded, Entry};
use crate::data::ColumnId;
use crate::model::{Branch, Route};

/// A row, or the part of one, that reached a node.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Sample {
    /// A number, or a class's index.
    pub target: f64,
    pub weight: f64,
    pub row: u32,
    /// What it counts towards `min_samples_*`.
    pub size: f32,
}

pub(super) struct Samples {
    all: Vec<Sample>,
    /// For each presorted column, a list in step with `all`: each node's range is in order of value,
    /// and its positions count from the start of that range, which keeps a small node in cache.
    lists: Vec<Vec<Entry>>,
    /// For each sample of the node being split: its position in its child, and a bit for which.
    moves: Vec<u32>,
    spare_samples: Vec<Sample>,
    spare_entries: Vec<Entry>,
}

/// Rebuilds the mark on each value's first entry in a list that skips some entries.
#[derive(Clone, Copy)]
struct Marks {
    passed_a_start: bool,
}

impl Marks {
    const NEW: Self = Self { passed_a_start: true };

    #[inline]
    fn pass(&mut self, old: Entry, position: u32, is_kept: bool) -> Entry {
        let starts_value = self.passed_a_start | old.starts_value();
        self.passed_a_start = starts_value & !is_kept;
        Entry::new(position, starts_value)
    }
}

impl Samples {
    /// `all` ascends by row, out of `row_count`.
    pub fn new(all: Vec<Sample>, row_count: usize, columns: &[Option<Encoded>]) -> Self {
        const ABSENT: u32 = u32::MAX >> 1;
        let mut positions = Vec::new();
        let mut restrict = |sorted: &[Entry]| {
            if all.len() == row_count {
                return sorted.to_vec();
            }
            if positions.is_empty() {
                positions.resize(row_count, ABSENT);
                all.iter()
                    .zip(0..)
                    .for_each(|(sample, position)| positions[sample.row as usize] = position);
            }
            let (mut list, mut kept, mut marks) =
                (vec![Entry::default(); all.len() + 1], 0, Marks::NEW);
            for &entry in sorted {
                let position = positions[entry.position()];
                list[kept] = marks.pass(entry, position, position != ABSENT);
                kept += usize::from(position != ABSENT);
            }
            list.truncate(kept);
            list
        };
        let lists = columns
            .iter()
            .map(|encoded| match encoded {
                Some(Encoded { codes: Codes::Sorted(sorted), .. }) => restrict(sorted),
                _ => Vec::new(),
            })
            .collect();
        Self { all, lists, moves: Vec::new(), spare_samples: Vec::new(), spare_entries: Vec::new() }
    }

    pub fn len(&self) -> usize {
        self.all.len()
    }

    pub fn of(&self, range: Range<usize>) -> &[Sample] {
        &self.all[range]
    }

    pub fn lists(&self) -> &[Vec<Entry>] {
        &self.lists
    }

    /// Gives back the room that nodes beyond `len` took.
    pub fn truncate(&mut self, len: usize) {
        self.all.truncate(len);
    }

    /// Splits a range in two, in place and without a branch per row. Returns where the second starts.
    /// Only the lists of `columns` are kept in step.
    #[inline]
    pub fn halve(
        &mut self,
        range: Range<usize>,
        columns: &[ColumnId],
        goes_right: impl Fn(u32) -> bool,
    ) -> usize {
        let samples = &mut self.all[range.clone()];
        if self.moves.len() < samples.len() {
            self.moves.resize(samples.len(), 0);
        }
        let moves = &mut self.moves[..samples.len()];
        let mut rights = 0;
        for ((sample, step), index) in samples.iter().zip(moves.iter_mut()).zip(0..) {
            let is_right = goes_right(sample.row);
            *step = std::hint::select_unpredictable(is_right, rights, index - rights) << 1
                | u32::from(is_right);
            rights += u32::from(is_right);
        }
        let rights = rights as usize;
        let lefts = samples.len() - rights;
        let place = |index: usize, sample| ((moves[index] & 1) as usize, [sample; 2]);
        partition(samples, room(&mut self.spare_samples, rights + 1), place);
        for &column in columns {
            if let Some(list) = self.lists[column].get_mut(range.clone()) {
                halve_list(list, moves, room(&mut self.spare_entries, rights + 1));
            }
        }
        range.start + lefts
    }

    /// Splits a range any number of ways. Shared rows make the children outgrow the range, so they
    /// then lie past the end of all others.
    pub fn scatter<'a>(
        &mut self,
        range: Range<usize>,
        columns: &[ColumnId],
        branches: Branch,
        route: impl Fn(u32) -> Route<'a>,
    ) -> Vec<Range<usize>> {
        let mut children = vec![Vec::new(); branches as usize];
        // For each sample, the places that it goes to: `places[firsts[i]..firsts[i + 1]]`.
        let (mut places, mut firsts) =
            (Vec::with_capacity(range.len()), Vec::with_capacity(range.len() + 1));
        for sample in &self.all[range.clone()] {
            firsts.push(places.len());
            let mut send = |branch: usize, share: f64| {
                let child: &mut Vec<Sample> = &mut children[branch];
                places.push((branch as u32, child.len() as u32));
                child.push(Sample {
                    weight: sample.weight * share,
                    size: sample.size * share as f32,
                    ..*sample
                });
            };
            match route(sample.row) {
                Route::One(branch) => send(branch as usize, 1.0),
                Route::Shared(shares) => {
                    let taken = shares
                        .iter()
                        .enumerate()
                        .filter(|(_, share)| sample.weight * **share > 0.0);
                    taken.for_each(|(branch, &share)| send(branch, share));
                }
            }
        }
        firsts.push(places.len());

        let start = if places.len() <= range.len() { range.start } else { self.all.len() };
        let end = start + places.len();
        room(&mut self.all, end);
        let mut ranges: Vec<Range<usize>> = Vec::with_capacity(children.len());
        for child in &children {
            let start = ranges.last().map_or(start, |last| last.end);
            self.all[start..start + child.len()].copy_from_slice(child);
            ranges.push(start..start + child.len());
        }
        for &column in columns {
            let list = &mut self.lists[column];
            let Some(old) = list.get(range.clone()).map(<[_]>::to_vec) else { continue };
            room(list, end);
            // For each child: where its next entry goes, and the number of the value in its last.
            let mut cursors: Vec<_> =
                ranges.iter().map(|range| (range.start, usize::MAX)).collect();
            let mut value = 0;
            for entry in old {
                value += usize::from(entry.starts_value());
                for &(branch, position) in
                    &places[firsts[entry.position()]..firsts[entry.position() + 1]]
                {
                    let (next, last_value) = cursors[branch as usize];
                    list[next] = Entry::new(position, value != last_value);
                    cursors[branch as usize] = (next + 1, value);
                }
            }
        }
        ranges
    }
}

/// The first `len` items of a buffer, which grows if it must.
fn room<T: Clone + Default>(buffer: &mut Vec<T>, len: usize) -> &mut [T] {
    if buffer.len() < len {
        buffer.resize(len, T::default());
    }
    &mut buffer[..len]
}

/// A stable partition without a branch: each item is written to both sides, and only one side's end
/// moves on. `place` gives an item's side and what to write on each. Returns the first's length.
#[inline]
pub(super) fn partition<T: Copy>(
    items: &mut [T],
    spare: &mut [T],
    mut place: impl FnMut(usize, T) -> (usize, [T; 2]),
) -> usize {
    let mut rights = 0;
    for index in 0..items.len() {
        let (side, [on_left, on_right]) = place(index, items[index]);
        items[index - rights] = on_left;
        spare[rights] = on_right;
        rights += side;
    }
    let lefts = items.len() - rights;
    items[lefts..].copy_from_slice(&spare[..rights]);
    lefts
}

fn halve_list(list: &mut [Entry], moves: &[u32], spare: &mut [Entry]) {
    let mut marks = [Marks::NEW; 2];
    partition(list, spare, |_, entry| {
        let step = moves[entry.position()];
        let side = (step & 1) as usize;
        (
            side,
            [
                marks[0].pass(entry, step >> 1, side == 0),
                marks[1].pass(entry, step >> 1, side == 1),
            ],
        )
    });
}
