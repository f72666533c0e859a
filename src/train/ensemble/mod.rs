//! Bagging and forests, AdaBoost and gradient boosting: many trees from the one grower.

mod adaboost;
mod boosting;
mod forest;
mod objective;
mod out_of_bag;
#[cfg(test)]
mod tests;

pub(crate) use self::out_of_bag::{LeftOut, OutOfBag};
use super::monotone;
use super::progress::OverBudget;
use super::sized::backfitting;
use super::training::Training;
use crate::model::{Predictor, StepReport};
use crate::plan::Ensemble;

pub(crate) struct Combined {
    pub predictor: Predictor,
    pub pruning: Vec<StepReport>,
    pub left_out: Option<LeftOut>,
}

pub(crate) fn train(training: Training, ensemble: &Ensemble) -> Result<Combined, OverBudget> {
    match ensemble {
        Ensemble::Forest(forest) => forest::train(training, forest),
        Ensemble::AdaBoost { trees, learning_rate } => {
            adaboost::train(training, *trees, *learning_rate)
        }
        Ensemble::GradientBoosting(boosting) => boosting::train(training, boosting),
        Ensemble::Backfitting(settings) => {
            let predictor = backfitting::train(training, settings);
            Ok(Combined { predictor, pruning: Vec::new(), left_out: None })
        }
    }
}
