//! Changes one split at a time, from the root down, and keeps the subtrees below it.
//!
//! Every row is sent through both subtrees. For each threshold, each leaf then has known rows, so
//! one sweep gives the whole subtree's score at every threshold, with the leaves' values refitted.

use super::context::{LEAST_GAIN, Search};
use super::matrix::{MISSING, Ordering};
use super::node::{CodeSet, Rule, SearchNode};
use super::sums::{Lanes, SIZE, WEIGHT, add_all, subtract_all};

/// What a leaf with too few rows scores. It outweighs any gain.
const FORBIDDEN: f64 = -((1_u64 << 42) as f64);

/// What may change in each split.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::train::sized) enum Change {
    /// Only the sums are counted again.
    Nothing,
    Threshold,
    /// Also the feature, and which subtree is on which side.
    Feature,
}

/// The score of a subtree for each last position that goes left.
type Curve = [f64; 256];

/// A feature's codes as positions in a sweep. Missing values are last, or else first.
#[derive(Clone, Copy, PartialEq)]
struct Axis {
    feature: usize,
    is_missing_first: bool,
}

/// Buffers that every node reuses.
struct Scratch {
    spare: Vec<u32>,
    /// The sums at each position. All zero between uses.
    bins: Vec<Lanes>,
    below: Vec<Lanes>,
    above: Vec<Lanes>,
}

impl Search<'_> {
    /// `tree` on `rows`, with each split improved in turn. Splits that leave too few rows are
    /// dropped, so it may have fewer leaves.
    pub fn refit(&self, tree: &SearchNode, rows: &[u32], change: Change) -> SearchNode {
        let zeros = |count: usize| vec![[0; 4]; count * self.targets.stride];
        let mut scratch =
            Scratch { spare: Vec::new(), bins: zeros(256), below: zeros(1), above: zeros(1) };
        self.refit_node(tree.clone(), &mut rows.to_vec(), change, &mut scratch)
    }

    fn refit_node(
        &self,
        node: SearchNode,
        rows: &mut [u32],
        change: Change,
        scratch: &mut Scratch,
    ) -> SearchNode {
        let Some((mut rule, mut children)) = node.split.map(|split| *split) else {
            return SearchNode { sums: self.targets.sum(rows), split: None };
        };
        if change != Change::Nothing {
            self.improve(&mut rule, &mut children, rows, change, scratch);
        }
        let count = self.matrix.partition(&rule, rows, &mut scratch.spare);
        let ([left, right], (left_rows, right_rows)) = (children, rows.split_at_mut(count));
        let left = self.refit_node(left, left_rows, change, scratch);
        let right = self.refit_node(right, right_rows, change, scratch);
        if left_rows.is_empty() || right_rows.is_empty() {
            return if left_rows.is_empty() { right } else { left };
        }
        let mut sums = left.sums.clone();
        add_all(&mut sums, &right.sums);
        let node = SearchNode { sums, split: Some(Box::new((rule, [left, right]))) };
        if self.has_enough_rows(&node) { node } else { SearchNode { split: None, ..node } }
    }

    fn improve(
        &self,
        rule: &mut Rule,
        children: &mut [SearchNode; 2],
        rows: &[u32],
        change: Change,
        scratch: &mut Scratch,
    ) {
        let features = &self.matrix.features;
        if matches!(features[rule.feature].ordering, Ordering::Unsorted { .. }) {
            return;
        }
        let (mut left_rows, mut right_rows) = (rows.to_vec(), rows.to_vec());
        let leaves = [(&children[0], &mut left_rows), (&children[1], &mut right_rows)]
            .map(|(child, rows)| self.matrix.rows_by_leaf(child, rows));

        let own = Axis { feature: rule.feature, is_missing_first: rule.left.contains(MISSING) };
        let (curve, _) = self.curves(&leaves, own, false, scratch);
        let mut to_beat = curve[rule.left.len() - 1];
        let mut best = None;
        let mut consider = |axis: Axis, curve: &Curve, is_swapped: bool| {
            for (last, &score) in (0..=u8::MAX).zip(curve) {
                if score > to_beat + LEAST_GAIN {
                    (to_beat, best) = (score, Some((axis, last, is_swapped)));
                }
            }
        };
        consider(own, &curve, false);
        // A monotone feature is left out, since the subtrees may be in the wrong order for it.
        let free = (0..features.len()).filter(|&it| features[it].ordering == Ordering::Sorted);
        for feature in free.filter(|_| change == Change::Feature) {
            let has_missing =
                rows.iter().any(|&row| features[feature].codes[row as usize] == MISSING);
            for &is_missing_first in &[false, true][..1 + usize::from(has_missing)] {
                let axis = Axis { feature, is_missing_first };
                let (kept, swapped) = self.curves(&leaves, axis, true, scratch);
                consider(axis, &kept, false);
                consider(axis, &swapped, true);
            }
        }
        if let Some((axis, last, is_swapped)) = best {
            let left = (0..=last).map(|at| at.wrapping_sub(u8::from(axis.is_missing_first)));
            *rule = Rule { feature: axis.feature, left: left.collect(), penalty: 0.0 };
            if is_swapped {
                children.swap(0, 1);
            }
        }
    }

    /// The curve with the subtrees where they are and, if it is wanted, with them swapped.
    /// `leaves` has, for each subtree, the rows of each leaf if all the node's rows went there.
    fn curves(
        &self,
        leaves: &[Vec<&[u32]>; 2],
        axis: Axis,
        wants_swapped: bool,
        scratch: &mut Scratch,
    ) -> (Curve, Curve) {
        // Each curve starts as the changes from one position to the next.
        let (mut kept, mut swapped) = ([0.0; 256], [0.0; 256]);
        for (is_left, leaves) in [true, false].into_iter().zip(leaves) {
            for rows in leaves {
                let other = wants_swapped.then_some(&mut swapped);
                let [below, above] =
                    if is_left { [Some(&mut kept), other] } else { [other, Some(&mut kept)] };
                let Scratch { bins, below: low, above: high, .. } = scratch;
                // With a stride that the compiler knows, a scalar's sums stay in registers.
                if self.targets.stride == 1 {
                    self.sweep_leaf(rows, axis, bins, [&mut [[0; 4]], &mut [[0; 4]]], below, above);
                } else {
                    self.sweep_leaf(rows, axis, bins, [low, high], below, above);
                }
            }
        }
        for curve in [&mut kept, &mut swapped] {
            (1..curve.len()).for_each(|at| curve[at] += curve[at - 1]);
        }
        (kept, swapped)
    }

    /// Adds to `below` how the leaf's score changes at each position if it holds the rows up to
    /// there, and to `above` the same if it holds the rest.
    #[inline(always)]
    fn sweep_leaf(
        &self,
        rows: &[u32],
        axis: Axis,
        bins: &mut [Lanes],
        [low, high]: [&mut [Lanes]; 2],
        mut below: Option<&mut Curve>,
        mut above: Option<&mut Curve>,
    ) {
        let (codes, stride) = (&self.matrix.features[axis.feature].codes, low.len());
        let high = &mut high[..stride];
        let mut occupied = CodeSet::default();
        for &row in rows {
            let at = codes[row as usize].wrapping_add(u8::from(axis.is_missing_first));
            occupied.insert(at);
            self.targets.add_row(row as usize, &mut bins[usize::from(at) * stride..][..stride]);
        }
        let score = |sums: &[Lanes]| match sums[0] {
            head if head[WEIGHT] > 0 && head[SIZE] < self.least_leaf => FORBIDDEN,
            _ => self.targets.leaf_score(sums),
        };
        low.fill([0; 4]);
        high.fill([0; 4]);
        let (mut low_score, mut high_score) = (0.0, 0.0);
        if let Some(above) = &mut above {
            occupied.for_each(|at| add_all(high, &bins[usize::from(at) * stride..][..stride]));
            high_score = score(high);
            above[0] += high_score;
        }
        occupied.for_each(|at| {
            let bin = &mut bins[usize::from(at) * stride..][..stride];
            if let Some(below) = &mut below {
                add_all(low, bin);
                let now = score(low);
                below[usize::from(at)] += now - std::mem::replace(&mut low_score, now);
            }
            if let Some(above) = &mut above {
                subtract_all(high, bin);
                let now = score(high);
                above[usize::from(at)] += now - std::mem::replace(&mut high_score, now);
            }
            bin.fill([0; 4]);
        });
    }
}
