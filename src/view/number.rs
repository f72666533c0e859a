//! Figures rounded for reading. Thresholds never pass through here.

/// Four significant digits, or the whole number if that has more.
pub(crate) fn short(value: f64) -> String {
    significant(value, 4)
}

/// At least `digits` significant digits, without trailing zeros.
pub(super) fn significant(value: f64, digits: usize) -> String {
    if value == 0.0 || !value.is_finite() {
        return (value + 0.0).to_string();
    }
    let rounded: f64 = format!("{value:.*e}", digits - 1).parse().unwrap_or(value);
    if !(1e-4..1e15).contains(&rounded.abs()) {
        format!("{rounded:e}")
    } else if rounded.abs() >= 10f64.powi(digits as i32) {
        format!("{value:.0}")
    } else {
        rounded.to_string()
    }
}

/// A share such as `97.5%`. Near either end it gains decimals, so that the rare side keeps two
/// significant digits, as in `99.960%`. Only 0 and 1 print as none and all.
pub(crate) fn percent(share: f64) -> String {
    const RAREST: f64 = 1e-7;
    if !(0.0 < share && share < 1.0) {
        return format!("{:.1}%", share * 100.0);
    }
    let shown = 100.0 * share.clamp(RAREST, 1.0 - RAREST);
    // The factor keeps a share that rounds up to a power of ten from gaining a decimal.
    let rare = shown.min(100.0 - shown) * 1.005;
    format!("{shown:.*}%", (1.0 - rare.log10().floor()).max(1.0) as usize)
}

/// A count such as `12,345`. A small weight of rows keeps one decimal.
pub(crate) fn count(value: f64) -> String {
    if !(99.95..1e15).contains(&value) {
        return significant(value, if value < 9.95 { 2 } else { 3 });
    }
    let mut digits = format!("{value:.0}");
    for at in (1..digits.len().saturating_sub(2)).rev().step_by(3) {
        digits.insert(at, ',');
    }
    digits
}

/// Such as `1 leaf` or `1,200 leaves`.
pub(crate) fn counted(value: f64, one: &str, many: &str) -> String {
    let count = count(value);
    format!("{count} {}", if count == "1" { one } else { many })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn figures_keep_what_matters() {
        let shorts = [0.0, -0.0, 0.123456, 35.0, 123456.7, 1.23456e-7, 1e300].map(short);
        assert_eq!(shorts, ["0", "0", "0.1235", "35", "123457", "1.235e-7", "1e300"]);
        let counts = [0.0, 0.04, 2.54, 12.34, 999.0, 1000.0, 123456.0, 1234567.0].map(count);
        assert_eq!(counts, ["0", "0.04", "2.5", "12.3", "999", "1,000", "123,456", "1,234,567"]);
    }

    #[test]
    fn rare_events_stay_apart() {
        let shares = [0.0, 1e-30, 0.0004, 0.01, 0.975, 0.999, 0.9996, 1.0].map(percent).join(" ");
        assert_eq!(shares, "0.0% 0.000010% 0.040% 1.0% 97.5% 99.90% 99.960% 100.0%");
    }
}
