//! P-values and multiplicities as natural logarithms, since both leave the range of `f64` on large
//! tables. The continued fractions are 8.9.2 and 8.17.22 of the NIST Digital Library of
//! Mathematical Functions.

use libm::{exp, expm1, lgamma, log, log1p};

/// Both expansions need on the order of √(degrees of freedom) terms.
const MOST_TERMS: u32 = 100_000;

/// Whether one logarithm of a p-value is below another by more than rounding.
pub(super) fn is_clearly_below(ln_p: f64, other: f64) -> bool {
    ln_p < other - 1e-9 * other.abs()
}

/// ln P(χ² ≥ `statistic`). With no degrees of freedom, p is 1.
pub(super) fn ln_chi_squared_tail(statistic: f64, freedom: f64) -> f64 {
    if freedom <= 0.0 || statistic <= 0.0 {
        return 0.0;
    }
    let (a, x) = (freedom / 2.0, statistic / 2.0);
    let ln_factor = a * log(x) - x - lgamma(a);
    if x >= a + 1.0 {
        let term = |n: f64| (n * (a - n), x + 2.0 * n + 1.0 - a);
        return ln_factor - log(continued_fraction(x + 1.0 - a, term));
    }
    let (mut term, mut sum) = (1.0 / a, 1.0 / a);
    for n in 1..MOST_TERMS {
        term *= x / (a + f64::from(n));
        sum += term;
        if term <= sum * f64::EPSILON {
            break;
        }
    }
    log1p(-exp(ln_factor) * sum)
}

/// ln p of the F test that a share `explained` of the sum of squares lies between the groups.
pub(super) fn ln_f_tail(explained: f64, between_freedom: f64, within_freedom: f64) -> f64 {
    if between_freedom <= 0.0 || within_freedom <= 0.0 || explained <= 0.0 {
        return 0.0;
    }
    // A perfect fit keeps a finite p, so that it can be adjusted and compared.
    let explained = explained.min(1.0 - f64::EPSILON);
    let (x, a, b) = (1.0 - explained, within_freedom / 2.0, between_freedom / 2.0);
    let ln_factor =
        a * log1p(-explained) + b * log(explained) + lgamma(a + b) - lgamma(a) - lgamma(b);
    if x < (a + 1.0) / (a + b + 2.0) {
        ln_factor - log(a * beta_fraction(x, a, b))
    } else {
        log1p(-exp(ln_factor) / (b * beta_fraction(explained, b, a)))
    }
}

/// ln(1 − (1 − p)^tests): the chance that the least of that many p-values is as small.
pub(super) fn ln_least_of(ln_p: f64, tests: usize) -> f64 {
    let p = exp(ln_p);
    if p < f64::MIN_POSITIVE {
        return ln_p + log(tests as f64);
    }
    log(-expm1(tests as f64 * log1p(-p)))
}

/// ln of the ways to divide `values` unordered values into `groups`: a Stirling number of the
/// second kind, by its recurrence, because the alternating sum cancels.
pub(super) fn ln_partitions(values: usize, groups: usize) -> f64 {
    // Entry s of round k is ln S(k + s, k).
    let mut ways = vec![0.0; values - groups + 1];
    for round in 2..=groups {
        let ln_round = log(round as f64);
        for spare in 1..ways.len() {
            ways[spare] = ln_sum(ways[spare], ln_round + ways[spare - 1]);
        }
    }
    ways[values - groups]
}

/// ln of the ways to cut `values` ordered values into `groups` runs.
pub(super) fn ln_runs(values: usize, groups: usize) -> f64 {
    if groups == 0 || groups > values {
        return f64::NEG_INFINITY;
    }
    let ln_factorial = |n: usize| lgamma(n as f64 + 1.0);
    ln_factorial(values - 1) - ln_factorial(groups - 1) - ln_factorial(values - groups)
}

/// As [`ln_runs`], where one of the `values` floats: it stands alone or joins any run.
pub(super) fn ln_floating_runs(values: usize, groups: usize) -> f64 {
    ln_sum(ln_runs(values - 1, groups - 1), log(groups as f64) + ln_runs(values - 1, groups))
}

/// ln(eᵃ + eᵇ).
fn ln_sum(a: f64, b: f64) -> f64 {
    a.max(b) + log1p(exp(-(a - b).abs()))
}

fn beta_fraction(x: f64, a: f64, b: f64) -> f64 {
    continued_fraction(1.0, |n| {
        let m = (n / 2.0).floor();
        let factor = if n == 2.0 * m { m * (b - m) } else { -(a + m) * (a + b + m) };
        (factor * x / ((a + n - 1.0) * (a + n)), 1.0)
    })
}

/// `first` + a₁/(b₁ + a₂/(b₂ + …)) by Lentz's method, where `term(n)` is (aₙ, bₙ).
fn continued_fraction(first: f64, term: impl Fn(f64) -> (f64, f64)) -> f64 {
    let nonzero = |x: f64| if x == 0.0 { 1e-300 } else { x };
    let (mut value, mut upper, mut lower) = (first, first, 0.0);
    for n in 1..MOST_TERMS {
        let (a, b) = term(f64::from(n));
        upper = nonzero(b + a / upper);
        lower = 1.0 / nonzero(b + a * lower);
        value *= upper * lower;
        if (upper * lower - 1.0).abs() <= 4.0 * f64::EPSILON {
            break;
        }
    }
    value
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn assert_close(found: f64, expected: f64) {
        assert!(
            (found - expected).abs() <= 1e-8 * expected.abs().max(1e-3),
            "{found} for {expected}"
        );
    }

    #[test]
    fn tails_match_scipy() {
        for (statistic, freedom, expected) in [
            (3.84, 1.0, -2.994_862_227_180_025),
            (0.01, 1.0, -0.083_007_412_170_328),
            (5.0, 10.0, -0.115_211_074_706_93),
            (30.0, 4.0, -12.227_411_277_760_2),
            (900.0, 1000.0, -0.010_775_081_338_570_5),
            (1300.0, 1000.0, -21.667_509_512_525_5),
        ] {
            assert_close(ln_chi_squared_tail(statistic, freedom), expected);
        }
        for (explained, between, within, expected) in [
            (0.3, 1.0, 10.0, -2.729_341_569_639_61),
            (0.01, 3.0, 50.0, -0.086_384_538_004_495_2),
            (0.5, 4.0, 1000.0, -341.048_137_340_841),
            (0.001, 20.0, 1e5, -27.424_549_390_009_9),
            (1e-5, 1.0, 1e4, -0.285_238_348_566_806),
        ] {
            assert_close(ln_f_tail(explained, between, within), expected);
        }
    }

    #[test]
    fn tails_far_below_the_least_float_stay_exact() {
        // With two degrees of freedom, both have a closed form.
        assert_close(ln_chi_squared_tail(2e7, 2.0), -1e7);
        assert_close(ln_f_tail(0.5, 2.0, 2e6), 1e6 * log(0.5));
        assert_close(ln_least_of(-1e7, 20), log(20.0) - 1e7);
        assert_close(ln_least_of(log(0.1), 3), log(1.0 - 0.729));
        assert!(ln_f_tail(1.0, 1.0, 1e6).is_finite());
    }

    /// Every way to divide the values into groups, as each value's group.
    fn divisions(values: usize) -> Vec<Vec<usize>> {
        (1..values).fold(vec![vec![0]], |shorter, _| {
            let longer = |start: Vec<usize>| {
                (0..start.iter().max().unwrap() + 2)
                    .map(move |group| [start.as_slice(), &[group]].concat())
            };
            shorter.into_iter().flat_map(longer).collect()
        })
    }

    #[test]
    fn multiplicities_match_an_enumeration() {
        for values in 2..=7 {
            let all = divisions(values);
            for groups in 2..=values {
                let ln_count = |ordered: usize| {
                    let fits = |of: &&Vec<usize>| {
                        of.iter().max() == Some(&(groups - 1)) && of[..ordered].is_sorted()
                    };
                    log(all.iter().filter(fits).count() as f64)
                };
                assert_close(ln_partitions(values, groups), ln_count(0));
                assert_close(ln_runs(values, groups), ln_count(values));
                assert_close(ln_floating_runs(values, groups), ln_count(values - 1));
            }
        }
        assert_close(ln_partitions(1000, 7), 1_937.384_987_694_248);
    }
}
