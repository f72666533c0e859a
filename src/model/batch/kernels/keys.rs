pub(crate) type Cell = f64;
pub(crate) type Key = u64;

/// How many rows go through the trees together.
pub(crate) const ROWS: usize = 256;

const SIGN: Key = 1 << (Key::BITS - 1);

/// The key of NaN, just above that of infinity.
pub(crate) const GAP: Key = (Cell::INFINITY.to_bits() | SIGN) + 1;

/// An integer that orders cells as they compare, with -0 just below 0. Integers compare faster.
#[inline(always)]
pub(crate) const fn key(cell: Cell) -> Key {
    let bits = cell.to_bits();
    if cell.is_nan() { GAP } else { bits ^ ((bits >> (Key::BITS - 1)).wrapping_neg() | SIGN) }
}
