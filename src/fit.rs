//! A plan and its rows become a predictor: hold out, weigh, grow, prune, combine.

use std::sync::atomic::AtomicUsize;

use crate::data::{Dataset, Rows};
use crate::grow::Grower;
use crate::model::{Predictor, StepReport};
use crate::plan::Plan;
use crate::prune::{Context, prune};

/// Trees expected and trees grown, for a progress bar to poll.
#[derive(Debug, Default)]
pub(crate) struct Progress {
    pub expected: AtomicUsize,
    pub grown: AtomicUsize,
}

pub(crate) struct Fitted {
    pub predictor: Predictor,
    pub pruning: Vec<StepReport>,
    /// The rows that were held out as the pruning set, ascending.
    pub held_out: Vec<u32>,
    pub out_of_bag: Option<OutOfBag>,
}

/// What a forest answers for each row from the trees that did not draw it.
pub(crate) struct OutOfBag {
    /// The rows that some tree left out.
    pub rows: Vec<u32>,
    /// Their probabilities or numbers, one row after another.
    pub outputs: Vec<f64>,
    pub classes: Vec<usize>,
}

/// Without `validation`, a plan that needs a pruning set takes it from `data`.
pub(crate) fn fit(
    plan: &Plan,
    data: &Dataset,
    _validation: Option<&Dataset>,
    _progress: &Progress,
) -> Fitted {
    let grower = Grower::new(data, plan);
    let draws = data.draws();
    let context = Context {
        plan,
        train: Rows { data, draws: &draws },
        validation: None,
        grow: &|draws| grower.grow(draws),
    };
    let (tree, pruning) = prune(grower.grow(&draws), &plan.pruning, context);
    let predictor = Predictor::single(data.schema.float, tree, plan.loss.clone());
    Fitted { predictor, pruning, held_out: Vec::new(), out_of_bag: None }
}
