//! Byte codes stored row by row, and the histograms of all columns that they fill.

use rayon::prelude::*;

use crate::data::ColumnId;
use crate::train::grow::criterion::Gradient;
use crate::train::grow::search::GrowContext;

const GROUP: usize = 8;
const ROWS_PER_BIN: usize = if cfg!(test) { 1 } else { 8 };

/// One column's sums by code. Longer than 256, so that columns do not share cache sets.
pub(crate) type ColumnSums = [Gradient; 260];

/// One for each of the matrix's columns.
pub(crate) type NodeHistograms = Vec<ColumnSums>;

pub(crate) struct CodeMatrix {
    /// In the order that breaks ties.
    pub columns: Vec<ColumnId>,
    pub code_counts: Vec<usize>,
    /// For each few columns, every row's codes side by side: one load serves them all.
    groups: Vec<Vec<[u8; GROUP]>>,
}

impl CodeMatrix {
    /// None unless every column fits a byte, and there are rows enough to repay whole histograms.
    pub fn new(context: &GrowContext) -> Option<Self> {
        let columns = context.tie_order.clone();
        if columns.iter().any(|&column| context.wide(column).is_some()) {
            return None;
        }
        let codes: Vec<_> =
            columns.iter().map(|&column| context.encoded(column).bytes()).collect::<Option<_>>()?;
        let code_counts: Vec<_> =
            columns.iter().filter_map(|&column| context.encoded(column).code_count()).collect();
        if code_counts.iter().sum::<usize>() * ROWS_PER_BIN > context.data.len() * columns.len() {
            return None;
        }
        let interleave = |group: &[&[u8]]| {
            let mut rows = vec![[0; GROUP]; context.data.len()];
            for (place, column) in group.iter().enumerate() {
                rows.iter_mut().zip(*column).for_each(|(row, &code)| row[place] = code);
            }
            rows
        };
        let groups = codes.par_chunks(GROUP).map(interleave).collect();
        (!columns.is_empty()).then_some(Self { columns, code_counts, groups })
    }

    /// Whether there are enough columns to share them among threads, instead of the rows.
    pub fn is_wide(&self) -> bool {
        self.groups.len() >= 4 * rayon::current_num_threads()
    }

    /// Makes `histogram` the sums of `rows`.
    pub fn fill(
        &self,
        histogram: &mut NodeHistograms,
        rows: &[u32],
        gradients: &[Gradient],
        in_parallel: bool,
    ) {
        histogram.resize(self.columns.len(), [[0.0; 2]; _]);
        let fill_group = |(group, sums): (usize, &mut [ColumnSums])| {
            for (sums, &count) in sums.iter_mut().zip(&self.code_counts[group * GROUP..]) {
                sums[..count].fill([0.0; 2]);
            }
            let add =
                [add::<1>, add::<2>, add::<3>, add::<4>, add::<5>, add::<6>, add::<7>, add::<8>];
            add[sums.len() - 1](sums, &self.groups[group], rows, gradients);
        };
        if in_parallel {
            histogram.par_chunks_mut(GROUP).enumerate().for_each(fill_group);
        } else {
            histogram.chunks_mut(GROUP).enumerate().for_each(fill_group);
        }
    }

    /// Adds `sign` × `other` to `histogram`.
    pub fn combine(&self, histogram: &mut NodeHistograms, sign: f64, other: &NodeHistograms) {
        for ((ours, theirs), &count) in histogram.iter_mut().zip(other).zip(&self.code_counts) {
            let pairs = ours[..count].as_flattened_mut().iter_mut().zip(theirs.as_flattened());
            pairs.for_each(|(ours, theirs)| *ours += sign * theirs);
        }
    }
}

fn add<const N: usize>(
    sums: &mut [ColumnSums],
    codes: &[[u8; GROUP]],
    rows: &[u32],
    gradients: &[Gradient],
) {
    let (sums, codes) = (&mut sums[..N], &codes[..gradients.len()]);
    for &row in rows {
        let ([gradient, weight], codes) = (gradients[row as usize], &codes[row as usize]);
        for (sums, &code) in sums.iter_mut().zip(codes) {
            let bin = &mut sums[usize::from(code)];
            *bin = [bin[0] + gradient, bin[1] + weight];
        }
    }
}
