//! x·log₂x, the term of entropy, of which a search takes six for each cut.

use std::f64::consts::LOG2_E;

/// A number from 1 to 2 lies in one of 2⁷ steps, each a point of `XLogX::near`.
const STEP_BITS: u32 = 7;
const FRACTION_BITS: u32 = f64::MANTISSA_DIGITS - 1;

pub(crate) struct XLogX {
    whole: Vec<f64>,
    /// The middle of each step, its reciprocal and its logarithm.
    near: [[f64; 3]; 1 << STEP_BITS],
}

impl XLogX {
    /// Whole numbers up to `count` are looked up.
    pub fn up_to(count: usize) -> Self {
        let near = std::array::from_fn(|step| {
            let middle = 1.0 + (step as f64 + 0.5) / f64::from(1 << STEP_BITS);
            [middle, middle.recip(), libm::log2(middle)]
        });
        let whole = (1..=count.min(1 << 20)).map(|x| x as f64 * libm::log2(x as f64));
        Self { whole: [0.0].into_iter().chain(whole).collect(), near }
    }

    #[inline]
    pub fn of(&self, x: f64) -> f64 {
        let whole = x as u32;
        match self.whole.get(whole as usize) {
            Some(&known) if f64::from(whole) == x => known,
            _ if x > 0.0 => x * self.log2(x),
            _ => 0.0,
        }
    }

    /// Several times faster than libm's, since only its absolute error need be as small.
    #[inline]
    fn log2(&self, x: f64) -> f64 {
        let (exponent, fraction) =
            (x.to_bits() >> FRACTION_BITS, x.to_bits() % (1 << FRACTION_BITS));
        let [middle, reciprocal, log] =
            self.near[(fraction >> (FRACTION_BITS - STEP_BITS)) as usize];
        let r = (f64::from_bits(1.0_f64.to_bits() | fraction) - middle) * reciprocal;
        let tail = (1.0 / 3.0 - r * 0.25) + r * r * (0.2 - r * (1.0 / 6.0));
        f64::from(exponent as i32 - 1023) + (log + (r + r * r * (r * tail - 0.5)) * LOG2_E)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn agrees_with_libm_to_rounding() {
        let x_log_x = XLogX::up_to(100);
        for x in (-30_000..30_000).map(|step| libm::exp2(f64::from(step) / 997.0)) {
            let error = x_log_x.of(x) / x - libm::log2(x);
            assert!(error.abs() <= 2.0 * f64::EPSILON * libm::log2(x).abs().max(1.0), "{x}");
        }
    }
}
