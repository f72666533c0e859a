//! The model that ignores every column, as the mark that a trained model must beat.

use super::metrics::Scorer;
use crate::data::{Dataset, Truth};
use crate::model::{Metrics, Predictor};

/// Scores, on `rows` of `data`, the model that always gives the class shares or the mean of `train`.
/// It picks its class by the loss and the threshold of `predictor`.
pub(crate) fn measure(
    train: &Dataset,
    predictor: &Predictor,
    data: &Dataset,
    rows: impl IntoIterator<Item = u32>,
) -> Metrics {
    let output = mean_target(train);
    let by_threshold = predictor.decision.as_ref().and_then(|decision| decision.class(&output));
    let class = by_threshold.unwrap_or_else(|| predictor.loss.decide(&output));
    let mut scorer = Scorer::like(predictor, data);
    rows.into_iter().for_each(|row| scorer.add(row as usize, &output, class));
    scorer.finish()
}

/// The share of each class, or the mean number.
fn mean_target(data: &Dataset) -> Vec<f64> {
    let (mut sums, mut total) = (vec![0.0; data.schema.width()], 0.0);
    for row in 0..data.len() {
        let weight = data.weight(row);
        match data.truth(row) {
            Truth::Number(value) => sums[0] += weight * value,
            Truth::Class(class) => sums[class] += weight,
            Truth::UnseenClass => continue,
        }
        total += weight;
    }
    sums.iter().map(|sum| sum / total).collect()
}
