//! Each search's choice at the root, worked out again from lists of rows by the published formulas.

use super::super::significance::{ln_chi_squared_tail, ln_f_tail, ln_partitions};
use super::*;
use crate::data::ColumnId;
use crate::model::{Missing, Split, Test};
use crate::plan::{Criterion, MissingPolicy};

/// The targets of each branch's rows.
type Parts = Vec<Vec<f64>>;

const SEEDS: std::ops::Range<u64> = 0..12;

fn root_split(data: &Dataset, growing: Growing) -> Split {
    grow(data, &growing).split(0).expect("the root splits").clone()
}

/// Of the rows that have the column, without the empty branches.
fn parts(data: &Dataset, column: ColumnId, branch: impl Fn(f64) -> usize) -> Parts {
    let mut parts = vec![Vec::new(); 64];
    for (&value, &target) in
        data.columns[column].iter().zip(&data.targets).filter(|(value, _)| !value.is_nan())
    {
        parts[branch(value)].push(target);
    }
    parts.retain(|part| !part.is_empty());
    parts
}

fn parts_of(data: &Dataset, split: &Split) -> Parts {
    parts(data, split.column, |value| split.test.branch(value).unwrap() as usize)
}

fn cuts(data: &Dataset, column: ColumnId, min_side: f64) -> Vec<Parts> {
    let present = (0..40).map(f64::from).filter(|value| data.columns[column].contains(value));
    let cuts = present.map(|threshold| parts(data, column, |value| usize::from(value > threshold)));
    cuts.filter(|sides| sides.len() == 2 && sides.iter().all(|side| side.len() as f64 >= min_side))
        .collect()
}

/// Parts in a standard order, to compare them.
fn sorted(mut parts: Parts) -> Parts {
    parts.iter_mut().for_each(|part| part.sort_by(f64::total_cmp));
    parts.sort_by(|a, b| a.partial_cmp(b).unwrap());
    parts
}

fn greatest<T>(items: impl IntoIterator<Item = T>, score: impl Fn(&T) -> f64) -> T {
    items
        .into_iter()
        .reduce(|best, next| if score(&next) > score(&best) + 1e-9 { next } else { best })
        .unwrap()
}

fn counts(targets: &[f64]) -> [f64; 3] {
    [0.0, 1.0, 2.0].map(|class| targets.iter().filter(|&&target| target == class).count() as f64)
}

fn gain(parts: &Parts) -> f64 {
    let bits =
        |targets: &Vec<f64>| targets.len() as f64 * Criterion::Entropy.impurity(&counts(targets));
    bits(&parts.concat()) - parts.iter().map(bits).sum::<f64>()
}

fn split_information(parts: &Parts, rows: usize) -> f64 {
    let sizes = parts.iter().map(Vec::len).chain([rows - parts.concat().len()]);
    rows as f64 * Criterion::Entropy.impurity(&sizes.map(|size| size as f64).collect::<Vec<_>>())
}

/// The statistic and its degrees of freedom.
fn pearson(parts: &Parts) -> (f64, f64) {
    let all = parts.concat();
    let present: Vec<usize> = (0..3).filter(|&class| counts(&all)[class] > 0.0).collect();
    let cell = |part: &Vec<f64>, class: usize| {
        let expected = counts(&all)[class] * part.len() as f64 / all.len() as f64;
        (counts(part)[class] - expected).powi(2) / expected
    };
    let statistic =
        parts.iter().flat_map(|part| present.iter().map(|&class| cell(part, class))).sum();
    (statistic, ((parts.len() - 1) * (present.len() - 1)) as f64)
}

fn squares(values: &[f64]) -> f64 {
    let mean = values.iter().sum::<f64>() / values.len() as f64;
    values.iter().map(|value| (value - mean).powi(2)).sum()
}

fn eta_squared(parts: &Parts) -> f64 {
    1.0 - parts.iter().map(|part| squares(part)).sum::<f64>() / squares(&parts.concat())
}

fn pairs(parts: &Parts) -> impl Iterator<Item = (usize, usize)> + use<> {
    let count = parts.len();
    (0..count).flat_map(move |a| (a + 1..count).map(move |b| (a, b)))
}

fn joined(parts: &Parts, (a, b): (usize, usize)) -> Parts {
    let mut joined = parts.clone();
    let gone = joined.remove(b);
    joined[a].extend(gone);
    joined
}

#[test]
fn c45_takes_the_best_ratio_among_gains_above_average() {
    let kinds = [Kind::Number, category(6, false), Kind::Number, category(3, false)];
    for seed in SEEDS {
        let data = dataset(seed, 300, &kinds, Task::Classification, 0.15);
        let offer = |column: ColumnId| {
            let by_level = parts(&data, column, |value| value as usize);
            if kinds[column] != Kind::Number {
                return (gain(&by_level), by_level);
            }
            let cuts = cuts(&data, column, by_level.concat().len() as f64 / 30.0);
            let best = greatest(&cuts, |sides| gain(sides));
            (gain(best) - (cuts.len() as f64).log2(), best.clone())
        };
        let offers: Vec<_> = (0..kinds.len()).map(offer).filter(|(gain, _)| *gain > 0.0).collect();
        let average = offers.iter().map(|(gain, _)| gain).sum::<f64>() / offers.len() as f64;
        let ample = offers.into_iter().filter(|(gain, _)| *gain >= average - 0.3);
        let (_, best) = greatest(ample, |(gain, parts)| gain / split_information(parts, 300));
        assert_eq!(
            parts_of(&data, &root_split(&data, Algorithm::C45.defaults(Task::Classification))),
            best,
            "{seed}"
        );
    }
}

#[test]
fn c50_keeps_the_best_grouping_of_a_greedy_descent() {
    for seed in SEEDS {
        let mut data = dataset(seed, 300, &[category(9, false)], Task::Classification, 0.1);
        // A level's favourite class makes the split worth keeping.
        for row in (0..300).step_by(2).filter(|&row| !data.columns[0][row].is_nan()) {
            data.targets[row] = data.columns[0][row] % 3.0;
        }
        let ratio = |parts: &Parts| gain(parts) / split_information(parts, 300);
        let descent =
            std::iter::successors(Some(parts(&data, 0, |level| level as usize)), |parts| {
                (parts.len() > 2)
                    .then(|| greatest(pairs(parts).map(|pair| joined(parts, pair)), ratio))
            });
        let split = root_split(&data, C50.defaults(Task::Classification));
        assert_eq!(sorted(parts_of(&data, &split)), sorted(greatest(descent, ratio)), "{seed}");
    }
}

#[test]
fn chaid_joins_alike_levels_and_takes_the_least_adjusted_p() {
    let kinds = [category(9, false), category(5, false), category(3, false)];
    for (seed, task) in SEEDS.zip([Task::Classification, Task::Regression].into_iter().cycle()) {
        let data = dataset(seed, 300, &kinds, task, 0.0);
        let ln_p = |parts: &Parts| match task {
            Task::Classification => ln_chi_squared_tail(pearson(parts).0, pearson(parts).1),
            Task::Regression => ln_f_tail(
                eta_squared(parts),
                parts.len() as f64 - 1.0,
                (parts.concat().len() - parts.len()) as f64,
            ),
        };
        let merge = |column: ColumnId| {
            let mut groups = parts(&data, column, |level| level as usize);
            let levels = groups.len();
            while groups.len() > 2 {
                let of_pair =
                    |&(a, b): &(usize, usize)| ln_p(&vec![groups[a].clone(), groups[b].clone()]);
                let closest = greatest(pairs(&groups), of_pair);
                if of_pair(&closest) <= 0.05_f64.ln() {
                    break;
                }
                groups = joined(&groups, closest);
            }
            (ln_p(&groups) + ln_partitions(levels, groups.len()), groups)
        };
        let (_, best) = greatest((0..kinds.len()).map(merge), |(ln_p, _)| -ln_p);
        let mut growing = CHAID.defaults(task);
        growing.stop.min_samples_leaf = 1;
        assert_eq!(sorted(parts_of(&data, &root_split(&data, growing))), sorted(best), "{seed}");
    }
}

#[test]
fn ctree_cuts_the_most_significant_column_where_chi_squared_is_greatest() {
    let kinds = [Kind::Number, category(4, false), Kind::Number];
    for seed in SEEDS {
        let data = dataset(seed, 200, &kinds, Task::Classification, 0.15);
        let ln_p = |&column: &ColumnId| {
            let by_level = parts(&data, column, |value| value as usize);
            let rows = by_level.concat().len() as f64;
            if kinds[column] != Kind::Number {
                let (statistic, freedom) = pearson(&by_level);
                return ln_chi_squared_tail(statistic * (rows - 1.0) / rows, freedom);
            }
            let of_class = |class: f64| {
                let cells = data.columns[column].iter().zip(&data.targets);
                cells
                    .filter(|(value, target)| !value.is_nan() && **target == class)
                    .map(|(value, _)| *value)
                    .collect()
            };
            ln_chi_squared_tail(
                (rows - 1.0) * eta_squared(&[0.0, 1.0, 2.0].map(of_class).to_vec()),
                2.0,
            )
        };
        let column = greatest(0..kinds.len(), |column| -ln_p(column));
        let candidates = match kinds[column] {
            Kind::Number => cuts(&data, column, 7.0),
            _ => (1..8)
                .map(|subset| parts(&data, column, |level| subset >> level as usize & 1))
                .collect(),
        };
        let best = greatest(candidates, |sides| pearson(sides).0);
        let split = root_split(&data, CTREE.defaults(Task::Classification));
        assert_eq!(
            (split.column, sorted(parts_of(&data, &split))),
            (column, sorted(best)),
            "{seed}"
        );
    }
}

#[test]
fn surrogates_are_each_columns_best_mimic_in_order_of_agreement() {
    let kinds = [Kind::Number, category(4, false), Kind::Number, category(5, false), Kind::Number];
    let mut compared = 0;
    for seed in SEEDS {
        let data = dataset(seed, 30, &kinds, Task::Regression, 0.05);
        let split = root_split(
            &data,
            Growing {
                missing: MissingPolicy::Surrogate,
                ..Algorithm::Cart.defaults(Task::Regression)
            },
        );
        let agreement = |column: ColumnId, test: &Test, reversed: bool| {
            let branches = (0..data.len()).map(|row| {
                (
                    split.test.branch(data.columns[split.column][row]),
                    test.branch(data.columns[column][row]),
                )
            });
            let both: Vec<_> = branches.filter_map(|(primary, mimic)| primary.zip(mimic)).collect();
            let is_lopsided = [0, 1]
                .iter()
                .any(|side| both.iter().filter(|(_, mimic)| mimic == side).count() < 2);
            let agreeing =
                both.iter().filter(|(primary, mimic)| (primary != mimic) == reversed).count();
            if is_lopsided && kinds[column] == Kind::Number { 0 } else { agreeing }
        };
        let best_of = |column: ColumnId| {
            let test = |choice: u32| match kinds[column] {
                Kind::Number => Test::AtMost(f64::from(choice)),
                _ => Test::Groups {
                    levels: (0..5).map(|level| (level, choice >> level & 1)).collect(),
                    other: None,
                },
            };
            (0..40)
                .flat_map(|choice| {
                    [false, true].map(|reversed| agreement(column, &test(choice), reversed))
                })
                .max()
        };
        let by_majority = parts_of(&data, &split).iter().map(Vec::len).max().unwrap();
        let others = (0..kinds.len()).filter(|&column| column != split.column);
        let mut expected: Vec<_> =
            others.map(|column| (best_of(column).unwrap(), column)).collect();
        expected.retain(|&(agreement, _)| agreement > by_majority);
        expected.sort_by_key(|&(agreement, _)| std::cmp::Reverse(agreement));
        let found: Vec<_> = match &split.missing {
            Missing::Surrogates { ranked, .. } => ranked
                .iter()
                .map(|s| (agreement(s.column, &s.test, s.reversed), s.column))
                .collect(),
            _ => Vec::new(),
        };
        assert_eq!(found, expected, "{seed}");
        compared += found.len();
    }
    assert!(compared > 10, "{compared}");
}
