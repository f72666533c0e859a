//! Gradient boosting (Friedman 2001) with second-order leaves and an L2 penalty (Chen and Guestrin
//! 2016). Each round fits a tree to the loss's derivatives at the scores so far: one tree for a
//! number or two classes, else one per class.

use std::sync::{Arc, Mutex, PoisonError};

use rand::RngExt;
use rayon::prelude::*;

use super::objective::{self, Gradients, Thinning};
use super::{Combined, OverBudget, Training, monotone};
use crate::data::{Dataset, Draw, Rows, Schema, Target};
use crate::model::{Link, Member, Predictor, Role, StepReport, Tree};
use crate::plan::{Boosting, Loss};
use crate::predict::Batch;
use crate::train::grow::{Blocks, Gradient, Grower, Lottery, StepGrower, Workspace};
use crate::train::prune::sum_reports;

pub(super) fn train(training: Training, boosting: &Boosting) -> Result<Combined, OverBudget> {
    let Training { plan, train, validation, progress, .. } = training;
    let grower = Grower::new(train.data, plan);
    let (base, link) = (objective::base(train), objective::link(&train.data.schema));
    let start = |data: &Dataset| {
        base.iter().map(|&score| vec![objective::held(link, score); data.len()]).collect::<Vec<_>>()
    };
    let (mut scores, mut held_out_scores) =
        (start(train.data), validation.map_or_else(Vec::new, |rows| start(rows.data)));
    held_out_scores.resize(base.len(), Vec::new());
    // Like bins, thinning trades a little exactness for speed, so it comes with them.
    let thins = link != Link::Identity && plan.growing.max_bins.is_some();
    let mut booster = Booster {
        training,
        boosting,

        link,
        steps: StepGrower::new(&grower, boosting, base.len()),
        thinned: thins.then(|| grower.blocks()).filter(|blocks| blocks.are_small()),
        derivatives: Gradients::new(train),
        held_out_derivatives: validation.map(Gradients::new),
        step_schema: Arc::new(Schema {
            target: Target { name: String::new(), classes: None },
            ..(*train.data.schema).clone()
        }),
        idle: Mutex::default(),
    };
    let mut weights = booster.derivatives.weights.clone();

    progress.expect(boosting.trees * base.len());
    let (mut members, mut reports, mut nodes) = (Vec::new(), Vec::new(), 0);
    let (mut least_loss, mut rounds_kept) = (f64::INFINITY, 0);
    booster.update(&scores, &held_out_scores);
    for round in 0..boosting.trees {
        let first_stream = round * (base.len() + 1);
        if boosting.subsample < 1.0 {
            let lottery = Lottery::new(training.stream(first_stream).random());
            booster.subsample(grower.blocks(), lottery, &mut weights);
        }
        let slots = scores.par_iter_mut().zip(&mut held_out_scores).enumerate().with_max_len(1);
        let grown: Vec<_> = slots
            .map(|(slot, (scores, held_out))| {
                booster.add_tree(slot, first_stream + slot + 1, &weights, scores, held_out)
            })
            .collect();
        for (slot, (tree, report)) in grown.into_iter().enumerate() {
            nodes += tree.len();
            members.push(Member { tree, role: Role::Score(slot) });
            reports.push(report);
        }
        booster.update(&scores, &held_out_scores);
        if let (Some(patience), Some(derivatives)) =
            (boosting.early_stopping, &booster.held_out_derivatives)
        {
            let loss = derivatives.loss(&held_out_scores);
            if round > 0 && loss >= least_loss {
                if round + 1 - rounds_kept >= patience {
                    break;
                }
                continue;
            }
            least_loss = loss;
        }
        rounds_kept = round + 1;
        training.within_budget(nodes)?;
    }
    members.truncate(rounds_kept * base.len());
    let pruning = sum_reports(&reports[..members.len()]);
    let schema = &train.data.schema;
    let predictor = Predictor {
        float: schema.float,
        base,
        members,
        scale: 1.0,
        decision: None,
        link,
        loss: plan.loss.clone(),
    };
    Ok(Combined { predictor, pruning, left_out: None })
}

struct Booster<'a> {
    training: Training<'a>,
    boosting: &'a Boosting,

    link: Link,
    steps: StepGrower<'a>,
    /// Present if rows with small residuals are thinned out.
    thinned: Option<&'a Blocks>,
    derivatives: Gradients<'a>,
    held_out_derivatives: Option<Gradients<'a>>,
    /// The data's columns with a numeric target, which is how members see them.
    step_schema: Arc<Schema>,
    /// Buffers that no thread is using.
    idle: Mutex<Vec<(Workspace, Vec<Gradient>)>>,
}

impl Booster<'_> {
    fn update(&mut self, scores: &[Vec<f64>], held_out_scores: &[Vec<f64>]) {
        self.derivatives.update(scores);
        if let Some(derivatives) = &mut self.held_out_derivatives {
            derivatives.update(held_out_scores);
        }
    }

    /// Gives the rows that a round draws their weights, and the others 0.
    fn subsample(&self, blocks: &Blocks, lottery: Lottery, drawn: &mut [f64]) {
        let (share, weights) = (self.boosting.subsample, &self.derivatives.weights);
        let rows = (drawn, weights, &blocks.of_row).into_par_iter().with_min_len(8192);
        rows.for_each(|(drawn, &weight, &block)| {
            *drawn = weight * f64::from(lottery.share(block) < share);
        });
    }

    /// Grows and prunes the next tree for one slot, and adds it to the slot's scores.
    fn add_tree(
        &self,
        slot: usize,
        stream: usize,
        weights: &[f64],
        scores: &mut [f64],
        held_out_scores: &mut [f64],
    ) -> (Tree, Vec<StepReport>) {
        let Training { plan, train, validation, progress, .. } = self.training;
        let idle = || self.idle.lock().unwrap_or_else(PoisonError::into_inner);
        let (mut workspace, mut gradients) = idle().pop().unwrap_or_default();
        let [seed, thinning_seed] = self.training.stream(stream).random();
        let lottery = Lottery::new(thinning_seed);
        let thinning = self.thinned.map(|blocks| Thinning { blocks: &blocks.of_row, lottery });
        self.derivatives.compute(slot, scores, weights, thinning, &mut gradients);
        if !gradients.iter().any(|[_, hessian]| *hessian > 0.0) {
            // No row was drawn, so all are.
            self.derivatives.compute(slot, scores, &self.derivatives.weights, None, &mut gradients);
        }
        let mut tree = self.steps.grow(&gradients, seed, &mut workspace);

        let mut reports = Vec::new();
        if !plan.pruning.is_empty() {
            let held_out = validation.zip(self.held_out_derivatives.as_ref()).map(|(rows, own)| {
                let mut gradients = Vec::new();
                own.compute(slot, held_out_scores, &own.weights, None, &mut gradients);
                self.as_regression(rows, &gradients)
            });
            let (data, draws) = &self.as_regression(train, &gradients);
            let validation = held_out.as_ref().map(|(data, draws)| Rows { data, draws });
            let training = Training { train: Rows { data, draws }, validation, ..self.training };
            let regrow = |draws: &[Draw]| {
                let mut kept = vec![[0.0; 2]; gradients.len()];
                draws
                    .iter()
                    .for_each(|draw| kept[draw.row as usize] = gradients[draw.row as usize]);
                self.steps.grow(&kept, seed, &mut Workspace::default())
            };
            (tree, reports) = training.prune(tree, &plan.pruning, draws, &regrow);
        }
        monotone::enforce(&mut tree, &plan.growing);
        tree.outputs_mut().iter_mut().for_each(|step| *step *= self.boosting.learning_rate);

        let steps: Vec<_> =
            tree.outputs().iter().map(|&step| objective::held(self.link, step)).collect();
        let is_added = match self.link {
            Link::Identity => {
                workspace.row_leaves.update(scores, &steps, |score, step| score + step)
            }
            _ => workspace.row_leaves.update(scores, &steps, objective::multiply_odds),
        };
        if !is_added {
            self.add_outputs(&tree, train.data, scores);
        }
        if let Some(rows) = validation {
            self.add_outputs(&tree, rows.data, held_out_scores);
        }
        idle().push((workspace, gradients));
        progress.advance();
        (tree, reports)
    }

    /// Adds a tree to the scores of any rows, by predicting them.
    fn add_outputs(&self, tree: &Tree, data: &Dataset, scores: &mut [f64]) {
        let alone = Predictor::single(data.schema.float, tree.clone(), Loss::SquaredError);
        let steps = Batch::new(&self.step_schema, &alone).dataset(data).outputs;
        for (score, step) in scores.iter_mut().zip(steps) {
            *score = match self.link {
                Link::Identity => *score + step,
                link => objective::multiply_odds(*score, objective::held(link, step)),
            };
        }
    }

    /// The rows as a pruner should see them: each one's target is its Newton step, and its weight
    /// the loss's curvature.
    fn as_regression(&self, rows: Rows, gradients: &[Gradient]) -> (Dataset, Vec<Draw>) {
        let targets = gradients
            .iter()
            .map(
                |&[gradient, weight]| {
                    if weight > 0.0 { without_noise(gradient / weight) } else { 0.0 }
                },
            )
            .collect();
        let draws =
            rows.draws.iter().map(|&draw| Draw { weight: gradients[draw.row as usize][1], ..draw });
        (
            Dataset { schema: Arc::clone(&self.step_schema), targets, ..rows.data.clone() },
            draws.filter(|draw| draw.weight > 0.0).collect(),
        )
    }
}

/// Steps that are equal on paper must tie, or rounding would choose their rows' folds.
fn without_noise(step: f64) -> f64 {
    const NOISY_BITS: u32 = 16;
    f64::from_bits((step.to_bits() + (1 << (NOISY_BITS - 1))) >> NOISY_BITS << NOISY_BITS)
}
