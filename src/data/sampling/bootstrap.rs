//! Samples with replacement, for the trees of a forest.

use rand::{Rng, RngExt};

use super::shuffle::Units;
use crate::data::{Draw, Rows};

/// Draws rows, or whole groups, or blocks of consecutive times.
///
/// With times, a row is out of bag only if it follows every row drawn. So that some do, one bag in
/// three stops at a random point in the last quarter of the blocks.
pub(crate) struct Bootstrap<'a> {
    rows: Rows<'a>,
    /// The block of each draw. Their numbers do not depend on the order of the rows.
    block_of: Vec<u32>,
    blocks: u32,
}

/// The rows of one tree, and those that it can be scored on. Both ascend.
pub(crate) struct Bag {
    pub draws: Vec<Draw>,
    pub out_of_bag: Vec<Draw>,
}

impl<'a> Bootstrap<'a> {
    pub fn new(rows: Rows<'a>) -> Self {
        let units = Units::new(rows, 0);
        // The usual length of a block for a series of n steps is about the cube root of n.
        let length = if rows.data.times.is_some() {
            libm::cbrt(units.len() as f64).max(1.0) as usize
        } else {
            1
        };
        let mut block_of = vec![0; rows.draws.len()];
        for unit in 0..units.len() {
            for &member in &units.members[units.start(unit)..units.start(unit + 1)] {
                block_of[member as usize] = (unit / length) as u32;
            }
        }
        Self { rows, block_of, blocks: units.len().div_ceil(length) as u32 }
    }

    /// The block of each draw, and how many blocks there are.
    pub fn blocks(&self) -> (&[u32], u32) {
        (&self.block_of, self.blocks)
    }

    pub fn draw(&self, rng: &mut impl Rng) -> Bag {
        let is_timed = self.rows.data.times.is_some();
        let mut blocks = self.blocks;
        if is_timed && blocks > 1 && rng.random_range(0..3_u32) == 0 {
            blocks -= rng.random_range(1..=blocks.div_ceil(4));
        }
        let mut copies = vec![0_u32; self.blocks as usize];
        (0..blocks).for_each(|_| copies[rng.random_range(0..blocks) as usize] += 1);
        let first_out =
            if is_timed { copies.iter().rposition(|&count| count > 0).unwrap_or(0) } else { 0 };
        // Each draw is written to both lists, and kept in at most one: a branch would be a coin toss.
        let (mut draws, mut out_of_bag) = (self.rows.draws.to_vec(), self.rows.draws.to_vec());
        let (mut drawn, mut left) = (0, 0);
        for (&draw, &block) in self.rows.draws.iter().zip(&self.block_of) {
            let count = copies[block as usize];
            let (copies, weight) = (draw.copies * count, draw.weight * f64::from(count));
            (draws[drawn], out_of_bag[left]) = (Draw { copies, weight, ..draw }, draw);
            drawn += usize::from(count > 0);
            left += usize::from((count == 0) & (block as usize >= first_out));
        }
        draws.truncate(drawn);
        out_of_bag.truncate(left);
        Bag { draws, out_of_bag }
    }
}
