//! Every metric against a value worked out by hand. The weights are unequal, so that a sum which
//! drops or misplaces them shows.

use std::sync::Arc;

use super::*;
use crate::data::Task;
use crate::model::{Missing, Node, Split, Stats, Test, samples};
use crate::plan::{Measure, Metric};
use crate::support::Float;

/// A target, a weight, an output and the class answered.
type AnsweredRow<'a> = (f64, f64, &'a [f64], usize);

fn score(
    rows: &[AnsweredRow],
    classes: Option<usize>,
    loss: &Loss,
    positive: Option<usize>,
) -> Metrics {
    let schema = samples::schema(Float::F64, Vec::new(), classes.map(samples::labels));
    let (targets, weights) = rows.iter().map(|row| (row.0, row.1)).unzip();
    let data =
        Dataset { weights: Some(weights), ..Dataset::new(Arc::new(schema), Vec::new(), targets) };
    let mut scorer = Scorer::new(&data, loss, positive);
    rows.iter().enumerate().for_each(|(index, row)| scorer.add(index, row.2, row.3));
    scorer.finish()
}

fn score_two(rows: &[AnsweredRow], positive: Option<usize>) -> Metrics {
    score(rows, Some(2), &Loss::Misclassification, positive)
}

fn of_class(metric: Metric, class: usize) -> Measure {
    Measure { metric, class: Some(class) }
}

#[track_caller]
fn assert_values(metrics: &Metrics, expected: &[(Measure, f64)]) {
    for &(measure, expected) in expected {
        let actual = metrics.value(measure).unwrap_or(f64::NAN);
        assert!((actual - expected).abs() < 1e-12, "{measure:?} is {actual}, not {expected}");
    }
}

/// Class 1 weighs 7 and class 0 weighs 13.
const TWO_CLASSES: [AnsweredRow; 6] = [
    (0.0, 8.0, &[0.8, 0.2], 0),
    (1.0, 2.0, &[0.1, 0.9], 1),
    (0.0, 3.0, &[0.4, 0.6], 1),
    (1.0, 4.0, &[0.4, 0.6], 1),
    (0.0, 2.0, &[0.3, 0.7], 1),
    (1.0, 1.0, &[0.8, 0.2], 0),
];

#[test]
fn metrics_of_two_classes() {
    let costs = Loss::Cost(vec![vec![0.0, 2.0], vec![7.0, 0.0]]);
    let metrics = score(&TWO_CLASSES, Some(2), &costs, None);
    assert_eq!((metrics.rows, &metrics.confusion), (6, &vec![vec![8.0, 5.0], vec![1.0, 6.0]]));
    let likelihood = 0.8f64.powi(8) * 0.81 * 0.064 * 0.6f64.powi(4) * 0.09 * 0.2;
    let squares = 8.0 * 0.04 + 2.0 * 0.01 + 3.0 * 0.36 + 4.0 * 0.16 + 2.0 * 0.49 + 0.64;
    assert_values(
        &metrics,
        &[
            (Metric::Accuracy.into(), 14.0 / 20.0),
            (Metric::Cost.into(), (5.0 * 2.0 + 7.0) / 20.0),
            (Metric::LogLoss.into(), -likelihood.ln() / 20.0),
            (Metric::Brier.into(), 2.0 * squares / 20.0),
            (Metric::Auc.into(), (2.0 * 13.0 + 4.0 * 9.5 + 4.0) / (7.0 * 13.0)),
            (Metric::AveragePrecision.into(), (2.0 + 4.0 * 6.0 / 11.0 + 7.0 / 20.0) / 7.0),
            // Each probability has a bin of its own. Expected less observed: 0.2, 1.4, 0.2 and 0.8.
            (Metric::CalibrationError.into(), 2.6 / 20.0),
            (of_class(Metric::Precision, 1), 6.0 / 11.0),
            (of_class(Metric::Recall, 1), 6.0 / 7.0),
            (of_class(Metric::F1, 1), 12.0 / 18.0),
            (Metric::Precision.into(), f64::midpoint(8.0 / 9.0, 6.0 / 11.0)),
            (Metric::Recall.into(), f64::midpoint(8.0 / 13.0, 6.0 / 7.0)),
            (Metric::F1.into(), f64::midpoint(16.0 / 22.0, 12.0 / 18.0)),
        ],
    );
    assert_eq!((metrics.rmse, score_two(&TWO_CLASSES, None).cost), (None, None));
}

#[test]
fn a_positive_class_is_what_unqualified_metrics_speak_of() {
    let metrics = score_two(&TWO_CLASSES, Some(0));
    let average_precision = (8.0 * 8.0 / 9.0 + 3.0 * 11.0 / 16.0 + 2.0 * 13.0 / 18.0) / 13.0;
    assert_values(
        &metrics,
        &[
            (Metric::AveragePrecision.into(), average_precision),
            (Metric::Auc.into(), 68.0 / 91.0),
            (Metric::Precision.into(), 8.0 / 9.0),
            (Metric::Recall.into(), 8.0 / 13.0),
            (of_class(Metric::Recall, 1), 6.0 / 7.0),
        ],
    );
    assert!(metrics.figures().contains(&("recall", Some(8.0 / 13.0))));
    assert!(score_two(&TWO_CLASSES, None).figures().contains(&("recall", None)));
}

#[test]
fn average_precision_is_otherwise_of_the_rarer_class() {
    let of_a_constant = |first: f64, second: f64| {
        let rows = [(0.0, first, &[0.5, 0.5][..], 0), (1.0, second, &[0.5, 0.5], 0)];
        score_two(&rows, None).average_precision
    };
    assert_eq!([of_a_constant(1.0, 3.0), of_a_constant(3.0, 1.0)], [Some(0.25); 2]);
}

#[test]
fn errors_of_calibration_cancel_only_within_a_tenth_of_the_rows() {
    let rows =
        (0..20).map(|row| ScoreGroup::of_row(0.49 + f64::from(row) / 1000.0, row % 2 == 0, 1.0));
    // Each bin has one positive row of two, at mean probabilities from 0.4905 to 0.5085.
    let distances = [9.5, 7.5, 5.5, 3.5, 1.5, 0.5, 2.5, 4.5, 6.5, 8.5];
    let error = Ranking::new(rows.collect()).calibration_error().unwrap();
    assert!((error - distances.iter().sum::<f64>() / 10_000.0).abs() < 1e-12, "{error}");
}

#[test]
fn an_item_goes_to_the_bin_that_holds_its_middle() {
    let bins: Vec<_> = equal_bins(&[1.0, 5.0, 2.5, 1.0, 2.0, 0.5, 0.0], 4, |&size| size).collect();
    assert_eq!(bins, [&[1.0][..], &[5.0], &[2.5], &[1.0, 2.0, 0.5, 0.0]]);
    let rows = ScoreGroup::of_row(0.5, true, 8.0).at_rate(0.25);
    let all = ScoreGroup { positives: 4.0, negatives: 24.0, ..rows };
    assert_eq!((rows.positives, rows.negatives, rows.balanced_share(all)), (2.0, 6.0, 0.75));
}

#[test]
fn rows_of_one_class_measure_nothing_that_needs_the_other() {
    let metrics = score_two(&TWO_CLASSES[..1], None);
    assert_values(&metrics, &[(Metric::Accuracy.into(), 1.0), (of_class(Metric::Recall, 0), 1.0)]);
    let per_class = [Metric::Precision, Metric::Recall, Metric::F1];
    let of_ranking = [Metric::Auc, Metric::AveragePrecision, Metric::CalibrationError];
    let measures = (per_class.into_iter().chain(of_ranking).map(Measure::from))
        .chain(per_class.map(|metric| of_class(metric, 1)))
        .chain([of_class(Metric::Precision, 0), of_class(Metric::F1, 0)]);
    for measure in measures {
        assert_eq!(metrics.value(measure), None, "{measure:?}");
    }
    assert_eq!(score_two(&TWO_CLASSES[1..2], Some(1)).average_precision, None);
}

#[test]
fn metrics_of_many_classes_count_an_unseen_one_as_wrong() {
    // Class 1 is never answered, class 2 never occurs, and class 3 does neither.
    let rows: [AnsweredRow; 4] = [
        (0.0, 3.0, &[0.5, 0.25, 0.25, 0.0], 0),
        (1.0, 2.0, &[0.25, 0.25, 0.5, 0.0], 2),
        (0.0, 1.0, &[0.25, 0.25, 0.5, 0.0], 2),
        (f64::NAN, 2.0, &[0.5, 0.25, 0.25, 0.0], 0),
    ];
    let metrics = score(&rows, Some(4), &Loss::Misclassification, None);
    assert_values(
        &metrics,
        &[
            (Metric::Accuracy.into(), 3.0 / 8.0),
            (Metric::LogLoss.into(), (9.0 * 2f64.ln() + 30.0 * 10f64.ln()) / 8.0),
            (Metric::Brier.into(), (3.0 * 0.375 + 3.0 * 0.875 + 2.0 * 1.375) / 8.0),
            (Metric::Precision.into(), 0.6 / 3.0),
            (Metric::Recall.into(), 0.75 / 3.0),
            (of_class(Metric::Precision, 2), 0.0),
            (of_class(Metric::F1, 1), 0.0),
            (of_class(Metric::F1, 2), 0.0),
        ],
    );
    let undefined =
        [(Metric::Precision, 1), (Metric::Recall, 2), (Metric::F1, 3), (Metric::Auc, 0)];
    assert_eq!(undefined.map(|(metric, class)| metrics.value(of_class(metric, class))), [None; 4]);
}

#[test]
fn metrics_of_numbers() {
    let score = |rows: &[AnsweredRow]| score(rows, None, &Loss::SquaredError, None);
    // The mean is 5, and the errors are −2, 3 and 0.5.
    let metrics = score(&[(2.0, 2.0, &[4.0], 0), (9.0, 3.0, &[6.0], 0), (3.0, 3.0, &[2.5], 0)]);
    assert_values(
        &metrics,
        &[
            (Metric::Rmse.into(), (35.75f64 / 8.0).sqrt()),
            (Metric::Mae.into(), 14.5 / 8.0),
            (Metric::R2.into(), 1.0 - 35.75 / 78.0),
        ],
    );
    let r2 = [&[(2.0, 1.0, &[2.0][..], 0)][..], &[(2.0, 1.0, &[3.0], 0)], &[]]
        .map(|rows| score(rows).r2);
    assert_eq!(r2, [Some(1.0), Some(0.0), None]);
}

#[test]
fn leaf_impurity_weighs_each_leaf_by_its_share() {
    let node = |weight, impurity, split| Node {
        stats: Stats { weight, impurity, ..Stats::default() },
        split,
    };
    let split =
        Split { column: 0, test: Test::AtMost(0.0), missing: Missing::Branch(0), branches: 2 };
    let nodes = vec![node(8.0, 9.0, Some(split)), node(2.0, 3.0, None), node(6.0, 0.5, None)];
    assert_eq!(leaf_impurity(&Tree::new(Task::Regression, nodes, vec![0.0; 3])), Some(9.0 / 8.0));
}

#[test]
fn metrics_of_a_choice() {
    let mut schema = samples::schema(Float::F64, Vec::new(), Some(samples::labels(2)));
    schema.reading.choice = Some(Default::default());
    let data = Dataset {
        weights: Some(vec![2.0, 3.0, 5.0]),
        costs: Some(vec![1.0, 9.0, 7.0, 2.0, 4.0, 3.0]),
        ..Dataset::new(Arc::new(schema), Vec::new(), vec![0.0, 1.0, 1.0])
    };
    let mut scorer = Scorer::new(&data, &Loss::Misclassification, None);
    scorer.add_rows(&[0, 1, 2], &[0.5; 6], &[0, 1, 0]);
    let metrics = scorer.finish();
    // The first option alone costs 43, and the second 39.
    assert_values(
        &metrics,
        &[
            (Metric::Cost.into(), 2.8),
            (Metric::OracleCost.into(), 2.3),
            (Metric::SingleBestCost.into(), 3.9),
            (Metric::GapClosed.into(), 11.0 / 16.0),
            (Metric::Accuracy.into(), 0.5),
            (of_class(Metric::Recall, 1), 3.0 / 8.0),
            (of_class(Metric::Precision, 1), 1.0),
        ],
    );
    assert_eq!([metrics.log_loss, metrics.auc], [None; 2]);
    assert!(Metric::GapClosed.higher_is_better());

    let chooser = Predictor::single(
        Float::F64,
        Tree::new(Task::Classification, vec![samples::node(None)], vec![1.0; 2]),
        Loss::Misclassification,
    );
    assert_eq!(crate::eval::constant::measure(&data, &chooser, &data, [0]).cost, Some(9.0));
}
