//! Columns that nearly always have one value, such as indicators. A node reads only the cells that
//! differ, and the usual value's sums are what those leave of its totals.

use std::ops::Range;

use crate::data::ColumnId;
use crate::train::grow::columns::{EncodedColumn, Sample};
use crate::train::grow::criterion::NodeSums;

/// A column is sparse if at most one row in this many has an unusual value.
const ROWS_PER_UNUSUAL: usize = 6;
/// An unusual cell costs about as much as this many of a dense column.
const COST_OF_A_CELL: usize = 4;
const FEWEST_COLUMNS: usize = 8;
/// A sparse column has few codes, since every node looks at all of its bins.
const MOST_CODES: usize = 32;
/// The most sums, over all sparse columns.
const MOST_SUMS: usize = 1 << 22;

/// The unusual cells of all sparse columns, row by row.
pub(crate) struct SparseRows {
    /// By column id.
    columns: Vec<Option<SparseColumn>>,
    bin_count: usize,
    /// Where each row's cells start, and then where the last one's end.
    starts: Vec<usize>,
    /// Each cell's column, and its bin among those of all columns.
    cells: Vec<(u32, u32)>,
}

#[derive(Clone, Copy)]
struct SparseColumn {
    first_bin: usize,
    bin_count: usize,
    usual: u8,
}

/// One node's histograms of all sparse columns, with nothing in the usual values' bins.
#[derive(Default)]
pub(crate) struct SparseHistograms {
    stride: usize,
    sums: Vec<f64>,
    /// Empty where sizes are weights, or are not needed.
    sizes: Vec<f64>,
    /// By column id, how many of the node's samples are unusual.
    unusual: Vec<u32>,
}

/// One column's part of the [`SparseHistograms`].
pub(crate) struct SparseHistogram<'a> {
    pub sums: &'a [f64],
    pub sizes: &'a [f64],
    pub usual: usize,
    pub unusual_samples: usize,
}

impl SparseRows {
    /// None if too few columns are sparse. A bin has up to `stride` sums.
    pub fn new(encoded: &[Option<EncodedColumn>], rows: usize, stride: usize) -> Option<Self> {
        if encoded.len() < FEWEST_COLUMNS {
            return None;
        }
        let mut bin_count = 0;
        let mut describe = |encoded: &Option<EncodedColumn>| {
            let encoded = encoded.as_ref()?;
            let count = encoded.code_count().filter(|&count| count <= MOST_CODES)?;
            let usual = usual_code(encoded.bytes()?)?;
            bin_count += count;
            Some(SparseColumn { first_bin: bin_count - count, bin_count: count, usual })
        };
        let columns: Vec<_> = encoded.iter().map(&mut describe).collect();
        if columns.iter().flatten().count() < FEWEST_COLUMNS || bin_count * stride > MOST_SUMS {
            return None;
        }
        let (mut by_column, mut starts) = (Vec::new(), vec![0; rows + 1]);
        for ((column, encoded), id) in columns.iter().zip(encoded).zip(0..) {
            let (Some(column), Some(codes)) =
                (column, encoded.as_ref().and_then(EncodedColumn::bytes))
            else {
                continue;
            };
            for (&code, row) in codes.iter().zip(0_u32..).filter(|(code, _)| **code != column.usual)
            {
                by_column.push((row, (id, column.first_bin as u32 + u32::from(code))));
                starts[row as usize] += 1;
            }
        }
        (1..=rows).for_each(|row| starts[row] += starts[row - 1]);
        let mut cells = vec![(0, 0); by_column.len()];
        for (row, cell) in by_column {
            starts[row as usize] -= 1;
            cells[starts[row as usize]] = cell;
        }
        Some(Self { columns, bin_count, starts, cells })
    }

    /// Whether reading all unusual cells is quicker than reading just these columns.
    pub fn suits(&self, columns: &[ColumnId]) -> bool {
        let held = columns.iter().filter(|&&column| self.columns[column].is_some()).count();
        held * (self.starts.len() - 1) > COST_OF_A_CELL * self.cells.len()
    }

    fn of(&self, row: u32) -> &[(u32, u32)] {
        &self.cells[self.starts[row as usize]..self.starts[row as usize + 1]]
    }

    pub fn tally(
        &self,
        samples: &[Sample],
        summary: &NodeSums,
        counts_sizes: bool,
        tallies: &mut SparseHistograms,
    ) {
        let SparseHistograms { stride, sums, sizes, unusual } = tallies;
        for (count, column) in unusual.iter_mut().zip(&self.columns) {
            if let (1.., Some(column)) = (std::mem::take(count), column) {
                sums[column.range(*stride)].fill(0.0);
                sizes.get_mut(column.range(1)).unwrap_or_default().fill(0.0);
            }
        }
        *stride = summary.layout.stride();
        sums.resize(sums.len().max(self.bin_count * *stride), 0.0);
        sizes.resize(if counts_sizes { self.bin_count } else { 0 }, 0.0);
        unusual.resize(self.columns.len(), 0);
        for (position, sample) in samples.iter().enumerate() {
            for &(column, bin) in self.of(sample.row) {
                unusual[column as usize] += 1;
                summary.add(samples, position, &mut sums[bin as usize * *stride..][..*stride]);
                if let Some(size) = sizes.get_mut(bin as usize) {
                    *size += f64::from(sample.size);
                }
            }
        }
    }

    /// None unless the column is sparse.
    #[inline]
    pub fn part<'a>(
        &self,
        tallies: &'a SparseHistograms,
        id: ColumnId,
    ) -> Option<SparseHistogram<'a>> {
        let column = self.columns[id]?;
        Some(SparseHistogram {
            sums: &tallies.sums[column.range(tallies.stride)],
            sizes: tallies.sizes.get(column.range(1)).unwrap_or_default(),
            usual: column.usual.into(),
            unusual_samples: tallies.unusual[id] as usize,
        })
    }
}

impl SparseColumn {
    fn range(self, stride: usize) -> Range<usize> {
        self.first_bin * stride..(self.first_bin + self.bin_count) * stride
    }
}

/// The code of nearly every row, if there is one.
fn usual_code(codes: &[u8]) -> Option<u8> {
    let mut counts = [0_u32; 256];
    codes
        .iter()
        .step_by(codes.len().div_ceil(64).max(1))
        .for_each(|&code| counts[usize::from(code)] += 1);
    let likeliest = (0..=u8::MAX).max_by_key(|&code| counts[usize::from(code)])?;
    let unusual = codes.iter().filter(|&&code| code != likeliest).count();
    (unusual * ROWS_PER_UNUSUAL <= codes.len()).then_some(likeliest)
}
