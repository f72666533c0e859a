//! Recognises a spreadsheet's row of totals, wherever it stands.

use std::collections::BTreeMap;

use rayon::prelude::*;

use super::{Converter, RowStatus};
use crate::data::cells::text::fold;
use crate::data::{Dataset, Kind};
use crate::support::error::Diagnostic;

/// Subtotals are not the sum of all other rows, so they are known by their label.
const WORDS: [&str; 14] = [
    "total",
    "totals",
    "grand total",
    "subtotal",
    "sub-total",
    "sum",
    "summe",
    "gesamt",
    "totaal",
    "totale",
    "итого",
    "合计",
    "合計",
    "합계",
];

/// Among fewer numbers, one is the sum of the others by chance.
const FEWEST_SUMMED: usize = 5;
/// With this many, one column alone is proof.
const MANY_SUMMED: usize = 20;

pub(super) const REMEDY: &str =
    "delete it, or leave it out with `filter`: it is not an example to learn from";

pub(super) fn is_word(label: &str) -> bool {
    label.len() <= 16 && WORDS.contains(&fold(label).trim_end_matches(':'))
}

/// Fails if most of the numbers in some row are the sums of their columns' other rows.
pub(in crate::data) fn refuse(converter: &Converter, data: &Dataset) -> Result<(), Diagnostic> {
    let inputs = data.schema.inputs().iter().zip(&data.columns);
    let numbers =
        inputs.filter(|(column, _)| matches!(column.kind, Kind::Number | Kind::Integer(_)));
    let target = data.schema.classes().is_none().then_some(&data.targets);
    let columns: Vec<_> = numbers.map(|(_, values)| values).chain(target).collect();
    let is_filtered = converter.statuses.contains(&RowStatus::Filtered);
    let sums: Vec<_> = columns
        .par_iter()
        .map(|values| row_of_sum(values, converter.statuses, is_filtered))
        .collect();

    let mut sums_by_row = BTreeMap::new();
    sums.iter().flatten().for_each(|&(row, _)| *sums_by_row.entry(row).or_insert(0) += 1);
    let is_totals = |&(&row, &count): &(&usize, &usize)| {
        let filled = columns.iter().filter(|values| values[row].abs() > 0.0).count();
        let has_empty_cell = data.columns.iter().chain([&data.targets]).any(|it| it[row].is_nan());
        // A mere sum in the target would outweigh every other row, even beside averages.
        let is_in_target = target.is_some_and(|targets| {
            sums.last()
                .copied()
                .flatten()
                .is_some_and(|(at, summed)| at == row && summed >= MANY_SUMMED)
                && targets.iter().filter(|other| other.abs() >= targets[row].abs()).count() == 1
                && targets.iter().all(|other| *other >= 0.0 || other.is_nan())
        });
        is_in_target || count * 2 >= filled && (count > 1 || has_empty_cell)
    };
    match sums_by_row.iter().find(is_totals) {
        Some((&row, _)) => Err(converter
            .origin
            .error_in(row, |row| format!("{row} is a row of totals"))
            .help(REMEDY)),
        None => Ok(()),
    }
}

/// The only row that is the sum of the others, and how many of those are not 0, up to
/// [`MANY_SUMMED`].
fn row_of_sum(values: &[f64], statuses: &[RowStatus], is_filtered: bool) -> Option<(usize, usize)> {
    // A spreadsheet saves a total as rounded as it shows it.
    const ROUNDING: f64 = 1e-4;
    let counted = || {
        let value = |(&value, &status): (&f64, _)| {
            if value.is_nan() || status == RowStatus::Filtered { 0.0 } else { value }
        };
        values.iter().zip(statuses).map(value)
    };
    let (sum, largest) = match is_filtered {
        true => sum_and_largest(&counted().collect::<Vec<_>>()),
        false => sum_and_largest(values),
    };
    let half = sum / 2.0;
    if largest < half.abs() * (1.0 - ROUNDING) {
        return None;
    }
    let mut rows = counted()
        .enumerate()
        .filter(|(_, value)| (value - half).abs() < ROUNDING / 2.0 * half.abs());
    let (Some((row, _)), None) = (rows.next(), rows.next()) else { return None };
    let summed = counted().filter(|&value| value != 0.0).take(MANY_SUMMED + 1).count() - 1;
    (summed >= FEWEST_SUMMED).then_some((row, summed))
}

/// The sum of the values that are present, and the largest size of one. It works in independent
/// lanes, so that it is vectorised.
fn sum_and_largest(values: &[f64]) -> (f64, f64) {
    let (mut sums, mut largest) = ([0.0; 8], [0.0; 8]);
    let mut add = |values: &[f64]| {
        for ((sum, largest), &value) in sums.iter_mut().zip(&mut largest).zip(values) {
            *sum += if value.is_nan() { 0.0 } else { value };
            *largest = if value.abs() > *largest { value.abs() } else { *largest };
        }
    };
    let (eights, rest) = values.as_chunks::<8>();
    eights.iter().for_each(|eight| add(eight));
    add(rest);
    (sums.iter().sum(), largest.into_iter().fold(0.0, f64::max))
}
