//! The criteria of three classes or more.

use super::scorer::{BinScorer, SplitScorer};
use super::x_log_x::XLogX;
use crate::train::grow::columns::Sample;

/// A criterion on any number of classes, built from a sum of one term per class.
pub(crate) trait ClassRule: Copy {
    fn term(self, class_weight: f64) -> f64;

    /// Minus weight × impurity, plus any multiple of the weight, which cancels in a gain.
    fn purity(self, terms: f64, weight: f64, class_weights: impl Iterator<Item = f64>) -> f64;
}

#[derive(Clone, Copy)]
pub(crate) struct Gini;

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
pub(crate) struct Majority;

impl ClassRule for Majority {
    fn term(self, _: f64) -> f64 {
        0.0
    }

    fn purity(self, _: f64, _: f64, class_weights: impl Iterator<Item = f64>) -> f64 {
        class_weights.fold(0.0, f64::max)
    }
}

/// For three classes or more. A row changes one term on each side, whatever the number of classes.
pub(crate) struct ClassScorer<'a, R> {
    rule: R,
    samples: &'a [Sample],
    slots: &'a [u32],
    left: &'a mut [f64],
    totals: &'a mut [f64],
    left_weight: f64,
    weight: f64,
    /// The classes' terms, summed over the left side, the right side and the whole node.
    terms: [f64; 3],
    parent: f64,
}

impl<'a, R: ClassRule> ClassScorer<'a, R> {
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

impl<R: ClassRule> SplitScorer for ClassScorer<'_, R> {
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

    fn rise(&self, slot: usize) -> f64 {
        let [left, right] = self.weights();
        (self.totals[slot] - self.left[slot]) / right - self.left[slot] / left
    }
}

impl<R: ClassRule> BinScorer for ClassScorer<'_, R> {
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
