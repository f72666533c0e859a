//! AdaBoost for any number of classes: SAMME (Zhu, Zou, Rosset and Hastie 2009). A tree that gets
//! the share e of the weight wrong votes with α = rate·(ln((1 − e)/e) + ln(K − 1)), and the rows
//! that it got wrong gain weight by exp(α).
//!
//! The probabilities are the softmax of the summed votes, times a scale that is fitted on held-out
//! rows. The scale changes no row's likeliest class.

mod temperature;
#[cfg(test)]
mod tests;

use rayon::prelude::*;

use self::temperature::HeldOutVotes;
use super::{Combined, OverBudget, Training};
use crate::data::{Draw, Folds, Rows};
use crate::model::{Link, Member, Predictor, Role, StepReport};
use crate::plan::{Loss, Plan};
use crate::predict::Batch;
use crate::train::grow::Grower;
use crate::train::prune::sum_reports;

/// The scale is cross-validated on this many folds, or on as few of them as hold out enough rows.
const FOLDS: usize = 3;
const ENOUGH_ROWS: usize = 1_000;

pub(super) fn train(training: Training, trees: usize, rate: f64) -> Result<Combined, OverBudget> {
    let Training { plan, train, progress, .. } = training;
    // Members minimise plain error. Costs apply once, to the ensemble's probabilities.
    let member_plan = &Plan { loss: Loss::Misclassification, ..plan.clone() };
    let training = Training { plan: member_plan, ..training };
    let grower = &Grower::new(train.data, member_plan);
    let mut folds = Folds::new(train, FOLDS, plan.seed);
    folds.keep_enough(ENOUGH_ROWS);
    progress.expect(trees * (1 + folds.len()));

    let (predictor, reports) = boost(training, grower, trees, rate)?;
    let of_fold = |fold: usize| {
        let fold = folds.get(fold);
        let train = Rows { draws: &fold.train, ..train };
        let in_fold = Training { train, max_nodes: usize::MAX, ..training };
        let (predictor, _) = boost(in_fold, grower, trees, rate)?;
        Ok(HeldOutVotes::of(&predictor, Rows { draws: &fold.held_out, ..train }))
    };
    let held_out: Vec<_> =
        (0..folds.len()).into_par_iter().map(of_fold).collect::<Result<_, _>>()?;
    let scale = predictor.float.round(temperature::best_scale(&held_out));
    let predictor = Predictor { scale, loss: plan.loss.clone(), ..predictor };
    Ok(Combined { predictor, pruning: sum_reports(&reports), left_out: None })
}

/// The ensemble before its scale is fitted, and each member's pruning reports.
fn boost(
    training: Training,
    grower: &Grower,
    trees: usize,
    rate: f64,
) -> Result<(Predictor, Vec<Vec<StepReport>>), OverBudget> {
    let Training { plan, train, progress, .. } = training;
    let schema = &train.data.schema;
    let grow = |draws: &[Draw]| grower.grow(draws);
    let other_classes = (schema.width().max(2) - 1) as f64;
    let total = weight(train.draws.iter());
    let rows: f64 = train.draws.iter().map(|&draw| train.data.size(draw)).sum();

    let mut draws = train.draws.to_vec();
    let (mut members, mut reports, mut nodes) = (Vec::new(), Vec::new(), 0);
    for _ in 0..trees {
        let (tree, report) = training.prune(grow(&draws), &plan.pruning, &draws, &grow);
        progress.advance();
        let mut alone = Predictor::single(schema.float, tree, Loss::Misclassification);
        let classes = Batch::new(schema, &alone).dataset(train.data).classes;
        let is_wrong = |draw: &Draw| {
            classes[draw.row as usize] as f64 != train.data.targets[draw.row as usize]
        };
        let error = weight(draws.iter().filter(|draw| is_wrong(draw))) / total;
        let is_no_better_than_chance = error >= other_classes / (other_classes + 1.0) - 1e-12;
        if is_no_better_than_chance && !members.is_empty() {
            break;
        }
        // A perfect tree votes as if it had got half a row wrong.
        let counted = if error > 0.0 { error } else { 0.5 / (rows + 1.0) };
        let alpha = rate * libm::log(other_classes * (1.0 - counted) / counted).max(1e-9);
        nodes += alone.node_count();
        training.within_budget(nodes)?;
        let role = Role::Vote(schema.float.round(alpha));
        members.extend(alone.members.drain(..).map(|member| Member { role, ..member }));
        reports.push(report);
        if is_no_better_than_chance || error == 0.0 {
            break;
        }
        // The correct rows are made lighter, which unlike making the wrong ones heavier cannot
        // overflow. The total weight is kept, because pruners read it as a number of rows.
        let decay = libm::exp(-alpha);
        let rescale = 1.0 / (error + (1.0 - error) * decay);
        for draw in &mut draws {
            let factor = if is_wrong(draw) { rescale } else { rescale * decay };
            draw.weight = (draw.weight * factor).max(total * 1e-60);
        }
    }
    let predictor = Predictor {
        float: schema.float,
        base: vec![0.0; schema.width()],
        members,
        scale: 1.0,
        decision: None,
        link: Link::Softmax,
        loss: Loss::Misclassification,
    };
    Ok((predictor, reports))
}

fn weight<'a>(draws: impl Iterator<Item = &'a Draw>) -> f64 {
    draws.fold(0.0, |sum, draw| sum + draw.weight)
}
