//! The min-plus convolution c(k) = min a(i) + b(k − i), exactly, and quickly where `a` and `b` are
//! nearly convex, as a tree's least errors by size are.
//!
//! The sum of their convex envelopes bounds each pair from below, and only rises on either side of
//! its least pair. So the search starts there, and stops where the bound rules out any improvement.

/// For each k, an i that minimises a(i) + b(k − i). Differences up to `slack` count as ties.
pub(crate) fn best_shares(a: &[f64], b: &[f64], slack: f64, most: usize) -> Vec<u32> {
    let (floor_a, floor_b) = (convex_envelope(a), convex_envelope(b));
    let floor = |i: usize, k: usize| floor_a[i] + floor_b[k - i];
    let mut start = 0;
    let best_share = |k: usize| {
        let (first, last) = (k.saturating_sub(b.len() - 1), k.min(a.len() - 1));
        if start < first || (start < last && floor(start + 1, k) < floor(start, k)) {
            start += 1;
        }
        let (mut best, mut to_beat) = (start, a[start] + b[k - start] - slack);
        let mut is_worth_trying = |i: usize| {
            if a[i] + b[k - i] < to_beat {
                (best, to_beat) = (i, a[i] + b[k - i] - slack);
            }
            floor(i, k) < to_beat
        };
        (first..start).rev().all(&mut is_worth_trying);
        (start + 1..=last).all(&mut is_worth_trying);
        best as u32
    };
    (0..most.min(a.len() + b.len() - 1)).map(best_share).collect()
}

/// The greatest convex sequence that nowhere exceeds `values`.
fn convex_envelope(values: &[f64]) -> Vec<f64> {
    let rise = |from: usize, to: usize| values[to] - values[from];
    let mut corners: Vec<usize> = Vec::with_capacity(values.len());
    for next in 0..values.len() {
        while let [.., from, middle] = corners[..]
            && rise(from, middle) * (next - from) as f64
                >= rise(from, next) * (middle - from) as f64
        {
            corners.pop();
        }
        corners.push(next);
    }
    let mut envelope = values.to_vec();
    for pair in corners.windows(2).filter(|pair| pair[1] - pair[0] > 1) {
        let slope = rise(pair[0], pair[1]) / (pair[1] - pair[0]) as f64;
        for (steps, value) in envelope[pair[0]..pair[1]].iter_mut().enumerate() {
            *value = values[pair[0]] + slope * steps as f64;
        }
    }
    envelope
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::best_shares;

    proptest! {
        #![proptest_config(crate::model::samples::seeded(256))]

        #[test]
        fn equals_trying_every_pair(
            a in prop::collection::vec((0..40_u8).prop_map(f64::from), 1..30),
            b in prop::collection::vec((0..40_u8).prop_map(f64::from), 1..30),
        ) {
            let shares = best_shares(&a, &b, 0.999, usize::MAX);
            prop_assert_eq!(shares.len(), a.len() + b.len() - 1);
            for (k, i) in shares.into_iter().enumerate() {
                let sums = (0..=k).filter_map(|i| Some(a.get(i)? + b.get(k - i)?));
                prop_assert_eq!(a[i as usize] + b[k - i as usize], sums.fold(f64::MAX, f64::min));
            }
        }
    }
}
