//! Cross-validation around whole plans, so that whatever a plan chooses is chosen again in each
//! fold.

use rayon::prelude::*;

use crate::data::{Dataset, Draw, Folds, Rows};

/// What `score` makes of the training and held-out rows of each fold, in the folds' order. Few rows
/// give fewer than `count` folds, or none.
pub(crate) fn cross_validate<T: Send>(
    data: &Dataset,
    count: usize,
    seed: u64,
    score: impl Fn(&Dataset, &Dataset) -> T + Sync,
) -> Vec<T> {
    let copy = |draws: &[Draw]| data.select(&draws.iter().map(|draw| draw.row).collect::<Vec<_>>());
    let draws = data.draws();
    let folds = Folds::new(Rows { data, draws: &draws }, count, seed);
    let folds = (0..folds.len()).into_par_iter().map(|fold| folds.get(fold));
    folds.map(|fold| score(&copy(&fold.train), &copy(&fold.held_out))).collect()
}

/// The mean of the folds' scores, and its standard error.
pub(crate) fn mean_and_standard_error(scores: &[f64]) -> (f64, f64) {
    let (mean, variance) = mean_and_variance(scores.iter().copied());
    (mean, (variance / scores.len() as f64).sqrt())
}

/// The variance is that of a sample, and 0 for a single value.
pub(super) fn mean_and_variance(values: impl Iterator<Item = f64> + Clone) -> (f64, f64) {
    let count = values.clone().count() as f64;
    let mean = values.clone().sum::<f64>() / count;
    let squares: f64 = values.map(|value| (value - mean) * (value - mean)).sum();
    (mean, squares / (count - 1.0).max(1.0))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_standard_error_is_that_of_a_sample() {
        // The deviations are −3, −3, −3 and 9, so the variance is 108 / 3.
        assert_eq!(mean_and_standard_error(&[2.0, 2.0, 2.0, 14.0]), (5.0, 3.0));
        assert_eq!(mean_and_standard_error(&[7.0]), (7.0, 0.0));
    }
}
