//! Recognises the row of totals that a spreadsheet has below its data.

use crate::data::cells::text::fold;
use crate::data::source::column::{Mode, RawColumn};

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

pub(in crate::data) const REMEDY: &str =
    "delete it: it is not an example to learn from or to predict";

pub(in crate::data) fn is_word(label: &str) -> bool {
    label.len() <= 16 && WORDS.contains(&fold(label).trim_end_matches(':'))
}

/// What the rows so far add up to, by column.
#[derive(Default)]
pub(in crate::data) struct Totals {
    columns: Vec<Sum>,
}

#[derive(Clone, Copy, Default)]
struct Sum {
    value: f64,
    /// Counted up to [`FEWEST_SUMMED`].
    nonzero: usize,
}

/// What the last row has besides its numbers, in any of the file's columns.
#[derive(Clone, Copy, Default)]
pub(in crate::data) struct Signs {
    /// A word such as `Total`, which the rows just above do not have.
    pub word: bool,
    pub gap: bool,
}

impl Totals {
    pub fn add(&mut self, columns: &[RawColumn], rows: std::ops::Range<usize>) {
        self.columns.resize(columns.len(), Sum::default());
        for (sum, column) in self.columns.iter_mut().zip(columns) {
            let cells = &column.cells[rows.clone()];
            if column.mode != Mode::Labels {
                sum.value += sum_without_gaps(cells);
                let nonzero = cells.iter().filter(|cell| cell.abs() > 0.0);
                sum.nonzero += nonzero.take(FEWEST_SUMMED - sum.nonzero).count();
            }
        }
    }

    /// Whether `row`, which follows all that were added, holds their totals.
    pub fn are_in(&self, columns: &[RawColumn], row: usize, signs: Signs) -> bool {
        // A spreadsheet saves a total as rounded as it shows it.
        const ROUNDING: f64 = 1e-4;
        let (mut numbers, mut sums) = (0, 0);
        for (sum, column) in self.columns.iter().zip(columns) {
            let cell = column.cells[row];
            if cell.abs() > 0.0 {
                numbers += 1;
                let is_sum = (cell - sum.value).abs() <= ROUNDING * cell.abs();
                sums += usize::from(is_sum && (signs.word || sum.nonzero >= FEWEST_SUMMED));
            }
        }
        match sums {
            0 => signs.word && signs.gap && row > 1,
            1 => signs.word || signs.gap && numbers == 1,
            _ => signs.word || sums * 2 >= numbers,
        }
    }
}

/// In independent lanes, so that it is vectorised.
fn sum_without_gaps(cells: &[f64]) -> f64 {
    let or_zero = |cell: f64| if cell.is_nan() { 0.0 } else { cell };
    let (eights, rest) = cells.as_chunks::<8>();
    let mut lanes = [0.0; 8];
    for eight in eights {
        for lane in 0..8 {
            lanes[lane] += or_zero(eight[lane]);
        }
    }
    lanes.iter().chain(rest).map(|&cell| or_zero(cell)).sum()
}
