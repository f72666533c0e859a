//! The metrics of a classifier.

use super::{Ranking, ScoreGroup, ranked_class, ratio};
use crate::data::Dataset;
use crate::model::{ClassMetrics, Metrics};
use crate::plan::{Loss, metric};

/// Weighted sums over the rows seen so far.
pub(super) struct ClassificationSums<'a> {
    loss: &'a Loss,
    positive: Option<usize>,
    weight: f64,
    brier: f64,
    log_loss: f64,
    cost: f64,
    /// `[actual][predicted]`, with a last row for labels that training lacked.
    confusion: Vec<Vec<f64>>,
    /// With two classes, the one whose probabilities are kept in `scores`.
    ranked_class: Option<usize>,
    scores: Vec<ScoreGroup>,
}

impl<'a> ClassificationSums<'a> {
    pub fn new(data: &Dataset, loss: &'a Loss, positive: Option<usize>) -> Self {
        let classes = data.schema.width();
        Self {
            loss,
            positive,
            weight: 0.0,
            brier: 0.0,
            log_loss: 0.0,
            cost: 0.0,
            confusion: vec![vec![0.0; classes]; classes + 1],
            ranked_class: ranked_class(data, positive),
            scores: Vec::new(),
        }
    }

    /// `actual` is None for a label that training lacked.
    pub fn add(&mut self, actual: Option<usize>, predicted: usize, output: &[f64], weight: f64) {
        self.weight += weight;
        self.brier += weight * metric::brier(actual, output);
        self.log_loss += weight * metric::log_loss(actual, output);
        self.cost += weight * self.loss.of_class(actual, predicted);
        self.confusion[actual.unwrap_or(output.len())][predicted] += weight;
        if let Some((ranked, actual)) = self.ranked_class.zip(actual) {
            self.scores.push(ScoreGroup::of_row(output[ranked], actual == ranked, weight));
        }
    }

    pub fn finish(mut self, labels: &[String]) -> Metrics {
        let classes = labels.iter().enumerate();
        let classes = classes.map(|(class, label)| self.of_class(class, label)).collect();
        let correct = (0..labels.len()).map(|class| self.confusion[class][class]).sum();
        // Summed in the same order as `correct`, so that a model without errors scores exactly 1.
        let all = self.confusion.iter().flatten().sum();
        self.confusion.pop();
        let ranking = Ranking::new(self.scores);
        Metrics {
            accuracy: ratio(correct, all),
            log_loss: ratio(self.log_loss, self.weight),
            brier: ratio(self.brier, self.weight),
            auc: ranking.auc(),
            average_precision: ranking.average_precision(),
            calibration_error: ranking.calibration_error(),
            cost: ratio(self.cost, self.weight).filter(|_| matches!(self.loss, Loss::Cost(_))),
            positive: self.positive.map(|class| labels[class].clone()),
            classes,
            confusion: self.confusion,
            ..Metrics::default()
        }
    }

    fn of_class(&self, class: usize, label: &str) -> ClassMetrics {
        let correct = self.confusion[class][class];
        let support = self.confusion[class].iter().sum();
        let answered = self.confusion.iter().map(|actual| actual[class]).sum();
        let share_of = |whole: f64| ratio(correct, whole).unwrap_or(0.0);
        ClassMetrics {
            label: label.to_owned(),
            precision: share_of(answered),
            recall: share_of(support),
            f1: share_of(f64::midpoint(answered, support)),
            support,
        }
    }
}
