//! The one way to choose from a sequence of candidates: by their loss on held-out rows.

use rayon::prelude::*;

use super::losses::{self, LossSum};
use crate::data::{Folds, Rows};
use crate::model::{Candidate, Selection, Tree};
use crate::train::prune::context::Context;
use crate::train::prune::cuts::at_most;

/// Every candidate's loss on the same held-out rows.
pub(crate) struct Scores {
    sums: Vec<LossSum>,
    weight: f64,
    squared_weights: f64,
    scored_by: String,
}

impl Scores {
    pub fn new(sums: Vec<LossSum>, held_out: Rows, scored_by: String) -> Self {
        let Rows { data, draws } = held_out;
        // A draw that stands for n rows is n observations, each with an nth of its weight.
        let squared_weights = draws.iter().map(|&draw| draw.weight * draw.weight / data.size(draw));
        Self {
            sums,
            weight: draws.iter().map(|draw| draw.weight).sum(),
            squared_weights: squared_weights.sum(),
            scored_by,
        }
    }

    /// On the pruning set, if there is one. `score` is given each node's loss there as a leaf.
    pub fn on_pruning_set(
        tree: &Tree,
        context: Context,
        score: impl FnOnce(&[LossSum]) -> Vec<LossSum>,
    ) -> Option<Self> {
        let (rows, objective) = (context.validation?, context.objective());
        let sums = score(&losses::as_leaves(tree, rows, objective));
        Some(Self::new(sums, rows, format!("{} on the pruning set", objective.name())))
    }

    /// Pooled over `folds`, if there are any. `score` is given a fold's own tree and its held-out
    /// rows.
    pub fn cross_validated(
        folds: &Folds,
        scored_by: &str,
        context: Context,
        score: impl Fn(&Tree, Rows) -> Vec<LossSum> + Sync,
    ) -> Option<Self> {
        let of_fold = |tree: &Tree, held_out: Rows| {
            Self::new(score(tree, held_out), held_out, scored_by.to_owned())
        };
        in_each_fold(folds, context, &of_fold).reduce(Self::pool)
    }

    fn pool(mut self, other: Self) -> Self {
        self.sums.iter_mut().zip(other.sums).for_each(|(sum, loss)| *sum += loss);
        self.weight += other.weight;
        self.squared_weights += other.squared_weights;
        self
    }

    /// Chooses among the candidates' (parameter, leaves): of those with the least loss, or within
    /// one standard error of it, the last with the fewest leaves.
    pub fn choose(
        self,
        candidates: impl IntoIterator<Item = (f64, usize)>,
        one_standard_error: bool,
    ) -> Selection {
        // Unequal weights leave fewer effective rows: (Σw)²/Σw² of them (Kish 1965).
        let per_row = (self.squared_weights / self.weight).sqrt() / self.weight;
        let scored = |((parameter, leaves), loss): (_, &LossSum)| Candidate {
            parameter,
            leaves,
            error: loss.sum.max(0.0) / self.weight,
            standard_error: loss.standard_error(self.weight) * per_row,
        };
        let candidates: Vec<_> = candidates.into_iter().zip(&self.sums).map(scored).collect();
        let smallest_within = |limit: f64| {
            let within =
                (0..candidates.len()).rev().filter(|&k| at_most(candidates[k].error, limit));
            within.min_by_key(|&k| candidates[k].leaves).unwrap_or(0)
        };
        let best =
            smallest_within(candidates.iter().map(|c| c.error).fold(f64::INFINITY, f64::min));
        let Candidate { error, standard_error, .. } = candidates[best];
        let chosen =
            if one_standard_error { smallest_within(error + standard_error) } else { best };
        let kept = worth_recording(candidates.len(), [best, chosen]);
        Selection {
            scored_by: self.scored_by,
            chosen: kept.partition_point(|&k| k < chosen),
            candidates: kept.into_iter().map(|k| candidates[k]).collect(),
        }
    }
}

/// What `action` makes of each fold's own tree and its held-out rows, in the order of the folds.
pub(crate) fn in_each_fold<T: Send>(
    folds: &Folds,
    context: Context,
    action: &(impl Fn(&Tree, Rows) -> T + Sync),
) -> impl Iterator<Item = T> {
    let of_fold = move |fold: usize| {
        let fold = folds.get(fold);
        action(&(context.grow)(&fold.train), Rows { draws: &fold.held_out, ..context.train })
    };
    // Working in batches bounds the number of results in memory.
    let width = rayon::current_num_threads();
    let batches = (0..folds.len()).step_by(width).map(move |at| at..folds.len().min(at + width));
    batches.flat_map(move |batch| batch.into_par_iter().map(of_fold).collect::<Vec<_>>())
}

pub(crate) fn winner(selection: &Selection) -> Candidate {
    selection.candidates[selection.chosen]
}

/// The positions of the candidates to record, in a sequence that ends with its smallest tree. A
/// short sequence is recorded whole. Of a long one, we keep the `marked` positions, their
/// neighbours, and a sample that is denser among the small trees.
fn worth_recording(count: usize, marked: [usize; 2]) -> Vec<usize> {
    const SAMPLE: usize = 40;
    const NEIGHBOURS: usize = 2;
    if count <= SAMPLE {
        return (0..count).collect();
    }
    let from_end = |step| libm::pow(count as f64, step as f64 / SAMPLE as f64).round() as usize;
    let around = |k: usize| k.saturating_sub(NEIGHBOURS)..count.min(k + NEIGHBOURS + 1);
    let sample = (0..=SAMPLE).map(|step| count - from_end(step));
    let mut kept: Vec<_> = sample.chain(marked.into_iter().flat_map(around)).collect();
    kept.sort_unstable();
    kept.dedup();
    kept
}
