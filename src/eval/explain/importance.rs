//! Importance by impurity (Breiman et al. 1984) and by permutation (Breiman 2001).

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::data::{ColumnId, Dataset, Schema, Truth};
use crate::model::{Importance, Missing, Predictor, Role, Tree};

/// Every build pays for permutation, so it scores about this many rows times trees…
const ROUTES: usize = 20_000;
/// …but no fewer rows than give a useful estimate, and no more than it needs.
const SAMPLES: std::ops::RangeInclusive<usize> = 200..=2_000;
/// How often a small set of rows is shuffled again to make up the number.
const MOST_SHUFFLES: usize = 5;

/// Both importances of each column that can be split on. Permutation needs `held_out` rows.
pub(crate) fn importance(
    schema: &Schema,
    predictor: &Predictor,
    held_out: Option<&Dataset>,
    seed: u64,
) -> Vec<Importance> {
    let impurity = by_impurity(schema.columns.len(), predictor);
    let permutation = held_out.filter(|data| data.len() > 1).map(|data| {
        by_permutation(predictor, data, &pairs(data.len(), predictor.members.len(), seed))
    });
    let splittable = schema.columns.iter().enumerate().filter(|(_, column)| column.splittable);
    splittable
        .map(|(id, column)| Importance {
            feature: column.name.clone(),
            impurity: impurity[id],
            permutation: permutation
                .as_ref()
                .map(|rises| rises[id])
                .filter(|rise| rise.is_finite()),
        })
        .collect()
}

/// Each column's share of the weighted impurity that all splits removed. A voter counts by its vote.
fn by_impurity(columns: usize, predictor: &Predictor) -> Vec<f64> {
    let mut removed = vec![0.0; columns];
    for member in &predictor.members {
        let tree = &member.tree;
        // Boosting's weights are second derivatives, which make its gains comparable as they are.
        let say = match member.role {
            Role::Answer => 1.0 / tree.stats(0).weight,
            Role::Vote(weight) => weight / tree.stats(0).weight,
            Role::Score(_) => 1.0,
        };
        let impurity = |node| tree.stats(node).weight * tree.stats(node).impurity;
        for node in 0..tree.len() {
            if let Some(split) = tree.split(node) {
                let gain = impurity(node) - tree.children(node).map(impurity).sum::<f64>();
                removed[split.column] += say * gain.max(0.0);
            }
        }
    }
    let total: f64 = removed.iter().sum();
    removed.iter().map(|part| if total.is_normal() { part / total } else { 0.0 }).collect()
}

/// Rows to score, each with the row that lends it a value when a column is shuffled.
pub(super) fn pairs(rows: usize, trees: usize, seed: u64) -> Vec<(usize, usize)> {
    let wanted = (ROUTES / trees.max(1)).clamp(*SAMPLES.start(), *SAMPLES.end());
    let mut pairs = Vec::new();
    for shuffle in 0..(wanted / rows).clamp(1, MOST_SHUFFLES) {
        let rank =
            |row: usize| xxh3_64_with_seed(&((shuffle * rows + row) as u64).to_le_bytes(), seed);
        let mut sample: Vec<usize> = (0..rows).collect();
        sample.sort_by_cached_key(|&row| rank(row));
        sample.truncate(wanted);
        pairs.extend(sample.iter().copied().zip(sample.iter().copied().cycle().skip(1)));
    }
    pairs
}

/// The rise in the mean loss for each column.
fn by_permutation(predictor: &Predictor, data: &Dataset, pairs: &[(usize, usize)]) -> Vec<f64> {
    let by_row: Vec<_> =
        pairs.par_iter().map(|&(row, lender)| rises(predictor, data, row, lender)).collect();
    let total: f64 = pairs.iter().map(|&(row, _)| data.weight(row)).sum();
    let mut means = vec![0.0; data.columns.len()];
    for (&(row, _), rises) in pairs.iter().zip(by_row) {
        for (column, rise) in rises {
            means[column] += data.weight(row) * rise;
        }
    }
    means.iter().map(|sum| sum / total).collect()
}

/// How one row's loss changes as each column in turn takes the lender's value. Only the trees that
/// ask the row about a column are walked again, so unused columns cost nothing.
fn rises(predictor: &Predictor, data: &Dataset, row: usize, lender: usize) -> Vec<(ColumnId, f64)> {
    let (float, cell) = (predictor.float, data.cells(row));
    let mut scores = predictor.base.clone();
    let mut changes = FxHashMap::<ColumnId, Vec<f64>>::default();
    let mut output = vec![0.0; data.schema.width()];
    let (mut before, mut after) = (scores.clone(), scores.clone());
    for member in &predictor.members {
        let answer = &mut output[..member.tree.width()];
        member.tree.answer(float, cell, answer);
        predictor.add(member.role, answer, &mut scores);
        before.fill(0.0);
        predictor.add(member.role, answer, &mut before);
        for column in columns_asked(&member.tree, data, row) {
            let shuffled = |id: ColumnId| data.columns[id][if id == column { lender } else { row }];
            member.tree.answer(float, shuffled, answer);
            after.fill(0.0);
            predictor.add(member.role, answer, &mut after);
            let change = changes.entry(column).or_insert_with(|| vec![0.0; after.len()]);
            for (change, (after, before)) in change.iter_mut().zip(after.iter().zip(&before)) {
                *change += after - before;
            }
        }
    }
    let mut loss = |scores: &[f64]| {
        let class = predictor.conclude(scores, &mut output);
        match data.truth(row) {
            Truth::Class(actual) => predictor.loss.of_class(Some(actual), class),
            truth => predictor.loss.of(truth, &output),
        }
    };
    let unshuffled = loss(&scores);
    // Each column's rise goes to a sum of its own, so the map's order does not matter.
    let rise = |(column, mut change): (ColumnId, Vec<f64>)| {
        change.iter_mut().zip(&scores).for_each(|(change, score)| *change += score);
        (column, loss(&change) - unshuffled)
    };
    changes.into_iter().map(rise).collect()
}

/// The columns whose values can decide where a row goes.
fn columns_asked(tree: &Tree, data: &Dataset, row: usize) -> Vec<ColumnId> {
    let mut asked = Vec::new();
    tree.walk(data.schema.float, data.cells(row), |node, _| {
        let Some(split) = tree.split(node) else { return };
        asked.push(split.column);
        if let Missing::Surrogates { ranked, .. } = &split.missing {
            asked.extend(ranked.iter().map(|surrogate| surrogate.column));
        }
    });
    asked.sort_unstable();
    asked.dedup();
    asked
}
