//! The splitter for boosting on columns of at most 256 values. Each node keeps the histograms of
//! all columns, so only the smaller child of a split reads its rows: the other is the difference.

mod column_sums;
mod matrix;
mod packed;
mod round;
mod routes;
mod shard;
mod splitter;

use std::sync::Arc;

use rayon::prelude::*;

use self::matrix::ByteColumn;
pub(crate) use self::matrix::CodeMatrix;
use self::packed::{Packed, Steps, halves};
use self::round::{NodeHistograms, Round};
use self::routes::{Routes, RowLeaves};
use self::shard::Shard;
use self::splitter::HistogramSplitter;
use super::column_draw::ColumnDraw;
use super::frontier::{Grown, SubtreeRoot, grow_nodes};
use crate::data::ColumnId;
use crate::model::Node;
use crate::plan::Boosting;
use crate::train::grow::columns::{LabelOrder, OrderSettings, SquaredSums};
use crate::train::grow::criterion::{Gradient, NodeSums};
use crate::train::grow::search::GrowContext;

/// A thread's share of the rows is at least this many.
const FEWEST_ROWS_SHARED: usize = 4096;

/// Buffers that serve tree after tree, and the leaves that the rows reached in the last.
#[derive(Default)]
pub(crate) struct Workspace {
    packed: Vec<Packed>,
    shards: Vec<Shard>,
    unused: Vec<NodeHistograms>,
    pub row_leaves: RowLeaves,
}

/// What every boosted tree grows from.
pub(crate) struct HistogramGrower<'a> {
    pub context: &'a GrowContext<'a>,
    pub matrix: CodeMatrix<'a>,
    pub boosting: &'a Boosting,
    /// How many threads each tree has to itself.
    pub threads: usize,
}

impl HistogramGrower<'_> {
    /// Grows a tree on the rows whose Hessian is above 0.
    pub fn grow(
        &self,
        gradients: &[Gradient],
        orders: Option<OrderSettings>,
        column_draw: Option<ColumnDraw>,
        workspace: &mut Workspace,
    ) -> Grown {
        let Self { context, ref matrix, boosting, threads } = *self;
        let Workspace { packed, shards, unused, row_leaves } = workspace;
        let shares_columns = threads > 1 && matrix.is_wide(threads);
        let most_shards = if shares_columns { 1 } else { threads };
        let share = gradients.len().div_ceil(most_shards).max(FEWEST_ROWS_SHARED);
        shards.resize_with(gradients.len().div_ceil(share), Shard::default);
        packed.resize(gradients.len(), 0);
        let steps = Steps::of(gradients, threads > 1);
        let parts =
            (shards.par_iter_mut(), gradients.par_chunks(share), packed.par_chunks_mut(share));
        parts.into_par_iter().enumerate().for_each(|(index, (shard, gradients, packed))| {
            shard.start(index * share, gradients, steps, packed);
        });

        let orders = orders.map_or_else(Vec::new, |settings| self.orders(packed, settings));
        let of_orders = orders.iter().map(|(column, order)| ByteColumn::of_order(*column, order));
        let of_orders = CodeMatrix::of(of_orders.collect());
        let [lightest, heaviest] = self.weights_per_row(packed).map(|it| it * steps.0[1]);
        let round = &Round {
            context,
            columns: matrix.columns.iter().chain(&of_orders.columns).collect(),
            groups: matrix.groups.iter().chain(&of_orders.groups).collect(),
            gradients: packed,
            steps,
            l2: boosting.l2,
            // A branch that weighs less than this cannot have rows enough either.
            min_weight: boosting.min_child_weight.max(lightest * context.min_size()),
            heaviest,
            shares_columns,
        };
        let mut splitter = HistogramSplitter {
            round,
            column_draw,
            shards,
            unused,
            routes: Routes::default(),
            summary: NodeSums::default(),
            places: (0..matrix.columns.len()).collect(),
        };
        let (root, stop) = (splitter.root(), &context.plan.growing.stop);
        let (mut nodes, totals) =
            grow_nodes(&mut splitter, root, stop, SubtreeRoot::default(), |_, _| None);
        splitter.routes.follow(gradients.len(), threads > 1, row_leaves);
        measure_from_leaves(&mut nodes);
        (nodes, totals)
    }

    /// Each wide category's order by this tree's gradients.
    fn orders(
        &self,
        packed: &[Packed],
        settings: OrderSettings,
    ) -> Vec<(ColumnId, Arc<LabelOrder>)> {
        let context = self.context;
        let rows = packed.iter().map(|&sum| halves(sum).map(f64::from)).enumerate();
        let mut squares = SquaredSums::default();
        rows.clone().for_each(|(row, pair)| squares.add(pair, context.data.row_size(row)));
        let categories: Vec<_> =
            context.tie_order.iter().filter_map(|&id| context.wide(id)).collect();
        let orders = categories.into_par_iter().with_max_len(1).filter_map(|category| {
            let order = LabelOrder::fit(category, rows.clone(), squares, settings)?;
            Some((category.column, Arc::new(order)))
        });
        orders.collect()
    }

    /// Bounds, in steps, on a drawn row's Hessian for each row that it stands for.
    fn weights_per_row(&self, packed: &[Packed]) -> [f64; 2] {
        if self.context.min_size() == 0.0 {
            return [0.0; 2];
        }
        let hessians = packed.iter().map(|&sum| halves(sum)[1]);
        if let Some(frequencies) = &self.context.data.frequencies {
            let per_row = hessians.zip(frequencies).map(|(own, rows)| f64::from(own) / rows);
            return [0.0, per_row.fold(0.0, f64::max)];
        }
        // A row that was not drawn has 0, which wraps round to the greatest.
        let (least, greatest) = hessians.fold((u32::MAX, 0), |(least, greatest), own| {
            (least.min(own.cast_unsigned().wrapping_sub(1)), greatest.max(own))
        });
        [f64::from(least) + 1.0, f64::from(greatest)]
    }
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
