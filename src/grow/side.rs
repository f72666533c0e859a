//! The criteria, as running sums: rows or bins move to the left side one by one, and the gain
//! W·I − W_L·I_L − W_R·I_R is at hand after each.

use std::f64::consts::LN_2;

use super::samples::Sample;
use super::x_log_x::XLogX;

pub(super) trait Side {
    /// Moves the node's sample at `position` to the left.
    fn add_row(&mut self, position: usize);

    /// Moves everything back to the right.
    fn restart(&mut self);

    /// Leaves the rows now on the left out of all further sums.
    fn drop_left(&mut self);

    fn gain(&self) -> f64;

    /// Whether the gain is above `bar`, give or take rounding.
    #[inline]
    fn beats(&self, bar: f64) -> bool {
        self.gain() > bar
    }

    /// Of the left and the right.
    fn weights(&self) -> [f64; 2];

    /// How far the right's value, or its second class's share, is above the left's.
    fn rise(&self) -> f64;
}

/// A side that needs only the sums of the rows that move.
pub(super) trait BinSide: Side {
    /// How many sums a bin has, if that is fixed.
    const STRIDE: Option<usize> = None;

    fn add_bin(&mut self, sums: &[f64]);
}

/// A criterion on two sums: a number's moments, or the weights of two classes.
pub(super) trait PairRule: Copy {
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
pub(super) struct Variance<const IS_OF_CLASSES: bool>;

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
pub(super) trait Purity: Copy {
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
pub(super) struct Newton(pub f64);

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
pub(super) struct Poisson {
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

pub(super) struct PairSide<'a, R> {
    rule: R,
    pairs: &'a [[f64; 2]],
    left: [f64; 2],
    totals: [f64; 2],
    constant: f64,
}

impl<'a, R: PairRule> PairSide<'a, R> {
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

impl<R: PairRule> Side for PairSide<'_, R> {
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
    fn rise(&self) -> f64 {
        self.rule.value(self.right()) - self.rule.value(self.left)
    }
}

impl<R: PairRule> BinSide for PairSide<'_, R> {
    const STRIDE: Option<usize> = Some(2);

    #[inline]
    fn add_bin(&mut self, sums: &[f64]) {
        self.left = [self.left[0] + sums[0], self.left[1] + sums[1]];
    }
}

/// A criterion on any number of classes, built from a sum of one term per class.
pub(super) trait ClassRule: Copy {
    fn term(self, class_weight: f64) -> f64;

    /// −W·I, up to a multiple of W.
    fn purity(self, terms: f64, weight: f64, class_weights: impl Iterator<Item = f64>) -> f64;
}

#[derive(Clone, Copy)]
pub(super) struct Gini;

impl ClassRule for Gini {
    #[inline]
    fn term(self, class_weight: f64) -> f64 {
        class_weight * class_weight
    }

    #[inline]
    fn purity(self, terms: f64, weight: f64, _: impl Iterator<Item = f64>) -> f64 {
        terms / weight
    }
}

impl ClassRule for &XLogX {
    #[inline]
    fn term(self, class_weight: f64) -> f64 {
        XLogX::of(self, class_weight)
    }

    #[inline]
    fn purity(self, terms: f64, weight: f64, _: impl Iterator<Item = f64>) -> f64 {
        terms - XLogX::of(self, weight)
    }
}

/// The misclassification error.
#[derive(Clone, Copy)]
pub(super) struct Majority;

impl ClassRule for Majority {
    fn term(self, _: f64) -> f64 {
        0.0
    }

    fn purity(self, _: f64, _: f64, class_weights: impl Iterator<Item = f64>) -> f64 {
        class_weights.fold(0.0, f64::max)
    }
}

impl Purity for Majority {
    const IS_OF_CLASSES: bool = true;

    fn of(self, [first, second]: [f64; 2]) -> f64 {
        first.max(second)
    }
}

/// For three classes or more. A row changes one term on each side, whatever the number of classes.
pub(super) struct ClassSide<'a, R> {
    rule: R,
    samples: &'a [Sample],
    slots: &'a [u32],
    left: &'a mut [f64],
    totals: &'a mut [f64],
    left_weight: f64,
    weight: f64,
    /// Summed over the left, the right and both.
    terms: [f64; 3],
    parent: f64,
}

impl<'a, R: ClassRule> ClassSide<'a, R> {
    #[inline]
    pub fn new(
        rule: R,
        samples: &'a [Sample],
        slots: &'a [u32],
        totals: &[f64],
        buffer: &'a mut Vec<f64>,
    ) -> Self {
        buffer.clear();
        buffer.extend_from_slice(totals);
        buffer.resize(2 * totals.len(), 0.0);
        let (totals, left) = buffer.split_at_mut(totals.len());
        let mut side = Self {
            rule,
            samples,
            slots,
            left,
            totals,
            left_weight: 0.0,
            weight: 0.0,
            terms: [0.0; 3],
            parent: 0.0,
        };
        side.sum_totals();
        side
    }

    #[inline]
    fn sum_totals(&mut self) {
        let terms = self.totals.iter().map(|&total| self.rule.term(total)).sum();
        self.weight = self.totals.iter().sum();
        self.terms = [0.0, terms, terms];
        self.parent = self.rule.purity(terms, self.weight, self.totals.iter().copied());
    }
}

impl<R: ClassRule> Side for ClassSide<'_, R> {
    #[inline]
    fn add_row(&mut self, position: usize) {
        let (slot, weight) = (self.slots[position] as usize, self.samples[position].weight);
        let (before, total) = (self.left[slot], self.totals[slot]);
        let after = before + weight;
        self.left[slot] = after;
        self.left_weight += weight;
        self.terms[0] += self.rule.term(after) - self.rule.term(before);
        self.terms[1] += self.rule.term(total - after) - self.rule.term(total - before);
    }

    #[inline]
    fn restart(&mut self) {
        self.left.fill(0.0);
        self.left_weight = 0.0;
        self.terms = [0.0, self.terms[2], self.terms[2]];
    }

    fn drop_left(&mut self) {
        self.totals.iter_mut().zip(&*self.left).for_each(|(total, left)| *total -= left);
        self.restart();
        self.sum_totals();
    }

    #[inline]
    fn gain(&self) -> f64 {
        let [left_weight, right_weight] = self.weights();
        let right = self.totals.iter().zip(&*self.left).map(|(total, left)| total - left);
        self.rule.purity(self.terms[0], left_weight, self.left.iter().copied())
            + self.rule.purity(self.terms[1], right_weight, right)
            - self.parent
    }

    #[inline]
    fn weights(&self) -> [f64; 2] {
        [self.left_weight, self.weight - self.left_weight]
    }

    fn rise(&self) -> f64 {
        0.0
    }
}

impl<R: ClassRule> BinSide for ClassSide<'_, R> {
    #[inline]
    fn add_bin(&mut self, sums: &[f64]) {
        let rule = self.rule;
        // Two lanes of partial sums, which the compiler may not introduce by itself.
        let mut lanes = [[0.0; 2]; 3];
        let mut add = |left: [f64; 2], totals: [f64; 2], moved: [f64; 2]| {
            let left = [0, 1].map(|lane| left[lane] + moved[lane]);
            lanes[0] = [0, 1].map(|lane| lanes[0][lane] + rule.term(left[lane]));
            lanes[1] = [0, 1].map(|lane| lanes[1][lane] + rule.term(totals[lane] - left[lane]));
            lanes[2] = [0, 1].map(|lane| lanes[2][lane] + moved[lane]);
            left
        };
        let (left, odd) = self.left.as_chunks_mut::<2>();
        for ((left, &totals), &moved) in
            left.iter_mut().zip(self.totals.as_chunks().0).zip(sums.as_chunks().0)
        {
            *left = add(*left, totals, moved);
        }
        if let ([left], [.., total], [.., moved]) = (odd, &*self.totals, sums) {
            *left = add([*left, 0.0], [*total, 0.0], [*moved, 0.0])[0];
        }
        self.terms[0] = lanes[0][0] + lanes[0][1];
        self.terms[1] = lanes[1][0] + lanes[1][1];
        self.left_weight += lanes[2][0] + lanes[2][1];
    }
}
