//! The splitter for boosting on binned columns. Each node keeps the histograms of all columns, so
//! only the smaller child of a split reads its rows: the other is the difference.
//!
//! Gradients are first rounded to a grid on which every sum is exact. A difference then has no
//! error, an empty bin is exactly 0, and threads may add in any order.

mod matrix;
mod shard;
mod splitter;

use rayon::prelude::*;

pub(crate) use self::matrix::CodeMatrix;
use self::matrix::NodeHistograms;
use self::shard::Shard;
use self::splitter::{HistogramSplitter, Round};
use crate::data::{ColumnId, Draw};
use crate::model::{Node, Tree};
use crate::train::grow::criterion::{Gradient, SplitObjective};
use crate::train::grow::search::GrowContext;
use crate::train::grow::splitter::{ColumnDraw, SubtreeRoot, grow_nodes};

/// Buffers that serve tree after tree, and what remains of the last.
#[derive(Default)]
pub(crate) struct Workspace {
    shards: Vec<Shard>,
    unused: Vec<NodeHistograms>,
    /// The last tree's nodes in preorder, as the shards number them, if it grew on every row.
    preorder: Vec<usize>,
    /// Whether other trees keep the other threads busy.
    pub is_one_of_many: bool,
}

impl Workspace {
    pub(crate) fn grow(
        &mut self,
        context: &GrowContext,
        matrix: &CodeMatrix,
        objective: SplitObjective,
        draws: &[Draw],
        gradients: &mut [Gradient],
        column_draw: Option<ColumnDraw>,
    ) -> (Vec<Node>, Vec<f64>) {
        let threads = if self.is_one_of_many { 1 } else { rayon::current_num_threads() };
        let shard_count =
            if matrix.is_wide() { 1 } else { threads.min(draws.len().div_ceil(4096)).max(1) };
        self.shards.resize_with(shard_count, Shard::default);
        self.preorder.clear();
        let heaviest = round_for_exact_sums(gradients, shard_count);
        let round = Round {
            context,
            matrix,
            objective,
            gradients,
            heaviest,
            shares_columns: threads > 1 && matrix.is_wide(),
        };
        let mut splitter = HistogramSplitter::new(round, column_draw, self);
        let root = splitter.root(draws);
        let stop = &context.plan.growing.stop;
        let (mut nodes, totals) =
            grow_nodes(&mut splitter, root, stop, SubtreeRoot::default(), |_, _| None);
        if stop.max_leaves.is_some() || draws.len() < gradients.len() {
            self.preorder.clear();
        }
        measure_from_leaves(&mut nodes);
        (nodes, totals)
    }

    /// What a node's rows with each of a column's codes count towards `min_samples_leaf`.
    fn sizes(&self, context: &GrowContext, node: usize, column: ColumnId) -> [f64; 256] {
        let (codes, mut sizes) = (context.encoded(column).bytes().unwrap_or_default(), [0.0; _]);
        for &row in self.shards.iter().flat_map(|shard| shard.rows_of(node)) {
            sizes[usize::from(codes[row as usize])] += context.data.row_size(row as usize);
        }
        sizes
    }

    /// Adds the last tree's outputs to each row's score, if the rows' leaves are still known.
    pub fn add_outputs(&self, tree: &Tree, scores: &mut [f64]) -> bool {
        if self.preorder.is_empty() {
            return false;
        }
        let share = scores.len().div_ceil(self.shards.len());
        scores.par_chunks_mut(share).zip(&self.shards).enumerate().for_each(
            |(index, (scores, shard))| {
                for leaf in tree.leaves() {
                    let output = tree.output(leaf)[0];
                    shard
                        .rows_of(self.preorder[leaf])
                        .iter()
                        .for_each(|&row| scores[row as usize - index * share] += output);
                }
            },
        );
        true
    }
}

/// Keeps about 51 − log₂(rows) bits of the largest, and every weight above 0. Returns a bound on
/// those.
fn round_for_exact_sums(gradients: &mut [Gradient], threads: usize) -> f64 {
    let greater = |a: f64, b: f64| if b > a { b } else { a };
    let larger = |a: Gradient, b: Gradient| [greater(a[0], b[0].abs()), greater(a[1], b[1])];
    let share = gradients.len().div_ceil(threads);
    let largest =
        gradients.par_chunks(share).map(|chunk| chunk.iter().copied().fold([0.0; 2], larger));
    // Adding a power of two that exceeds any sum drops the bits that a sum could not hold.
    let largest = largest.reduce(|| [0.0; 2], larger);
    let ceilings = largest.map(|largest| {
        f64::from_bits((largest * gradients.len() as f64 * 4.0).to_bits() & f64::INFINITY.to_bits())
    });
    gradients.par_chunks_mut(share).for_each(|chunk| {
        for [gradient, weight] in chunk {
            *gradient = *gradient + ceilings[0] - ceilings[0];
            *weight = greater(*weight + ceilings[1] - ceilings[1], ceilings[1] * f64::EPSILON);
        }
    });
    largest[1] + ceilings[1] * f64::EPSILON
}

/// Histograms give each node's loss only up to a term per row. This counts it from the leaves'.
fn measure_from_leaves(nodes: &mut [Node]) {
    let mut below: Vec<f64> = Vec::new();
    for Node { stats, split } in nodes.iter_mut().rev() {
        let leaves =
            if split.is_some() { below.drain(below.len() - 2..).sum() } else { stats.error };
        below.push(leaves);
        stats.error = (stats.error - leaves).max(0.0);
        stats.impurity = stats.error / stats.weight;
    }
}
