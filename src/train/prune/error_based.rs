//! Error-based pruning (Quinlan 1993), with the approximations and margins of Weka's J48. A leaf is
//! charged the upper confidence limit of its errors, and a subtree the sum over its leaves.
//!
//! With costs, the errors beyond those seen have the price of the leaf's typical miprice.

use super::tally::{self, Tally};
use super::{Context, graft};
use crate::model::Tree;
use crate::plan::Loss;

/// In errors: a subtree must save more than this on the training rows to be considered at all.
const LEAST_SAVING: f64 = 0.001;

/// In errors: a smaller tree wins even if it is charged this much more.
const MARGIN: f64 = 0.1;

pub(super) fn prune(tree: &Tree, confidence: f64, graft: bool, context: Context) -> Tree {
    let charges = Charges::new(tree, confidence, context.loss());
    let useful = charges.without_useless_splits(tree);
    if graft {
        graft::prune(&useful, &charges, context)
    } else {
        cut_bottom_up(&useful, charges.margin(), |node| charges.of_leaf(useful.totals(node)))
    }
}

/// Cuts each node whose `charge` is within `margin` of that of what is left of its subtree.
fn cut_bottom_up(tree: &Tree, margin: f64, charge: impl Fn(usize) -> f64) -> Tree {
    let is_cut = super::cuts_where(tree, charge, |as_leaf, below| as_leaf <= below + margin);
    tree.pruned(|node| is_cut[node])
}

pub(super) struct Charges<'a> {
    loss: &'a Loss,
    prices: Vec<f64>,
    /// The mean price of an error.
    unit: f64,
    log_confidence: f64,
    z: f64,
}

impl<'a> Charges<'a> {
    pub fn new(tree: &Tree, confidence: f64, loss: &'a Loss) -> Self {
        let prices = tally::prices(tree, loss);
        Self {
            loss,
            unit: prices.iter().sum::<f64>() / prices.len() as f64,
            prices,
            log_confidence: libm::log(confidence),
            z: normal_point_above(confidence),
        }
    }

    pub fn without_useless_splits(&self, tree: &Tree) -> Tree {
        cut_bottom_up(tree, LEAST_SAVING * self.unit, |node| tree.stats(node).error)
    }

    pub fn margin(&self) -> f64 {
        MARGIN * self.unit
    }

    pub fn of_leaf(&self, class_weights: &[f64]) -> f64 {
        let answer = self.loss.decide(class_weights);
        let weight: f64 = class_weights.iter().sum();
        let errors = weight - class_weights[answer];
        let limit = self.upper_limit(weight, errors);
        match self.loss {
            Loss::Cost(_) => {
                let seen = Tally::of_answer(answer, class_weights, self.loss).sum;
                seen + self.prices[answer] * (limit - errors)
            }
            _ => limit,
        }
    }

    /// The most errors that `n` rows plausibly make, given that they made `e`.
    fn upper_limit(&self, n: f64, e: f64) -> f64 {
        if n <= 0.0 {
            return 0.0;
        }
        if e >= 1.0 {
            return self.wilson_limit(n, e);
        }
        let without_errors = -n * libm::expm1(self.log_confidence / n);
        if e > 0.0 {
            without_errors + e * (self.wilson_limit(n, 1.0) - without_errors)
        } else {
            without_errors
        }
    }

    /// Wilson's score limit, with a continuity correction.
    fn wilson_limit(&self, n: f64, e: f64) -> f64 {
        if e + 0.5 >= n {
            return n;
        }
        let (seen, z) = (e + 0.5, self.z);
        let spread = z * (seen * (n - seen) / n + z * z / 4.0).sqrt();
        n * (seen + z * z / 2.0 + spread) / (n + z * z)
    }
}

/// The z that a standard normal exceeds with this `probability`, by bisection.
fn normal_point_above(probability: f64) -> f64 {
    let (mut low, mut high) = (-40.0, 40.0);
    for _ in 0..64 {
        let middle = f64::midpoint(low, high);
        let tail = libm::erfc(middle / std::f64::consts::SQRT_2) / 2.0;
        *(if tail > probability { &mut low } else { &mut high }) = middle;
    }
    low
}
