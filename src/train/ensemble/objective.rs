//! The losses that gradient boosting lowers, and the scores of a set of rows under them.

use rayon::prelude::*;

use crate::data::{Dataset, Rows, Schema};
use crate::model::{Link, exp};
use crate::train::grow::Gradient;

/// Rows that one thread takes at a time.
const BLOCK: usize = 8192;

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

/// The derivatives of the loss on a dataset's rows.
pub(super) struct Gradients<'a> {
    pub data: &'a Dataset,
    link: Link,
    /// For every row of the data: 0 for those that are not in use.
    weights: Vec<f64>,
    /// For softmax, each row's ln Σ exp(score).
    log_totals: Vec<f64>,
}

impl<'a> Gradients<'a> {
    pub fn new(rows: Rows<'a>) -> Self {
        let mut weights = vec![0.0; rows.data.len()];
        rows.draws.iter().for_each(|draw| weights[draw.row as usize] = draw.weight);
        Self {
            data: rows.data,
            link: link(&rows.data.schema),
            log_totals: vec![0.0; weights.len()],
            weights,
        }
    }

    /// Takes note of all the scores, one list per slot, before a round.
    pub fn update(&mut self, scores: &[Vec<f64>]) {
        if self.link != Link::Softmax {
            return;
        }
        self.log_totals.par_chunks_mut(BLOCK / 8).enumerate().for_each(|(block, log_totals)| {
            let blocks = || scores.iter().map(|scores| &scores[block * (BLOCK / 8)..]);
            let (mut greatest, mut totals) =
                (vec![f64::MIN; log_totals.len()], vec![0.0; log_totals.len()]);
            blocks().for_each(|scores| {
                greatest.iter_mut().zip(scores).for_each(|(top, &score)| *top = top.max(score))
            });
            for scores in blocks() {
                totals
                    .iter_mut()
                    .zip(scores)
                    .zip(&greatest)
                    .for_each(|((total, score), top)| *total += exp(score - top));
            }
            log_totals
                .iter_mut()
                .zip(totals)
                .zip(greatest)
                .for_each(|((log, total), top)| *log = top + libm::log(total));
        });
    }

    pub fn gradients(&self, slot: usize, scores: &[f64], gradients: &mut Vec<Gradient>) {
        let of_class = |is_it: bool, p: f64, scale: f64| {
            [f64::from(is_it) - p, (scale * p * (1.0 - p)).max(LEAST_CURVATURE)]
        };
        gradients.resize(scores.len(), [0.0; 2]);
        match self.link {
            Link::Logistic => self.each(scores, gradients, |y, score, _| {
                of_class(y == 1.0, 1.0 / (1.0 + exp(-score)), 1.0)
            }),
            // Doubled, since the other classes' scores move in the same round.
            Link::Softmax => self.each(scores, gradients, |y, score, log| {
                of_class(y == slot as f64, exp(score - log), 2.0)
            }),
            _ => self.each(scores, gradients, |y, score, _| [y - score, 1.0]),
        }
    }

    fn each(
        &self,
        scores: &[f64],
        gradients: &mut [Gradient],
        of: impl Fn(f64, f64, f64) -> Gradient + Sync,
    ) {
        gradients.par_chunks_mut(BLOCK).enumerate().for_each(|(block, gradients)| {
            let [targets, weights, scores, logs] =
                [&self.data.targets, &self.weights, scores, &self.log_totals]
                    .map(|all| &all[block * BLOCK..][..gradients.len()]);
            for (row, gradient) in gradients.iter_mut().enumerate() {
                *gradient =
                    of(targets[row], scores[row], logs[row]).map(|part| part * weights[row]);
            }
        });
    }

    /// The summed squared error or log loss, after `update`. A label that training lacked adds nothing.
    pub fn loss(&self, scores: &[Vec<f64>]) -> f64 {
        let of_row = |row: usize, y: f64| match self.link {
            Link::Logistic => {
                let margin = scores[0][row] * (1.0 - 2.0 * y);
                margin.max(0.0) + libm::log1p(exp(-margin.abs()))
            }
            Link::Softmax => self.log_totals[row] - scores[y as usize][row],
            _ => (y - scores[0][row]) * (y - scores[0][row]),
        };
        let rows = self.data.targets.iter().zip(&self.weights).enumerate();
        rows.filter(|(_, (y, weight))| **weight > 0.0 && !y.is_nan())
            .map(|(row, (&y, weight))| weight * of_row(row, y))
            .sum()
    }
}
