//! Notices a chain of splits that each take off only a few rows.
//!
//! On a periodic target the best cut is always at one end, so depth and time would grow with the
//! rows and with their square. As introsort does for quicksort, such a chain is broken now and then
//! by a split near the middle. No ordinary tree is deep enough to be affected.

/// How often, in levels, a branch's progress is checked.
const PERIOD: usize = 16;
const LEAST_DEPTH: usize = 3 * PERIOD;
const FEWEST_ROWS: usize = 256;

/// The least share of its node's weight that each side of a split near the middle has.
pub(super) const BALANCED_SHARE: f64 = 0.25;

#[derive(Clone, Copy, Default)]
pub(super) struct Lineage {
    depth: usize,
    /// The rows at the last check.
    earlier_rows: usize,
}

impl Lineage {
    /// Whether a deep, large node still has over nine tenths of the rows that it had a period ago.
    pub fn has_stalled(self, rows: usize) -> bool {
        self.depth.is_multiple_of(PERIOD)
            && self.depth >= LEAST_DEPTH
            && rows >= FEWEST_ROWS
            && rows * 10 > self.earlier_rows * 9
    }

    /// That of the children of a node with this many rows.
    pub fn below(self, rows: usize) -> Self {
        let earlier_rows = if self.depth.is_multiple_of(PERIOD) { rows } else { self.earlier_rows };
        Self { depth: self.depth + 1, earlier_rows }
    }
}
