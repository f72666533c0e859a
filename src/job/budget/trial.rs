//! Trains drafts of the candidates, and scores them on held-out training rows.

use rayon::prelude::*;

use super::candidate::Candidate;
use super::size::least_size;
use crate::data::{Dataset, Draw, Folds, Rows, Task};
use crate::eval::metrics;
use crate::model::Size;
use crate::plan::{Effort, Loss, Metric, Plan};
use crate::predict::Batch;
use crate::spec::Job;
use crate::train::fit::{Progress, class_weighted, fit};

const FOLDS: usize = 4;
/// Folds are used until they have held out this many rows.
const ENOUGH_ROWS: usize = 1_500;
/// A draft trains on no more rows than this, and is scored on no more.
const MOST_ROWS: usize = 100_000;

/// A candidate, and how its drafts did.
#[derive(Clone)]
pub(super) struct Trial<'a> {
    pub candidate: Candidate<'a>,
    pub trees: usize,
    pub size: Size,
    /// The mean over the folds of each of the judge's metrics.
    pub scores: Vec<f64>,
    /// What decides between trials. Lower is better.
    pub loss: f64,
}

pub(super) struct Judge<'a> {
    job: &'a Job,
    /// Each fold's training and held-out rows.
    folds: Vec<[Dataset; 2]>,
    /// Their sum decides. Accuracy alone is noisy, and blind to progress on a rare class.
    pub metrics: &'static [Metric],
    progress: &'a Progress,
}

impl<'a> Judge<'a> {
    /// None if the rows are too few to hold any out.
    pub fn new(job: &'a Job, progress: &'a Progress) -> Option<Self> {
        // One wild target would otherwise decide between the drafts.
        let (data, plan) = (&*job.train.winsorised(), &job.plan);
        let draws = data.draws();
        let mut folds = Folds::new(Rows { data, draws: &draws }, FOLDS, plan.seed);
        folds.keep_enough(ENOUGH_ROWS);
        let copy = |draws: &[Draw]| {
            let rows = draws.iter().map(|draw| draw.row).step_by(draws.len().div_ceil(MOST_ROWS));
            data.select(&rows.collect::<Vec<_>>())
        };
        let folds: Vec<_> = (0..folds.len())
            .map(|fold| folds.get(fold))
            .map(|fold| {
                [copy(&fold.train), class_weighted(copy(&fold.held_out), &plan.class_weight)]
            })
            .collect();
        let metrics: &[_] = match data.schema.task() {
            Task::Regression => &[Metric::Rmse],
            _ if data.schema.is_choice() || matches!(plan.loss, Loss::Cost(_)) => &[Metric::Cost],
            _ if job.decision.is_some() => &[Metric::Brier],
            Task::Classification => &[Metric::Accuracy, Metric::Brier],
        };
        (!folds.is_empty()).then_some(Self { job, folds, metrics, progress })
    }

    /// Tries `candidate`, resized so that it about fills `flash`, if that is given.
    pub fn try_filling<'c>(
        &self,
        mut candidate: Candidate<'c>,
        flash: Option<usize>,
        most_nodes: usize,
    ) -> Trial<'c> {
        const MOST_RESIZES: usize = 2;
        let mut first = self.draft(&candidate.plan(Effort::Draft), 0);
        for _ in 0..MOST_RESIZES {
            let Some((flash, used)) = flash.zip(first.size.flash) else { break };
            // A model that leaves many of its nodes unused would not grow with more.
            let can_grow =
                candidate.nodes < most_nodes && 4 * first.size.nodes >= 3 * candidate.nodes;
            if used <= flash + flash / 32 && (used >= flash - flash / 8 || !can_grow) {
                break;
            }
            let filling = candidate.filling(first.size, flash);
            candidate = filling.with_nodes(filling.nodes.min(most_nodes));
            first = self.draft(&candidate.plan(Effort::Draft), 0);
        }
        let plan = candidate.plan(Effort::Draft);
        let others: Vec<_> =
            (1..self.folds.len()).into_par_iter().map(|fold| self.draft(&plan, fold)).collect();
        let mean = |metric: usize| {
            others.iter().chain([&first]).map(|draft| draft.scores[metric]).sum::<f64>()
                / self.folds.len() as f64
        };
        let scores: Vec<_> = (0..self.metrics.len()).map(mean).collect();
        let loss =
            self.metrics.iter().zip(&scores).map(|(metric, &score)| metric.as_loss(score)).sum();
        Trial { candidate, trees: first.trees, size: first.size, scores, loss }
    }

    fn draft(&self, plan: &Plan, fold: usize) -> Draft {
        let [train, held_out] = &self.folds[fold];
        self.progress.expect(1);
        let predictor =
            fit(plan, train, self.job.validation.as_ref(), &Progress::default()).predictor;
        let measured = metrics::measure(&Batch::new(&train.schema, &predictor), held_out);
        self.progress.advance();
        Draft {
            trees: predictor.members.len(),
            size: least_size(self.job, &predictor),
            scores: self
                .metrics
                .iter()
                .map(|&metric| measured.value(metric).unwrap_or(0.0))
                .collect(),
        }
    }
}

/// One candidate on one fold.
struct Draft {
    trees: usize,
    size: Size,
    scores: Vec<f64>,
}
