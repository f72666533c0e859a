//! The explanations against their definitions, on random models with every kind of split.

use std::sync::Arc;

use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

use super::importance::ShuffledRow;
use super::importance::pairs;
use super::{Explainer, importance};
use crate::data::{Column, Dataset, Kind, Reading, Schema, Target, Task};
use crate::model::{
    Link, Member, Missing, Node, NodeId, Predictor, Role, Route, Split, Stats, Surrogate, Test,
    Tree,
};
use crate::plan::Loss;
use crate::support::Float;

const COLUMNS: usize = 5;
const CLASSES: usize = 3;
/// Every cell is a missing value or a whole number below this.
const VALUES: u32 = 4;

fn random_split(random: &mut ChaCha8Rng, blends: bool) -> Split {
    let (test, branches) = match random.random_range(0..4) {
        0 => (Test::Cuts([0.0, 2.0].into()), 3),
        1 => (Test::Groups { levels: [(0, 1), (1, 0), (3, 2)].into(), other: None }, 3),
        _ => (Test::AtMost(random.random_range(0..VALUES - 1).into()), 2),
    };
    let surrogate = Surrogate {
        column: random.random_range(0..COLUMNS),
        test: Test::AtMost(1.0),
        reversed: true,
    };
    let missing = match (random.random_range(0..3), branches) {
        (0, 2) => Missing::Surrogates { ranked: [surrogate].into(), otherwise: 1 },
        (1, 2) if blends => Missing::Blend([0.25, 0.75].into()),
        (1, _) if blends => Missing::Blend([0.4, 0.0, 0.6].into()),
        _ => Missing::Branch(random.random_range(0..branches)),
    };
    Split { column: random.random_range(0..COLUMNS), test, missing, branches }
}

/// Some of its leaves are empty, and paths ask about a column more than once.
fn random_tree(random: &mut ChaCha8Rng, width: usize, blends: bool) -> Tree {
    let (mut nodes, mut totals) = (Vec::new(), Vec::new());
    let mut waiting = vec![(0, 100.0)];
    while let Some((depth, weight)) = waiting.pop() {
        let splits = weight > 0.0 && random.random_range(0..8) > depth + depth / 2;
        let split = splits.then(|| random_split(random, blends));
        let mut parts: Vec<f64> = (0..split.as_ref().map_or(0, |s| s.branches))
            .map(|_| random.random_range(0..5).into())
            .collect();
        parts.iter_mut().take(1).for_each(|first| *first += 1.0);
        waiting.extend(
            parts.iter().map(|part| (depth + 1, weight * part / parts.iter().sum::<f64>())),
        );
        nodes.push(Node { stats: Stats { rows: weight, weight, ..Stats::default() }, split });
        totals.extend((0..width).map(|_| random.random_range(0.1..9.0)));
    }
    Tree::new(if width == 1 { Task::Regression } else { Task::Classification }, nodes, totals)
}

/// Each way of combining trees in turn.
fn random_predictor(random: &mut ChaCha8Rng, kind: u64, blended_votes: bool) -> Predictor {
    let (link, scores, width, roles) = match kind % 6 {
        0 => (Link::Identity, CLASSES, CLASSES, vec![Role::Answer]),
        1 => (Link::Mean, CLASSES, CLASSES, vec![Role::Answer; 3]),
        2 => (Link::Mean, CLASSES, CLASSES, vec![Role::Vote(1.0); 3]),
        3 => (Link::Softmax, CLASSES, CLASSES, vec![Role::Vote(0.7), Role::Vote(1.9)]),
        4 => (Link::Softmax, CLASSES, 1, [0, 1, 2, 0].map(Role::Score).into()),
        _ => (Link::Logistic, 1, 1, vec![Role::Score(0); 2]),
    };
    let member = |role| {
        let blends = blended_votes || !matches!(role, Role::Vote(_));
        Member { tree: random_tree(random, width, blends), role }
    };
    let members = roles.into_iter().map(member).collect();
    let base = vec![if width == 1 { 0.3 } else { 0.0 }; scores];
    Predictor {
        float: Float::F64,
        base,
        members,
        scale: 1.0,
        link,
        loss: Loss::Misclassification,
        decision: None,
    }
}

fn random_cells(random: &mut ChaCha8Rng, count: usize) -> Vec<f64> {
    let cell = |value| if value == VALUES { f64::NAN } else { f64::from(value) };
    (0..count).map(|_| cell(random.random_range(0..=VALUES))).collect()
}

/// A class's score on the scale that its SHAP values sum on.
fn on_scale(predictor: &Predictor, scores: &[f64], class: usize) -> f64 {
    match predictor.link {
        Link::Logistic => [-scores[0], scores[0]][class],
        Link::Mean => scores[class] / predictor.members.len() as f64,
        _ => scores[class],
    }
}

/// The share of a row that reaches each leaf, if only the columns in the mask `known` are.
fn reach(tree: &Tree, row: &[f64], known: usize) -> Vec<(NodeId, f64)> {
    let mut reach = vec![1.0; tree.len()];
    for node in 0..tree.len() {
        let Some(split) = tree.split(node) else { continue };
        for (branch, child) in tree.children(node).enumerate() {
            reach[child] = reach[node]
                * match split.route(|column| row[column]) {
                    _ if known >> split.column & 1 == 0 => {
                        tree.stats(child).weight / tree.stats(node).weight
                    }
                    Route::One(taken) => f64::from(taken as usize == branch),
                    Route::Shared(shares) => shares[branch],
                };
        }
    }
    tree.leaves().map(|leaf| (leaf, reach[leaf])).collect()
}

fn worth(predictor: &Predictor, row: &[f64], class: usize, known: usize) -> f64 {
    let mut scores = predictor.base.clone();
    for Member { tree, role } in &predictor.members {
        for (leaf, share) in reach(tree, row, known) {
            let mut added = vec![0.0; scores.len()];
            predictor.add(*role, &tree.output(leaf), &mut added);
            scores.iter_mut().zip(added).for_each(|(score, part)| *score += share * part);
        }
    }
    on_scale(predictor, &scores, class)
}

#[track_caller]
fn assert_close(got: f64, expected: f64) {
    assert!((got - expected).abs() < 1e-11 * expected.abs().max(1.0), "{got} is not {expected}");
}

#[test]
fn values_equal_the_shapley_sum_over_all_sets_of_columns() {
    let factorial = |n: usize| (1..=n).product::<usize>() as f64;
    for seed in 0..60 {
        let random = &mut ChaCha8Rng::seed_from_u64(seed);
        let predictor = random_predictor(random, seed, false);
        let (rows, classes) = (random_cells(random, 4 * COLUMNS), [1, 0, 1, 0]);
        let explainer = Explainer::of(&predictor, COLUMNS);
        let values = explainer.explain(&rows, &classes);
        for ((row, values), class) in rows.chunks(COLUMNS).zip(values.chunks(COLUMNS)).zip(classes)
        {
            let worths: Vec<_> =
                (0..1 << COLUMNS).map(|known| worth(&predictor, row, class, known)).collect();
            assert_close(explainer.base(class), worths[0]);
            for (column, &value) in values.iter().enumerate() {
                let gain = |known: usize| {
                    let size = known.count_ones() as usize;
                    let orders = factorial(size) * factorial(COLUMNS - 1 - size);
                    orders / factorial(COLUMNS) * (worths[known | 1 << column] - worths[known])
                };
                assert_close(
                    value,
                    (0..1 << COLUMNS).filter(|known| known >> column & 1 == 0).map(gain).sum(),
                );
            }
        }
    }
}

#[test]
fn values_sum_to_the_score_whatever_rows_lie_beside_them() {
    for seed in 0..48 {
        let random = &mut ChaCha8Rng::seed_from_u64(seed);
        let predictor = random_predictor(random, seed, true);
        let rows = random_cells(random, 150 * COLUMNS);
        let classes: Vec<_> = (0..150).map(|_| random.random_range(0..2)).collect();
        let explainer = Explainer::of(&predictor, COLUMNS);
        let values = explainer.explain(&rows, &classes);
        for ((row, values), &class) in
            rows.chunks(COLUMNS).zip(values.chunks(COLUMNS)).zip(&classes)
        {
            let mut scores = predictor.base.clone();
            for Member { tree, role } in &predictor.members {
                let mut answer = vec![0.0; tree.width()];
                tree.answer(Float::F64, |column| row[column], &mut answer);
                predictor.add(*role, &answer, &mut scores);
            }
            let sum = explainer.base(class) + values.iter().sum::<f64>();
            assert_close(sum, on_scale(&predictor, &scores, class));
        }
        assert_eq!(explainer.explain(&rows[..COLUMNS], &classes[..1]), values[..COLUMNS]);
    }
}

/// A chain whose splits take the columns in turn. Only its last leaf answers 1.
fn chain(depth: usize, columns: usize) -> Predictor {
    let node = |weight: usize, split| Node {
        stats: Stats { weight: weight as f64, ..Stats::default() },
        split,
    };
    let mut nodes = Vec::new();
    for level in 0..depth {
        let test = Test::AtMost(level as f64);
        let split =
            Split { column: level % columns, test, missing: Missing::Branch(0), branches: 2 };
        nodes.extend([node(depth + 1 - level, Some(split)), node(1, None)]);
    }
    nodes.push(node(1, None));
    let totals = (0..nodes.len()).map(|node| f64::from(node == 2 * depth)).collect();
    Predictor::single(Float::F64, Tree::new(Task::Regression, nodes, totals), Loss::SquaredError)
}

#[test]
fn deep_paths_on_any_number_of_columns_still_sum_to_the_answer() {
    for (depth, columns) in (1..=40).map(|columns| (60, columns)).chain([(300, 300), (5000, 2)]) {
        let predictor = chain(depth, columns);
        let explainer = Explainer::of(&predictor, columns);
        for (cell, answer) in [(1e9, 1.0), (depth as f64 / 2.0, 0.0)] {
            let values = explainer.explain(&vec![cell; columns], &[0]);
            assert_close(explainer.base(0) + values.iter().sum::<f64>(), answer);
        }
    }
}

fn random_rows(random: &mut ChaCha8Rng, rows: usize, classes: usize) -> Dataset {
    let column = |id: usize| Column {
        name: id.to_string(),
        kind: Kind::Number,
        formula: None,
        splittable: true,
    };
    let labels = (0..classes).map(|class| class.to_string()).collect();
    let schema = Schema {
        float: Float::F64,
        columns: (0..COLUMNS).map(column).collect(),
        target: Target { name: "y".into(), classes: Some(labels) },
        reading: Reading::default(),
    };
    let columns = (0..COLUMNS).map(|_| random_cells(random, rows)).collect();
    let targets = (0..rows).map(|_| random.random_range(0..classes) as f64).collect();
    let weights = Some((0..rows).map(|_| random.random_range(1.0..3.0)).collect());
    Dataset { weights, ..Dataset::new(Arc::new(schema), columns, targets) }
}

#[test]
fn permutation_importance_equals_predicting_every_shuffled_row_afresh() {
    for seed in 0..24 {
        let random = &mut ChaCha8Rng::seed_from_u64(seed);
        let predictor = random_predictor(random, seed, true);
        let data = random_rows(random, 30, predictor.base.len().max(2));
        let pairs = pairs(&data, predictor.members.len(), seed);
        let mean_loss = |shuffled: Option<usize>| {
            let loss = |&ShuffledRow { row, donor, weight }: &ShuffledRow| {
                let cell = |column: usize| {
                    data.columns[column][if Some(column) == shuffled { donor } else { row }]
                };
                let mut output = vec![0.0; data.schema.width()];
                predictor.predict(cell, &mut output);
                output[data.targets[row] as usize] -= 1.0;
                weight * output.iter().map(|error| error * error).sum::<f64>()
            };
            pairs.iter().map(loss).sum::<f64>() / pairs.iter().map(|pair| pair.weight).sum::<f64>()
        };
        for (column, measured) in
            importance(&data.schema, &predictor, Some(&data), seed).iter().enumerate()
        {
            assert_close(measured.permutation.unwrap(), mean_loss(Some(column)) - mean_loss(None));
        }
    }
}
