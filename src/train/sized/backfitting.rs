//! `method = "backfitting"`: a sum of a few small trees, each regrown in turn against what the
//! others leave unexplained (Friedman and Stuetzle 1981).
//!
//! With more than two classes, each leaf holds a score for every class, so that all the classes
//! share the splits.

use rayon::prelude::*;

use super::examples::Examples;
use super::export::{Encoded, NodeSummary};
use super::features;
use super::scores::{self, Scores, Term};
use super::search::{Change, Limit, Matrix, Rivals, Search, SearchNode};
use crate::data::{Folds, Rows, Task};
use crate::model::{Link, Member, Predictor, Role, Tree};
use crate::plan::{Backfitting, Criterion, Effort, Plan};
use crate::predict::Batch;
use crate::train::monotone;
use crate::train::progress::Progress;
use crate::train::training::Training;

/// What one pass over the trees does to each.
#[derive(Clone, Copy, PartialEq)]
enum Sweep {
    /// Grows it, and adds half of it, as boosting would.
    Boost,
    /// Replaces it by the better of itself, refitted, and a fresh greedy tree.
    Regrow,
    /// The same, but improves the fresh tree by lookahead.
    LookAhead,
    /// Only fits its leaves again.
    Leaves,
}

fn sweeps(effort: Effort) -> &'static [Sweep] {
    use Sweep::{Boost, Leaves, LookAhead, Regrow};
    match effort {
        Effort::Draft => &[Boost, Regrow, Regrow, Leaves],
        Effort::Full => &[
            Boost, Regrow, LookAhead, Regrow, LookAhead, Regrow, LookAhead, Regrow, LookAhead,
            Regrow, Leaves, Leaves,
        ],
    }
}

/// The splits are chosen under this share of the penalty on the leaves.
const SPLIT_L2_SHARE: f64 = 0.2;

pub(crate) fn train(training: Training, backfitting: &Backfitting) -> Predictor {
    let Training { plan, train, progress, .. } = training;
    let Backfitting { trees, l2, effort } = *backfitting;
    let sweeps = sweeps(effort);
    progress.expect(trees * sweeps.len());
    let l2 = l2.unwrap_or_else(|| choose_l2(plan, train, trees));
    fit(plan, train, trees, l2, sweeps, progress)
}

/// The candidate with the least squared error or Brier score on a held-out quarter of the rows.
fn choose_l2(plan: &Plan, rows: Rows, trees: usize) -> f64 {
    let candidates = Backfitting::l2_candidates(&rows.data.schema);
    let folds = Folds::new(rows, 4, plan.seed);
    let Some(fold) = folds.len().checked_sub(1).map(|last| folds.get(last)) else {
        return candidates[candidates.len() / 2];
    };
    let held_out = Examples::new(Rows { draws: &fold.held_out, ..rows });
    let error = |&l2: &f64| {
        let train = Rows { draws: &fold.train, ..rows };
        let predictor = fit(plan, train, trees, l2, sweeps(Effort::Draft), &Progress::default());
        let batch = Batch::new(held_out.schema(), &predictor);
        let mut outputs =
            batch.cells(held_out.len(), |row, column| held_out.cell(row, column)).outputs;
        let rows = outputs.chunks_exact_mut(held_out.schema().width()).enumerate();
        let errors = rows.map(|(row, output)| {
            held_out.add_answer(row, -1.0, output);
            held_out.weights[row] * output.iter().map(|miss| miss * miss).sum::<f64>()
        });
        (errors.sum::<f64>(), l2)
    };
    let errors: Vec<_> = candidates.par_iter().map(error).collect();
    errors.into_iter().min_by(|a, b| a.0.total_cmp(&b.0)).map_or(candidates[0], |(_, l2)| l2)
}

fn fit(
    plan: &Plan,
    rows: Rows,
    trees: usize,
    l2: f64,
    sweeps: &[Sweep],
    progress: &Progress,
) -> Predictor {
    let examples = Examples::new(rows);
    let (sources, features) = features::encode(&examples, plan);
    let encoded = Encoded {
        examples: &examples,
        sources,
        matrix: Matrix::new(features),
        rows: examples.len(),
    };
    let mut fitter =
        Backfitter { plan, encoded: &encoded, scores: scores::constant(&examples), l2 };
    let mut members = vec![(SearchNode::default(), vec![0.0; fitter.scores.base().len()]); trees];
    for &sweep in sweeps {
        if sweep == Sweep::Regrow {
            merge_twins(&mut members);
        }
        for (tree, values) in &mut members {
            fitter.visit(tree, values, sweep);
            progress.advance();
        }
    }

    let (float, link) = (examples.schema().float, fitter.scores.link());
    let role = if link == Link::Softmax { Role::Answer } else { Role::Score(0) };
    let members = members
        .into_iter()
        .map(|(tree, values)| Member { tree: fitter.finish(&tree, values), role })
        .collect();
    let base = fitter.scores.base().iter().map(|&score| float.round(score)).collect();
    Predictor { float, base, members, scale: 1.0, link, loss: plan.loss.clone(), decision: None }
}

/// Moves the values of a tree into an earlier one that has the same splits, which changes no answer.
/// Otherwise each would be needed for its part of the step, and neither could be put to better use.
fn merge_twins(members: &mut [(SearchNode, Vec<f64>)]) {
    for later in 1..members.len() {
        let (earlier, [(tree, values), ..]) = members.split_at_mut(later) else { continue };
        if let Some((_, sums)) = earlier.iter_mut().find(|(twin, _)| twin.has_splits_of(tree)) {
            sums.iter_mut().zip(values).for_each(|(sum, value)| *sum += std::mem::take(value));
        }
    }
}

struct Backfitter<'a> {
    plan: &'a Plan,
    encoded: &'a Encoded<'a>,
    scores: Box<dyn Scores + 'a>,
    l2: f64,
}

impl Backfitter<'_> {
    /// Fits one tree, and its leaves' values, to what the others leave.
    fn visit(&mut self, tree: &mut SearchNode, values: &mut Vec<f64>, sweep: Sweep) {
        let term = Term { leaf_of_row: self.leaf_of_row(tree), values: std::mem::take(values) };
        let leaf_of_row = if sweep == Sweep::Leaves {
            term.leaf_of_row.clone()
        } else {
            *tree = self.regrow(tree, &term, sweep);
            self.leaf_of_row(tree)
        };
        let mut fitted = self.fit_leaves(tree, leaf_of_row, &term);
        if sweep == Sweep::Boost {
            fitted.values.iter_mut().for_each(|value| *value *= 0.5);
        }
        self.scores.replace(&term, &fitted);
        *values = fitted.values;
    }

    fn regrow(&self, tree: &SearchNode, term: &Term, sweep: Sweep) -> SearchNode {
        let stop = &self.plan.growing.stop;
        let l2 = SPLIT_L2_SHARE * self.l2;
        let (targets, limit) = (self.scores.targets(term, l2), Limit::of(stop));
        let search = Search::new(&self.encoded.matrix, &targets, stop, 1.0);
        let rows = search.all_rows();
        let mut fresh = search.grow(&SearchNode::default(), &rows, limit);
        if sweep == Sweep::LookAhead {
            search.look_ahead(&mut fresh, &mut rows.clone(), limit, Rivals::QUICK);
            fresh = search.refit(&fresh, &rows, Change::Threshold);
        }
        if sweep != Sweep::Boost {
            let mut refitted = search.refit(tree, &rows, Change::Threshold);
            if refitted.leaf_count() < limit.most_leaves() {
                refitted = search.grow(&refitted, &rows, limit);
            }
            search.keep_better(&mut fresh, refitted);
        }
        fresh
    }

    fn leaf_of_row(&self, tree: &SearchNode) -> Vec<u32> {
        let mut rows: Vec<u32> = (0..self.encoded.rows as u32).collect();
        let mut leaf_of_row = vec![0; rows.len()];
        for (leaf, rows) in (0..).zip(self.encoded.matrix.rows_by_leaf(tree, &mut rows)) {
            rows.iter().for_each(|&row| leaf_of_row[row as usize] = leaf);
        }
        leaf_of_row
    }

    /// `tree` with the values that a Newton step from `from` gives its leaves.
    fn fit_leaves(&self, tree: &SearchNode, leaf_of_row: Vec<u32>, from: &Term) -> Term {
        let sums = self.scores.sums(from, &leaf_of_row, tree.leaf_count());
        let values = sums.iter().map(|sums| sums.value(self.scores.link(), self.l2)).collect();
        let mut term = Term { leaf_of_row, values };
        // Clamping now lets the other trees make up for it.
        if !self.plan.growing.monotone.is_empty() {
            let (clamped, first_rows) =
                self.export(tree, &term, self.scores.partial_residuals(&term));
            for leaf in clamped.leaves() {
                let own = term.leaf_of_row[first_rows[leaf] as usize] as usize;
                term.values[own] = clamped.output(leaf)[0] / self.scores.unit();
            }
        }
        term
    }

    fn finish(&self, tree: &SearchNode, values: Vec<f64>) -> Tree {
        let term = Term { leaf_of_row: self.leaf_of_row(tree), values };
        self.export(tree, &term, self.scores.partial_residuals(&term)).0
    }

    /// The model's tree, and the first row in each of its nodes. A tree of one score is a
    /// regression tree on `residuals`. A tree of vectors counts the classes.
    fn export(
        &self,
        tree: &SearchNode,
        term: &Term,
        residuals: Option<Vec<f64>>,
    ) -> (Tree, Vec<u32>) {
        let (examples, width, unit) =
            (self.encoded.examples, self.scores.base().len(), self.scores.unit());
        let task = if residuals.is_none() { Task::Classification } else { Task::Regression };
        let mut first_rows = Vec::new();
        let mut tree = self.encoded.export(tree, task, |rows| {
            first_rows.push(rows[0]);
            let output: Vec<_> =
                mean_values(examples, term, width, rows).iter().map(|it| it * unit).collect();
            let (stats, totals) = match &residuals {
                None => examples.summarise(rows, Criterion::Gini, &self.plan.loss),
                Some(residuals) => {
                    (examples.of_numbers(rows, |row| residuals[row]).0, output.clone())
                }
            };
            NodeSummary { stats, totals, output }
        });
        monotone::enforce(&mut tree, &self.plan.growing);
        (tree, first_rows)
    }
}

/// The weighted mean of the values that `term` gives `rows`. For one leaf's rows, it is exact.
fn mean_values(examples: &Examples, term: &Term, width: usize, rows: &[u32]) -> Vec<f64> {
    let mut weights = vec![0.0; term.values.len() / width];
    rows.iter().for_each(|&row| {
        weights[term.leaf_of_row[row as usize] as usize] += examples.weights[row as usize]
    });
    let (total, mut mean) = (weights.iter().sum::<f64>(), vec![0.0; width]);
    for (weight, values) in
        weights.iter().zip(term.values.chunks_exact(width)).filter(|(weight, _)| **weight > 0.0)
    {
        mean.iter_mut().zip(values).for_each(|(mean, value)| *mean += weight / total * value);
    }
    mean
}
