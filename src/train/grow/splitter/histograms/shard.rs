//! One thread's share of a boosted tree's rows.

use std::ops::Range;

use super::column_sums::ColumnSums;
use super::packed::{Packed, Steps};
use super::routes::Sides;
use crate::train::grow::criterion::Gradient;
use crate::train::grow::splitter::partition;

#[derive(Default)]
pub(super) struct Shard {
    /// Arranged so that each node's are together.
    rows: Vec<u32>,
    /// For each node, where its rows are.
    ranges: Vec<Range<usize>>,
    /// Its part of the histograms being filled.
    pub partial: Vec<ColumnSums>,
    spare: Vec<u32>,
}

impl Shard {
    /// Packs the gradients of the rows from `first` on, and puts those with a Hessian in the root.
    pub fn start(
        &mut self,
        first: usize,
        gradients: &[Gradient],
        steps: Steps,
        packed: &mut [Packed],
    ) {
        self.rows.resize(gradients.len(), 0);
        self.spare.resize(gradients.len() + 1, 0);
        let (pack, rows, mut drawn) = (steps.packer(), self.rows.as_mut_slice(), 0);
        for ((packed, &gradient), row) in packed.iter_mut().zip(gradients).zip(first as u32..) {
            *packed = pack(gradient);
            rows[drawn] = row;
            drawn += usize::from(gradient[1] > 0.0);
        }
        self.ranges.clear();
        self.ranges.push(0..drawn);
    }

    pub fn rows_of(&self, node: usize) -> &[u32] {
        &self.rows[self.ranges[node].clone()]
    }

    /// Adds the node's two children. Unless their rows `are_needed`, they are only counted.
    pub fn halve(&mut self, node: usize, codes: &[u8], sides: &Sides, are_needed: bool) {
        let range = self.ranges[node].clone();
        let rows = &mut self.rows[range.clone()];
        let side = |row: u32| usize::from(sides[usize::from(codes[row as usize])]);
        let middle = if are_needed {
            range.start + partition(rows, &mut self.spare, |_, row| side(*row))
        } else {
            range.end - rows.iter().map(|&row| side(row)).sum::<usize>()
        };
        self.ranges.extend([range.start..middle, middle..range.end]);
    }
}
