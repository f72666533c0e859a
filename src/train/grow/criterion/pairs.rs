//! The criteria that need only two sums: those of numbers, and those of two classes.

use std::f64::consts::LN_2;

use super::classes::Majority;
use super::scorer::{BinScorer, SplitScorer};
use super::x_log_x::XLogX;

/// A criterion on two sums: a number's moments, or the weights of two classes.
pub(crate) trait PairRule: Copy {
    const IS_OF_CLASSES: bool;

    /// The part of the gain that does not depend on the cut.
    fn constant(self, totals: [f64; 2]) -> f64;

    /// The gain as a numerator and a denominator, so that a comparison needs no division.
    fn gain(self, left: [f64; 2], totals: [f64; 2], constant: f64) -> [f64; 2];

    /// A quick test that is false only if the gain is not above `bar`.
    #[inline]
    fn may_beat(self, _left: [f64; 2], _totals: [f64; 2], _bar: f64) -> bool {
        true
    }

    #[inline]
    fn weight(sums: [f64; 2]) -> f64 {
        if Self::IS_OF_CLASSES { sums[0] + sums[1] } else { sums[1] }
    }

    fn value(self, sums: [f64; 2]) -> f64 {
        sums[usize::from(Self::IS_OF_CLASSES)] / Self::weight(sums)
    }
}

/// Squared error, or Gini for two classes, which is twice the squared error of an indicator.
#[derive(Clone, Copy)]
pub(crate) struct Variance<const IS_OF_CLASSES: bool>;

impl<const IS_OF_CLASSES: bool> PairRule for Variance<IS_OF_CLASSES> {
    const IS_OF_CLASSES: bool = IS_OF_CLASSES;

    #[inline]
    fn constant(self, totals: [f64; 2]) -> f64 {
        (if IS_OF_CLASSES { 2.0 } else { 1.0 }) / Self::weight(totals)
    }

    #[inline]
    fn gain(self, left: [f64; 2], totals: [f64; 2], scale: f64) -> [f64; 2] {
        let (contrast, weight) = (left[0] * totals[1] - left[1] * totals[0], Self::weight(left));
        [contrast * contrast * scale, weight * (Self::weight(totals) - weight)]
    }
}

/// A criterion whose gain is purity(left) + purity(right) − purity(both).
pub(crate) trait Purity: Copy {
    const IS_OF_CLASSES: bool;

    fn of(self, sums: [f64; 2]) -> f64;

    /// Added to the weight that a leaf's sum is divided by.
    fn damping(self) -> f64 {
        0.0
    }

    #[inline]
    fn may_gain(self, _left: [f64; 2], _totals: [f64; 2], _bar: f64) -> bool {
        true
    }
}

impl<P: Purity> PairRule for P {
    const IS_OF_CLASSES: bool = P::IS_OF_CLASSES;

    #[inline]
    fn constant(self, totals: [f64; 2]) -> f64 {
        self.of(totals)
    }

    #[inline]
    fn gain(self, left: [f64; 2], totals: [f64; 2], parent: f64) -> [f64; 2] {
        [self.of(left) + self.of([totals[0] - left[0], totals[1] - left[1]]) - parent, 1.0]
    }

    #[inline]
    fn may_beat(self, left: [f64; 2], totals: [f64; 2], bar: f64) -> bool {
        self.may_gain(left, totals, bar)
    }

    fn value(self, sums: [f64; 2]) -> f64 {
        sums[usize::from(P::IS_OF_CLASSES)] / (Self::weight(sums) + self.damping())
    }
}

impl Purity for &XLogX {
    const IS_OF_CLASSES: bool = true;

    #[inline]
    fn of(self, [first, second]: [f64; 2]) -> f64 {
        XLogX::of(self, first) + XLogX::of(self, second) - XLogX::of(self, first + second)
    }

    /// In nats, the gain is at most Pearson's χ².
    #[inline]
    fn may_gain(self, left: [f64; 2], totals: [f64; 2], bar: f64) -> bool {
        let (weight, all) = (left[0] + left[1], totals[0] + totals[1]);
        let contrast = left[0] * totals[1] - left[1] * totals[0];
        let needed = bar.max(0.0) * LN_2 * totals[0] * totals[1] / all;
        contrast * contrast >= needed * weight * (all - weight)
    }
}

/// Boosting's second-order gain, with this L2 penalty.
#[derive(Clone, Copy)]
pub(crate) struct Newton(pub f64);

impl Purity for Newton {
    const IS_OF_CLASSES: bool = false;

    #[inline]
    fn of(self, [sum, weight]: [f64; 2]) -> f64 {
        sum * sum / (weight + self.0)
    }

    fn damping(self) -> f64 {
        self.0
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Poisson {
    /// The node's mean, which keeps the logarithms near 0.
    pub mean: f64,
    /// A side whose sum is no more than this has only zeros, and rounding noise.
    pub least_sum: f64,
}

impl Purity for Poisson {
    const IS_OF_CLASSES: bool = false;

    #[inline]
    fn of(self, [sum, weight]: [f64; 2]) -> f64 {
        if sum > self.least_sum { sum * libm::log(sum / (weight * self.mean)) } else { f64::NAN }
    }
}

pub(crate) struct PairScorer<'a, R> {
    rule: R,
    pairs: &'a [[f64; 2]],
    left: [f64; 2],
    totals: [f64; 2],
    constant: f64,
}

impl<'a, R: PairRule> PairScorer<'a, R> {
    #[inline]
    pub fn new(rule: R, pairs: &'a [[f64; 2]], totals: &[f64]) -> Self {
        let totals = [totals[0], totals[1]];
        Self { rule, pairs, left: [0.0; 2], totals, constant: rule.constant(totals) }
    }

    #[inline]
    fn right(&self) -> [f64; 2] {
        [self.totals[0] - self.left[0], self.totals[1] - self.left[1]]
    }
}

impl<R: PairRule> SplitScorer for PairScorer<'_, R> {
    #[inline]
    fn add_row(&mut self, position: usize) {
        self.add_bin(&self.pairs[position]);
    }

    #[inline]
    fn restart(&mut self) {
        self.left = [0.0; 2];
    }

    #[inline]
    fn drop_left(&mut self) {
        *self = Self::new(self.rule, self.pairs, &self.right());
    }

    #[inline]
    fn gain(&self) -> f64 {
        let [numerator, denominator] = self.rule.gain(self.left, self.totals, self.constant);
        numerator / denominator
    }

    #[inline]
    fn beats(&self, bar: f64) -> bool {
        self.rule.may_beat(self.left, self.totals, bar) && {
            let [numerator, denominator] = self.rule.gain(self.left, self.totals, self.constant);
            numerator > bar * denominator
        }
    }

    #[inline]
    fn weights(&self) -> [f64; 2] {
        [R::weight(self.left), R::weight(self.right())]
    }

    #[inline]
    fn rise(&self, _: usize) -> f64 {
        self.rule.value(self.right()) - self.rule.value(self.left)
    }
}

impl<R: PairRule> BinScorer for PairScorer<'_, R> {
    const STRIDE: Option<usize> = Some(2);

    #[inline]
    fn add_bin(&mut self, sums: &[f64]) {
        self.left = [self.left[0] + sums[0], self.left[1] + sums[1]];
    }
}

impl Purity for Majority {
    const IS_OF_CLASSES: bool = true;

    fn of(self, [first, second]: [f64; 2]) -> f64 {
        first.max(second)
    }
}
