//! The slow twin: every split is tried, and its impurities come straight from their definitions.

use std::sync::Arc;

use super::{CRITERIA, Shape, cart, grow, table};
use crate::data::{Column, Dataset, Draw};
use crate::model::Tree;
use crate::plan::{Criterion, Ensemble, Forest, MaxFeatures, MissingPolicy, Plan, Vote};
use crate::train::grow::Grower;
use crate::train::grow::columns::{EncodedColumn, ManyValues};

/// W·I. NaN where the criterion does not allow such a node.
fn summed_impurity(data: &Dataset, criterion: Criterion, rows: &[Draw]) -> f64 {
    let sum = |of: &dyn Fn(f64) -> f64| {
        rows.iter().map(|d| d.weight * of(data.targets[d.row as usize])).sum::<f64>()
    };
    let (weight, total) = (sum(&|_| 1.0), sum(&|y| y));
    match criterion {
        Criterion::SquaredError => sum(&|y| (y - total / weight).powi(2)),
        Criterion::AbsoluteError => {
            (0..40).map(|centre| sum(&|y| (y - f64::from(centre)).abs())).fold(f64::MAX, f64::min)
        }
        Criterion::Poisson if total == 0.0 => f64::NAN,
        Criterion::Poisson => sum(&|y| if y > 0.0 { y * (y * weight / total).ln() } else { 0.0 }),
        _ => {
            let classes =
                (0..data.schema.width()).map(|class| sum(&|y| f64::from(y == class as f64)));
            weight * criterion.impurity(&classes.collect::<Vec<_>>())
        }
    }
}

fn best_gain(data: &Dataset, plan: &Plan, rows: &[Draw], columns: &[usize]) -> Option<f64> {
    let impurity = |rows: &[Draw]| summed_impurity(data, plan.growing.criterion, rows);
    let size = |rows: &[Draw]| rows.iter().map(|&draw| data.size(draw)).sum::<f64>();
    let mut best: Option<f64> = None;
    for &column in columns {
        let value = |draw: &Draw| data.columns[column][draw.row as usize];
        let mut consider = |goes_left: &dyn Fn(f64) -> bool| {
            for missing_left in [false, true] {
                let (left, right): (Vec<Draw>, Vec<Draw>) = rows.iter().partition(|d| {
                    if value(d).is_nan() { missing_left } else { goes_left(value(d)) }
                });
                let gain = impurity(rows) - impurity(&left) - impurity(&right);
                if size(&left).min(size(&right)) + 1e-6 >= plan.growing.stop.min_samples_leaf as f64
                    && !gain.is_nan()
                {
                    best = Some(best.map_or(gain, |best| best.max(gain)));
                }
            }
        };
        match data.schema.columns[column].kind.level_count() {
            Some(levels) => {
                (0..1 << levels).for_each(|set| consider(&|level| set >> level as u32 & 1 == 1))
            }
            None => rows.iter().for_each(|cut| consider(&|x| x <= value(cut))),
        }
    }
    best
}

/// Checks the nodes that have at most `most_rows`, which bounds the time.
fn assert_best_everywhere(
    data: &Dataset,
    plan: &Plan,
    draws: &[Draw],
    tree: &Tree,
    most_rows: usize,
) {
    let mut reached = vec![Vec::new(); tree.len()];
    for &draw in draws {
        tree.walk(data.schema.float, data.cells(draw.row as usize), |node, _| {
            reached[node].push(draw)
        });
    }
    let criterion = plan.growing.criterion;
    // Levels are searched in one order, which a least size or medians can make miss the best
    // subset.
    let is_exact = plan.growing.stop.min_samples_leaf == 1 && criterion != Criterion::AbsoluteError;
    let columns: &[usize] = if is_exact { &[0, 1, 2, 3] } else { &[0, 1, 2] };
    let small = (0..tree.len()).filter(|&node| reached[node].len() <= most_rows);
    for node in small.take(60) {
        let (rows, stats) = (&reached[node], tree.stats(node));
        let impurity = |node: usize| summed_impurity(data, criterion, &reached[node]);
        assert!(
            (stats.weight * stats.impurity - impurity(node)).abs() < 1e-7,
            "{criterion:?} {stats:?}"
        );
        let best = best_gain(data, plan, rows, columns);
        if tree.is_leaf(node) {
            assert!(best.is_none() || stats.impurity == 0.0, "{criterion:?}: a leaf could split");
        } else {
            let gain = impurity(node) - tree.children(node).map(impurity).sum::<f64>();
            assert!(gain >= best.unwrap_or(0.0) - 1e-7, "{criterion:?}: {gain} against {best:?}");
            let least = plan.growing.stop.min_samples_leaf as f64 - 1e-5;
            assert!(tree.children(node).all(|child| tree.stats(child).rows >= least));
        }
    }
}

#[test]
fn every_split_is_the_best_of_all() {
    for (seed, (criterion, classes)) in
        (0..4).flat_map(|seed| CRITERIA.map(|criterion| (seed, criterion)))
    {
        let data =
            table(seed, Shape { rows: 56, classes, has_missing: seed > 0, is_weighted: seed >= 2 });
        let mut plan = cart(criterion);
        plan.growing.stop.min_samples_leaf = [1, 4][seed as usize % 2];
        assert_best_everywhere(&data, &plan, &data.draws(), &grow(&data, &plan), usize::MAX);
    }
}

#[test]
fn wide_columns_are_searched_as_exactly_from_lists_as_from_ranks() {
    for (seed, (criterion, classes)) in
        (0..).zip([(Criterion::Gini, 2), (Criterion::Gini, 5), (Criterion::SquaredError, 0)])
    {
        let data =
            table(seed, Shape { rows: 5000, classes, has_missing: true, is_weighted: seed == 1 });
        let draws: Vec<Draw> = data.draws().into_iter().filter(|draw| draw.row % 10 != 0).collect();
        let mut plan = cart(criterion);
        let from_lists = Grower::new(&data, &plan);
        assert!(from_lists.context.has_lists);
        let tree = from_lists.grow(&draws);
        assert_best_everywhere(&data, &plan, &draws, &tree, 50);
        plan.ensemble = Some(Ensemble::Forest(Forest {
            trees: 1,
            max_features: MaxFeatures::Count(1),
            vote: Vote::Soft,
        }));
        let from_ranks = Grower::new(&data, &plan);
        assert!(!from_ranks.context.has_lists);
        assert_eq!(from_ranks.grow(&draws), tree);
    }
}

#[test]
fn buckets_find_the_cuts_that_sorting_does() {
    let by_sums =
        CRITERIA.into_iter().filter(|(criterion, _)| *criterion != Criterion::AbsoluteError);
    for (seed, (criterion, classes)) in (0..).zip(by_sums.cycle().take(16)) {
        let data = table(
            seed,
            Shape { rows: 6000, classes, has_missing: seed % 3 > 0, is_weighted: seed >= 8 },
        );
        let mut plan = cart(criterion);
        (plan.growing.stop.max_depth, plan.growing.stop.min_samples_leaf) =
            (Some(5), [1, 40][seed as usize % 2]);
        plan.growing.missing =
            [MissingPolicy::Learn, MissingPolicy::Fractional][usize::from(seed % 3 == 2)];
        plan.withheld = vec![0, 3];
        // A table this small would be sorted whole.
        let mut bucketing = Grower::new(&data, &plan);
        bucketing.context.columns[2] =
            Some(EncodedColumn::new(&data.columns[2], None, ManyValues::Buckets));
        bucketing.context.most_rows_sorted = 3000;
        let from_buckets = bucketing.grow(&data.draws());

        let mut sorting = Grower::new(&data, &plan);
        sorting.context.columns[2] =
            Some(EncodedColumn::new(&data.columns[2], None, ManyValues::Ranks));
        assert_eq!(sorting.grow(&data.draws()), from_buckets, "{criterion:?} {seed}");
    }
}

#[test]
fn sparse_columns_split_as_dense_ones_do() {
    for (seed, (criterion, classes)) in (0..).zip(CRITERIA.into_iter().cycle().take(18)) {
        let shape = Shape { rows: 240, classes, has_missing: true, is_weighted: seed >= 9 };
        let mut data = table(seed, shape);
        let schema = Arc::make_mut(&mut data.schema);
        for (extra, like) in (0..12).zip([0, 3].into_iter().cycle()) {
            let cells = data.columns[like].iter().enumerate();
            let rare = cells.map(|(row, &cell)| if row % 12 == extra { cell } else { 2.0 });
            data.columns.push(rare.collect());
            schema
                .columns
                .push(Column { name: format!("{extra}"), ..schema.columns[like].clone() });
        }
        let mut plan = cart(criterion);
        plan.growing.stop.min_samples_leaf = [1, 3][seed as usize % 2];
        plan.withheld = vec![0, 1, 3];
        let [sparse, dense] = [(); 2].map(|()| Grower::new(&data, &plan));
        dense.context.sparse.get_or_init(|| None);
        assert!(sparse.context.sparse().is_some_and(|rows| rows.suits(&sparse.context.tie_order)));
        assert_eq!(sparse.grow(&data.draws()), dense.grow(&data.draws()), "{criterion:?} {seed}");
    }
}
