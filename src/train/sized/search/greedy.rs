//! Best-first growing: the leaf with the greatest gain splits, until the limit is reached.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;

use super::context::{Limit, Search};
use super::cuts::{Cut, best_of};
use super::histogram::Histogram;
use super::node::{Rule, SearchNode};
use super::sums::{Lanes, SIZE, add_all, subtract_all};

/// A leaf with fewer rows drops its histogram: counting both of its children is then as quick as
/// a subtraction, and a large tree's memory stays in proportion to its rows.
const FEWEST_ROWS_KEPT: usize = 48;

/// A node of a tree that is still growing.
#[derive(Default)]
struct Slot {
    rows: Range<usize>,
    levels_left: usize,
    sums: Box<[Lanes]>,
    histogram: Option<Histogram>,
    best: Option<Cut>,
    /// The rule, and the slots of the children.
    split: Option<(Rule, [usize; 2])>,
}

struct Growth<'a> {
    search: &'a Search<'a>,
    limit: Limit,
    rows: Vec<u32>,
    spare: Vec<u32>,
    slots: Vec<Slot>,
    /// The leaves that can split, by the bits of their gain, and then by age.
    queue: BinaryHeap<(u32, Reverse<usize>)>,
    leaves: usize,
}

impl Search<'_> {
    /// The tree on `rows` that has the splits of `start`, and then the greedy ones.
    pub fn grow(&self, start: &SearchNode, rows: &[u32], limit: Limit) -> SearchNode {
        let mut growth = Growth {
            search: self,
            limit,
            rows: rows.to_vec(),
            spare: Vec::new(),
            slots: Vec::new(),
            queue: BinaryHeap::new(),
            leaves: start.leaf_count(),
        };
        let root = growth.plant(start, 0..rows.len(), limit.depth);
        while growth.has_room()
            && let Some((_, Reverse(slot))) = growth.queue.pop()
        {
            growth.split(slot);
        }
        growth.take_tree(root)
    }
}

impl Growth<'_> {
    fn has_room(&self) -> bool {
        self.leaves < self.limit.most_leaves() && !self.search.matrix.features.is_empty()
    }

    /// Copies the splits of `node`, and returns its slot.
    fn plant(&mut self, node: &SearchNode, rows: Range<usize>, levels_left: usize) -> usize {
        let Some((rule, [left, right])) = node.split.as_deref() else {
            let (sums, histogram) = self.count(&rows, levels_left);
            return self.add_leaf(rows, levels_left, sums, histogram);
        };
        let [left_rows, right_rows] = self.partition(rule, rows);
        let children = [(left, left_rows), (right, right_rows)]
            .map(|(child, rows)| self.plant(child, rows, levels_left - 1));
        let mut sums = self.slots[children[0]].sums.clone();
        add_all(&mut sums, &self.slots[children[1]].sums);
        self.slots.push(Slot { sums, split: Some((*rule, children)), ..Slot::default() });
        self.slots.len() - 1
    }

    fn split(&mut self, slot: usize) {
        let parent = &mut self.slots[slot];
        let rule = parent.best.expect("only a leaf with a cut is queued").rule(self.search);
        let (rows, levels_left) = (parent.rows.clone(), parent.levels_left - 1);
        let (mut sums, histogram) = (parent.sums.clone(), parent.histogram.take());
        self.leaves += 1;
        let [left, right] = self.partition(&rule, rows);
        let is_left_smaller = left.len() <= right.len();
        let [smaller, larger] = if is_left_smaller { [left, right] } else { [right, left] };

        let (smaller_sums, smaller_histogram) = self.count(&smaller, levels_left);
        subtract_all(&mut sums, &smaller_sums);
        let histogram = smaller_histogram.as_ref().map(|counted| match histogram {
            Some(mut histogram) => {
                histogram.subtract(counted);
                histogram
            }
            None => Histogram::of(self.search, &self.rows[larger.clone()]),
        });
        let smaller = self.add_leaf(smaller, levels_left, smaller_sums, smaller_histogram);
        let larger = self.add_leaf(larger, levels_left, sums, histogram);
        let children = if is_left_smaller { [smaller, larger] } else { [larger, smaller] };
        self.slots[slot].split = Some((rule, children));
    }

    fn partition(&mut self, rule: &Rule, rows: Range<usize>) -> [Range<usize>; 2] {
        let left =
            self.search.matrix.partition(rule, &mut self.rows[rows.clone()], &mut self.spare);
        [rows.start..rows.start + left, rows.start + left..rows.end]
    }

    /// A new leaf's sums, and its histogram if it might split.
    fn count(&self, rows: &Range<usize>, levels_left: usize) -> (Box<[Lanes]>, Option<Histogram>) {
        let rows = &self.rows[rows.clone()];
        if levels_left == 0 || !self.has_room() {
            return (self.search.targets.sum(rows), None);
        }
        let histogram = Histogram::of(self.search, rows);
        (histogram.sums(), Some(histogram))
    }

    fn add_leaf(
        &mut self,
        rows: Range<usize>,
        levels_left: usize,
        sums: Box<[Lanes]>,
        histogram: Option<Histogram>,
    ) -> usize {
        let slot = self.slots.len();
        let is_last = levels_left == 1 && self.limit.leaves.is_none();
        let best = (histogram.as_ref().filter(|_| sums[0][SIZE] >= self.search.least_split))
            .and_then(|histogram| best_of(histogram.cuts(self.search, &sums, is_last)));
        self.queue.extend(best.map(|cut| (cut.gain.to_bits(), Reverse(slot))));
        let histogram = histogram.filter(|_| best.is_some() && rows.len() >= FEWEST_ROWS_KEPT);
        self.slots.push(Slot { rows, levels_left, sums, histogram, best, split: None });
        slot
    }

    fn take_tree(&mut self, slot: usize) -> SearchNode {
        let Slot { sums, split, .. } = std::mem::take(&mut self.slots[slot]);
        let split = split.map(|(rule, children)| (rule, children.map(|it| self.take_tree(it))));
        SearchNode { sums, split: split.map(Box::new) }
    }
}
