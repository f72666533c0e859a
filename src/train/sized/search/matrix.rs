//! The rows' features as byte codes, at two resolutions. Trial trees split between coarse bins,
//! which keeps their histograms small. Thresholds are then refitted between the fine codes.

use super::node::{CodeSet, Rule, SearchNode};
use crate::plan::Direction;

/// The code of a missing value.
pub(in crate::train::sized) const MISSING: u8 = u8::MAX;

pub(super) const COARSE_BINS: usize = 32;
/// The coarse bin of a missing value, and so the number of the others.
pub(in crate::train::sized) const COARSE_MISSING: u8 = COARSE_BINS as u8 - 1;

/// Which of a feature's splits are allowed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::train::sized) enum Ordering {
    /// Any threshold.
    Sorted,
    /// A threshold whose two sides' means of `output` go in `direction`.
    Monotone { output: usize, direction: Direction },
    /// Any subset of the codes. It is charged for `penalty` rows' variance per code beyond two.
    Unsorted { penalty: f64 },
}

pub(in crate::train::sized) struct BinnedFeature {
    pub ordering: Ordering,
    /// One for each row.
    pub codes: Vec<u8>,
    /// The coarse bin of each known code. These never fall.
    pub coarse_bins: Vec<u8>,
}

pub(in crate::train::sized) struct Matrix {
    pub features: Vec<BinnedFeature>,
    /// Every row's coarse bins side by side, so that a histogram reads one place for a row.
    coarse: Vec<u8>,
    /// For each feature, the codes in each coarse bin.
    members: Vec<[CodeSet; COARSE_BINS]>,
}

impl Matrix {
    pub fn new(features: Vec<BinnedFeature>) -> Self {
        let rows = features.first().map_or(0, |feature| feature.codes.len());
        let mut coarse = vec![0; rows * features.len()];
        let mut members = vec![[CodeSet::default(); COARSE_BINS]; features.len()];
        for (index, feature) in features.iter().enumerate() {
            let bin =
                |code: u8| *feature.coarse_bins.get(usize::from(code)).unwrap_or(&COARSE_MISSING);
            for (row, &code) in coarse.chunks_exact_mut(features.len()).zip(&feature.codes) {
                row[index] = bin(code);
            }
            for code in (0..feature.coarse_bins.len() as u8).chain([MISSING]) {
                members[index][usize::from(bin(code))].insert(code);
            }
        }
        Self { features, coarse, members }
    }

    #[inline]
    pub(super) fn coarse_row(&self, row: usize) -> &[u8] {
        &self.coarse[row * self.features.len()..][..self.features.len()]
    }

    /// The codes in the coarse bins whose bits are set.
    pub(super) fn codes_in(&self, feature: usize, bins: u32) -> CodeSet {
        let chosen = (0..COARSE_BINS).filter(|bin| bins >> bin & 1 == 1);
        chosen.fold(CodeSet::default(), |codes, bin| codes.union(self.members[feature][bin]))
    }

    /// Moves the rows that go left to the front, keeping each side's order, and counts them.
    pub fn partition(&self, rule: &Rule, rows: &mut [u32], spare: &mut Vec<u32>) -> usize {
        let codes = &self.features[rule.feature].codes;
        if spare.len() < rows.len() {
            spare.resize(rows.len(), 0);
        }
        let mut left = 0;
        // Each row is written to both sides, since a branch here could not be predicted.
        for at in 0..rows.len() {
            let row = rows[at];
            (rows[left], spare[at - left]) = (row, row);
            left += usize::from(rule.left.contains(codes[row as usize]));
        }
        let right = &mut rows[left..];
        right.copy_from_slice(&spare[..right.len()]);
        left
    }

    /// Sorts `rows` by the leaf of `tree` that they reach, and gives each leaf's, left to right.
    pub fn rows_by_leaf<'r>(&self, tree: &SearchNode, rows: &'r mut [u32]) -> Vec<&'r [u32]> {
        let (mut leaves, mut waiting, mut spare) = (Vec::new(), vec![(tree, rows)], Vec::new());
        while let Some((node, rows)) = waiting.pop() {
            match node.split.as_deref() {
                None => leaves.push(&*rows),
                Some((rule, [left, right])) => {
                    let count = self.partition(rule, rows, &mut spare);
                    let (left_rows, right_rows) = rows.split_at_mut(count);
                    waiting.extend([(right, right_rows), (left, left_rows)]);
                }
            }
        }
        leaves
    }
}
