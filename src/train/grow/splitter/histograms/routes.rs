//! Finds the leaf of every row, drawn or not, from a finished tree's splits on byte codes.
//!
//! Each split is applied to all the rows of a block at once. That wastes work on rows in other
//! nodes, but compares sixteen or more bytes in one instruction and never jumps.

use rayon::prelude::*;

/// For each code, 1 if it goes right.
pub(super) type Sides = [u8; 256];

/// With more splits than this, it is quicker to walk each row down the tree.
const MOST_SPLITS: usize = 200;

/// Rows whose leaves stay in the first-level cache.
const BLOCK: usize = 4096;

/// A tree's splits in the order that they were made. Split i made the nodes 2i + 1 and 2i + 2.
#[derive(Default)]
pub(super) struct Routes<'a> {
    splits: Vec<(usize, &'a [u8], Sides)>,
}

/// Each row's leaf. The root starts in slot 0; a left child keeps its parent's slot, and the right
/// child of split i takes slot i + 1.
#[derive(Default)]
pub(crate) struct RowLeaves {
    slots: Vec<u8>,
    /// The leaf in each slot, as a position in preorder. Empty if the leaves are not known.
    leaves: Vec<usize>,
}

impl<'a> Routes<'a> {
    /// The number that the next split's first child will have.
    pub fn next_node(&self) -> usize {
        2 * self.splits.len() + 1
    }

    pub fn push(&mut self, node: usize, codes: &'a [u8], sides: Sides) {
        self.splits.push((node, codes, sides));
    }

    pub fn follow(&self, rows: usize, in_parallel: bool, found: &mut RowLeaves) {
        found.leaves.clear();
        if self.splits.len() > MOST_SPLITS {
            return;
        }
        let mut slot_of = vec![0];
        let mut first_child = vec![None; 2 * self.splits.len() + 1];
        for (&(node, ..), new) in self.splits.iter().zip(1..) {
            first_child[node] = Some(slot_of.len());
            slot_of.extend([slot_of[node], new]);
        }
        found.leaves.resize(self.splits.len() + 1, 0);
        let (mut waiting, mut position) = (vec![0], 0);
        while let Some(node) = waiting.pop() {
            found.leaves[usize::from(slot_of[node])] = position;
            position += 1;
            waiting.extend(first_child[node].into_iter().flat_map(|first| [first + 1, first]));
        }

        let runs: Vec<_> = self.splits.iter().map(|(.., sides)| as_run(sides)).collect();
        found.slots.resize(rows, 0);
        let blocks = found.slots.par_chunks_mut(BLOCK).enumerate();
        blocks.with_min_len(if in_parallel { 1 } else { usize::MAX }).for_each(|(block, slots)| {
            slots.fill(0);
            for (((node, codes, sides), run), new) in self.splits.iter().zip(&runs).zip(1..) {
                let (codes, old) = (&codes[block * BLOCK..], slot_of[*node]);
                match *run {
                    Some((first, count)) => {
                        move_rows(slots, codes, old, new, |code| code.wrapping_sub(first) < count)
                    }
                    None => move_rows(slots, codes, old, new, |code| sides[usize::from(code)] == 1),
                }
            }
        });
    }
}

/// The first code that goes right and how many do, if they are neighbours.
fn as_run(sides: &Sides) -> Option<(u8, u8)> {
    let first = sides.iter().position(|&side| side == 1)?;
    let count = sides[first..].iter().take_while(|&&side| side == 1).count();
    (!sides[first + count..].contains(&1)).then_some((first as u8, count as u8))
}

#[inline]
fn move_rows(slots: &mut [u8], codes: &[u8], old: u8, new: u8, goes_right: impl Fn(u8) -> bool) {
    for (slot, &code) in slots.iter_mut().zip(codes) {
        // The new slot is greater than any in use.
        *slot = (*slot).max(new & u8::from((*slot == old) & goes_right(code)).wrapping_neg());
    }
}

impl RowLeaves {
    /// Combines each row's score with its leaf's entry in `values`. False if the leaves are unknown.
    pub fn update(
        &self,
        scores: &mut [f64],
        values: &[f64],
        combine: impl Fn(f64, f64) -> f64 + Sync,
    ) -> bool {
        if self.leaves.is_empty() {
            return false;
        }
        let mut by_slot = [0.0; 256];
        by_slot.iter_mut().zip(&self.leaves).for_each(|(value, &leaf)| *value = values[leaf]);
        let blocks = scores.par_chunks_mut(4 * BLOCK).zip(self.slots.par_chunks(4 * BLOCK));
        blocks.for_each(|(scores, slots)| {
            for (score, &slot) in scores.iter_mut().zip(slots) {
                *score = combine(*score, by_slot[usize::from(slot)]);
            }
        });
        true
    }
}
