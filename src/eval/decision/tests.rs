//! Thresholds and calibrations on predictions that are written out, so that the right result is
//! known. tests/decisions.rs trains models and checks them on new rows.

use super::platt::Platt;
use super::threshold::Rate;
use super::*;
use crate::eval::metrics::ScoreGroup;
use crate::plan::Demand;
use crate::support::Float;

/// For each probability, how many positive and negative rows have it.
fn predictions(groups: &[(f64, f64, f64)]) -> RankedRows {
    let rows = groups.iter().flat_map(|&(probability, positives, negatives)| {
        [(true, positives), (false, negatives)].map(|(is_positive, count)| {
            (ScoreGroup::of_row(probability, is_positive, count), count)
        })
    });
    RankedRows::new(rows.filter(|&(_, count)| count > 0.0))
}

fn choose(
    min_precision: Option<f64>,
    min_recall: Option<f64>,
    folds: &[RankedRows],
    own: &RankedRows,
) -> Result<f64, String> {
    threshold::choose(Demand { min_precision, min_recall }, folds, own, Float::F64)
        .map_err(|error| error.message().to_owned())
}

#[track_caller]
fn assert_near(actual: f64, expected: f64, tolerance: f64) {
    assert!((actual - expected).abs() <= tolerance, "{actual} is not {expected}");
}

/// From the top, precision is 0.9, 0.7, 0.5 and 0.25, and recall 0.45, 0.7, 0.9 and 1.
fn four_leaves() -> RankedRows {
    predictions(&[
        (0.875, 900.0, 100.0),
        (0.625, 500.0, 500.0),
        (0.375, 400.0, 1200.0),
        (0.125, 200.0, 4200.0),
    ])
}

#[test]
fn a_demand_is_met_with_a_margin_and_at_the_least_cost() {
    let choose = |precision, recall| choose(precision, recall, &[four_leaves()], &four_leaves());
    let by_recall = [0.4, 0.68, 0.7, 0.89, 1.0].map(|least| choose(None, Some(least)).unwrap());
    assert_eq!(by_recall, [0.75, 0.5, 0.25, 0.25, 0.0]);
    let by_precision = [0.88, 0.7, 0.68, 0.45, 0.2].map(|least| choose(Some(least), None).unwrap());
    assert_eq!(by_precision, [0.75, 0.75, 0.5, 0.25, 0.0]);
    assert_eq!(choose(Some(0.45), Some(0.4)), Ok(0.5), "the best F1 of those that meet both");
}

#[test]
fn an_unmet_demand_names_a_best_that_can_be_met() {
    let choose =
        |precision, recall| choose(Some(precision), recall, &[four_leaves()], &four_leaves());
    // Wilson's bound is (900 + 0.5 − √(90 + 0.25)) / 1001.
    assert!(choose(0.95, None).unwrap_err().ends_with("is 0.8901, with a recall of 0.4389"));
    assert_eq!(choose(0.8901, None), Ok(0.75));
    assert!(
        choose(0.8, Some(0.6)).unwrap_err().contains("recall of 0.6: the best possible is 0.6896")
    );
}

#[test]
fn a_perfect_record_counts_only_as_far_as_it_is_broad() {
    let of = |pure| predictions(&[(0.75, pure, 0.0), (0.25, 40.0, 400.0)]);
    let choose = |held_out, own| choose(Some(1.0), None, &[of(held_out)], &of(own));
    assert_eq!(choose(60.0, 10.0), Ok(0.5));
    assert!(choose(24.0, 24.0).unwrap_err().contains("is 0.96,"));
    for (held_out, own) in [(19.0, 24.0), (24.0, 19.0)] {
        assert!(choose(held_out, own).unwrap_err().ends_with("a recall of 1"));
    }
}

#[test]
fn a_leaf_that_lies_on_either_side_of_a_threshold_is_not_relied_on() {
    let fold =
        |middle| predictions(&[(0.875, 700.0, 100.0), (middle, 250.0, 750.0), (0.0, 50.0, 9000.0)]);
    let folds = [0.25, 0.25, 0.25, 0.25, 0.125].map(fold);
    // Pooled, a threshold of 0.1875 has a recall of 0.9.
    assert_eq!(choose(None, Some(0.85), &folds, &fold(0.25)), Ok(0.0625));
    assert_eq!(choose(None, Some(0.85), &folds[..4], &fold(0.25)), Ok(0.125));
    assert_eq!(choose(None, Some(0.85), &folds[..4], &fold(0.1)), Ok(0.0));
}

#[test]
fn the_margin_adds_what_chance_does_not_explain() {
    let (all, parts) =
        (Rate { share: 0.5, count: 99.0 }, [0.25, 0.75].map(|share| Rate { share, count: 10.0 }));
    assert_near(all.less_margin(&[]), 0.45, 1e-12);
    assert_near(all.less_margin(&parts), 0.5 - (0.0025f64 + 0.125 - 0.05).sqrt(), 1e-12);
}

#[test]
fn unequal_weights_count_as_fewer_rows() {
    let rows = [(true, 1.0, 1.0), (true, 3.0, 1.0), (false, 40.0, 4.0)];
    let rows = rows
        .map(|(is_positive, weight, count)| (ScoreGroup::of_row(0.5, is_positive, weight), count));
    let pooled = RankedRows::pooled(
        &[&rows[..1], &rows[1..]].map(|part| RankedRows::new(part.iter().copied())),
    );
    assert_eq!((pooled.rows, pooled.positives.unit(), pooled.negatives.unit()), (3, 2.5, 10.0));
    assert_eq!(pooled.effective_count(35.0, 0.25), 8.0);
}

/// Rows at evenly spaced probabilities, whose observed rates are `rate`.
fn observed(rows: f64, rate: impl Fn(f64) -> f64) -> RankedRows {
    let group = |step| {
        let probability = f64::from(step) / 100.0;
        (probability, rows * rate(probability), rows * (1.0 - rate(probability)))
    };
    predictions(&(1..100).map(group).collect::<Vec<_>>())
}

#[test]
fn platt_scaling_finds_a_class_weight_and_an_overconfidence() {
    let odds = |p: f64| (p / (1.0 - p)).sqrt() / 20.0;
    let platt = Platt::fit(&observed(1e6, |p| odds(p) / (1.0 + odds(p))));
    assert_near(platt.intercept, -20f64.ln(), 1e-4);
    assert_near(platt.slope, 0.5, 1e-4);
}

#[test]
fn calibration_follows_many_rows_and_smooths_few() {
    let staircase = |p: f64| if p < 0.5 { 0.1 + p / 10.0 } else { 0.8 + p / 10.0 };
    let many = calibration::fit(&observed(1e6, staircase));
    for probability in [0.1, 0.35, 0.65, 0.9] {
        assert_near(many.apply(probability), staircase(probability), 0.005);
    }
    let few = observed(0.2, staircase);
    assert_near(calibration::fit(&few).apply(0.35), Platt::fit(&few).apply(0.35), 0.005);
}

#[test]
fn calibration_rises_strictly_whatever_the_predictions() {
    for predictions in [
        observed(1e6, |p| 1.0 - p),
        observed(1e6, |p| 0.5 + 0.4 * (12.0 * p).sin()),
        predictions(&[(0.25, 10.0, 90.0)]),
        predictions(&[(0.0, 10.0, 90.0)]),
        predictions(&[(1.0, 50.0, 0.0), (0.0, 0.0, 5000.0)]),
        predictions(&[(0.51, 50.0, 0.0), (0.49, 0.0, 50.0)]),
        predictions(&[(1.0 - 1e-16, 50.0, 5.0), (1e-300, 5.0, 50.0), (1e-310, 1.0, 500.0)]),
    ] {
        let calibration = calibration::fit(&predictions);
        assert!(calibration.segments().all(|segment| segment.slope > 0.0), "{calibration:?}");
        let expected = |group: &ScoreGroup| group.weight() * calibration.apply(group.probability);
        let all = predictions.all();
        let total: f64 = predictions.ranking.groups().iter().map(expected).sum();
        assert_near(total / all.weight(), all.rate(), 0.02);
        let decision = Decision { positive: 1, threshold: None, calibration: Some(calibration) };
        assert_eq!(decision.validate(Float::F64, 2), Ok(()), "{decision:?}");
    }
}
