/// `ln(1 + exp(x))`, with the same bits on every target.
#[inline]
pub(crate) const fn softplus(x: f64) -> f64 {
    // ln(1 + y) = 2 (z + z^3 / 3 + z^5 / 5 + ...), where z = y / (2 + y) is at most 1/3.
    let y = exp(-x.abs());
    let z = y / (2.0 + y);
    let (mut series, mut power) = (0.0, 35.0);
    while power > 0.0 {
        series = series * (z * z) + 1.0 / power;
        power -= 2.0;
    }
    x.max(0.0) + 2.0 * z * series
}
