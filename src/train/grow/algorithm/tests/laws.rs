//! What holds for every algorithm, criterion and missing-value policy that may be combined.

use super::*;
use crate::model::Split;
use crate::plan::{Criterion, Direction, MissingPolicy};

/// Each admitted combination, with rows that suit it.
fn for_each_preset(mut check: impl FnMut(&Dataset, Growing)) {
    for algorithm in [Algorithm::Cart, Algorithm::Id3, Algorithm::C45, C50, CHAID, CTREE] {
        let last = if algorithm == Algorithm::Id3 { Kind::Bool } else { Kind::Number };
        let kinds = [category(5, true), category(7, false), category(3, false), last];
        for task in [Task::Classification, Task::Regression]
            .into_iter()
            .filter(|&task| algorithm.handles(task))
        {
            let (data, mut defaults) =
                (dataset(1, 150, &kinds, task, 0.1), algorithm.defaults(task));
            (defaults.stop.min_samples_split, defaults.stop.min_samples_leaf) = (2, 4);
            let mut criteria: Vec<Criterion> =
                algorithm.criteria().iter().copied().filter(|c| c.task() == task).collect();
            if criteria.is_empty() {
                criteria.push(defaults.criterion);
            }
            for criterion in criteria {
                for &missing in algorithm.missing_policies() {
                    check(&data, Growing { criterion, missing, ..defaults.clone() });
                }
            }
        }
    }
}

/// The tests, without the shares of blended missing values, whose last bits depend on the order of
/// sums.
fn shape(tree: &Tree) -> Vec<Option<String>> {
    let describe =
        |Split { column, test, branches, .. }: &Split| format!("{column} {test:?} {branches}");
    tree.nodes().iter().map(|node| node.split.as_ref().map(describe)).collect()
}

#[test]
fn branches_share_their_parents_rows_and_are_large_enough() {
    for_each_preset(|data, growing| {
        let tree = grow(data, &growing);
        assert!(tree.len() > 1, "{growing:?}");
        for node in (0..tree.len()).filter(|&node| !tree.is_leaf(node)) {
            let weights = tree.children(node).map(|child| tree.stats(child).weight);
            assert!(
                (weights.clone().sum::<f64>() - tree.stats(node).weight).abs() < 1e-9,
                "{growing:?}"
            );
            let filled = weights.filter(|&weight| weight > 0.0);
            let needed = if matches!(growing.algorithm, Algorithm::C45 | C50) {
                2
            } else {
                filled.clone().count()
            };
            assert!(
                filled.filter(|&weight| weight > 3.999).count() >= needed.max(2),
                "{growing:?}"
            );
        }
    });
}

#[test]
fn the_stopping_rules_hold() {
    for_each_preset(|data, mut growing| {
        growing.stop.max_leaves = Some(9);
        assert!((2..=9).contains(&grow(data, &growing).leaf_count()), "{growing:?}");
        growing.stop.max_leaves = None;
        growing.stop.max_depth = Some(1);
        let stump = grow(data, &growing);
        assert_eq!(stump.depth(), 1, "{growing:?}");
        growing.stop.min_gain = stump.stats(0).impurity;
        assert_eq!(grow(data, &growing).len(), 1, "{growing:?}");
    });
}

#[test]
fn a_frequency_of_three_is_three_copies() {
    for_each_preset(|data, growing| {
        let copies = |row: u32| if row.is_multiple_of(4) { 3 } else { 1 };
        let rows = 0..data.len() as u32;
        let repeated: Vec<u32> =
            rows.clone().flat_map(|row| std::iter::repeat_n(row, copies(row))).collect();
        let weights = Some(rows.map(|row| copies(row) as f64).collect());
        let weighted = Dataset { frequencies: Option::clone(&weights), weights, ..data.clone() };
        assert_eq!(
            shape(&grow(&weighted, &growing)),
            shape(&grow(&data.select(&repeated), &growing)),
            "{growing:?}"
        );
    });
}

#[test]
fn the_targets_unit_and_origin_leave_the_shape_alone() {
    for_each_preset(|data, growing| {
        if data.schema.task() == Task::Regression {
            let offset = if growing.criterion == Criterion::Poisson { 0.0 } else { 1e9 };
            let targets =
                data.targets.iter().map(|target| (target + offset) / 2_f64.powi(40)).collect();
            let moved = Dataset { targets, ..data.clone() };
            assert_eq!(shape(&grow(&moved, &growing)), shape(&grow(data, &growing)), "{growing:?}");
        }
    });
}

#[test]
fn branches_follow_a_monotone_column() {
    let data = dataset(2, 2000, &[category(12, true)], Task::Regression, 0.0);
    for algorithm in [Algorithm::Id3, CHAID] {
        let monotone = vec![(0, Direction::Increasing)];
        let tree = grow(&data, &Growing { monotone, ..algorithm.defaults(Task::Regression) });
        let means: Vec<f64> = tree.leaves().map(|leaf| tree.output(leaf)[0]).collect();
        assert!(means.len() > 1 && means.is_sorted(), "{algorithm:?} {means:?}");
    }
}

#[test]
fn being_a_missing_can_be_the_only_signal() {
    let mut data = dataset(3, 200, &[category(4, true)], Task::Classification, 0.5);
    data.targets = data.columns[0].iter().map(|cell| f64::from(cell.is_nan())).collect();
    for algorithm in [Algorithm::Id3, Algorithm::C45, C50, CHAID, CTREE] {
        let tree = grow(
            &data,
            &Growing {
                missing: MissingPolicy::Category,
                ..algorithm.defaults(Task::Classification)
            },
        );
        assert!(tree.leaves().all(|leaf| tree.stats(leaf).error == 0.0), "{algorithm:?}");
    }
}

#[test]
fn thousands_of_levels_are_grouped_by_their_class() {
    let mut data = dataset(4, 9000, &[category(3000, false)], Task::Classification, 0.0);
    data.targets = data.columns[0].iter().map(|level| level % 3.0).collect();
    for algorithm in [C50, CHAID, CTREE] {
        let mut growing = algorithm.defaults(Task::Classification);
        growing.stop.min_samples_leaf = 1000;
        let tree = grow(&data, &growing);
        assert_eq!(tree.leaf_count(), 3, "{algorithm:?}");
        assert!(tree.leaves().all(|leaf| tree.stats(leaf).error == 0.0), "{algorithm:?}");
    }
}

#[test]
fn ctree_sees_a_trend_at_any_magnitude() {
    let data = dataset(5, 300, &[Kind::Number], Task::Classification, 0.0);
    let growing = CTREE.defaults(Task::Classification);
    let sizes = |tree: Tree| tree.nodes().iter().map(|node| node.stats.rows).collect::<Vec<_>>();
    let expected = sizes(grow(&data, &growing));
    assert!(expected.len() > 1);
    for (offset, factor) in [(1e12, 1.0), (-20.0, 8e306), (0.0, 1e-300)] {
        let columns = vec![data.columns[0].iter().map(|value| (value + offset) * factor).collect()];
        assert_eq!(
            sizes(grow(&Dataset { columns, ..data.clone() }, &growing)),
            expected,
            "{offset} {factor}"
        );
    }
}

#[test]
fn missing_are_not_shared_among_thousands_of_branches() {
    let mut data = dataset(6, 8000, &[category(1000, false)], Task::Classification, 0.5);
    data.targets = data.columns[0].iter().map(|&level| f64::from(level > 500.0)).collect();
    let mut growing = Algorithm::C45.defaults(Task::Classification);
    assert_eq!(grow(&data, &growing).len(), 1);
    growing.missing = MissingPolicy::Majority;
    assert!(grow(&data, &growing).len() > 900);
}

#[test]
fn weights_that_only_rescale_add_no_evidence() {
    for_each_preset(|data, growing| {
        for factor in [1.0 / 65536.0, 65536.0] {
            let mut draws = data.draws();
            draws.iter_mut().for_each(|draw| draw.weight *= factor);
            let rescaled = Grower::new(data, &plan(data, &growing)).grow(&draws);
            assert_eq!(shape(&rescaled), shape(&grow(data, &growing)), "{factor} {growing:?}");
        }
    });
}
