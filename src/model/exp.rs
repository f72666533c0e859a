/// e to the power `x`, within one unit in the last place, with the same bits on every target.
#[inline]
pub(crate) const fn exp(x: f64) -> f64 {
    const LN_2_HIGH: f64 = 0.693_147_180_369_123_8;
    const LN_2_LOW: f64 = 1.908_214_929_270_587_7e-10;
    // Adding this rounds to a whole number and leaves it in the low bits.
    const ROUNDER: f64 = 6_755_399_441_055_744.0;
    if x < -708.0 {
        return 0.0;
    }
    if x > 709.0 {
        return f64::INFINITY;
    }
    let shifted = x * core::f64::consts::LOG2_E + ROUNDER;
    // Reading the bits forces the rounding, even where an x87 unit keeps more precision.
    let halvings = shifted.to_bits() as i32 as f64;
    let r = x - halvings * LN_2_HIGH - halvings * LN_2_LOW;
    let mut series = 1.0 / 6_227_020_800.0;
    series = series * r + 1.0 / 479_001_600.0;
    series = series * r + 1.0 / 39_916_800.0;
    series = series * r + 1.0 / 3_628_800.0;
    series = series * r + 1.0 / 362_880.0;
    series = series * r + 1.0 / 40_320.0;
    series = series * r + 1.0 / 5_040.0;
    series = series * r + 1.0 / 720.0;
    series = series * r + 1.0 / 120.0;
    series = series * r + 1.0 / 24.0;
    series = series * r + 1.0 / 6.0;
    series = series * r + 0.5;
    (1.0 + (r + r * r * series)) * f64::from_bits(shifted.to_bits().wrapping_add(1023) << 52)
}
