//! Gauss–Legendre quadrature on [0, 1].

use std::f64::consts::PI;

/// Newton's method doubles the digits of a first guess that has two or more.
const NEWTON_STEPS: usize = 6;

/// The `count` points and weights that integrate a polynomial of degree below 2·`count` exactly.
pub(super) fn gauss_legendre(count: usize) -> Vec<(f64, f64)> {
    let point = |index: usize| {
        let mut x = libm::cos(PI * (index as f64 + 0.75) / (count as f64 + 0.5));
        for _ in 0..NEWTON_STEPS {
            let (value, slope) = legendre(count, x);
            x -= value / slope;
        }
        let (_, slope) = legendre(count, x);
        ((1.0 - x) / 2.0, 1.0 / ((1.0 - x * x) * slope * slope))
    };
    (0..count).map(point).collect()
}

/// The value and the slope of a Legendre polynomial, by Bonnet's recurrence.
fn legendre(degree: usize, x: f64) -> (f64, f64) {
    let (mut previous, mut value) = (1.0, x);
    for n in (1..degree).map(|n| n as f64) {
        (previous, value) = (value, ((2.0 * n + 1.0) * x * value - n * previous) / (n + 1.0));
    }
    (value, degree as f64 * (previous - x * value) / (1.0 - x * x))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn powers_below_twice_the_count_integrate_exactly() {
        for count in [1, 2, 3, 8, 50, 400] {
            let rule = gauss_legendre(count);
            for power in [0, count as i32, 2 * count as i32 - 1] {
                let integral: f64 = rule.iter().map(|(u, weight)| weight * u.powi(power)).sum();
                let ratio = integral * f64::from(power + 1);
                assert!((ratio - 1.0).abs() < 1e-11, "{count} points, power {power}: {ratio}");
            }
        }
    }
}
