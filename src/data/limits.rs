//! Sizes past which an input is refused.

pub(super) const MAX_COLUMNS: usize = 100_000;
pub(super) const MAX_ROWS: usize = 1_000_000_000;
pub(super) const MAX_ROW_BYTES: usize = 16 << 20;
/// Of a label or a column's name.
pub(super) const MAX_LABEL_BYTES: usize = 4_096;
pub(super) const MAX_LEVELS: usize = 65_535;
pub(super) const MAX_CLASSES: usize = 1_000;
/// Within these, no product that a split search forms overflows or vanishes.
pub(super) const MAX_TARGET: f64 = 1e100;
pub(super) const MAX_WEIGHT: f64 = 1e24;
pub(super) const MAX_FREQUENCY: f64 = 1e12;
