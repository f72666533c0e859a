//! The model that ignores every column, as the mark that a trained model must beat.

use super::metrics::Scorer;
use crate::data::{Dataset, Truth};
use crate::model::{Metrics, Predictor};
#[cfg(feature = "cli")]
use crate::{model::Model, plan::Metric};

/// Scores, on `rows` of `data`, the model that always gives the class shares or the mean of `train`.
/// It picks its class by the loss and the threshold of `predictor`, and for a choice the option that
/// is cheapest over `train`.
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

/// The metrics that a model is held to: one for its answers, and one for its probabilities.
#[cfg(feature = "cli")]
pub(crate) fn criteria(model: &Model) -> Vec<Metric> {
    let Model { schema, predictor, record, .. } = model;
    let of_answers = match &predictor.decision {
        _ if schema.classes().is_none() => return vec![Metric::Rmse],
        _ if schema.is_choice() => return vec![Metric::Cost],
        // A threshold gives up accuracy on purpose.
        Some(decision) if decision.threshold.is_some() => Metric::AveragePrecision,
        _ if record.metrics.constant.as_ref().is_some_and(|it| it.cost.is_some()) => Metric::Cost,
        _ => Metric::Accuracy,
    };
    vec![of_answers, Metric::LogLoss]
}

/// Those of its [`criteria`] by which a model does no better than the constant.
#[cfg(feature = "cli")]
pub(crate) fn unbeaten(model: &Model) -> Vec<Metric> {
    /// A model that closes less than this share of the distance to a perfect score is no better.
    const LEAST_GAIN: f64 = 0.001;
    let sets = &model.record.metrics;
    let own = [&sets.test, &sets.oob, &sets.validation].into_iter().flatten().next();
    let is_unbeaten = |&metric: &Metric| {
        let distance = |set: &Metrics| {
            let value = set.value(metric)?;
            Some(if metric.higher_is_better() {
                1.0 - value
            } else {
                value - set.oracle_cost.unwrap_or(0.0)
            })
        };
        let both =
            distance(own.unwrap_or(&sets.train)).zip(sets.constant.as_ref().and_then(distance));
        both.is_some_and(|(own, constant)| own >= (1.0 - LEAST_GAIN) * constant)
    };
    criteria(model).into_iter().filter(is_unbeaten).collect()
}

/// The share of each class, the mean number, or minus each option's mean cost.
fn mean_target(data: &Dataset) -> Vec<f64> {
    let (mut sums, mut total) = (vec![0.0; data.schema.width()], 0.0);
    for row in 0..data.len() {
        let weight = data.weight(row);
        match (data.costs_of(row), data.truth(row)) {
            (Some(costs), _) => {
                sums.iter_mut().zip(costs).for_each(|(sum, cost)| *sum -= weight * cost)
            }
            (_, Truth::Number(value)) => sums[0] += weight * value,
            (_, Truth::Class(class)) => sums[class] += weight,
            (_, Truth::UnseenClass) => continue,
        }
        total += weight;
    }
    sums.iter().map(|sum| sum / total).collect()
}
