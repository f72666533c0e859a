//! A fitted model's metrics on each of its job's sets of rows.

use super::baseline;
use crate::data::Dataset;
use crate::eval::constant;
use crate::eval::metrics::{self, Scorer};
use crate::model::{MetricSets, Metrics, Predictor};
use crate::predict::Batch;
use crate::spec::Job;
use crate::support::error::Result;
use crate::train::fit::{Fitted, OutOfBag};

pub(super) fn all_sets(
    job: &Job,
    fitted: &Fitted,
    validation: Option<&Dataset>,
) -> Result<MetricSets> {
    let Fitted { predictor, held_out, left_out, .. } = fitted;
    let (train, test) = (&job.train, job.test.as_ref());
    let all = |data: &Dataset| 0..data.len() as u32;
    let grown_on: Vec<_> = all(train).filter(|row| held_out.binary_search(row).is_err()).collect();
    let batch = Batch::new(&train.schema, predictor);
    let out_of_bag = left_out.as_ref().and_then(|rows| rows.answers(&batch, train));
    let (data, rows) = match (test, &out_of_bag, validation) {
        (Some(data), ..) | (None, None, Some(data)) => (data, all(data).collect()),
        (None, Some(answers), _) => (train, answers.rows.clone()),
        (None, None, None) => (train, grown_on.clone()),
    };
    let on_train = match &out_of_bag {
        Some(answers) => measure_scores(&answers.whole_scores, predictor, train, &grown_on),
        None => metrics::measure_rows(&batch, train, &grown_on),
    };
    Ok(MetricSets {
        train: Metrics {
            leaf_impurity: predictor.only_tree().and_then(metrics::leaf_impurity),
            time_span: train.times.as_ref().and_then(|_| train.select(&grown_on).time_span()),
            ..on_train
        },
        validation: validation.map(|data| metrics::measure(&batch, data)),
        test: test.map(|data| metrics::measure(&batch, data)),
        oob: out_of_bag.map(|answers| measure_out_of_bag(answers, predictor, train)),
        constant: Some(constant::measure(train, predictor, data, rows)),
        baseline: baseline::measure(job, predictor)?,
    })
}

fn measure_scores(scores: &[f64], predictor: &Predictor, data: &Dataset, rows: &[u32]) -> Metrics {
    let (mut scorer, width) = (Scorer::like(predictor, data), data.schema.width());
    let mut output = vec![0.0; width];
    for row in rows.iter().map(|&row| row as usize) {
        let class = predictor.conclude(&scores[row * width..][..width], &mut output);
        scorer.add(row, &output, class);
    }
    scorer.finish()
}

fn measure_out_of_bag(mut answers: OutOfBag, predictor: &Predictor, data: &Dataset) -> Metrics {
    let mut scorer = Scorer::like(predictor, data);
    let outputs = answers.outputs.chunks_exact_mut(data.schema.width());
    for (&row, output) in answers.rows.iter().zip(outputs) {
        let class = predictor.decide(output);
        scorer.add(row as usize, output, class);
    }
    scorer.finish()
}
