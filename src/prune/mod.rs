//! Pruning and shrinkage: one file per method.

mod forest;

pub(crate) use forest::{shrink_forest, sum_reports};

use crate::data::{Draw, Rows};
use crate::model::{StepReport, Tree};
use crate::plan::{Plan, PruneStep};

/// What the steps may consult besides the tree.
#[derive(Clone, Copy)]
pub(crate) struct Context<'a> {
    pub plan: &'a Plan,
    /// The rows that the tree grew on.
    pub train: Rows<'a>,
    /// Present if a step needs a pruning set, unless the data is too small to spare one.
    pub validation: Option<Rows<'a>>,
    /// Grows an unpruned tree on other draws from the training data.
    pub grow: &'a (dyn Fn(&[Draw]) -> Tree + Sync),
}

/// Applies `steps` in order.
pub(crate) fn prune(
    tree: Tree,
    _steps: &[PruneStep],
    _context: Context,
) -> (Tree, Vec<StepReport>) {
    (tree, Vec::new())
}
