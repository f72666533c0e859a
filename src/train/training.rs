//! What every way of training starts from, whether it makes one tree or many.

use rand::SeedableRng;
use rand::rngs::ChaCha8Rng;

use super::progress::{OverBudget, Progress};
use super::prune::{Context, prune};
use crate::data::{Draw, Rows};
use crate::model::{StepReport, Tree};
use crate::plan::{Plan, PruneStep};

#[derive(Clone, Copy)]
pub(crate) struct Training<'a> {
    pub plan: &'a Plan,
    pub train: Rows<'a>,
    pub validation: Option<Rows<'a>>,
    pub progress: &'a Progress,
    /// Growing stops once an ensemble's members have more nodes than this.
    pub max_nodes: usize,
}

impl Training<'_> {
    /// Prunes a tree that `grow` made from `draws`.
    pub fn prune(
        self,
        tree: Tree,
        steps: &[PruneStep],
        draws: &[Draw],
        grow: &(dyn Fn(&[Draw]) -> Tree + Sync),
    ) -> (Tree, Vec<StepReport>) {
        let Self { plan, train, validation, .. } = self;
        prune(tree, steps, Context { plan, train: Rows { draws, ..train }, validation, grow })
    }

    /// A member's own random numbers, whichever thread grows it.
    pub fn stream(self, member: usize) -> ChaCha8Rng {
        let mut rng = ChaCha8Rng::seed_from_u64(self.plan.seed);
        rng.set_stream(member as u64);
        rng
    }

    pub fn within_budget(self, nodes: usize) -> Result<(), OverBudget> {
        if nodes > self.max_nodes { Err(OverBudget { nodes }) } else { Ok(()) }
    }
}
