//! The losses that gradient boosting lowers, and the scores of a set of rows under them.

use rayon::prelude::*;

use crate::data::{Dataset, Rows, Schema};
use crate::model::{Link, exp};
use crate::train::grow::{Gradient, Lottery};

/// Rows that one thread takes at a time.
const BLOCK: usize = 8192;
/// Rows that stay in the first-level cache between two loops.
const STRETCH: usize = 512;

/// Keeps a confident row's Newton step finite.
const LEAST_CURVATURE: f64 = 1e-16;

pub(super) fn link(schema: &Schema) -> Link {
    match schema.classes() {
        None => Link::Identity,
        Some([_, _]) => Link::Logistic,
        Some(_) => Link::Softmax,
    }
}

/// The best constant scores: the mean, the log-odds, or the logarithms of the classes' shares.
pub(super) fn base(rows: Rows) -> Vec<f64> {
    let (schema, targets) = (&rows.data.schema, &rows.data.targets);
    let weighted = || rows.draws.iter().map(|draw| (draw.weight, targets[draw.row as usize]));
    let total: f64 = weighted().map(|(weight, _)| weight).sum();
    let log_share = |class: usize| {
        let weight: f64 = weighted()
            .filter(|(_, target)| *target == class as f64)
            .map(|(weight, _)| weight)
            .sum();
        libm::log((weight / total).max(1e-15))
    };
    let base = match link(schema) {
        Link::Logistic => vec![log_share(1) - log_share(0)],
        Link::Softmax => (0..schema.width()).map(log_share).collect(),
        _ => vec![weighted().map(|(weight, target)| weight * target).sum::<f64>() / total],
    };
    base.into_iter().map(|score| schema.float.round(score)).collect()
}

/// A score or a step as training holds it. For classes that is its exponential, the odds, so that
/// a tree multiplies each row's odds by its leaf's, and no row needs an exponential of its own.
pub(super) fn held(link: Link, score: f64) -> f64 {
    if link == Link::Identity { score } else { exp(score.clamp(-300.0, 300.0)) }
}

/// Multiplies two odds. The limits keep any product finite and above 0.
#[inline]
pub(super) fn multiply_odds(odds: f64, factor: f64) -> f64 {
    at_most(at_least(odds * factor, 1e-150), 1e150)
}

/// Which of the rows that the model already gets right a tree grows on.
///
/// A row whose residual r is below [`Self::RESIDUAL`] is drawn with the chance r / `RESIDUAL`, and
/// then counts as if its residual were that. Every sum keeps its expected value, and gains under 2%
/// of the variance that the labels' own noise gives it. With many classes or a rare one, most rows
/// are such rows.
#[derive(Clone, Copy)]
pub(super) struct Thinning<'a> {
    pub blocks: &'a [u32],
    pub lottery: Lottery,
}

impl Thinning<'_> {
    const RESIDUAL: f64 = 1.0 / 64.0;
}

/// The derivatives of the loss on a dataset's rows. Scores are given as [`held`], a list per slot.
pub(super) struct Gradients<'a> {
    data: &'a Dataset,
    link: Link,
    /// For every row of the data: 0 for those that are not in use.
    pub weights: Vec<f64>,
    /// For softmax, each row's summed odds.
    totals: Vec<f64>,
}

impl<'a> Gradients<'a> {
    pub fn new(rows: Rows<'a>) -> Self {
        let mut weights = vec![0.0; rows.data.len()];
        rows.draws.iter().for_each(|draw| weights[draw.row as usize] = draw.weight);
        let link = link(&rows.data.schema);
        Self { data: rows.data, link, totals: vec![0.0; weights.len()], weights }
    }

    /// Takes note of all the scores before a round.
    pub fn update(&mut self, scores: &[Vec<f64>]) {
        if self.link != Link::Softmax {
            return;
        }
        self.totals.par_chunks_mut(BLOCK / 4).enumerate().for_each(|(block, totals)| {
            totals.fill(0.0);
            for odds in scores.iter().map(|odds| &odds[block * (BLOCK / 4)..]) {
                totals.iter_mut().zip(odds).for_each(|(total, odds)| *total += odds);
            }
        });
    }

    /// Writes the gradients of one slot for rows with these `weights`.
    pub fn compute(
        &self,
        slot: usize,
        scores: &[f64],
        weights: &[f64],
        thinning: Option<Thinning>,
        gradients: &mut Vec<Gradient>,
    ) {
        gradients.resize(scores.len(), [0.0; 2]);
        let stretches = gradients.par_chunks_mut(STRETCH).with_min_len(BLOCK / STRETCH);
        stretches.enumerate().for_each(|(index, gradients)| {
            let rows = index * STRETCH..index * STRETCH + gradients.len();
            let [targets, weights, scores, totals] =
                [&self.data.targets, weights, scores, &self.totals].map(|all| &all[rows.clone()]);
            if self.link == Link::Identity {
                for (row, gradient) in gradients.iter_mut().enumerate() {
                    *gradient = [(targets[row] - scores[row]) * weights[row], weights[row]];
                }
                return;
            }
            // Softmax's Hessian is doubled, since the other classes' scores move in the same round.
            let is_softmax = self.link == Link::Softmax;
            let (class, scale) = if is_softmax { (slot as f64, 2.0) } else { (1.0, 1.0) };
            let residuals = &mut [0.0; STRETCH][..gradients.len()];
            for (row, residual) in residuals.iter_mut().enumerate() {
                let total = if is_softmax { totals[row] } else { 1.0 + scores[row] };
                *residual = f64::from(targets[row] == class) - scores[row] / total;
            }
            let of_row = |residual: f64, counted: f64| {
                let rest = at_least(1.0 - residual.abs(), LEAST_CURVATURE);
                [counted.copysign(residual), scale * counted * rest]
            };
            let inputs = gradients.iter_mut().zip(&*residuals).zip(weights);
            let Some(Thinning { blocks, lottery }) = thinning else {
                for ((gradient, &residual), weight) in inputs {
                    *gradient =
                        of_row(residual, at_least(residual.abs(), LEAST_CURVATURE) * weight);
                }
                return;
            };
            for (((gradient, &residual), weight), &block) in inputs.zip(&blocks[rows]) {
                let is_drawn = residual.abs() > lottery.share(block) * Thinning::RESIDUAL;
                let counted = at_least(residual.abs(), Thinning::RESIDUAL) * weight;
                *gradient = of_row(residual, if is_drawn { counted } else { 0.0 });
            }
        });
    }

    /// The summed squared error or log loss, after `update`. A label that training lacked adds nothing.
    pub fn loss(&self, scores: &[Vec<f64>]) -> f64 {
        let of_row = |row: usize, y: f64| match self.link {
            Link::Logistic if y == 1.0 => libm::log1p(scores[0][row].recip()),
            Link::Logistic => libm::log1p(scores[0][row]),
            Link::Softmax => libm::log(self.totals[row] / scores[y as usize][row]),
            _ => (y - scores[0][row]) * (y - scores[0][row]),
        };
        let rows = self.data.targets.iter().zip(&self.weights).enumerate();
        rows.filter(|(_, (y, weight))| **weight > 0.0 && !y.is_nan())
            .map(|(row, (&y, weight))| weight * of_row(row, y))
            .sum()
    }
}

// Unlike `f64::max` and `min`, these are one vector instruction each.
#[inline]
fn at_least(value: f64, least: f64) -> f64 {
    if value > least { value } else { least }
}

#[inline]
fn at_most(value: f64, most: f64) -> f64 {
    if value < most { value } else { most }
}
