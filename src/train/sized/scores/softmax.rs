//! A score for each of several classes, under log loss.
//!
//! Each row keeps its probabilities. Changing a tree then takes multiplications for each row, and
//! exponentials only for each leaf.

use super::term::{NewtonSums, Scores, Term, log_share};
use crate::model::{Link, exp};
use crate::train::sized::examples::Examples;
use crate::train::sized::search::{Score, Targets};

/// Four classes, which one vector instruction handles.
type Four = [f32; 4];

/// The search sees a class with less probability than this in only a matching share of the rows,
/// and there as if it had this much. The sums stay unbiased, and a row touches few classes.
const SMALL: f32 = 0.25;

/// No probability falls below this, so that it can always recover.
const LEAST_SHARE: f32 = 1e-20;

/// Sums in single precision move to double precision after this many rows.
const BLOCK: usize = 4096;

pub(super) struct Softmax<'a> {
    examples: &'a Examples<'a>,
    base: Vec<f64>,
    /// How many `Four`s a row has. The last is padded with classes that stay at the least share.
    stride: usize,
    shares: Vec<Four>,
    /// Counts the changes, so that each tree sees other rows' small classes.
    changes: u32,
}

impl<'a> Softmax<'a> {
    pub fn new(examples: &'a Examples<'a>) -> Self {
        let shares = examples.mean_answer();
        let base = shares.iter().copied().map(log_share).collect();
        let mut scores = Self {
            examples,
            base,
            stride: shares.len().div_ceil(4),
            shares: Vec::new(),
            changes: 0,
        };
        scores.shares = scores.padded(&scores.base, exp).repeat(examples.len());
        scores
    }

    /// A function of each leaf's values, in the layout of `shares`.
    fn padded(&self, values: &[f64], function: impl Fn(f64) -> f64) -> Vec<Four> {
        let fours = values.chunks(self.base.len()).flat_map(|values| values.chunks(4));
        let lane = |four: &[f64], lane| four.get(lane).map_or(0.0, |&value| function(value) as f32);
        fours.map(|four| std::array::from_fn(|at| lane(four, at))).collect()
    }
}

impl Scores for Softmax<'_> {
    fn link(&self) -> Link {
        Link::Softmax
    }

    fn base(&self) -> &[f64] {
        &self.base
    }

    fn targets(&self, term: &Term, l2: f64) -> Targets {
        /// 2³² over the golden ratio, whose multiples are spread evenly.
        const GOLDEN: u32 = 0x9E37_79B9;
        let (examples, width) = (self.examples, self.base.len());
        let largest = term.values.iter().fold(0.0, |largest, value| value.abs().max(largest));
        let bound = examples.total_size * (1.0 + largest);
        let mut targets =
            Targets::new(Score::VectorNewton { l2 }, 2 * width, bound, examples.total_size);
        let (mut spread, mut kept) =
            (self.changes.wrapping_mul(GOLDEN).rotate_left(16), vec![0; width + 1]);
        for (row, shares) in self.shares.chunks_exact(self.stride).enumerate() {
            spread = spread.wrapping_add(GOLDEN);
            let threshold = SMALL * (spread as f32 / u32::MAX as f32);
            let (shares, own) = (&shares.as_flattened()[..width], examples.target(row) as usize);
            let mut count = 0;
            for (class, &share) in shares.iter().enumerate() {
                kept[count] = class;
                count += usize::from(share > threshold);
            }
            kept[count] = own;
            count += usize::from(shares[own] <= threshold);

            let (weight, values) =
                (examples.weights[row], &term.values[term.leaf_of_row[row] as usize * width..]);
            let pairs = kept[..count].iter().map(|&class| {
                let seen =
                    f64::from(if class == own { shares[class] } else { shares[class].max(SMALL) });
                let hessian = weight * seen * f64::from(1.0 - shares[class]).max(0.0);
                (
                    class,
                    [weight * (f64::from(class == own) - seen) + hessian * values[class], hessian],
                )
            });
            targets.push_pairs(examples.size(row), weight, pairs);
        }
        targets
    }

    fn sums(&self, term: &Term, leaf_of_row: &[u32], leaves: usize) -> Vec<NewtonSums> {
        let (examples, width, stride) = (self.examples, self.base.len(), self.stride);
        let values = self.padded(&term.values, |value| value);
        let mut sums = vec![NewtonSums::default(); leaves * width];
        for (first, block) in (0..).step_by(BLOCK).zip(self.shares.chunks(BLOCK * stride)) {
            let mut partial = vec![[[0.0_f32; 4]; 3]; leaves * stride];
            for (row, shares) in (first..).zip(block.chunks_exact(stride)) {
                let (leaf, weight) = (leaf_of_row[row] as usize, examples.weights[row]);
                sums[leaf * width + examples.target(row) as usize].gradient += weight;
                let classes = shares.iter().zip(&values[term.leaf_of_row[row] as usize * stride..]);
                for (partial, (&shares, &values)) in
                    partial[leaf * stride..].iter_mut().zip(classes)
                {
                    let expected = shares.map(|share| weight as f32 * share);
                    let hessians =
                        each(expected, shares, |expected, share| expected * (1.0 - share));
                    let parts = [
                        expected,
                        hessians,
                        each(hessians, values, |hessian, value| hessian * value),
                    ];
                    *partial =
                        [0, 1, 2].map(|sum| each(partial[sum], parts[sum], |sum, part| sum + part));
                }
            }
            for (sums, partial) in sums.chunks_exact_mut(width).zip(partial.chunks_exact(stride)) {
                for (class, sums) in sums.iter_mut().enumerate() {
                    let [expected, hessian, held] =
                        partial[class / 4].map(|four| f64::from(four[class % 4]));
                    sums.gradient -= expected;
                    sums.hessian += hessian;
                    sums.held += held;
                }
            }
        }
        sums
    }

    fn replace(&mut self, term: &Term, by: &Term) {
        let (out, into) =
            (self.padded(&term.values, |value| exp(-value)), self.padded(&by.values, exp));
        let leaves = term.leaf_of_row.iter().zip(&by.leaf_of_row);
        for (shares, (&old, &new)) in self.shares.chunks_exact_mut(self.stride).zip(leaves) {
            let factors =
                out[old as usize * self.stride..].iter().zip(&into[new as usize * self.stride..]);
            let mut totals = [0.0; 4];
            for (odds, (&out, &into)) in shares.iter_mut().zip(factors) {
                *odds = each(*odds, each(out, into, |out, into| out * into), |odds, factor| {
                    odds * factor
                });
                totals = each(totals, *odds, |total, odds| total + odds);
            }
            let scale = 1.0 / totals.iter().sum::<f32>();
            let share =
                |odds: f32| if odds * scale > LEAST_SHARE { odds * scale } else { LEAST_SHARE };
            shares.iter_mut().for_each(|odds| *odds = odds.map(share));
        }
        self.changes += 1;
    }

    fn partial_residuals(&self, _: &Term) -> Option<Vec<f64>> {
        None
    }
}

#[inline(always)]
fn each(a: Four, b: Four, function: impl Fn(f32, f32) -> f32) -> Four {
    [function(a[0], b[0]), function(a[1], b[1]), function(a[2], b[2]), function(a[3], b[3])]
}
