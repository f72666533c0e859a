//! Random folds and subsamples that keep each group, or stretch of time, together.

use crate::data::{Bootstrap, Dataset, Rows};

/// The folds that a label order is fitted over.
pub(crate) const FOLDS: usize = 1 << FOLD_BITS;
const FOLD_BITS: u32 = 3;

/// The sets of rows that are independent of each other: single rows, groups, or runs of times.
pub(crate) struct Blocks {
    /// By row. The numbers are in order of time, or else shuffled by the rows' contents.
    pub of_row: Vec<u32>,
    count: u32,
    is_timed: bool,
}

/// Gives each block a ticket, spread evenly over all of `u32`. Blocks are already shuffled, so
/// stepping round the range by a random stride is random enough, and costs one multiplication.
#[derive(Clone, Copy)]
pub(crate) struct Lottery {
    stride: u32,
    start: u32,
}

impl Blocks {
    pub fn new(data: &Dataset) -> Self {
        let draws = data.draws();
        let bootstrap = Bootstrap::new(Rows { data, draws: &draws });
        let (of_row, count) = bootstrap.blocks();
        Self { of_row: of_row.to_vec(), count, is_timed: data.times.is_some() }
    }

    /// Whether some block has several rows.
    pub fn are_shared(&self) -> bool {
        (self.count as usize) < self.of_row.len()
    }

    /// Whether blocks are so small that drawing them is nearly the same as drawing rows.
    pub fn are_small(&self) -> bool {
        self.count as usize * 4 >= self.of_row.len()
    }

    /// Folds for the random bits `seed`. With times, each fold is one stretch of time.
    pub fn folds(&self, seed: u64) -> Lottery {
        let lottery = Lottery::new(seed);
        if self.is_timed { Lottery { stride: u32::MAX / self.count, ..lottery } } else { lottery }
    }
}

impl Lottery {
    /// `seed` is 64 random bits.
    pub fn new(seed: u64) -> Self {
        Self { stride: (seed >> 32) as u32 | 1, start: seed as u32 }
    }

    /// The ticket as a number from 0 to below 1.
    #[inline]
    pub fn share(self, block: u32) -> f64 {
        f64::from((self.ticket(block) >> 1).cast_signed()) / f64::from(1_u32 << 31)
    }

    #[inline]
    fn ticket(self, block: u32) -> u32 {
        block.wrapping_mul(self.stride).wrapping_add(self.start)
    }

    #[inline]
    pub fn fold(self, block: u32) -> usize {
        (self.ticket(block) >> (u32::BITS - FOLD_BITS)) as usize
    }
}
