/// The logarithm of `x` to base 2, exact at powers of two, with the same bits on every target.
#[inline]
pub(crate) const fn log2(x: f64) -> f64 {
    if x.is_nan() || x < 0.0 {
        return f64::NAN;
    }
    if x == 0.0 {
        return f64::NEG_INFINITY;
    }
    if x == f64::INFINITY {
        return x;
    }
    // A subnormal number is first multiplied by 2^64.
    let (x, bias) =
        if x < f64::MIN_POSITIVE { (x * 1.844_674_407_370_955_2e19, 1087) } else { (x, 1023) };
    // Now x = m * 2^exponent, with m between the square roots of 1/2 and 2.
    let mut exponent = (x.to_bits() >> 52) as i32 - bias;
    let mut m = f64::from_bits((x.to_bits() & ((1 << 52) - 1)) | (1023 << 52));
    if m > core::f64::consts::SQRT_2 {
        m *= 0.5;
        exponent += 1;
    }
    // ln(m) = 2 (s + s^3/3 + s^5/5 + ...)
    let s = (m - 1.0) / (m + 1.0);
    let (mut series, mut odd) = (0.0, 23.0);
    while odd > 0.0 {
        series = series * (s * s) + 1.0 / odd;
        odd -= 2.0;
    }
    exponent as f64 + 2.0 * s * series * core::f64::consts::LOG2_E
}
