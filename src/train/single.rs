//! One tree: grow it, prune it, and make it monotone.

use super::grow::Grower;
use super::monotone;
use super::training::Training;
use crate::data::Draw;
use crate::model::{StepReport, Tree};

pub(crate) fn train(training: Training) -> (Tree, Vec<StepReport>) {
    let Training { plan, train, progress, .. } = training;
    let grower = Grower::new(train.data, plan);
    let grow = |draws: &[Draw]| {
        let tree = grower.grow(draws);
        progress.advance();
        tree
    };
    let folds = plan.pruning.iter().filter_map(|step| step.folds(train.draws.len()));
    progress.expect(1 + folds.sum::<usize>());
    let (mut tree, reports) = training.prune(grow(train.draws), &plan.pruning, train.draws, &grow);
    monotone::enforce(&mut tree, &plan.growing);
    (tree, reports)
}
