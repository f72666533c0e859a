//! Turns columns into the search's byte codes, and remembers what each code stands for.
//!
//! A number gives one feature, and so does a category of few labels. The best subset of many labels
//! fits noise, so such a category gives other features: its labels ordered by their mean target
//! out of fold, and its commonest labels, whose subsets pay a penalty.

use std::cmp::Reverse;

use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};
use rayon::prelude::*;

use super::examples::Examples;
use super::search::{BinnedFeature, COARSE_MISSING, MISSING, Ordering};
use crate::data::ColumnId;
use crate::plan::{Direction, Growing, Plan};
use crate::train::grow::{
    Blocks, LabelOrder, OrderSettings, SquaredSums, WideCategory, bin_starts, known_count,
    sort_rows,
};

/// A number is cut at this many quantiles of its rows, and of its distinct values. The second kind
/// keeps some resolution in a long tail.
const ROW_QUANTILES: usize = 200;
const VALUE_QUANTILES: usize = 55;

/// A wide category's label needs this many rows to join a subset alone.
const COMMON_LABEL_ROWS: usize = 10;
/// What a subset of those pays for each label beyond two, in variances of a row.
const SUBSET_PENALTY: f64 = 3.0;
/// An order is offered only if the labels differ by this many standard errors more than chance.
const LEAST_EVIDENCE: f64 = 1.5;
/// A wide category is ordered for this many of the commonest classes.
const MOST_ORDERS: usize = 8;

/// Where a feature comes from.
pub(super) struct Source {
    pub column: ColumnId,
    pub coding: Coding,
}

pub(super) enum Coding {
    /// Each code's least and greatest value.
    Ranges(Vec<[f64; 2]>),
    /// Each label's code, and last that of a missing value. Under an order fitted out of fold,
    /// these are the codes of new rows, and each training row has a code of its own.
    Labels { codes: Vec<u8>, is_wide: bool },
}

/// The columns that may be split on, in an order that does not depend on the file's.
fn columns(examples: &Examples, plan: &Plan) -> Vec<ColumnId> {
    let schema = examples.schema();
    let mut columns: Vec<_> =
        (0..schema.columns.len()).filter(|&id| plan.splits_on(schema, id)).collect();
    columns.sort_by_key(|&id| &schema.columns[id].name);
    columns
}

pub(super) fn encode(examples: &Examples, plan: &Plan) -> (Vec<Source>, Vec<BinnedFeature>) {
    let columns = columns(examples, plan);
    let is_wide = |&column: &ColumnId| {
        examples.schema().columns[column].kind.level_count() > Some(Growing::MOST_LABELS_EXACT)
    };
    let blocks = columns.iter().any(is_wide).then(|| Blocks::new(examples.rows.data));
    let features_of = |&column: &ColumnId| {
        let (data, kind) = (examples.rows.data, &examples.schema().columns[column].kind);
        let coded = match (kind.level_count().filter(|_| !kind.is_ordered()), &blocks) {
            (None, _) => vec![numbers(&examples.column(column), plan.growing.direction(column))],
            (Some(_), Some(blocks)) if is_wide(&column) => {
                wide_category(examples, &WideCategory::new(data, column, blocks), blocks, plan.seed)
            }
            (Some(count), _) => vec![few_labels(&examples.column(column), count)],
        };
        coded.into_iter().map(move |(coding, feature)| (Source { column, coding }, feature))
    };
    columns.par_iter().flat_map_iter(features_of).unzip()
}

impl Source {
    /// The code of a new row that has the same cell as a training row.
    #[inline]
    pub fn code_like(&self, row: usize, examples: &Examples, feature: &BinnedFeature) -> u8 {
        match &self.coding {
            Coding::Ranges(_) => feature.codes[row],
            Coding::Labels { codes, .. } => match examples.cell(row, self.column) {
                missing if missing.is_nan() => codes[codes.len() - 1],
                label => codes[label as usize],
            },
        }
    }
}

fn numbers(cells: &[f64], direction: Option<Direction>) -> (Coding, BinnedFeature) {
    let ordering =
        direction.map_or(Ordering::Sorted, |direction| Ordering::Monotone { output: 0, direction });
    let sorted = sort_rows(cells);
    let known = &sorted[..known_count(&sorted, |entry| cells[entry.position()].is_nan())];
    let runs = || known.chunk_by(|_, next| !next.starts_value());
    let lengths: Vec<_> = runs().map(<[_]>::len).collect();
    let by_rows = bin_starts(&lengths, ROW_QUANTILES);
    let by_values = bin_starts(&vec![1; lengths.len()], VALUE_QUANTILES);
    let (mut ranges, mut counts) = (Vec::<[f64; 2]>::new(), Vec::new());
    let mut codes = vec![MISSING; cells.len()];
    for (at, run) in runs().enumerate() {
        let value = cells[run[0].position()] + 0.0;
        if by_rows[at] || by_values[at] {
            ranges.push([value; 2]);
            counts.push(0);
        }
        let code = ranges.len() - 1;
        ranges[code][1] = value;
        counts[code] += run.len();
        run.iter().for_each(|entry| codes[entry.position()] = code as u8);
    }
    (Coding::Ranges(ranges), BinnedFeature { ordering, codes, coarse_bins: coarse_bins(&counts) })
}

/// Joins codes into bins that are about equal in their rows and their number of codes together.
fn coarse_bins(counts: &[usize]) -> Vec<u8> {
    let rows: usize = counts.iter().sum();
    let sizes: Vec<_> = counts.iter().map(|count| count * counts.len() + rows).collect();
    let mut bins = 0;
    let bin = |starts: bool| {
        bins += u8::from(starts);
        bins - 1
    };
    bin_starts(&sizes, COARSE_MISSING.into()).into_iter().map(bin).collect()
}

fn few_labels(cells: &[f64], count: usize) -> (Coding, BinnedFeature) {
    let ordering = if count <= 2 { Ordering::Sorted } else { Ordering::Unsorted { penalty: 0.0 } };
    let codes =
        cells.iter().map(|&cell| if cell.is_nan() { MISSING } else { cell as u8 }).collect();
    let coding =
        Coding::Labels { codes: (0..count as u8).chain([MISSING]).collect(), is_wide: false };
    (coding, BinnedFeature { ordering, codes, coarse_bins: (0..count as u8).collect() })
}

fn wide_category(
    examples: &Examples,
    category: &WideCategory,
    blocks: &Blocks,
    seed: u64,
) -> Vec<(Coding, BinnedFeature)> {
    let seed = ChaCha8Rng::seed_from_u64(seed).random();
    let settings = OrderSettings {
        blocks,
        seed,
        scores_missing: true,
        max_bins: 200,
        least_evidence: LEAST_EVIDENCE,
    };
    let mean = examples.mean_answer();
    // The two of two classes have the same order, reversed.
    let mut outputs: Vec<_> = (usize::from(mean.len() == 2)..mean.len()).collect();
    outputs.sort_by(|&a, &b| mean[b].total_cmp(&mean[a]));
    let order = |output: usize| label_order(examples, category, output, mean[output], settings);
    outputs
        .into_iter()
        .take(MOST_ORDERS)
        .filter_map(order)
        .chain([common_labels(examples, category)])
        .collect()
}

/// The commonest labels have a code each, and the others share the missing values'.
fn common_labels(examples: &Examples, category: &WideCategory) -> (Coding, BinnedFeature) {
    let labels =
        || examples.rows.draws.iter().map(|draw| category.labels[draw.row as usize] as usize);
    let mut rows = vec![0; category.label_count + 1];
    labels().for_each(|label| rows[label] += 1);
    let is_common = |&label: &usize| rows[label] >= COMMON_LABEL_ROWS && !category.is_local[label];
    let mut common: Vec<_> = (0..rows.len()).filter(is_common).collect();
    common.sort_by_key(|&label| Reverse(rows[label]));
    let mut codes = vec![MISSING; rows.len()];
    common.iter().zip(0..COARSE_MISSING).for_each(|(&label, code)| codes[label] = code);
    let feature = BinnedFeature {
        ordering: Ordering::Unsorted { penalty: SUBSET_PENALTY * category.rows_per_block },
        codes: labels().map(|label| codes[label]).collect(),
        coarse_bins: (0..COARSE_MISSING).collect(),
    };
    (Coding::Labels { codes, is_wide: true }, feature)
}

/// The labels in order of their mean of one output, whose mean over all rows is `mean`.
fn label_order(
    examples: &Examples,
    category: &WideCategory,
    output: usize,
    mean: f64,
    settings: OrderSettings,
) -> Option<(Coding, BinnedFeature)> {
    let (width, draws) = (examples.schema().width(), examples.rows.draws);
    let (mut answer, mut squares) = (vec![0.0; width], SquaredSums::default());
    let of_row = |(row, &weight): (usize, &f64)| {
        answer[output] = -weight * mean;
        examples.add_answer(row, weight, &mut answer);
        squares.add([answer[output], weight], examples.size(row));
        (draws[row].row as usize, [answer[output], weight])
    };
    let rows: Vec<_> = examples.weights.iter().enumerate().map(of_row).collect();
    let order = LabelOrder::fit(category, rows.into_iter(), squares, settings)?;

    let codes: Vec<_> = draws.iter().map(|draw| order.codes()[draw.row as usize]).collect();
    let mut counts = vec![0; order.rows.values.len()];
    codes.iter().for_each(|&code| counts[usize::from(code)] += 1);
    // Leaving a row's fold out pushes its score away from its target, so a split in which the
    // higher scores have the lower mean has found only that.
    let ordering = Ordering::Monotone {
        output: if width == 2 { 0 } else { output },
        direction: Direction::Increasing,
    };
    let feature = BinnedFeature { ordering, codes, coarse_bins: coarse_bins(&counts) };
    Some((Coding::Labels { codes: order.label_bins, is_wide: true }, feature))
}
