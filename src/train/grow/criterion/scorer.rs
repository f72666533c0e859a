//! A criterion as running sums. Rows or bins move to the left side of a cut one by one, and after
//! each move the gain W·I − W_L·I_L − W_R·I_R is known.

pub(crate) trait SplitScorer {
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

    /// The weights of the left side and of the right.
    fn weights(&self) -> [f64; 2];

    /// How far the right's value is above the left's. For two classes that is the second's share,
    /// and for more the share of the class in `slot`.
    fn rise(&self, slot: usize) -> f64;
}

/// A scorer that needs only the sums of the rows that move.
pub(crate) trait BinScorer: SplitScorer {
    /// How many sums a bin has, if that is fixed.
    const STRIDE: Option<usize> = None;

    fn add_bin(&mut self, sums: &[f64]);
}
