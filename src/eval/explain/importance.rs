//! Importance by impurity (Breiman et al. 1984) and by permutation (Breiman 2001).

use rand::SeedableRng;
use rand::rngs::ChaCha8Rng;
use rand::seq::SliceRandom;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::data::{ColumnId, Dataset, Schema, Truth};
use crate::model::{Importance, Missing, Predictor, Role, Tree};
use crate::plan::metric::brier;

/// Permutation scores about this many rows times trees, so that a large ensemble stays quick…
const ROWS_TIMES_TREES: usize = 200_000;
/// …but enough rows for a steady estimate, and no more than that needs.
const ROWS: std::ops::RangeInclusive<usize> = 1_000..=10_000;
/// How often a row may be scored, with another donor each time, to make up that number.
const MOST_REPEATS: usize = 20;

/// A row to score, and the row that gives it a value when a column is shuffled.
pub(super) struct ShuffledRow {
    pub row: usize,
    pub donor: usize,
    /// The row's weight, corrected for how often the sample draws the classes of both.
    pub weight: f64,
}

/// Both importances of each column that can be split on. Permutation needs `held_out` rows.
pub(crate) fn importance(
    schema: &Schema,
    predictor: &Predictor,
    held_out: Option<&Dataset>,
    seed: u64,
) -> Vec<Importance> {
    let impurity = by_impurity(schema.columns.len(), predictor);
    let permutation = held_out
        .filter(|data| data.len() > 1)
        .map(|data| by_permutation(predictor, data, &pairs(data, predictor.members.len(), seed)));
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
        let scale = match member.role {
            Role::Answer => 1.0 / tree.stats(0).weight,
            Role::Vote(weight) => weight / tree.stats(0).weight,
            Role::Score(_) => 1.0,
        };
        let impurity = |node| tree.stats(node).weight * tree.stats(node).impurity;
        for node in 0..tree.len() {
            if let Some(split) = tree.split(node) {
                let gain = impurity(node) - tree.children(node).map(impurity).sum::<f64>();
                removed[split.column] += scale * gain.max(0.0);
            }
        }
    }
    let total: f64 = removed.iter().sum();
    removed.iter().map(|part| if total.is_normal() { part / total } else { 0.0 }).collect()
}

/// Half of the sample follows the classes' shares and half is divided equally among them, so that
/// a rare class has enough rows, both to score and to take values from.
pub(super) fn pairs(data: &Dataset, trees: usize, seed: u64) -> Vec<ShuffledRow> {
    let random = &mut ChaCha8Rng::seed_from_u64(seed);
    let wanted = (ROWS_TIMES_TREES / trees.max(1)).clamp(*ROWS.start(), *ROWS.end());
    let class_of = |&row: &usize| match data.truth(row) {
        Truth::Class(class) => Some(class),
        _ => None,
    };
    let mut rows: Vec<_> = (0..data.len()).collect();
    rows.shuffle(random);
    rows.sort_by_key(class_of);
    let classes: Vec<_> = rows.chunk_by(|a, b| class_of(a) == class_of(b)).collect();
    let mut sample = Vec::new();
    for rows in &classes {
        let quota = (wanted * rows.len() / data.len() + wanted / classes.len()).div_ceil(2).max(1);
        let count = match quota / rows.len() {
            0 => quota,
            repeats => repeats.min(MOST_REPEATS) * rows.len(),
        };
        let stands_for = rows.len() as f64 / count as f64;
        sample.extend(rows.iter().cycle().take(count).map(|&row| (row, stands_for)));
    }
    let mut donors = sample.clone();
    donors.shuffle(random);
    let pair = |((row, of_row), (donor, of_donor))| ShuffledRow {
        row,
        donor,
        weight: data.weight(row) * of_row * of_donor,
    };
    sample.into_iter().zip(donors).map(pair).collect()
}

/// The rise in the mean loss for each column.
fn by_permutation(predictor: &Predictor, data: &Dataset, pairs: &[ShuffledRow]) -> Vec<f64> {
    let by_pair: Vec<_> = pairs.par_iter().map(|pair| rises(predictor, data, pair)).collect();
    let total: f64 = pairs.iter().map(|pair| pair.weight).sum();
    let mut sums = vec![0.0; data.columns.len()];
    for (pair, rises) in pairs.iter().zip(by_pair) {
        for (column, rise) in rises {
            sums[column] += pair.weight * rise;
        }
    }
    sums.iter().map(|sum| sum / total).collect()
}

/// How one row's loss changes as each column in turn takes the donor's value. Only the trees that
/// ask the row about a column are walked again, so unused columns cost nothing.
fn rises(predictor: &Predictor, data: &Dataset, pair: &ShuffledRow) -> Vec<(ColumnId, f64)> {
    let ShuffledRow { row, donor, .. } = *pair;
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
            let shuffled = |id: ColumnId| data.columns[id][if id == column { donor } else { row }];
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
        if let Some(costs) = data.costs_of(row) {
            return costs[class];
        }
        // The error rate would miss every column that moves a rare class's probability below a half.
        match data.truth(row) {
            Truth::Class(actual) => brier(Some(actual), &output),
            Truth::UnseenClass => brier(None, &output),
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
