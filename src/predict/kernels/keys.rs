/// How many rows go through the trees together.
pub(crate) const ROWS: usize = 256;

const SIGN: Key = 1 << (Key::BITS - 1);

/// The key of NaN, just above that of infinity.
pub(crate) const MISSING: Key = (Cell::INFINITY.to_bits() | SIGN) + 1;

/// An integer that orders numbers as they compare, with -0 just below 0. Integers compare faster.
#[inline(always)]
pub(crate) const fn number_key(number: Cell) -> Key {
    let bits = number.to_bits();
    bits ^ ((bits >> (Key::BITS - 1)).wrapping_neg() | SIGN)
}

#[inline(always)]
pub(crate) const fn key(cell: Cell) -> Key {
    if cell.is_nan() { MISSING } else { number_key(cell) }
}

/// Makes the keys of some cells, and returns whether any is missing.
#[inline(always)]
pub(crate) fn fill(keys: &mut [Key], cells: impl Iterator<Item = Cell> + Clone) -> bool {
    let mut has_missing = false;
    for (slot, cell) in keys.iter_mut().zip(cells.clone()) {
        *slot = number_key(cell);
        has_missing |= cell.is_nan();
    }
    if has_missing {
        keys.iter_mut().zip(cells).for_each(|(slot, cell)| *slot = key(cell));
    }
    has_missing
}
