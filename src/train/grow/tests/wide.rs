//! Regularised splits of categories with many labels.

use std::sync::Arc;

use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

use super::{CRITERIA, cart, grow};
use crate::data::{Dataset, Kind};
use crate::model::Tree;
use crate::model::samples::{column, labels, schema};
use crate::plan::{Boosting, Categories, Criterion, MissingPolicy, PruneStep};
use crate::support::Float;
use crate::train::grow::{Grower, StepGrower, Workspace};

/// A category of `count` random labels and a number from 0 to 9. `target` is given the two, and a
/// random number from 0 to 1.
fn rows(rows: usize, count: usize, classes: usize, target: fn(f64, f64, f64) -> f64) -> Dataset {
    let mut rng = ChaCha8Rng::seed_from_u64(rows as u64);
    let mut cells = |count: u32| (0..rows).map(|_| f64::from(rng.random_range(0..count))).collect();
    let columns: Vec<Vec<f64>> = vec![cells(count as u32), cells(10)];
    let targets = (0..rows).map(|row| target(columns[0][row], columns[1][row], rng.random()));
    let category = Kind::Category { levels: labels(count), ordered: false };
    let described = vec![column("label", category), column("x", Kind::Number)];
    let schema = schema(Float::F64, described, (classes > 0).then(|| labels(classes)));
    let targets = targets.collect();
    Dataset::new(Arc::new(schema), columns, targets)
}

fn root_column(tree: &Tree) -> Option<usize> {
    tree.split(0).map(|split| split.column)
}

fn answer(tree: &Tree, label: f64, x: f64) -> Vec<f64> {
    let mut answer = vec![0.0; tree.width()];
    tree.answer(Float::F64, |column| [label, x][column], &mut answer);
    answer
}

#[test]
fn random_labels_win_only_the_exact_search() {
    for (criterion, classes) in CRITERIA {
        let data = rows(900, 300, classes, |_, x, noise| f64::from(noise < 0.3 + x / 20.0));
        let mut plan = cart(criterion);
        plan.growing.stop.max_depth = Some(1);
        assert_eq!(root_column(&grow(&data, &plan)), Some(1), "{criterion:?}");
        plan.growing.categories = Categories::Exact;
        assert_eq!(root_column(&grow(&data, &plan)), Some(0), "{criterion:?}");
    }
}

#[test]
fn labels_that_matter_are_found_under_every_criterion_and_policy() {
    use MissingPolicy::{Fractional, Learn, Majority, Surrogate};
    let policies = [Learn, Fractional, Surrogate, Majority].into_iter().cycle();
    for ((criterion, classes), missing) in CRITERIA.into_iter().zip(policies) {
        // Four rows a label are too few for a subset.
        let mut data = rows(1200, 300, classes, |label, _, noise| {
            f64::from((label % 2.0 == 1.0) != (noise < 0.05))
        });
        data.columns[0].iter_mut().step_by(20).for_each(|cell| *cell = f64::NAN);
        let mut plan = cart(criterion);
        (plan.growing.stop.max_depth, plan.growing.missing) = (Some(1), missing);
        let tree = grow(&data, &plan);
        let value = |label: u32| answer(&tree, label.into(), 0.0)[usize::from(classes > 0)];
        let right = (0..300).filter(|&label| (value(label) > 0.5) == (label % 2 == 1)).count();
        assert!(right > 255, "{criterion:?} {missing:?}: {right}");
        let below: f64 = tree.children(0).map(|child| tree.stats(child).weight).sum();
        assert!((below - 1200.0).abs() < 1e-6, "{below}");
    }
}

#[test]
fn leaves_hold_the_shares_that_new_rows_have() {
    let data = rows(3000, 1000, 2, |label, _, noise| f64::from(noise < 0.25 + label % 2.0 / 2.0));
    let mut plan = cart(Criterion::Gini);
    plan.growing.stop.max_depth = Some(1);
    let mut claimed_less_true = |categories| {
        plan.growing.categories = categories;
        let tree = grow(&data, &plan);
        let claimed = |label: f64| answer(&tree, label, 0.0)[1];
        let high: Vec<f64> = (0..1000).map(f64::from).filter(|&it| claimed(it) > 0.5).collect();
        high.iter().map(|&it| claimed(it) - 0.25 - it % 2.0 / 2.0).sum::<f64>() / high.len() as f64
    };
    assert!(claimed_less_true(Categories::Regularised).abs() < 0.06);
    assert!(claimed_less_true(Categories::Exact) > 0.12);
}

#[test]
fn a_subset_finds_labels_that_matter_only_in_one_node() {
    // Odd labels have the higher target where x is high, and the lower where it is low.
    let data = rows(2000, 40, 0, |label, x, noise| {
        noise + if x > 4.0 { 9.0 + label % 2.0 } else { -(label % 2.0) }
    });
    let mut plan = cart(Criterion::SquaredError);
    plan.growing.stop.max_depth = Some(2);
    let tree = grow(&data, &plan);
    for label in (0..40).map(f64::from) {
        assert!((answer(&tree, label, 9.0)[0] - 9.5 - label % 2.0).abs() < 0.1);
        assert!((answer(&tree, label, 0.0)[0] - 0.5 + label % 2.0).abs() < 0.1);
    }
}

#[test]
fn labels_that_only_name_a_group_or_a_time_are_not_used() {
    let free = rows(1600, 80, 0, |label, x, noise| (label * 7.0) % 11.0 + x / 2.0 + noise);
    let names = &free.columns[0];
    let grouped =
        Dataset { groups: Some(names.iter().map(|&it| it as u64).collect()), ..free.clone() };
    let timed = Dataset { times: Some(names.clone()), ..free.clone() };
    let mut plan = cart(Criterion::SquaredError);
    plan.growing.stop.max_depth = Some(1);
    let columns = [&free, &grouped, &timed].map(|data| root_column(&grow(data, &plan)));
    assert_eq!(columns, [Some(0), Some(1), Some(1)]);
}

#[test]
fn a_row_of_great_frequency_is_evidence_and_one_of_great_weight_is_not() {
    let mut data = rows(60, 60, 0, |_, _, noise| noise);
    data.columns = vec![(0..60).map(f64::from).collect(), vec![0.0; 60]];
    data.weights = Some(vec![100.0; 60]);
    let plan = cart(Criterion::SquaredError);
    assert_eq!(grow(&data, &plan).len(), 1);
    data.frequencies = data.weights.clone();
    assert!(grow(&data, &plan).leaf_count() > 30);
}

#[test]
fn histograms_and_rows_agree_on_a_boosted_tree() {
    let data = rows(4096, 100, 0, |label, x, noise| {
        (label % 7.0 + x * (label % 2.0) + 9.0 * noise).floor() - 9.0
    });
    let gradients: Vec<_> = data.targets.iter().map(|&target| [target, 1.0]).collect();
    let grow = |pruning| {
        let mut plan = cart(Criterion::SquaredError);
        (plan.pruning, plan.growing.stop.max_depth) = (pruning, Some(3));
        let (grower, boosting) = (Grower::new(&data, &plan), Boosting::defaults(1));
        StepGrower::new(&grower, &boosting, 1).grow(
            &gradients,
            0x9e37_79b9_7f4a_7c15,
            &mut Workspace::default(),
        )
    };
    // A plan that prunes grows from rows.
    let (by_histograms, by_rows) = (grow(Vec::new()), grow(vec![PruneStep::ReducedError]));
    assert_eq!(by_histograms.len(), 15);
    for (label, x) in (0..100).flat_map(|label| (0..10).map(move |x| (label.into(), x.into()))) {
        assert!((answer(&by_histograms, label, x)[0] - answer(&by_rows, label, x)[0]).abs() < 1e-9);
    }
}
