use std::sync::Arc;

use super::{CRITERIA, Shape, cart, grow, table};
use crate::data::Dataset;
use crate::model::{Split, Test, Tree};
use crate::plan::{Boosting, Criterion, MaxFeatures, MissingPolicy, PruneStep};
use crate::support::Float;
use crate::train::grow::search::midpoint;
use crate::train::grow::{Gradient, Grower, StepGrower, Workspace};

const PLAIN: Shape = Shape { rows: 300, classes: 0, has_missing: true, is_weighted: false };

fn splits(tree: &Tree) -> Vec<Option<Split>> {
    tree.nodes().iter().map(|node| node.split.clone()).collect()
}

#[test]
fn the_order_of_rows_and_columns_changes_no_split() {
    for (seed, (criterion, classes)) in (0..).zip(CRITERIA) {
        let data = table(seed, Shape { classes, ..PLAIN });
        let mut turned = data.select(&(0..300).rev().collect::<Vec<_>>());
        turned.columns.reverse();
        Arc::make_mut(&mut turned.schema).columns.reverse();
        let mut found = splits(&grow(&turned, &cart(criterion)));
        found.iter_mut().flatten().for_each(|split| split.column = 3 - split.column);
        assert_eq!(found, splits(&grow(&data, &cart(criterion))), "{criterion:?}");
    }
}

#[test]
fn rescaling_or_shifting_the_target_changes_no_split() {
    let changes: [fn(f64) -> f64; 3] = [|y| y * 2_f64.powi(-40), |y| y + 1e9, |y| y * 0.1];
    for (seed, criterion) in
        (0..6).zip([Criterion::SquaredError, Criterion::AbsoluteError].into_iter().cycle())
    {
        let data = table(seed, PLAIN);
        for change in changes {
            let changed = Dataset {
                targets: data.targets.iter().copied().map(change).collect(),
                ..data.clone()
            };
            assert_eq!(
                splits(&grow(&changed, &cart(criterion))),
                splits(&grow(&data, &cart(criterion))),
                "{seed}"
            );
        }
    }
}

#[test]
fn a_whole_frequency_is_that_many_copies() {
    for (seed, (criterion, classes)) in (0..).zip(CRITERIA) {
        let data = table(seed, Shape { classes, ..PLAIN });
        let copied = data
            .select(&(0..300).flat_map(|row| vec![row; 1 + row as usize % 3]).collect::<Vec<_>>());
        let weights = Some((0..300).map(|row| f64::from(1 + row % 3)).collect());
        let weighted = Dataset { frequencies: Option::clone(&weights), weights, ..data };
        let mut plan = cart(criterion);
        plan.growing.stop.min_samples_leaf = 3;
        assert_eq!(splits(&grow(&weighted, &plan)), splits(&grow(&copied, &plan)), "{criterion:?}");
    }
}

#[test]
fn best_first_without_a_binding_limit_grows_the_same_tree() {
    for missing in [MissingPolicy::Learn, MissingPolicy::Fractional, MissingPolicy::Majority] {
        let data = table(1, Shape { rows: 4800, classes: 3, ..PLAIN });
        let mut plan = cart(Criterion::Gini);
        (plan.growing.missing, plan.growing.stop.max_depth) = (missing, Some(7));
        let depth_first = grow(&data, &plan);
        plan.growing.stop.max_leaves = Some(usize::MAX);
        assert_eq!(grow(&data, &plan), depth_first);
        plan.growing.stop.max_leaves = Some(9);
        assert_eq!(grow(&data, &plan).leaf_count(), 9);
    }
}

#[test]
fn binned_thresholds_are_few_and_are_values_of_the_column() {
    let data = table(2, Shape { rows: 4800, ..PLAIN });
    let mut plan = cart(Criterion::SquaredError);
    plan.growing.max_bins = Some(16);
    let found = splits(&grow(&data, &plan));
    for column in [1, 2] {
        let of_column = found.iter().flatten().filter(|split| split.column == column);
        let mut thresholds: Vec<f64> =
            of_column.filter_map(|split| split.test.bounds()?.first().copied()).collect();
        thresholds.sort_by(f64::total_cmp);
        thresholds.dedup();
        assert_eq!(thresholds.len(), 15);
        assert!(thresholds.iter().all(|threshold| data.columns[column].contains(threshold)));
    }
}

#[test]
fn a_threshold_is_finite_and_separates_its_neighbours() {
    let pairs = [
        (1.0000000000000002, 1.0000000000000004),
        (1e308, 1.7e308),
        (1e-9, 2e-9),
        (5.0, f64::INFINITY),
    ];
    for (below, above) in pairs.into_iter().flat_map(|(a, b)| [(a, b), (-b, -a)]) {
        let test = Test::AtMost(midpoint(below, above, Float::F64));
        assert!(test.bounds().unwrap()[0].is_finite());
        assert_eq!([test.branch(below), test.branch(above)], [Some(0), Some(1)]);
    }
    assert_eq!(
        [midpoint(43.1, 43.2, Float::F64), midpoint(-15.7, -15.6, Float::F64)],
        [43.15, -15.65]
    );
    let below = f64::from(1_f32.next_up());
    assert_eq!(midpoint(below, f64::from(1_f32.next_up().next_up()), Float::F32), below);
}

#[test]
fn kept_histograms_grow_the_tree_that_rows_do() {
    let boosting = Boosting {
        trees: 1,
        learning_rate: 1.0,
        l2: 1.0,
        min_child_weight: 1.0,
        subsample: 1.0,
        max_features: MaxFeatures::ALL,
        early_stopping: None,
    };
    for seed in 0..4 {
        let data = table(
            seed,
            Shape { rows: 9000, has_missing: seed % 2 == 0, is_weighted: seed >= 2, ..PLAIN },
        );
        let gradient = |row: usize| [data.targets[row] - 12.0, 0.25 + (row % 4) as f64 / 8.0];
        let grow = |pruning: Vec<PruneStep>| {
            let mut plan = cart(Criterion::SquaredError);
            (plan.pruning, plan.growing.max_bins, plan.growing.stop.max_depth) =
                (pruning, Some(255), Some(6));
            plan.growing.stop.min_samples_leaf = [1, 150, 40, 1][seed as usize];
            let gradients: Vec<Gradient> = (0..data.len()).map(gradient).collect();
            let grower = Grower::new(&data, &plan);
            StepGrower::new(&grower, &boosting, 1).grow(&gradients, 0, &mut Workspace::default())
        };
        // A plan that prunes needs more than histograms hold.
        let (kept, by_rows) = (grow(Vec::new()), grow(vec![PruneStep::ReducedError]));
        assert_eq!(splits(&kept), splits(&by_rows));
        assert!(kept.outputs().iter().zip(&*by_rows.outputs()).all(|(a, b)| (a - b).abs() < 1e-4));
    }
}

#[test]
fn subtrees_grown_on_other_threads_are_the_same() {
    use MissingPolicy::{Fractional, Learn, Surrogate};
    let criteria = [(Criterion::Gini, 2), (Criterion::Entropy, 20), (Criterion::SquaredError, 0)];
    for (seed, (criterion, classes)) in (0..).zip(criteria) {
        let data = table(seed, Shape { rows: 9000, classes, has_missing: true, is_weighted: true });
        let mut plan = cart(criterion);
        plan.growing.missing = [Learn, Fractional, Surrogate][seed as usize % 3];
        (plan.growing.stop.max_depth, plan.growing.stop.min_gain) = (Some(4), 0.001);
        let [alone, shared] = [1, 4].map(|threads| {
            crate::support::threads::scoped(threads.try_into().ok(), || Ok(grow(&data, &plan)))
                .unwrap()
        });
        assert_eq!(alone, shared, "{criterion:?}");
    }
}

#[test]
fn a_periodic_target_is_fitted_without_a_chain_as_long_as_the_rows() {
    let mut data = table(0, Shape { rows: 6000, has_missing: false, ..PLAIN });
    data.columns[0] = (0..6000).map(f64::from).collect();
    data.targets = (0..6000).map(|row| f64::from(row % 2)).collect();
    let mut plan = cart(Criterion::SquaredError);
    plan.withheld = vec![1, 2, 3];
    let tree = grow(&data, &plan);
    assert_eq!(tree.leaf_count(), 6000);
    assert!(tree.depth() < 600, "{}", tree.depth());
}

#[test]
fn blended_rows_keep_their_weight_in_a_large_table() {
    let data = table(3, Shape { rows: 2400, classes: 3, ..PLAIN });
    let mut plan = cart(Criterion::Gini);
    (plan.growing.missing, plan.growing.stop.max_depth) = (MissingPolicy::Fractional, Some(9));
    let tree = grow(&data, &plan);
    for class in 0..3 {
        let in_leaves: f64 = tree.leaves().map(|leaf| tree.totals(leaf)[class]).sum();
        assert!((in_leaves - tree.totals(0)[class]).abs() < 1e-6);
        let mut held = tree.leaves().map(|leaf| tree.totals(leaf)[class]);
        assert!(held.all(|weight| weight == 0.0 || weight > 0.124));
    }
}

#[test]
fn the_leaves_that_boosting_remembers_are_those_that_the_tree_predicts() {
    for seed in 0..2 {
        let data = table(seed, Shape { rows: 3000, ..PLAIN });
        let mut plan = cart(Criterion::SquaredError);
        plan.growing.max_bins = Some(64);
        (plan.growing.stop.max_depth, plan.growing.stop.max_leaves) =
            [(Some(6), None), (None, Some(90))][seed as usize];
        // Two rows in three are not drawn.
        let gradient =
            |row: usize| [data.targets[row], 1.0].map(|it| it * f64::from(row.is_multiple_of(3)));
        let gradients: Vec<Gradient> = (0..data.len()).map(gradient).collect();
        let (grower, boosting) =
            (Grower::new(&data, &plan), Boosting { l2: 0.0, ..Boosting::defaults(1) });
        let mut workspace = Workspace::default();
        let tree = StepGrower::new(&grower, &boosting, 1).grow(&gradients, 0, &mut workspace);
        assert!(tree.leaf_count() > 50 && tree.stats(0).rows == 1000.0);
        let mut scores = vec![0.0; data.len()];
        assert!(workspace.row_leaves.update(&mut scores, &tree.outputs(), |_, step| step));
        for (row, score) in scores.into_iter().enumerate() {
            let mut answer = [0.0];
            tree.answer(Float::F64, data.cells(row), &mut answer);
            assert_eq!(answer, [score]);
        }
    }
}
