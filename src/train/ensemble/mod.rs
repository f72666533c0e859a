//! Bagging and forests, AdaBoost and gradient boosting: many trees from the one grower.

mod adaboost;
mod boosting;
mod forest;
mod monotone;
mod objective;
mod out_of_bag;
mod progress;

use rand::SeedableRng;
use rand::rngs::ChaCha8Rng;

pub(crate) use self::out_of_bag::{LeftOut, OutOfBag};
pub(crate) use self::progress::{OverBudget, Progress};
use crate::data::{Draw, Rows};
use crate::model::{Predictor, StepReport, Tree};
use crate::plan::{Ensemble, Plan, PruneStep};
use crate::train::grow::Grower;
use crate::train::prune::{Context, prune};

/// What every way of combining trees starts from.
#[derive(Clone, Copy)]
pub(crate) struct Training<'a> {
    pub plan: &'a Plan,
    pub train: Rows<'a>,
    pub validation: Option<Rows<'a>>,
    pub progress: &'a Progress,
    /// Growing stops once the members have more nodes than this.
    pub max_nodes: usize,
}

pub(crate) struct Combined {
    pub predictor: Predictor,
    pub pruning: Vec<StepReport>,
    pub left_out: Option<LeftOut>,
}

impl Training<'_> {
    pub fn run(self) -> Result<Combined, OverBudget> {
        match &self.plan.ensemble {
            None => Ok(self.one_tree()),
            Some(Ensemble::Forest(forest)) => forest::train(self, forest),
            Some(Ensemble::AdaBoost { trees, learning_rate }) => {
                adaboost::train(self, *trees, *learning_rate)
            }
            Some(Ensemble::GradientBoosting(boosting)) => boosting::train(self, boosting),
        }
    }

    fn one_tree(self) -> Combined {
        let Self { plan, train, progress, .. } = self;
        let grower = Grower::new(train.data, plan);
        let grow = |draws: &[Draw]| {
            let tree = grower.grow(draws);
            progress.advance();
            tree
        };
        progress.expect(1 + plan.pruning.iter().filter_map(PruneStep::folds).sum::<usize>());
        let (mut tree, pruning) = self.prune(grow(train.draws), &plan.pruning, train.draws, &grow);
        monotone::enforce(&mut tree, &plan.growing);
        let predictor = Predictor::single(train.data.schema.float, tree, plan.loss.clone());
        Combined { predictor, pruning, left_out: None }
    }

    /// Prunes a tree that `grow` made from `draws`.
    fn prune(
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
    fn stream(self, member: usize) -> ChaCha8Rng {
        let mut rng = ChaCha8Rng::seed_from_u64(self.plan.seed);
        rng.set_stream(member as u64);
        rng
    }

    fn within_budget(self, nodes: usize) -> Result<(), OverBudget> {
        if nodes > self.max_nodes { Err(OverBudget { nodes }) } else { Ok(()) }
    }
}
