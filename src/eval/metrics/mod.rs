//! How well predictions match their rows' targets. Every figure is weighted by row weights, and
//! none by class weights.

mod choice;
mod classification;
mod ranking;
mod regression;
#[cfg(test)]
mod tests;

pub(crate) use ranking::{Ranking, ScoreGroup, equal_bins};

use self::choice::ChoiceSums;
use self::classification::ClassificationSums;
use self::regression::RegressionSums;
use crate::data::{Dataset, Truth};
use crate::model::{Metrics, Predictor, Tree};
use crate::plan::Loss;
use crate::predict::{Answers, Batch};

/// How many outputs are held at once, however many rows and classes there are.
const OUTPUTS_PER_BLOCK: usize = 1 << 20;

pub(crate) fn measure(batch: &Batch, data: &Dataset) -> Metrics {
    let rows: Vec<_> = (0..data.len() as u32).collect();
    Metrics { time_span: data.time_span(), ..measure_rows(batch, data, &rows) }
}

pub(crate) fn measure_rows(batch: &Batch, data: &Dataset, rows: &[u32]) -> Metrics {
    let mut scorer = Scorer::like(batch.predictor, data);
    for rows in rows.chunks(OUTPUTS_PER_BLOCK.div_ceil(data.schema.width())) {
        let Answers { outputs, classes } =
            batch.cells(rows.len(), |at, column| data.columns[column][rows[at] as usize]);
        scorer.add_rows(rows, &outputs, &classes);
    }
    scorer.finish()
}

pub(crate) fn leaf_impurity(tree: &Tree) -> Option<f64> {
    let leaves = tree.leaves().map(|leaf| tree.stats(leaf));
    ratio(leaves.map(|leaf| leaf.weight * leaf.impurity).sum(), tree.stats(0).weight)
}

/// None if the quotient is undefined or overflows.
fn ratio(numerator: f64, denominator: f64) -> Option<f64> {
    Some(numerator / denominator).filter(|quotient| quotient.is_finite())
}

/// Takes the answers for a dataset's rows, one by one, and sums them up into [`Metrics`].
pub(crate) struct Scorer<'a> {
    data: &'a Dataset,
    rows: usize,
    numbers: RegressionSums,
    classes: ClassificationSums<'a>,
    choices: ChoiceSums,
}

impl<'a> Scorer<'a> {
    /// `positive` is the class that `[decision]` names.
    pub fn new(data: &'a Dataset, loss: &'a Loss, positive: Option<usize>) -> Self {
        let classes = ClassificationSums::new(data, loss, positive);
        Self {
            data,
            rows: 0,
            numbers: RegressionSums::default(),
            classes,
            choices: ChoiceSums::default(),
        }
    }

    /// With a predictor's loss and positive class.
    pub fn like(predictor: &'a Predictor, data: &'a Dataset) -> Self {
        Self::new(data, &predictor.loss, predictor.decision.as_ref().map(|it| it.positive))
    }

    /// `output` is the row's probabilities or its number, and `class` the class answered.
    pub fn add(&mut self, row: usize, output: &[f64], class: usize) {
        let weight = self.data.weight(row);
        self.rows += 1;
        if let Some(costs) = self.data.costs_of(row) {
            self.choices.add(costs, class, weight);
        }
        match self.data.truth(row) {
            Truth::Number(actual) => self.numbers.add(actual, output[0], weight),
            Truth::Class(actual) => self.classes.add(Some(actual), class, output, weight),
            Truth::UnseenClass => self.classes.add(None, class, output, weight),
        }
    }

    /// `outputs` holds one row's output after another.
    pub fn add_rows(&mut self, rows: &[u32], outputs: &[f64], classes: &[usize]) {
        let outputs = outputs.chunks_exact(self.data.schema.width());
        for ((&row, output), &class) in rows.iter().zip(outputs).zip(classes) {
            self.add(row as usize, output, class);
        }
    }

    pub fn finish(self) -> Metrics {
        let figures = match self.data.schema.classes() {
            Some(labels) if self.data.schema.is_choice() => {
                self.choices.finish(self.classes.finish(labels))
            }
            Some(labels) => self.classes.finish(labels),
            None => self.numbers.finish(),
        };
        Metrics { rows: self.rows, ..figures }
    }
}

/// The class whose probability ranks the rows of two classes: the one that `[decision]` names, or
/// else the rarer in `data`, or else the second.
pub(crate) fn ranked_class(data: &Dataset, positive: Option<usize>) -> Option<usize> {
    let [_, _] = data.schema.classes().filter(|_| !data.schema.is_choice())? else { return None };
    let weight_of = |class: usize| -> f64 {
        let rows = (0..data.len()).filter(|&row| data.truth(row) == Truth::Class(class));
        rows.map(|row| data.weight(row)).sum()
    };
    Some(positive.unwrap_or_else(|| usize::from(weight_of(1) <= weight_of(0))))
}
