//! AdaBoost for any number of classes: SAMME (Zhu, Zou, Rosset and Hastie 2009). A tree that gets
//! the share e of the weight wrong votes with α = rate·(ln((1 − e)/e) + ln(K − 1)), and the rows
//! that it got wrong gain weight by exp(α). Probabilities are the softmax of the summed votes.

use super::{Combined, OverBudget, Training};
use crate::data::Draw;
use crate::model::{Link, Member, Predictor, Role};
use crate::plan::{Loss, Plan};
use crate::predict::Batch;
use crate::train::grow::Grower;
use crate::train::prune::sum_reports;

pub(super) fn train(training: Training, trees: usize, rate: f64) -> Result<Combined, OverBudget> {
    let Training { plan, train, progress, .. } = training;
    let schema = &train.data.schema;
    // Members minimise plain error. Costs apply once, to the ensemble's probabilities.
    let member_plan = &Plan { loss: Loss::Misclassification, ..plan.clone() };
    let training = Training { plan: member_plan, ..training };
    let grower = Grower::new(train.data, member_plan);
    let grow = |draws: &[Draw]| grower.grow(draws);
    let rivals = (schema.width().max(2) - 1) as f64;
    let total = weight(train.draws.iter());

    progress.expect(trees);
    let (mut draws, mut members, mut reports, mut nodes) =
        (train.draws.to_vec(), Vec::new(), Vec::new(), 0);
    for _ in 0..trees {
        let (tree, report) = training.prune(grow(&draws), &plan.pruning, &draws, &grow);
        progress.advance();
        let mut alone = Predictor::single(schema.float, tree, Loss::Misclassification);
        let classes = Batch::new(schema, &alone).dataset(train.data).classes;
        let is_wrong = |draw: &Draw| {
            classes[draw.row as usize] as f64 != train.data.targets[draw.row as usize]
        };
        let error = weight(draws.iter().filter(|draw| is_wrong(draw))) / total;
        let is_useless = error >= rivals / (rivals + 1.0) - 1e-12;
        if is_useless && !members.is_empty() {
            break;
        }
        // A perfect tree votes as if it had got half a row wrong.
        let counted = if error > 0.0 { error } else { 0.5 / (draws.len() + 1) as f64 };
        let alpha = rate * (libm::log((1.0 - counted) / counted) + libm::log(rivals)).max(1e-9);
        nodes += alone.node_count();
        training.within_budget(nodes)?;
        let role = Role::Vote(schema.float.round(alpha));
        members.extend(alone.members.drain(..).map(|member| Member { role, ..member }));
        reports.push(report);
        if is_useless || error == 0.0 {
            break;
        }
        // Lowering the others cannot overflow. The total stays, because pruners read it as a count.
        let decay = libm::exp(-alpha);
        let scale = 1.0 / (error + (1.0 - error) * decay);
        for draw in &mut draws {
            draw.weight = (draw.weight * if is_wrong(draw) { scale } else { scale * decay })
                .max(total * 1e-60);
        }
    }
    let (float, base) = (schema.float, vec![0.0; schema.width()]);
    let predictor = Predictor {
        float,
        base,
        members,
        scale: 1.0,
        decision: None,
        link: Link::Softmax,
        loss: plan.loss.clone(),
    };
    Ok(Combined { predictor, pruning: sum_reports(&reports), left_out: None })
}

fn weight<'a>(draws: impl Iterator<Item = &'a Draw>) -> f64 {
    draws.fold(0.0, |sum, draw| sum + draw.weight)
}
