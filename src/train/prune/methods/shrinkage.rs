//! What the two shrinkers (Agarwal, Tan, Ronen, Singh and Yu 2022) share: applying a λ, and choosing
//! one by the loss on held-out rows.

use rayon::prelude::*;

use super::outline::Outline;
use super::{hierarchical_shrinkage, leaf_shrinkage};
use crate::data::{Draw, Folds, Rows, Task};
use crate::model::{Selection, Tree};
use crate::plan::PruneStep;
use crate::train::prune::context::{Context, Pruned};
use crate::train::prune::objective::Objective;
use crate::train::prune::routing;
use crate::train::prune::selection::{LossSum, Scores, in_each_fold, winner};

/// The loss is flat near the best λ, so this many held-out rows find it. Further folds are skipped.
const ENOUGH_ROWS: usize = 40_000;

/// The candidates for λ within a power of ten.
const STEPS: [f64; 6] = [1.0, 1.5, 2.0, 3.0, 5.0, 7.0];

/// A smooth loss that has risen for this many candidates in a row is past its least value.
const RISES: usize = 3;

#[derive(Clone, Copy)]
pub(crate) enum Shrinker {
    Hierarchical,
    Leaf,
}

/// The nodes of a tree that some rows reach, and where the rows end.
pub(crate) struct RoutedRows {
    outline: Outline,
    visits: Vec<LeafVisit>,
}

struct LeafVisit {
    draw: u32,
    leaf: u32,
    share: f64,
}

impl Shrinker {
    pub fn of(step: PruneStep) -> Option<Self> {
        match step {
            PruneStep::HierarchicalShrinkage { .. } => Some(Self::Hierarchical),
            PruneStep::LeafShrinkage { .. } => Some(Self::Leaf),
            _ => None,
        }
    }

    pub fn apply(
        self,
        tree: &Tree,
        lambda: Option<f64>,
        fold_count: usize,
        context: Context,
    ) -> Pruned {
        let selection = match lambda {
            None => self.cross_validate(tree, fold_count, context),
            Some(_) => None,
        };
        let chosen = selection.as_ref().map(|selection| winner(selection).parameter);
        let lambda = lambda.or(chosen).unwrap_or_default();
        let mut tree = tree.clone();
        self.shrink(&mut tree, lambda);
        Pruned { selection, ..Pruned::at(tree, "lambda", lambda) }
    }

    fn cross_validate(self, tree: &Tree, count: usize, context: Context) -> Option<Selection> {
        let lambdas = self.candidates(context.train);
        let mut folds = Folds::new(context.train, count, context.plan.seed);
        let (drawn, objective) = (folds.len(), context.objective());
        let mut scored_by =
            format!("{drawn}-fold cross-validated {}", objective.name_of_estimate());
        folds.keep_enough(ENOUGH_ROWS);
        if folds.len() < drawn {
            scored_by += &format!(", on {} of the folds", folds.len());
        }
        let route = |tree: &Tree, rows: Rows| ([RoutedRows::by(tree, rows)], rows.draws.to_vec());
        let routed: Vec<_> = in_each_fold(&folds, context, &route).collect();
        let mut losses: Vec<LossSum> = Vec::new();
        for &lambda in &lambdas {
            let of_folds = routed.par_iter().map(|(fold, draws)| {
                self.score(lambda, fold, Rows { draws, ..context.train }, objective)
            });
            losses.push(of_folds.collect::<Vec<_>>().into_iter().sum());
            let is_rising = |last: &[LossSum; RISES + 1]| last.is_sorted_by(|a, b| a.sum < b.sum);
            if objective.is_smooth() && losses.last_chunk().is_some_and(is_rising) {
                break;
            }
        }
        let draws: Vec<_> = routed.into_iter().flat_map(|(_, draws)| draws).collect();
        let scores = Scores::new(losses, Rows { draws: &draws, ..context.train }, scored_by);
        let leaves = tree.leaf_count();
        (!draws.is_empty())
            .then(|| scores.choose(lambdas.iter().map(|&lambda| (lambda, leaves)), false))
    }

    /// The values of λ to try, ascending. λ is a weight, so they start at the power of ten that is
    /// nearest to a row's mean weight. That is 1, except with frequencies and in boosting.
    pub fn candidates(self, rows: Rows) -> Vec<f64> {
        let weight: f64 = rows.draws.iter().map(|draw| draw.weight).sum();
        let unit = libm::log10(weight / rows.draws.len() as f64).round();
        // At λ = 1, leaf shrinkage already halves what a leaf of one row has learnt.
        let first = if matches!(self, Self::Leaf) { -2 } else { 0 };
        let decade = |power| {
            let power = unit + f64::from(power);
            let scale = libm::exp10(power.abs());
            STEPS.map(|step| if power < 0.0 { step / scale } else { step * scale })
        };
        (first..5).flat_map(decade).collect()
    }

    pub fn shrink(self, tree: &mut Tree, lambda: f64) {
        let shrunk = self.outputs(&Outline::of(tree, 0..tree.len()), lambda);
        let is_share = tree.task() == Task::Classification;
        for (output, shrunk) in tree.outputs_mut().iter_mut().zip(shrunk) {
            // Only rounding can take a mix of shares out of their range.
            *output = if is_share { shrunk.clamp(0.0, 1.0) } else { shrunk };
        }
    }

    fn outputs(self, outline: &Outline, lambda: f64) -> Vec<f64> {
        match self {
            _ if lambda == 0.0 => outline.outputs.clone(),
            Self::Hierarchical => hierarchical_shrinkage::outputs(outline, lambda),
            Self::Leaf => leaf_shrinkage::outputs(outline, lambda),
        }
    }

    /// The loss, at `lambda`, of the mean answer of those `members` that each of `rows` reached.
    pub fn score(
        self,
        lambda: f64,
        members: &[RoutedRows],
        rows: Rows,
        objective: Objective,
    ) -> LossSum {
        let width = rows.data.schema.width();
        let loss = |draw: Draw, answer: &[f64]| {
            LossSum::of(draw.weight, objective.of_estimate(answer, rows.data, draw.row as usize))
        };
        // Where each row ends in one leaf of one tree, there is nothing to average.
        if let [RoutedRows { outline, visits }] = members
            && visits.iter().all(|visit| visit.share == 1.0)
        {
            let outputs = self.outputs(outline, lambda);
            let of_visit = |visit: &LeafVisit| {
                loss(
                    rows.draws[visit.draw as usize],
                    &outputs[visit.leaf as usize * width..][..width],
                )
            };
            return visits.iter().map(of_visit).sum();
        }
        let mut sums = vec![0.0; rows.draws.len() * width];
        let mut votes = vec![0.0; rows.draws.len()];
        for member in members {
            let outputs = self.outputs(&member.outline, lambda);
            for &LeafVisit { draw, leaf, share } in &member.visits {
                votes[draw as usize] += share;
                let sums = &mut sums[draw as usize * width..][..width];
                let output = &outputs[leaf as usize * width..][..width];
                sums.iter_mut().zip(output).for_each(|(sum, part)| *sum += share * part);
            }
        }
        let answers = sums.chunks_exact_mut(width).zip(votes);
        let answered = rows.draws.iter().zip(answers).filter(|(_, (_, votes))| *votes > 0.0);
        let scored = answered.map(|(&draw, (sums, votes))| {
            sums.iter_mut().for_each(|sum| *sum /= votes);
            loss(draw, sums)
        });
        scored.sum()
    }
}

impl RoutedRows {
    pub fn by(tree: &Tree, rows: Rows) -> Self {
        let (mut nodes, mut visits) = (Vec::new(), Vec::with_capacity(rows.draws.len()));
        routing::descend(tree, rows, |node, portions| {
            if tree.is_leaf(node) {
                visits.extend(portions.iter().map(|portion| LeafVisit {
                    draw: portion.draw,
                    leaf: nodes.len() as u32,
                    share: portion.weight / rows.draws[portion.draw as usize].weight,
                }));
            }
            nodes.push(node);
        });
        Self { outline: Outline::of(tree, nodes), visits }
    }

    /// The same, for rows that lie at these `positions` among more rows.
    pub fn among(mut self, positions: &[u32]) -> Self {
        self.visits.iter_mut().for_each(|visit| visit.draw = positions[visit.draw as usize]);
        self
    }
}

/// Those of `rows` that reached some member.
pub(crate) fn answered(members: &[RoutedRows], rows: Rows) -> Vec<Draw> {
    let mut is_answered = vec![false; rows.draws.len()];
    for visit in members.iter().flat_map(|member| &member.visits) {
        is_answered[visit.draw as usize] = true;
    }
    rows.draws.iter().zip(is_answered).filter_map(|(&draw, is)| is.then_some(draw)).collect()
}
