//! One λ for a whole forest, chosen out of bag.

use crate::data::Rows;
use crate::model::{StepReport, Tree};
use crate::plan::{Loss, PruneStep};

/// Applies a shrinker that has no `lambda` to every tree. `out_of_bag(member)` lists, in ascending
/// order, the positions in `rows.draws` that the member did not draw.
pub(crate) fn shrink_forest(
    _trees: &mut [Tree],
    _step: PruneStep,
    _rows: Rows,
    _out_of_bag: &(dyn Fn(usize) -> Vec<u32> + Sync),
    _loss: &Loss,
) -> StepReport {
    todo!()
}

/// One report per step, from each member's reports.
pub(crate) fn sum_reports(_members: &[Vec<StepReport>]) -> Vec<StepReport> {
    todo!()
}
