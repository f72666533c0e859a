//! Gradient boosting's trees: regression on the Newton step (Chen and Guestrin 2016).

use rand::RngExt;
use rand::rngs::ChaCha8Rng;

use super::Grower;
use super::algorithm::SEARCHES;
use super::columns::Sample;
use super::criterion::{Gradient, SplitObjective};
use super::search::GrowContext;
use super::splitter::{CodeMatrix, Workspace};
use super::splitter::{ColumnDraw, grow_by_rows};
use crate::data::{Draw, Task};
use crate::model::Tree;
use crate::plan::{Boosting, MaxFeatures};

pub(crate) struct StepGrower<'a> {
    context: &'a GrowContext<'a>,
    objective: SplitObjective,
    max_features: MaxFeatures,
    /// Present where histograms alone can grow the tree.
    matrix: Option<CodeMatrix>,
}

impl<'a> StepGrower<'a> {
    pub fn new(grower: &'a Grower<'a>, boosting: &Boosting) -> Self {
        let context = &grower.context;
        // Histograms do not hold the squares that impurity and pruning need.
        let sums_suffice = context.plan.growing.stop.min_impurity == 0.0
            && context.plan.pruning.is_empty()
            && context.plan.growing.missing.learns();
        let objective =
            SplitObjective::Newton { l2: boosting.l2, min_weight: boosting.min_child_weight };
        Self {
            context,
            objective,
            max_features: boosting.max_features,
            matrix: sums_suffice.then(|| CodeMatrix::new(context)).flatten(),
        }
    }

    /// A tree on `draws`. `gradients` has one for every row of the data, and may be rounded.
    pub fn grow(
        &self,
        draws: &[Draw],
        gradients: &mut [Gradient],
        rng: &mut ChaCha8Rng,
        workspace: &mut Workspace,
    ) -> Tree {
        let Self { context, objective, max_features, .. } = *self;
        let seed = rng.random();
        let mut column_draw = ColumnDraw::of(max_features, context.tie_order.len(), rng);
        let (nodes, totals) = if let Some(matrix) = &self.matrix {
            workspace.grow(context, matrix, objective, draws, gradients, column_draw)
        } else {
            let sample = |&draw: &Draw| {
                let [gradient, weight] = gradients[draw.row as usize];
                Sample {
                    target: gradient / weight,
                    weight,
                    row: draw.row,
                    size: context.data.size(draw) as f32,
                }
            };
            let samples = draws.iter().map(sample).collect();
            grow_by_rows(
                context,
                SEARCHES,
                objective,
                samples,
                &context.tie_order,
                column_draw.as_mut(),
                seed,
            )
        };
        Tree::new(Task::Regression, nodes, totals)
    }
}
