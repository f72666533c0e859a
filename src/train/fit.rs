//! A plan and its rows become a predictor: hold out, weigh, then grow, prune and combine.

use std::borrow::Cow;

use crate::data::{Dataset, Draw, Rows, Truth, hold_out};
use crate::model::{Predictor, StepReport};
use crate::plan::{Algorithm, ClassWeight, Ensemble, Plan};
pub(crate) use crate::train::ensemble::OutOfBag;
use crate::train::ensemble::{self, Combined, LeftOut};
pub(crate) use crate::train::progress::{OverBudget, Progress};
use crate::train::single;
use crate::train::sized::lookahead;
use crate::train::training::Training;

pub(crate) struct Fitted {
    pub predictor: Predictor,
    pub pruning: Vec<StepReport>,
    /// The rows that were held out as the pruning set, ascending.
    pub held_out: Vec<u32>,
    /// For a forest.
    pub left_out: Option<LeftOut>,
}

/// Without `validation`, a plan that needs a pruning set takes it from `data`.
pub(crate) fn fit(
    plan: &Plan,
    data: &Dataset,
    validation: Option<&Dataset>,
    progress: &Progress,
) -> Fitted {
    fit_within(usize::MAX, plan, data, validation, progress).expect("no model has that many nodes")
}

/// Gives an ensemble up as soon as it has more than `max_nodes`.
pub(crate) fn fit_within(
    max_nodes: usize,
    plan: &Plan,
    data: &Dataset,
    validation: Option<&Dataset>,
    progress: &Progress,
) -> Result<Fitted, OverBudget> {
    let prepare = |data| match plan.uses_held_out_rows() {
        true => Dataset::winsorised(data),
        false => Cow::Borrowed(data),
    };
    let (data, validation) = (&*prepare(data), validation.map(prepare));
    let validation = validation.as_deref();
    let mut draws = data.draws();
    let (mut held_out, mut held_out_draws) =
        (Vec::new(), validation.map_or_else(Vec::new, Dataset::draws));
    if validation.is_none() && plan.needs_validation() {
        let kept;
        (kept, held_out) = hold_out(data, plan.validation_share, plan.seed);
        let pick = |rows: &[u32]| rows.iter().map(|&row| draws[row as usize]).collect();
        (draws, held_out_draws) = (pick(&kept), pick(&held_out));
    }
    let held_out_data = validation.unwrap_or(data);
    if let Some(factors) = class_factors(&plan.class_weight, Rows { data, draws: &draws }) {
        weigh(data, &mut draws, &factors);
        weigh(held_out_data, &mut held_out_draws, &factors);
    }
    let validation = (!held_out_draws.is_empty())
        .then_some(Rows { data: held_out_data, draws: &held_out_draws });
    let training =
        Training { plan, train: Rows { data, draws: &draws }, validation, progress, max_nodes };
    let Combined { mut predictor, pruning, left_out } = match &plan.ensemble {
        Some(ensemble) => ensemble::train(training, ensemble)?,
        None => {
            let (tree, pruning) = match plan.growing.algorithm {
                Algorithm::Lookahead(settings) => {
                    lookahead::train(training, settings, ensemble_predictor)?
                }
                _ => single::train(training),
            };
            let predictor = Predictor::single(data.schema.float, tree, plan.loss.clone());
            Combined { predictor, pruning, left_out: None }
        }
    };
    if let Some(bits) = plan.leaf_bits {
        predictor.round_leaves(bits);
    }
    Ok(Fitted { predictor, pruning, held_out, left_out })
}

fn ensemble_predictor(training: Training, ensemble: &Ensemble) -> Result<Predictor, OverBudget> {
    Ok(ensemble::train(training, ensemble)?.predictor)
}

/// `data` with its rows weighted by their classes, as training would weigh them.
pub(crate) fn class_weighted(data: Dataset, class_weight: &ClassWeight) -> Dataset {
    let mut draws = data.draws();
    let Some(factors) = class_factors(class_weight, Rows { data: &data, draws: &draws }) else {
        return data;
    };
    weigh(&data, &mut draws, &factors);
    Dataset { weights: Some(draws.iter().map(|draw| draw.weight).collect()), ..data }
}

/// What each class's weight is multiplied by. The total weight stays the same, since pruning,
/// shrinkage and boosting's penalties read it as a number of rows.
fn class_factors(class_weight: &ClassWeight, rows: Rows) -> Option<Vec<f64>> {
    let mut weights = vec![0.0; rows.data.schema.width()];
    let given = match class_weight {
        ClassWeight::Equal => return None,
        ClassWeight::Given(factors) => Some(factors),
        ClassWeight::Balanced => None,
    };
    for draw in rows.draws {
        weights[rows.data.targets[draw.row as usize] as usize] += draw.weight;
    }
    let total: f64 = weights.iter().sum();
    Some(match given {
        Some(factors) => {
            let weighted: f64 = factors.iter().zip(&weights).map(|(f, weight)| f * weight).sum();
            factors.iter().map(|factor| factor * (total / weighted)).collect()
        }
        None => {
            let each = total / weights.iter().filter(|&&weight| weight > 0.0).count() as f64;
            weights.iter().map(|&weight| if weight > 0.0 { each / weight } else { 1.0 }).collect()
        }
    })
}

fn weigh(data: &Dataset, draws: &mut [Draw], factors: &[f64]) {
    for draw in draws {
        if let Truth::Class(class) = data.truth(draw.row as usize) {
            draw.weight *= factors[class];
        }
    }
}
