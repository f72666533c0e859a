//! Integer fields, which are compared without floats.

use std::ops::RangeInclusive;

use crate::data::Integer;
use crate::support::Float;

/// The narrowest type of at most 64 bits that holds all of `values`. It is unsigned if it can be.
pub(crate) fn narrowest(values: RangeInclusive<i128>) -> Option<Integer> {
    use Integer::{I8, I16, I32, I64, U8, U16, U32, U64};
    [U8, I8, U16, I16, U32, I32, U64, I64].into_iter().find(|integer| {
        let (least, greatest) = integer.bounds();
        least <= *values.start() && *values.end() <= greatest
    })
}

/// The float that the trainer sees for a value.
fn cell(value: i128, float: Float) -> f64 {
    match float {
        Float::F32 => f64::from(value as f32),
        Float::F64 => value as f64,
    }
}

/// The cells of the type's least and greatest values.
pub(crate) fn extremes(integer: Integer, float: Float) -> (f64, f64) {
    let (least, greatest) = integer.bounds();
    (cell(least, float), cell(greatest, float))
}

/// The greatest value whose cell is at most `threshold`, or none if that is true of none or all.
/// It is more than `threshold` where large integers round down to it.
pub(crate) fn greatest_at_most(integer: Integer, float: Float, threshold: f64) -> Option<i128> {
    let (mut low, mut high) = integer.bounds();
    if !(cell(low, float)..cell(high, float)).contains(&threshold) {
        return None;
    }
    while high - low > 1 {
        let middle = low.midpoint(high);
        *if cell(middle, float) <= threshold { &mut low } else { &mut high } = middle;
    }
    Some(low)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_bound_splits_the_integers_as_their_cells_split() {
        assert_eq!(greatest_at_most(Integer::I8, Float::F64, -2.5), Some(-3));
        assert_eq!(greatest_at_most(Integer::U8, Float::F64, 7.0), Some(7));
        assert_eq!(greatest_at_most(Integer::U8, Float::F64, 255.0), None);
        assert_eq!(greatest_at_most(Integer::U32, Float::F32, 16_777_216.0), Some(16_777_217));
    }
}
