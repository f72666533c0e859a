//! One column's histogram in one node, and a quick bound on the gain of cutting it.

use super::packed::{Packed, halves};

/// How many cuts are scored side by side.
const LANES: usize = 8;

#[derive(Clone)]
#[repr(align(64))]
pub(super) struct ColumnSums {
    /// By code. Once a node's rows are all in, each is the sum up to and including its code.
    pub sums: [Packed; 256],
    /// No threshold has a greater G_L²/(H_L + λ) + G_R²/(H_R + λ), in steps, but for rounding.
    pub bound: f32,
}

/// What a cut must meet, in steps.
#[derive(Clone, Copy)]
pub(super) struct CutLimits {
    pub l2: f32,
    /// Above 0.
    pub least_hessian: f32,
}

impl ColumnSums {
    pub const EMPTY: Self = Self { sums: [0; 256], bound: 0.0 };

    #[inline]
    pub fn clear(&mut self, codes: usize) {
        self.sums[..codes.next_multiple_of(LANES)].fill(0);
    }

    #[inline]
    pub fn add(&mut self, codes: usize, other: &Self) {
        let pairs = self.sums[..codes].iter_mut().zip(&other.sums);
        pairs.for_each(|(sum, other)| *sum = sum.wrapping_add(*other));
    }

    #[inline]
    pub fn subtract(&mut self, codes: usize, other: &Self) {
        let pairs = self.sums[..codes].iter_mut().zip(&other.sums);
        pairs.for_each(|(sum, other)| *sum = sum.wrapping_sub(*other));
    }

    /// Turns each code's own sum into a running one.
    #[inline]
    pub fn accumulate(&mut self, codes: usize) {
        let mut running: Packed = 0;
        for sum in &mut self.sums[..codes] {
            running = running.wrapping_add(*sum);
            *sum = running;
        }
    }

    /// Each code's own sum again.
    #[inline]
    pub fn by_code(&self, codes: usize) -> impl Iterator<Item = Packed> {
        let mut before: Packed = 0;
        self.sums[..codes]
            .iter()
            .map(move |&sum| sum.wrapping_sub(std::mem::replace(&mut before, sum)))
    }

    /// Sets the bound. With `has_missing`, the last code may also join the left.
    pub fn set_bound(&mut self, codes: usize, has_missing: bool, limits: CutLimits) {
        let total = self.sums[codes - 1];
        self.bound = self.best_cut(codes, 0, total, limits);
        if has_missing && codes > 1 && self.sums[codes - 2] != total {
            let missing = total.wrapping_sub(self.sums[codes - 2]);
            self.bound = self.bound.max(self.best_cut(codes, missing, total, limits));
        }
    }

    /// Has no branch, so that it compiles to vector instructions.
    #[inline]
    fn best_cut(&self, codes: usize, start: Packed, total: Packed, limits: CutLimits) -> f32 {
        let ([start_gradient, start_hessian], [gradient, hessian]) = (halves(start), halves(total));
        // The bits of floats that are not negative order as they do, and only a maximum of whole
        // numbers may be taken in any order.
        let score = |&sum: &Packed| {
            let [left_gradient, left] = halves(sum);
            let (left_gradient, left) =
                (left_gradient.wrapping_add(start_gradient), left.wrapping_add(start_hessian));
            let (right_gradient, right) =
                (gradient.wrapping_sub(left_gradient) as f32, hessian.wrapping_sub(left) as f32);
            let (left_gradient, left) = (left_gradient as f32, left as f32);
            let is_allowed = (left >= limits.least_hessian) & (right >= limits.least_hessian);
            let (left, right) = (left + limits.l2, right + limits.l2);
            let sum =
                left_gradient * left_gradient * right + right_gradient * right_gradient * left;
            (sum / (left * right)).to_bits().cast_signed() & -i32::from(is_allowed)
        };
        let best = self.sums[..codes.next_multiple_of(LANES)].iter().map(score).fold(0, i32::max);
        f32::from_bits(best.cast_unsigned())
    }
}
