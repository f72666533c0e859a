//! Gradient boosting's trees: regression on the Newton step (Chen and Guestrin 2016).

use super::histograms::{Matrix, Workspace};
use super::samples::Sample;
use super::{ColumnDraw, Grower, Objective, splitter};
use crate::data::{Draw, Task};
use crate::model::Tree;
use crate::plan::{Boosting, MissingPolicy};

/// A row's weighted −g and h: the loss's first derivative, negated, and its second.
pub(crate) type Gradient = [f64; 2];

pub(crate) struct StepGrower<'a> {
    grower: &'a Grower<'a>,
    objective: Objective,
    /// Present where histograms alone can grow the tree.
    matrix: Option<Matrix>,
}

impl<'a> StepGrower<'a> {
    pub fn new(grower: &'a Grower<'a>, boosting: &Boosting) -> Self {
        // Histograms do not hold the squares that impurity and pruning need.
        let sums_suffice = grower.plan.growing.stop.min_impurity == 0.0
            && grower.plan.pruning.is_empty()
            && matches!(
                grower.plan.growing.missing,
                MissingPolicy::Learn | MissingPolicy::Category
            );
        let objective =
            Objective::Newton { l2: boosting.l2, min_weight: boosting.min_child_weight };
        Self { grower, objective, matrix: sums_suffice.then(|| Matrix::new(grower)).flatten() }
    }

    /// A tree on `draws`. `gradients` has one for every row of the data, and may be rounded.
    pub fn grow(
        &self,
        draws: &[Draw],
        gradients: &mut [Gradient],
        mut column_draw: Option<ColumnDraw>,
        workspace: &mut Workspace,
    ) -> Tree {
        let Self { grower, objective, .. } = *self;
        let (nodes, totals) = if let Some(matrix) = &self.matrix {
            workspace.grow(grower, matrix, objective, draws, gradients, column_draw)
        } else {
            let sample = |&draw: &Draw| {
                let [pull, weight] = gradients[draw.row as usize];
                Sample {
                    target: pull / weight,
                    weight,
                    row: draw.row,
                    size: grower.data.size(draw) as f32,
                }
            };
            let samples = draws.iter().map(sample).collect();
            splitter::grow(grower, objective, samples, &grower.tie_order, column_draw.as_mut())
        };
        Tree::new(Task::Regression, nodes, totals)
    }
}
