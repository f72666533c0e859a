//! Integer fields, which are compared without floats.

use std::ops::RangeInclusive;

use crate::data::Integer;
use crate::support::Float;

/// The type's name and values. `usize` is taken at its widest.
pub(crate) fn describe(integer: Integer) -> (&'static str, RangeInclusive<i128>) {
    let unsigned = |bits: u32| 0..=(1 << bits) - 1;
    let signed = |bits: u32| -(1 << (bits - 1))..=(1 << (bits - 1)) - 1;
    match integer {
        Integer::U8 => ("u8", unsigned(8)),
        Integer::U16 => ("u16", unsigned(16)),
        Integer::U32 => ("u32", unsigned(32)),
        Integer::U64 => ("u64", unsigned(64)),
        Integer::Usize => ("usize", unsigned(64)),
        Integer::I8 => ("i8", signed(8)),
        Integer::I16 => ("i16", signed(16)),
        Integer::I32 => ("i32", signed(32)),
        Integer::I64 => ("i64", signed(64)),
    }
}

/// The cell that `Features::to_row` makes of a value.
fn cell(value: i128, float: Float) -> f64 {
    match float {
        Float::F32 => f64::from(value as f32),
        Float::F64 => value as f64,
    }
}

/// The cells of the type's least and greatest values.
pub(crate) fn extremes(integer: Integer, float: Float) -> (f64, f64) {
    let (_, values) = describe(integer);
    (cell(*values.start(), float), cell(*values.end(), float))
}

/// The greatest value whose cell is at most `threshold`, or none if that is true of none or all.
/// It is more than `threshold` where large integers round down to it.
pub(crate) fn greatest_at_most(integer: Integer, float: Float, threshold: f64) -> Option<i128> {
    let (mut low, mut high) = describe(integer).1.into_inner();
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
