//! A choice, against costs worked out by hand and against trying every split.

use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

use crate::model::{Test, Tree};
use crate::{Model, Spec, Table};

const SPEC: &str = "data.task = 'choice'\ndata.target = ['a', 'b', 'c']\n";
const UNPRUNED: &str = "prune = [{ method = 'none' }]\n";

/// Each row's `x`, and its three costs.
type Row = (f64, [f64; 3]);

fn with_costs(features: Table, costs: impl Iterator<Item = [f64; 3]> + Clone) -> Table {
    let options = ["a", "b", "c"].into_iter().enumerate();
    options.fold(features, |table, (k, name)| table.numbers(name, costs.clone().map(|it| it[k])))
}

fn train(rows: &[Row], keys: &str) -> Result<Model, crate::Error> {
    let features = Table::new().numbers("x", rows.iter().map(|row| row.0));
    let table = with_costs(features, rows.iter().map(|row| row.1));
    Ok(Spec::from_toml(format!("{SPEC}{keys}")).rows(table).train()?.model)
}

fn tree(rows: &[Row], keys: &str) -> Tree {
    train(rows, keys).unwrap().inner.predictor.members[0].tree.clone()
}

fn answers(model: &Model, rows: &[Row]) -> String {
    let answer = |row: &Row| model.predict_row(&[row.0]).unwrap().label().unwrap().to_owned();
    rows.iter().map(answer).collect()
}

/// `a` is the cheapest on most rows, but costs 102 in all, where `b` costs 37 and `c` 42. Each row's
/// cheapest costs 8 in all. One split after the fourth row leaves a cost of 7 + 6.
const ROWS: [Row; 6] = [
    (1.0, [1.0, 2.0, 9.0]),
    (2.0, [1.0, 2.0, 9.0]),
    (3.0, [1.0, 2.0, 9.0]),
    (4.0, [48.0, 1.0, 9.0]),
    (5.0, [49.0, 15.0, 2.0]),
    (6.0, [2.0, 15.0, 4.0]),
];

#[test]
fn a_leaf_answers_the_least_mean_cost_and_not_the_commonest_winner() {
    let answers = [0, 1, 9].map(|depth| {
        answers(&train(&ROWS, &format!("{UNPRUNED}stop.max_depth = {depth}")).unwrap(), &ROWS)
    });
    assert_eq!(answers, ["bbbbbb", "bbbbcc", "aaabca"]);
}

#[test]
fn a_nodes_error_is_its_regret_and_it_counts_each_row_once() {
    let tree = tree(&ROWS, &format!("{UNPRUNED}stop.max_depth = 1"));
    let figures: Vec<_> = (tree.nodes().iter().map(|node| node.stats))
        .map(|it| [it.rows, it.weight, it.error, it.impurity * it.weight])
        .map(|figures| figures.map(|figure| (figure * 1e6).round() / 1e6))
        .collect();
    assert_eq!(figures, [[6.0, 6.0, 29.0, 29.0], [4.0, 4.0, 3.0, 3.0], [2.0, 2.0, 2.0, 2.0]]);
}

/// The splits save 24, 3 and 2, of a regret of 29 on 6 rows.
#[test]
fn limits_and_penalties_are_in_units_of_cost() {
    let leaves = |keys: String| tree(&ROWS, &keys).leaf_count();
    let stopped = |key, value| leaves(format!("{UNPRUNED}stop.{key} = {value}"));
    let pruned = |keys| leaves(format!("prune = [{{ {keys} }}]"));
    assert_eq!([0.3, 0.4, 3.9, 4.1].map(|gain| stopped("min_gain", gain)), [4, 3, 2, 1]);
    assert_eq!([0.7, 0.8, 1.1, 4.9].map(|regret| stopped("min_impurity", regret)), [4, 3, 2, 1]);
    assert_eq!([3.0, 4.0].map(|rows| stopped("min_samples_leaf", rows)), [2, 1]);
    assert_eq!(pruned("method = 'ccp', alpha = 0.4"), 3);
    assert_eq!(pruned("method = 'ccp', cp = 0.11"), 2);
    assert_eq!(pruned("method = 'optimal', max_leaves = 3"), 3);
}

/// At λ = 12 the right leaf keeps a third of its step from the root. Its costs for `b` and `c` are
/// (2·37/6 + 15)/3 = 9.1 and (2·7 + 3)/3 = 5.7. At λ = 120 they are 6.59 and 6.81.
#[test]
fn shrinkage_moves_the_costs_towards_the_parents() {
    let shrunk = |lambda| {
        let keys = format!("stop.max_depth = 1\nprune = [{{ method = 'hs', lambda = {lambda} }}]");
        let model = train(&ROWS, &keys).unwrap();
        let regret = model.inner.record.pruning[0].error_after;
        (answers(&model, &ROWS), (regret * 6.0).round())
    };
    assert_eq!([12, 120].map(shrunk), [("bbbbcc".into(), 5.0), ("bbbbbb".into(), 29.0)]);
}

/// `a` is usually the cheapest, but one time in ten it costs 400. Of the others, `b` is the
/// cheaper below x = 0.5.
fn noisy_rows(count: usize, seed: u64) -> Vec<Row> {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    let row = |_| {
        let (x, is_unlucky) = (rng.random::<f64>(), rng.random_bool(0.1));
        let costs = [if is_unlucky { 400.0 } else { 1.0 }, 2.0 + 6.0 * x, 8.0 - 6.0 * x];
        (x, costs.map(|cost| cost + rng.random::<f64>()))
    };
    (0..count).map(row).collect()
}

#[test]
fn the_root_split_is_the_cheapest_of_all() {
    let best_cost = |rows: &mut dyn Iterator<Item = &Row>| {
        let sums = rows.fold([0.0; 3], |sums, row| [0, 1, 2].map(|k| sums[k] + row.1[k]));
        sums.into_iter().fold(f64::MAX, f64::min)
    };
    for rows in (0..10).map(|seed| noisy_rows(40, seed)) {
        let cost_at = |cut: f64| {
            best_cost(&mut rows.iter().filter(|row| row.0 <= cut))
                + best_cost(&mut rows.iter().filter(|row| row.0 > cut))
        };
        let least = rows.iter().map(|row| cost_at(row.0)).fold(f64::MAX, f64::min);
        let tree = tree(&rows, &format!("{UNPRUNED}stop.max_depth = 1"));
        let Test::AtMost(cut) = tree.split(0).unwrap().test else { panic!("`x` is a number") };
        assert!((cost_at(cut) - least).abs() < 1e-9);
    }
}

#[test]
fn every_kind_of_model_avoids_an_option_that_usually_wins_but_costs_more() {
    let probes: Vec<_> = [0.1, 0.2, 0.3, 0.7, 0.8, 0.9].map(|x| (x, [0.0; 3])).into();
    for keys in [
        "stop.min_samples_leaf = 40",
        "prune = [{ method = 'ccp', select = 'cv_1se', folds = 3 }]",
        "stop.min_samples_leaf = 60\nensemble = { method = 'bagging', trees = 10 }",
    ] {
        assert_eq!(
            answers(&train(&noisy_rows(500, 1), keys).unwrap(), &probes),
            "bbbccc",
            "{keys}"
        );
    }
}

#[test]
fn a_wide_category_is_used_if_it_matters_and_ignored_if_it_is_noise() {
    let mut rng = ChaCha8Rng::seed_from_u64(0);
    let [machines, jobs] =
        [0, 1].map(|_| (0..600).map(|_| rng.random_range(0..60)).collect::<Vec<_>>());
    // The third option's large and constant cost must not hide the small differences.
    let costs: Vec<_> = (machines.iter())
        .map(|machine| [f64::from(machine % 2) + rng.random::<f64>(), 1.0, 500.0])
        .collect();
    let labels = |numbers: &[u32]| numbers.iter().map(|it| format!("n{it}")).collect::<Vec<_>>();
    let features = Table::new().labels("job", labels(&jobs)).labels("machine", labels(&machines));
    let table = with_costs(features, costs.into_iter());
    let model = Spec::from_toml(SPEC).rows(table).train().unwrap().model;
    assert!(model.metrics().train.gap_closed.unwrap() > 0.99);
    assert_eq!(model.inner.predictor.leaf_count(), 2);
}

#[test]
fn equal_costs_give_one_leaf() {
    assert_eq!(tree(&[(1.0, [0.1; 3]), (2.0, [0.7; 3])], "").leaf_count(), 1);
}

#[test]
fn what_has_no_meaning_for_a_choice_is_refused_by_name() {
    for (keys, named) in [
        ("model.criterion = 'gini'", "criterion"),
        ("model.class_weight = 'balanced'", "class_weight"),
        ("model.cost = { a = { b = 2 } }", "model.cost"),
        ("model.algorithm = 'c45'", "c45"),
        ("ensemble.method = 'adaboost'", "adaboost"),
        ("ensemble.method = 'gradient_boosting'", "gradient_boosting"),
        ("prune = [{ method = 'pessimistic' }]", "pessimistic"),
    ] {
        let message = train(&ROWS, keys).unwrap_err().diagnostics()[0].message().to_owned();
        assert!(message.contains(named) && message.contains("choice"), "{message}");
    }
}
