//! One thread's share of a boosted tree's rows.

use std::ops::Range;

use super::matrix::NodeHistograms;
use crate::train::grow::splitter::partition;

#[derive(Default)]
pub(crate) struct Shard {
    /// Arranged so that each node's are together.
    pub rows: Vec<u32>,
    /// For each node, where its rows are.
    pub ranges: Vec<Range<usize>>,
    pub histogram: NodeHistograms,
    spare: Vec<u32>,
}

impl Shard {
    pub fn start(&mut self, rows: impl Iterator<Item = u32>) {
        self.rows.clear();
        self.rows.extend(rows);
        self.spare.resize(self.rows.len() + 1, 0);
        self.ranges.clear();
        self.ranges.push(0..self.rows.len());
    }

    pub fn rows_of(&self, node: usize) -> &[u32] {
        &self.rows[self.ranges[node].clone()]
    }

    /// Adds the node's two children.
    pub fn halve(&mut self, node: usize, codes: &[u8], side_of_code: &[u8; 256]) {
        let range = self.ranges[node].clone();
        let side = |_, row: &mut u32| usize::from(side_of_code[usize::from(codes[*row as usize])]);
        let middle = range.start + partition(&mut self.rows[range.clone()], &mut self.spare, side);
        self.ranges.extend([range.start..middle, middle..range.end]);
    }
}
