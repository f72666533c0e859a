//! A gradient and a Hessian as two whole numbers in one word, so that one addition sums both.
//!
//! Sums of whole numbers are exact: a difference of histograms has no error, an empty bin is exactly
//! 0, and threads may add in any order.

use rayon::prelude::*;

use crate::train::grow::criterion::Gradient;

/// The signed gradient in the high half and the Hessian in the low. Sums wrap.
pub(super) type Packed = u64;

/// All the rows' magnitudes add up to less than 2³⁰ steps, which leaves room for rounding up. On a
/// million rows the mean gradient is still over 500 steps.
const STEPS: f64 = (1 << 30) as f64;

/// What one step of the gradient, and one of the Hessian, is worth.
#[derive(Clone, Copy)]
pub(super) struct Steps(pub [f64; 2]);

impl Steps {
    pub fn of(gradients: &[Gradient], in_parallel: bool) -> Self {
        let plus = |a: Gradient, b: &Gradient| [a[0] + b[0].abs(), a[1] + b[1]];
        let sum = |chunk: &[Gradient]| {
            let (fours, rest) = chunk.as_chunks::<4>();
            let add_four = |sums: [Gradient; 4], four: &[Gradient; 4]| {
                std::array::from_fn(|lane| plus(sums[lane], &four[lane]))
            };
            fours.iter().fold([[0.0; 2]; 4], add_four).iter().chain(rest).fold([0.0; 2], plus)
        };
        let chunks =
            gradients.par_chunks(8192).with_min_len(if in_parallel { 1 } else { usize::MAX });
        let totals = chunks.map(sum).collect::<Vec<_>>().iter().fold([0.0; 2], plus);
        // Powers of two, so that a gradient that needs no rounding gets none. The margin keeps a
        // round total, such as the rows' number, away from the point where the power changes.
        let power_below = |x: f64| f64::from_bits(x.to_bits() & f64::INFINITY.to_bits());
        Self(totals.map(|total| power_below(total.max(1e-140) * 2.000_001) / STEPS))
    }

    /// A function that packs a gradient. A Hessian above 0 stays so.
    pub fn packer(self) -> impl Fn(Gradient) -> Packed + Copy {
        // Adding this rounds to a whole number, and leaves that in the low bits.
        const ROUNDER: f64 = (3_u64 << 51) as f64;
        let scales = self.0.map(f64::recip);
        move |pair| {
            let [gradient, hessian] =
                [0, 1].map(|half| (pair[half] * scales[half] + ROUNDER).to_bits());
            gradient << 32 | u64::from((hessian as u32).max(u32::from(pair[1] > 0.0)))
        }
    }

    #[inline]
    pub fn unpack(self, packed: Packed) -> Gradient {
        let [gradient, hessian] = halves(packed);
        [f64::from(gradient) * self.0[0], f64::from(hessian) * self.0[1]]
    }
}

#[inline]
pub(super) fn halves(packed: Packed) -> [i32; 2] {
    [(packed >> 32) as i32, packed as i32]
}
