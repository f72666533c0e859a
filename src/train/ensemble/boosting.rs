//! Gradient boosting (Friedman 2001) with second-order leaves and an L2 penalty (Chen and Guestrin
//! 2016). Each round fits a tree to the loss's derivatives at the scores so far: one tree for a
//! number or two classes, else one per class.

use std::sync::{Arc, Mutex, PoisonError};

use rayon::prelude::*;

use super::objective::{self, Gradients};
use super::{Combined, OverBudget, Training, monotone};
use crate::data::{Bootstrap, Dataset, Draw, Rows, Schema, Target};
use crate::model::{Member, Predictor, Role, StepReport, Tree};
use crate::plan::{Boosting, Loss};
use crate::predict::Batch;
use crate::train::grow::{Gradient, Grower, StepGrower, Workspace};
use crate::train::prune::sum_reports;

pub(super) fn train(training: Training, boosting: &Boosting) -> Result<Combined, OverBudget> {
    let Training { plan, train, validation, progress, .. } = training;
    let grower = Grower::new(train.data, plan);
    let base = objective::base(train);
    let start =
        |data: &Dataset| base.iter().map(|&score| vec![score; data.len()]).collect::<Vec<_>>();
    let (mut scores, mut held_out_scores) =
        (start(train.data), validation.map_or_else(Vec::new, |rows| start(rows.data)));
    held_out_scores.resize(base.len(), Vec::new());
    let mut booster = Booster {
        training,
        boosting,

        steps: StepGrower::new(&grower, boosting),
        derivatives: Gradients::new(train),
        held_out_derivatives: validation.map(Gradients::new),
        step_schema: Arc::new(Schema {
            target: Target { name: String::new(), classes: None },
            ..(*train.data.schema).clone()
        }),
        idle: Mutex::default(),
    };
    let subsample = (boosting.subsample < 1.0).then(|| Bootstrap::new(train));

    progress.expect(boosting.trees * base.len());
    let (mut members, mut reports, mut nodes) = (Vec::new(), Vec::new(), 0);
    let (mut least_loss, mut rounds_kept) = (f64::INFINITY, 0);
    booster.update(&scores, &held_out_scores);
    for round in 0..boosting.trees {
        let first_stream = round * (base.len() + 1);
        let drawn = subsample
            .as_ref()
            .map(|rows| rows.subsample(boosting.subsample, &mut training.stream(first_stream)));
        let draws = drawn.as_deref().unwrap_or(train.draws);
        let slots = scores.par_iter_mut().zip(&mut held_out_scores).enumerate().with_max_len(1);
        let grown: Vec<_> = slots
            .map(|(slot, (scores, held_out))| {
                booster.add_tree(slot, first_stream + slot + 1, draws, scores, held_out)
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
        link: objective::link(schema),
        loss: plan.loss.clone(),
    };
    Ok(Combined { predictor, pruning, left_out: None })
}

struct Booster<'a> {
    training: Training<'a>,
    boosting: &'a Boosting,

    steps: StepGrower<'a>,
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

    /// Grows and prunes the next tree for one slot, and adds it to the slot's scores.
    fn add_tree(
        &self,
        slot: usize,
        stream: usize,
        draws: &[Draw],
        scores: &mut [f64],
        held_out_scores: &mut [f64],
    ) -> (Tree, Vec<StepReport>) {
        let Training { plan, train, validation, progress, .. } = self.training;
        let idle = || self.idle.lock().unwrap_or_else(PoisonError::into_inner);
        let (mut workspace, mut gradients) = idle().pop().unwrap_or_default();
        workspace.is_one_of_many = train.data.schema.width() > 2;
        self.derivatives.gradients(slot, scores, &mut gradients);
        let grow = |draws: &[Draw], gradients: &mut [Gradient], workspace: &mut Workspace| {
            let rng = &mut self.training.stream(stream);
            self.steps.grow(draws, gradients, rng, workspace)
        };
        let (mut tree, mut reports) = (grow(draws, &mut gradients, &mut workspace), Vec::new());

        if !plan.pruning.is_empty() {
            let held_out =
                validation.zip(self.held_out_derivatives.as_ref()).map(|(rows, derivatives)| {
                    let mut gradients = Vec::new();
                    derivatives.gradients(slot, held_out_scores, &mut gradients);
                    self.as_regression(rows, &gradients)
                });
            let (data, draws) = &self.as_regression(Rows { draws, ..train }, &gradients);
            let validation = held_out.as_ref().map(|(data, draws)| Rows { data, draws });
            let training = Training { train: Rows { data, draws }, validation, ..self.training };
            let regrow =
                |draws: &[Draw]| grow(draws, &mut gradients.clone(), &mut Workspace::default());
            (tree, reports) = training.prune(tree, &plan.pruning, draws, &regrow);
        }
        monotone::enforce(&mut tree, &plan.growing);
        tree.outputs_mut().iter_mut().for_each(|step| *step *= self.boosting.learning_rate);

        if !workspace.add_outputs(&tree, scores) {
            self.add_outputs(&tree, train.data, scores);
        }
        if let Some(rows) = validation {
            self.add_outputs(&tree, rows.data, held_out_scores);
        }
        idle().push((workspace, gradients));
        progress.advance();
        (tree, reports)
    }

    fn add_outputs(&self, tree: &Tree, data: &Dataset, scores: &mut [f64]) {
        let alone = Predictor::single(data.schema.float, tree.clone(), Loss::SquaredError);
        let outputs = Batch::new(&self.step_schema, &alone).dataset(data).outputs;
        scores.iter_mut().zip(outputs).for_each(|(score, output)| *score += output);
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
            draws.collect(),
        )
    }
}

/// Steps that are equal on paper must tie, or rounding would choose their rows' folds.
fn without_noise(step: f64) -> f64 {
    const NOISY_BITS: u32 = 16;
    f64::from_bits((step.to_bits() + (1 << (NOISY_BITS - 1))) >> NOISY_BITS << NOISY_BITS)
}
