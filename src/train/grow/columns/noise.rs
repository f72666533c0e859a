//! How much a set of weighted rows' sums vary by chance.

/// Over some rows with weight w and target y: Σw², Σw²y and Σw²y², each term divided by the row's
/// frequency. Copies from a bootstrap and relative weights are no new evidence; frequencies are.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct SquaredSums(pub [f64; 3]);

impl SquaredSums {
    /// Adds a row, given as w·y and w.
    #[inline]
    pub fn add(&mut self, [moment, weight]: [f64; 2], frequency: f64) {
        let share = frequency.recip();
        self.0[0] += weight * weight * share;
        self.0[1] += weight * moment * share;
        self.0[2] += moment * moment * share;
    }

    /// How many rows of equal weight would be as informative: Kish's effective sample size.
    pub fn effective_rows(self, weight: f64) -> f64 {
        weight * weight / self.0[0]
    }

    /// The fall in squared error that one more group of these rows gains by chance. With unit
    /// weights it is the target's variance. `totals` are Σw·y and Σw.
    pub fn noise(self, [moment, weight]: [f64; 2]) -> f64 {
        let (Self([weights, products, moments]), mean) = (self, moment / weight);
        (moments - 2.0 * mean * products + mean * mean * weights).max(0.0) / weight
    }
}
