//! The rows of a growing tree. Each node owns a range of them, and a split rearranges that range.

use std::ops::Range;

use crate::data::ColumnId;
use crate::model::{Branch, Route};
use crate::train::grow::columns::{Codes, EncodedColumn, Sample, SortedEntry, sort_samples};
use crate::train::grow::search::GrowContext;

#[derive(Default)]
pub(crate) struct Samples {
    all: Vec<Sample>,
    /// For each presorted column, a list in step with `all`: each node's range is in order of
    /// value, and its positions count from the start of that range, which keeps a small node in
    /// cache.
    lists: Vec<Vec<SortedEntry>>,
    /// Whether columns in buckets still lack their lists.
    pub awaits_lists: bool,
    /// For each sample of the node being split.
    moves: Vec<Move>,
    spare_samples: Vec<Sample>,
    spare_entries: Vec<SortedEntry>,
}

/// Where a sample goes in a two-way split: its position in its child, above a bit for that child.
#[derive(Clone, Copy, Default)]
struct Move(u32);

impl Move {
    #[inline]
    fn new(position: u32, side: u32) -> Self {
        Self(position << 2 | (1 + side))
    }

    #[inline]
    fn side(self) -> usize {
        (self.0 >> 1 & 1) as usize
    }
}

/// Rebuilds the mark on each value's first entry in the two lists that one list becomes. It has
/// a bit clear for each list that has had an entry of the current value.
struct Marks(u32);

impl Marks {
    const NEW: Self = Self(u32::MAX);

    #[inline]
    fn pass(&mut self, old: SortedEntry, step: Move) -> SortedEntry {
        let unmet = std::hint::select_unpredictable(old.starts_value(), u32::MAX, self.0);
        self.0 = unmet & !(step.0 & SortedEntry::MARKS);
        SortedEntry(step.0 & unmet)
    }
}

impl Samples {
    /// `all` ascends by row, out of `row_count`.
    pub fn new(all: Vec<Sample>, row_count: usize, columns: &[Option<EncodedColumn>]) -> Self {
        let mut moves = Vec::new();
        let mut restrict = |sorted: &[SortedEntry]| {
            if all.len() == row_count {
                return sorted.to_vec();
            }
            if moves.is_empty() {
                moves.resize(row_count, Move::new(0, 1));
                all.iter().zip(0..).for_each(|(sample, position)| {
                    moves[sample.row as usize] = Move::new(position, 0)
                });
            }
            let (mut list, mut kept, mut marks) =
                (vec![SortedEntry::default(); all.len() + 1], 0, Marks::NEW);
            for &entry in sorted {
                let step = moves[entry.position()];
                list[kept] = marks.pass(entry, step);
                kept += 1 - step.side();
            }
            list.truncate(kept);
            list
        };
        let lists = columns
            .iter()
            .map(|encoded| match encoded {
                Some(EncodedColumn { codes: Codes::Sorted(sorted), .. }) => restrict(sorted),
                _ => Vec::new(),
            })
            .collect();
        let awaits_lists =
            columns.iter().flatten().any(|encoded| matches!(encoded.codes, Codes::Buckets(_)));
        Self { all, lists, awaits_lists, moves, ..Self::default() }
    }

    /// A node's own copy of its rows, and of the lists of `columns`.
    pub fn copy(&self, range: Range<usize>, columns: &[ColumnId]) -> Self {
        let mut lists = vec![Vec::new(); self.lists.len()];
        for &column in columns {
            lists[column] = self.lists[column].get(range.clone()).unwrap_or_default().to_vec();
        }
        let all = self.all[range].to_vec();
        Self { all, lists, awaits_lists: self.awaits_lists, ..Self::default() }
    }

    /// Makes the list of each of `columns` that is in buckets.
    pub fn sort_bucketed(&mut self, columns: &[ColumnId], context: &GrowContext) {
        for &column in columns {
            if matches!(context.encoded(column).codes, Codes::Buckets(_)) {
                self.lists[column] = sort_samples(&self.all, &context.data.columns[column]);
            }
        }
        self.awaits_lists = false;
    }

    pub fn len(&self) -> usize {
        self.all.len()
    }

    pub fn of(&self, range: Range<usize>) -> &[Sample] {
        &self.all[range]
    }

    pub fn lists(&self) -> &[Vec<SortedEntry>] {
        &self.lists
    }

    /// Gives back the room that nodes beyond `len` took.
    pub fn truncate(&mut self, len: usize) {
        self.all.truncate(len);
    }

    /// Splits a range in two, in place and without a branch per row. Returns where the second
    /// starts. `goes_right` is given a position and its row. Only the lists of `columns` are kept
    /// in step.
    #[inline]
    pub fn halve(
        &mut self,
        range: Range<usize>,
        columns: &[ColumnId],
        goes_right: impl Fn(usize, u32) -> bool,
    ) -> usize {
        let samples = &mut self.all[range.clone()];
        if columns.is_empty() {
            let spare = room(&mut self.spare_samples, samples.len() + 1);
            let side = |index, sample: &mut Sample| usize::from(goes_right(index, sample.row));
            return range.start + partition(samples, spare, side);
        }
        let moves = room(&mut self.moves, samples.len());
        let mut rights = 0;
        for ((sample, step), index) in samples.iter().zip(moves.iter_mut()).zip(0..) {
            let is_right = goes_right(index as usize, sample.row);
            *step = Move::new(
                std::hint::select_unpredictable(is_right, rights, index - rights),
                is_right.into(),
            );
            rights += u32::from(is_right);
        }
        self.rearrange(range, columns, rights as usize)
    }

    fn rearrange(&mut self, range: Range<usize>, columns: &[ColumnId], rights: usize) -> usize {
        let moves = &self.moves[..range.len()];
        let spare = room(&mut self.spare_samples, rights + 1);
        partition(&mut self.all[range.clone()], spare, |index, _| moves[index].side());
        for &column in columns {
            if let Some(list) = self.lists[column].get_mut(range.clone()) {
                halve_list(list, moves, room(&mut self.spare_entries, rights + 1));
            }
        }
        range.end - rights
    }

    /// Splits a range any number of ways. Shared rows make the children outgrow the range, so they
    /// then lie past the end of all others.
    pub fn scatter<'a>(
        &mut self,
        range: Range<usize>,
        columns: &[ColumnId],
        branches: Branch,
        limits_pieces: bool,
        route: impl Fn(u32) -> Route<'a>,
    ) -> Vec<Range<usize>> {
        let mut children = vec![Vec::new(); branches as usize];
        // For each sample, the places that it goes to: `places[firsts[i]..firsts[i + 1]]`.
        let (mut places, mut firsts) =
            (Vec::with_capacity(range.len()), Vec::with_capacity(range.len() + 1));
        // Steps of the golden ratio spread evenly from 0 to 1, however few are taken.
        let mut offset = 0.5;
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
                Route::Shared(shares) if limits_pieces && is_too_small(sample.size, shares) => {
                    offset = (offset + 0.618_033_988_749_895) % 1.0;
                    deal_pieces(sample.size, shares, offset, send);
                }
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
                    list[next] = SortedEntry::new(position, value != last_value);
                    cursors[branch as usize] = (next + 1, value);
                }
            }
        }
        ranges
    }
}

/// A blended row goes down every branch, so its fragments multiply with depth. On a large table
/// none is made smaller than this share of a row, which keeps growing time near linear.
const LEAST_PIECE: f64 = 1.0 / 8.0;

fn is_too_small(size: f32, shares: &[f64]) -> bool {
    shares.iter().any(|&share| share > 0.0 && f64::from(size) * share < LEAST_PIECE)
}

/// Deals a sample out in whole pieces. Over evenly spread offsets from 0 to 1, each branch gets its
/// share on average.
fn deal_pieces(size: f32, shares: &[f64], offset: f64, mut send: impl FnMut(usize, f64)) {
    let (pieces, total) =
        ((f64::from(size) / LEAST_PIECE).floor().max(1.0), shares.iter().sum::<f64>());
    let (mut reached, mut dealt) = (0.0, 0.0);
    for (branch, share) in shares.iter().enumerate() {
        reached += share;
        let due = (pieces * (reached / total) + offset).floor().min(pieces);
        if due > dealt {
            send(branch, (due - dealt) / pieces);
        }
        dealt = due;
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
/// moves on. `side_of` may change the item. Returns the first side's length.
#[inline]
pub(crate) fn partition<T: Copy>(
    items: &mut [T],
    spare: &mut [T],
    mut side_of: impl FnMut(usize, &mut T) -> usize,
) -> usize {
    let mut rights = 0;
    for index in 0..items.len() {
        let mut item = items[index];
        let side = side_of(index, &mut item);
        items[index - rights] = item;
        spare[rights] = item;
        rights += side;
    }
    let lefts = items.len() - rights;
    items[lefts..].copy_from_slice(&spare[..rights]);
    lefts
}

fn halve_list(list: &mut [SortedEntry], moves: &[Move], spare: &mut [SortedEntry]) {
    let mut marks = Marks::NEW;
    partition(list, spare, |_, entry| {
        let step = moves[entry.position()];
        *entry = marks.pass(*entry, step);
        step.side()
    });
}
