//! Each row's nearest rows, approximately: a k-d tree cuts the rows into blocks, and every pair
//! within a block is compared. The distance is the sum of the differences in rank.

use rayon::prelude::*;

/// The most rows in a block.
const BLOCK: usize = 512;

/// Distances are taken over this many columns at once.
const LANES: usize = 16;

/// Each row's place, from 0 to 255, in each of some columns.
pub(super) struct Ranks {
    /// Row after row, each padded with zeros.
    cells: Vec<[u8; LANES]>,
    stride: usize,
}

impl Ranks {
    /// `columns` hold ordered codes, and are not empty.
    pub fn new(columns: &[&[u8]]) -> Self {
        let (rows, stride) = (columns[0].len(), columns.len().div_ceil(LANES));
        let mut cells = vec![[0; LANES]; rows * stride];
        for (index, codes) in columns.iter().enumerate() {
            let mut counts = [0; 256];
            codes.iter().for_each(|&code| counts[usize::from(code)] += 1);
            let mut below = 0;
            let middle_ranks = counts.map(|count: usize| {
                below += count;
                ((2 * below - count) * 255 / (2 * rows)) as u8
            });
            for (row, &code) in cells.chunks_exact_mut(stride).zip(*codes) {
                row.as_flattened_mut()[index] = middle_ranks[usize::from(code)];
            }
        }
        Self { cells, stride }
    }

    /// For each row, `count` rows that are near it, usually itself among them. There must be that
    /// many rows, and no more than half a block are asked for.
    pub fn nearest(&self, count: usize) -> Vec<u32> {
        let mut rows: Vec<u32> = (0..(self.cells.len() / self.stride) as u32).collect();
        let mut nearest = vec![0; rows.len() * count];
        let (mut blocks, mut waiting) = (Vec::new(), vec![&mut rows[..]]);
        while let Some(rows) = waiting.pop() {
            if rows.len() <= BLOCK {
                blocks.push(&*rows);
                continue;
            }
            let column = self.widest_column(rows);
            rows.sort_by_key(|&row| self.row(row).as_flattened()[column]);
            waiting.extend(<[_; 2]>::from(rows.split_at_mut(rows.len() / 2)));
        }
        let found: Vec<_> =
            blocks.par_iter().map(|block| self.nearest_within(block, count)).collect();
        for (block, found) in blocks.into_iter().zip(found) {
            for (&row, found) in block.iter().zip(found.chunks_exact(count)) {
                nearest[row as usize * count..][..count].copy_from_slice(found);
            }
        }
        nearest
    }

    fn row(&self, row: u32) -> &[[u8; LANES]] {
        &self.cells[row as usize * self.stride..][..self.stride]
    }

    /// The column with the greatest variance.
    fn widest_column(&self, rows: &[u32]) -> usize {
        let mut moments = vec![[0_u64; 2]; self.stride * LANES];
        for &row in rows {
            for ([sum, squares], &rank) in moments.iter_mut().zip(self.row(row).as_flattened()) {
                (*sum, *squares) = (*sum + u64::from(rank), *squares + u64::from(rank).pow(2));
            }
        }
        let spread = |[sum, squares]: [u64; 2]| squares - sum * sum / rows.len() as u64;
        (0..moments.len()).max_by_key(|&column| spread(moments[column])).unwrap_or(0)
    }

    fn nearest_within(&self, block: &[u32], count: usize) -> Vec<u32> {
        let (mut nearest, mut ranked) = (Vec::new(), Vec::new());
        for &row in block {
            let distance = |other: u32| -> u32 {
                let of_lanes = |(a, b): (&[u8; LANES], &[u8; LANES])| -> u32 {
                    a.iter()
                        .zip(b)
                        .map(|(&a, &b)| (i32::from(a) - i32::from(b)).unsigned_abs())
                        .sum()
                };
                self.row(row).iter().zip(self.row(other)).map(of_lanes).sum()
            };
            ranked.clear();
            ranked.extend(
                block.iter().map(|&other| u64::from(distance(other)) << 32 | u64::from(other)),
            );
            ranked.select_nth_unstable(count - 1);
            ranked[..count].sort_unstable();
            nearest.extend(ranked[..count].iter().map(|&pair| pair as u32));
        }
        nearest
    }
}

#[cfg(test)]
mod tests {
    use super::Ranks;

    #[test]
    fn rows_of_a_cluster_find_each_other_across_blocks() {
        // 64 clusters of 32 equal rows, interleaved.
        let [first, second]: [Vec<u8>; 2] =
            [1, 8].map(|step| (0..2048).map(|row: usize| (row / step % 8) as u8).collect());
        let nearest = Ranks::new(&[&first, &second]).nearest(5);
        for (row, found) in nearest.chunks(5).enumerate() {
            assert!(found.iter().all(|&other| other as usize % 64 == row % 64), "{row}: {found:?}");
        }
    }
}
