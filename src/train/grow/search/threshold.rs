//! Where a threshold lies between two neighbouring values.

use crate::support::Float;

/// A finite threshold `t`, exact in `float`, with `below <= t < above`.
pub(crate) fn midpoint(below: f64, above: f64, float: Float) -> f64 {
    let middle = float.round(f64::midpoint(below, above));
    let tidy = tidy(middle, float);
    match float {
        _ if below <= tidy && tidy < above && tidy.is_finite() => tidy,
        _ if middle.is_finite() && middle < above => middle,
        _ if below.is_finite() => below,
        Float::F32 => f64::from(f32::MIN),
        Float::F64 => f64::MIN,
    }
}

/// The short decimal next to `value`, if there is one: halfway from 43.1 to 43.2 is 43.15, which
/// floats make 43.150000000000006.
fn tidy(value: f64, float: Float) -> f64 {
    // Powers of ten are exact up to here, so the quotient is the float nearest the decimal.
    const POWERS: [f64; 23] = {
        let (mut powers, mut exponent) = ([1.0; 23], 1);
        while exponent < powers.len() {
            powers[exponent] = powers[exponent - 1] * 10.0;
            exponent += 1;
        }
        powers
    };
    const ROUNDER: f64 = (3_u64 << 51) as f64;
    let (digits, epsilon) =
        if float == Float::F32 { (6, f64::from(f32::EPSILON)) } else { (13, f64::EPSILON) };
    // log₁₀ from the binary exponent: 77/256 is about log₁₀ 2.
    let magnitude = (((value.abs().to_bits() >> 52) as i32 - 1023) * 77) >> 8;
    let Some(scale) = POWERS.get((digits - 1 - magnitude) as usize) else { return value };
    let decimal = float.round((value * scale + ROUNDER - ROUNDER) / scale);
    if (decimal - value).abs() <= 4.0 * epsilon * value.abs() { decimal } else { value }
}
