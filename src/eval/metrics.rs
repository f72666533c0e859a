//! How well predictions match their rows' targets. Every figure is weighted by row weights, and
//! none by class weights.

use rayon::prelude::*;

use crate::data::{Dataset, Truth};
use crate::model::{ClassMetrics, Metrics, Tree};
use crate::plan::Loss;
use crate::predict::Batch;
use crate::spec::Measure;
use crate::train::fit::OutOfBag;

const LEAST_PROBABILITY: f64 = 1e-15;
/// How many outputs are held at once, however many rows and classes there are.
const OUTPUTS_PER_BLOCK: usize = 1 << 20;

pub(crate) fn measure(batch: &Batch, data: &Dataset) -> Metrics {
    measure_rows(batch, data, &(0..data.len() as u32).collect::<Vec<_>>())
}

pub(crate) fn measure_rows(batch: &Batch, data: &Dataset, rows: &[u32]) -> Metrics {
    let mut tally = Tally::new(data, &batch.predictor.loss);
    for rows in rows.chunks(OUTPUTS_PER_BLOCK.div_ceil(data.schema.width())) {
        let answers = batch.cells(rows.len(), |at, column| data.columns[column][rows[at] as usize]);
        tally.add(rows, &answers.outputs, &answers.classes);
    }
    tally.finish()
}

pub(crate) fn measure_out_of_bag(answers: &OutOfBag, data: &Dataset, loss: &Loss) -> Metrics {
    let mut tally = Tally::new(data, loss);
    tally.add(&answers.rows, &answers.outputs, &answers.classes);
    tally.finish()
}

pub(crate) fn leaf_impurity(tree: &Tree) -> Option<f64> {
    let leaves = tree.leaves().map(|leaf| tree.stats(leaf));
    finite(leaves.map(|leaf| leaf.weight * leaf.impurity).sum::<f64>() / tree.stats(0).weight)
}

/// The figure that `measure` names, if these rows define it.
pub(crate) fn value(metrics: &Metrics, measure: Measure) -> Option<f64> {
    let occurs = |class: usize| metrics.classes[class].support > 0.0;
    let is_answered = |class: usize| metrics.confusion.iter().any(|actual| actual[class] > 0.0);
    let takes_part = |class: usize| occurs(class) || is_answered(class);
    let per_class = |class: Option<usize>,
                     is_defined: &dyn Fn(usize) -> bool,
                     figure: fn(&ClassMetrics) -> f64| match class {
        Some(class) => metrics.classes.get(class).filter(|_| is_defined(class)).map(figure),
        None => {
            let classes = (0..metrics.classes.len()).filter(|&class| takes_part(class));
            let figures: Vec<_> = classes.map(|class| figure(&metrics.classes[class])).collect();
            finite(figures.iter().sum::<f64>() / figures.len() as f64)
        }
    };
    match measure {
        Measure::Accuracy => metrics.accuracy,
        Measure::LogLoss => metrics.log_loss,
        Measure::Brier => metrics.brier,
        Measure::Auc => metrics.auc,
        Measure::Cost => metrics.cost,
        Measure::Precision(class) => per_class(class, &is_answered, |class| class.precision),
        Measure::Recall(class) => per_class(class, &occurs, |class| class.recall),
        Measure::F1(class) => per_class(class, &takes_part, |class| class.f1),
        Measure::LeafImpurity => metrics.leaf_impurity,
        Measure::Rmse => metrics.rmse,
        Measure::Mae => metrics.mae,
        Measure::R2 => metrics.r2,
    }
}

fn finite(value: f64) -> Option<f64> {
    value.is_finite().then_some(value)
}

/// Weighted sums over the rows seen so far.
struct Tally<'a> {
    data: &'a Dataset,
    loss: &'a Loss,
    rows: usize,
    weight: f64,
    /// Of a number, or of the probabilities.
    squared_error: f64,
    absolute_error: f64,
    spread: Spread,
    log_loss: f64,
    cost: f64,
    /// `[actual][predicted]`, with a last row for labels that training lacked.
    confusion: Vec<Vec<f64>>,
    /// With two classes: the second's probability, and the row's weight under its class.
    ranked: Vec<(f64, [f64; 2])>,
}

impl<'a> Tally<'a> {
    fn new(data: &'a Dataset, loss: &'a Loss) -> Self {
        let width = data.schema.width();
        Self {
            data,
            loss,
            rows: 0,
            weight: 0.0,
            squared_error: 0.0,
            absolute_error: 0.0,
            spread: Spread::default(),
            log_loss: 0.0,
            cost: 0.0,
            confusion: vec![vec![0.0; width]; width + 1],
            ranked: Vec::new(),
        }
    }

    fn add(&mut self, rows: &[u32], outputs: &[f64], classes: &[usize]) {
        let outputs = outputs.chunks_exact(self.data.schema.width());
        for (index, (row, output)) in rows.iter().map(|&row| row as usize).zip(outputs).enumerate()
        {
            let weight = self.data.weight(row);
            self.rows += 1;
            self.weight += weight;
            match self.data.truth(row) {
                Truth::Number(actual) => self.add_number(actual, output[0], weight),
                Truth::Class(actual) => {
                    self.add_class(Some(actual), classes[index], output, weight)
                }
                Truth::UnseenClass => self.add_class(None, classes[index], output, weight),
            }
        }
    }

    fn add_number(&mut self, actual: f64, predicted: f64, weight: f64) {
        let error = actual - predicted;
        self.squared_error += weight * error * error;
        self.absolute_error += weight * error.abs();
        self.spread.add(actual, weight, self.weight);
    }

    fn add_class(&mut self, actual: Option<usize>, predicted: usize, shares: &[f64], weight: f64) {
        let right = actual.map_or(0.0, |actual| shares[actual]);
        let others = shares.iter().enumerate().filter(|(class, _)| Some(*class) != actual);
        let wrong: f64 = others.map(|(_, share)| share * share).sum();
        self.squared_error += weight * ((1.0 - right) * (1.0 - right) + wrong);
        self.log_loss -= weight * libm::log(right.max(LEAST_PROBABILITY));
        self.cost += weight * self.loss.of_class(actual, predicted);
        self.confusion[actual.unwrap_or(shares.len())][predicted] += weight;
        if let (Some(actual), &[_, second]) = (actual, shares) {
            self.ranked.push((second, if actual == 0 { [weight, 0.0] } else { [0.0, weight] }));
        }
    }

    fn finish(mut self) -> Metrics {
        let mean = |sum: f64| finite(sum / self.weight);
        let Some(labels) = self.data.schema.classes() else {
            let r2 = match self.spread.squares {
                // A constant target is explained wholly or not at all.
                0.0 => f64::from(self.squared_error == 0.0),
                squares => 1.0 - self.squared_error / squares,
            };
            return Metrics {
                rows: self.rows,
                rmse: mean(self.squared_error).map(f64::sqrt),
                mae: mean(self.absolute_error),
                r2: finite(r2).filter(|_| self.rows > 0),
                ..Metrics::default()
            };
        };
        let classes = labels.iter().enumerate();
        let classes =
            classes.map(|(class, label)| of_class(&self.confusion, class, label)).collect();
        let right: f64 = (0..labels.len()).map(|class| self.confusion[class][class]).sum();
        // Summed in the same order as `right`, so that no error gives exactly 1.
        let all: f64 = self.confusion.iter().flatten().sum();
        self.confusion.pop();
        Metrics {
            rows: self.rows,
            accuracy: finite(right / all),
            log_loss: mean(self.log_loss),
            brier: mean(self.squared_error),
            auc: area_under_curve(self.ranked),
            cost: mean(self.cost).filter(|_| matches!(self.loss, Loss::Cost(_))),
            classes,
            confusion: self.confusion,
            ..Metrics::default()
        }
    }
}

/// Squared deviations from a running mean (West, 1979), which a large offset does not spoil.
#[derive(Default)]
struct Spread {
    mean: f64,
    squares: f64,
}

impl Spread {
    fn add(&mut self, value: f64, weight: f64, weight_so_far: f64) {
        let deviation = value - self.mean;
        self.mean += deviation * (weight / weight_so_far);
        self.squares += weight * deviation * (value - self.mean);
    }
}

fn of_class(confusion: &[Vec<f64>], class: usize, label: &str) -> ClassMetrics {
    let right = confusion[class][class];
    let support: f64 = confusion[class].iter().sum();
    let answered: f64 = confusion.iter().map(|actual| actual[class]).sum();
    let share_of = |whole: f64| if whole > 0.0 { right / whole } else { 0.0 };
    ClassMetrics {
        label: label.to_owned(),
        precision: share_of(answered),
        recall: share_of(support),
        f1: share_of(f64::midpoint(answered, support)),
        support,
    }
}

/// The chance that a row of the second class outranks one of the first, ties counting half.
fn area_under_curve(mut ranked: Vec<(f64, [f64; 2])>) -> Option<f64> {
    // A stable sort, so that tied weights add up in one order.
    ranked.par_sort_by(|a, b| a.0.total_cmp(&b.0));
    let (mut firsts, mut seconds, mut area) = (0.0, 0.0, 0.0);
    for tied in ranked.chunk_by(|a, b| a.0 == b.0) {
        let [first, second] = [0, 1].map(|class| tied.iter().map(|row| row.1[class]).sum::<f64>());
        area += second * (firsts + first / 2.0);
        firsts += first;
        seconds += second;
    }
    finite(area / (firsts * seconds))
}
