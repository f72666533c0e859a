//! A set of a column's levels as bits.

use super::graph::MISSING;

/// Level `i` is bit `i % 8` of byte `i / 8`. A missing value counts as the level after the last of
/// `count`, so that one test covers it too.
pub(crate) fn level_bits(levels: &[u32], count: usize) -> Vec<u8> {
    let mut bytes = vec![0; count / 8 + 1];
    for &level in levels {
        let bit = if level == MISSING { count } else { level as usize };
        bytes[bit / 8] |= 1 << (bit % 8);
    }
    bytes
}
