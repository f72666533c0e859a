//! The one grower behind every algorithm and ensemble. `docs/internals/grower.md` explains it.
//!
//! Each folder imports only those before it: `columns` encodes the data once, `criterion` scores a
//! cut, `search` finds a column's best split in a node, `splitter` holds the rows and divides them,
//! and `algorithm` chooses among the columns.

mod algorithm;
mod boosting;
mod columns;
mod costs;
mod criterion;
mod search;
mod splitter;
#[cfg(test)]
mod tests;

use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

pub(crate) use self::boosting::StepGrower;
use self::columns::Sample;
pub(crate) use self::columns::{
    Blocks, LabelOrder, Lottery, OrderSettings, SquaredSums, WideCategory, bin_starts, known_count,
    option_samples, regret_stats, sort_rows,
};
pub(crate) use self::costs::class_factors;
pub(crate) use self::criterion::Gradient;
use self::criterion::SplitObjective;
use self::search::GrowContext;
pub(crate) use self::search::midpoint;
pub(crate) use self::splitter::Workspace;
use self::splitter::{ColumnDraw, grow_by_rows};
use crate::data::{Dataset, Draw};
use crate::model::Tree;
use crate::plan::{Loss, MaxFeatures, Plan};

/// Grows any number of trees on the rows of a dataset, which it prepares once.
pub(crate) struct Grower<'a> {
    context: GrowContext<'a>,
}

impl<'a> Grower<'a> {
    pub fn new(data: &'a Dataset, plan: &'a Plan) -> Self {
        let binned = |column| algorithm::binned(&plan.growing, data, column);
        Self { context: GrowContext::new(data, plan, binned) }
    }

    /// The sets of rows that a random sample keeps together.
    pub fn blocks(&self) -> &Blocks {
        self.context.blocks()
    }

    /// A tree whose nodes see every column.
    pub fn grow(&self, draws: &[Draw]) -> Tree {
        self.grow_member(
            draws,
            MaxFeatures::ALL,
            &mut ChaCha8Rng::seed_from_u64(self.context.plan.seed),
        )
    }

    /// A tree whose nodes each draw `max_features` columns.
    pub fn grow_member(
        &self,
        draws: &[Draw],
        max_features: MaxFeatures,
        rng: &mut ChaCha8Rng,
    ) -> Tree {
        let seed = rng.random();
        let mut column_draw = ColumnDraw::of(max_features, self.context.tie_order.len(), rng);
        let context = &self.context;
        let Plan { growing, loss, .. } = context.plan;
        let class_factors =
            if let Loss::Cost(costs) = loss { Some(costs::class_factors(costs)) } else { None };
        algorithm::grow(context, draws, &context.tie_order, |draws, columns| {
            let sample = |&draw: &Draw| {
                let target = context.data.targets[draw.row as usize];
                let weight = draw.weight
                    * class_factors
                        .as_ref()
                        .map_or(1.0, |class_factors| class_factors[target as usize]);
                Sample { target, weight, row: draw.row, size: context.data.size(draw) as f32 }
            };
            let samples = match context.soft_labels {
                Some(labels) => option_samples(context.data, labels, draws),
                None => draws.iter().map(sample).collect(),
            };
            let objective = SplitObjective::Impurity(growing.criterion);
            let (mut nodes, mut totals) = grow_by_rows(
                context,
                algorithm::SEARCHES,
                objective,
                samples,
                columns,
                column_draw.as_mut(),
                seed,
            );
            if let Some(class_factors) = &class_factors {
                costs::restore(&mut nodes, &mut totals, class_factors, growing.criterion, loss);
            }
            Tree::with_totals(context.data.schema.task(), nodes, totals)
        })
    }
}
