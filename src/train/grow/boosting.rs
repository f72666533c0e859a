//! Gradient boosting's trees: regression on the Newton step (Chen and Guestrin 2016).

use rand::SeedableRng;
use rand::rngs::ChaCha8Rng;

use super::Grower;
use super::algorithm::SEARCHES;
use super::columns::Sample;
use super::criterion::{Gradient, SplitObjective};
use super::search::GrowContext;
use super::splitter::{CodeMatrix, ColumnDraw, HistogramGrower, Workspace, grow_by_rows};
use crate::data::Task;
use crate::model::Tree;
use crate::plan::Boosting;

pub(crate) struct StepGrower<'a> {
    context: &'a GrowContext<'a>,
    boosting: &'a Boosting,
    /// Present where histograms alone can grow the tree.
    by_histograms: Option<HistogramGrower<'a>>,
}

impl<'a> StepGrower<'a> {
    /// `at_once` is how many trees will grow at the same time.
    pub fn new(grower: &'a Grower<'a>, boosting: &'a Boosting, at_once: usize) -> Self {
        let (context, plan) = (&grower.context, grower.context.plan);
        // Histograms do not hold the squares that impurity and pruning need.
        let sums_suffice = plan.growing.stop.min_impurity == 0.0
            && plan.pruning.is_empty()
            && plan.growing.missing.learns();
        let threads = rayon::current_num_threads().div_ceil(at_once);
        let matrix = sums_suffice.then(|| CodeMatrix::new(context)).flatten();
        let by_histograms =
            matrix.map(|matrix| HistogramGrower { context, matrix, boosting, threads });
        Self { context, boosting, by_histograms }
    }

    /// A tree on the rows whose Hessian is above 0. `gradients` has one for every row of the data.
    /// `seed` is random bits.
    pub fn grow(&self, gradients: &[Gradient], seed: u64, workspace: &mut Workspace) -> Tree {
        let Self { context, boosting, .. } = *self;
        let objective =
            SplitObjective::Newton { l2: boosting.l2, min_weight: boosting.min_child_weight };
        let (rng, columns) = (&mut ChaCha8Rng::seed_from_u64(seed), &context.tie_order);
        let mut column_draw = ColumnDraw::of(boosting.max_features, columns.len(), rng);
        let (nodes, totals) = if let Some(grower) = &self.by_histograms {
            grower.grow(gradients, context.order_settings(objective, seed), column_draw, workspace)
        } else {
            let drawn = gradients.iter().zip(0..).filter(|([_, hessian], _)| *hessian > 0.0);
            let sample = |(&[gradient, weight], row): (&Gradient, u32)| {
                let size = context.data.row_size(row as usize) as f32;
                Sample { target: gradient / weight, weight, row, size }
            };
            let samples = drawn.map(sample).collect();
            grow_by_rows(context, SEARCHES, objective, samples, columns, column_draw.as_mut(), seed)
        };
        Tree::with_totals(Task::Regression, nodes, totals)
    }
}
