//! Columns that nearly always have one value, such as indicators. A node reads only the cells that
//! differ, and the usual value's sums are what those leave of its totals.

use super::cart::Contest;
use super::encode::Encoded;
use super::node::NodeRows;
use super::table::{Bins, list_occupied};
use super::two_way::Outcome;
use crate::data::ColumnId;

/// A column is sparse if at most one row in this many has an unusual value.
const ROWS_PER_UNUSUAL: usize = 6;
/// An unusual cell costs about as much as this many of a dense column.
const COST_OF_A_CELL: usize = 4;
const FEWEST_COLUMNS: usize = 8;
/// Every bin is looked at, however small the node.
const MOST_CODES: usize = 32;
/// The most sums, over all sparse columns.
const MOST_SUMS: usize = 1 << 22;

/// The unusual cells of all sparse columns, row by row.
pub(super) struct SparseRows {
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

/// The histograms of all sparse columns, which are zero between searches.
#[derive(Default)]
pub(super) struct Tallies {
    sums: Vec<f64>,
    sizes: Vec<f64>,
    /// By column id, how many of the node's samples are unusual.
    unusual: Vec<u32>,
    occupied: Vec<u32>,
}

impl SparseRows {
    /// None if too few columns are sparse. A bin has up to `stride` sums.
    pub fn new(encoded: &[Option<Encoded>], rows: usize, stride: usize) -> Option<Self> {
        if encoded.len() < FEWEST_COLUMNS {
            return None;
        }
        let mut bin_count = 0;
        let mut describe = |encoded: &Option<Encoded>| {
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
            let (Some(column), Some(codes)) = (column, encoded.as_ref().and_then(Encoded::bytes))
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

    #[inline]
    pub fn holds(&self, column: ColumnId) -> bool {
        self.columns[column].is_some()
    }

    /// Whether reading all unusual cells is quicker than reading just these columns.
    pub fn suits(&self, columns: &[ColumnId]) -> bool {
        let held = columns.iter().filter(|&&column| self.holds(column)).count();
        held * (self.starts.len() - 1) > COST_OF_A_CELL * self.cells.len()
    }

    fn of(&self, row: u32) -> &[(u32, u32)] {
        &self.cells[self.starts[row as usize]..self.starts[row as usize + 1]]
    }

    /// Enters those of `columns` that it holds.
    pub fn search(
        &self,
        node: &NodeRows,
        columns: &[ColumnId],
        tallies: &mut Tallies,
        side: &mut Vec<f64>,
        contest: &mut Contest,
    ) {
        let (layout, stride) = (node.summary.layout, node.summary.layout.stride());
        let Tallies { sums, sizes, unusual, occupied } = tallies;
        sums.resize(sums.len().max(self.bin_count * stride), 0.0);
        sizes.resize(if node.counts_sizes { self.bin_count } else { 0 }, 0.0);
        unusual.resize(self.columns.len(), 0);
        for (position, sample) in node.samples.iter().enumerate() {
            for &(column, bin) in self.of(sample.row) {
                unusual[column as usize] += 1;
                node.summary.add(
                    node.samples,
                    position,
                    &mut sums[bin as usize * stride..][..stride],
                );
                if let Some(size) = sizes.get_mut(bin as usize) {
                    *size += f64::from(sample.size);
                }
            }
        }
        for (place, &id) in columns.iter().enumerate() {
            let Some(column) = self.columns[id] else { continue };
            contest.enter(place, id, |rules| {
                if unusual[id] == 0 {
                    return Outcome::Constant;
                }
                let (sums, sizes) = (column.part(sums, stride), column.part(sizes, 1));
                if (unusual[id] as usize) < node.samples.len() {
                    column.give_remainder(sums, &node.summary.totals);
                    column.give_remainder(sizes, &[node.summary.stats.rows]);
                }
                list_occupied(sums, stride, occupied);
                let values = &node.encoded(id).values;
                let has_gaps = occupied.last() == Some(&(values.len() as u32));
                let bins = Bins { layout, occupied, has_gaps, sums, sizes, values };
                node.two_way_of_bins(id, &bins, rules, side)
            });
        }
        for (count, column) in unusual.iter_mut().zip(&self.columns) {
            if let (1.., Some(column)) = (std::mem::take(count), column) {
                column.part(sums, stride).fill(0.0);
                column.part(sizes, 1).fill(0.0);
            }
        }
    }
}

impl SparseColumn {
    /// Empty if `all` is.
    fn part(self, all: &mut [f64], stride: usize) -> &mut [f64] {
        all.get_mut(self.first_bin * stride..(self.first_bin + self.bin_count) * stride)
            .unwrap_or_default()
    }

    /// Fills the usual value's bin with what the others leave of `totals`.
    fn give_remainder(self, bins: &mut [f64], totals: &[f64]) {
        for (slot, total) in totals.iter().enumerate().take(bins.len()) {
            let others: f64 = bins[slot..].iter().step_by(totals.len()).sum();
            bins[usize::from(self.usual) * totals.len() + slot] = total - others;
        }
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
