//! What holds for every node of one boosted tree, and the filling of its nodes' histograms.

use rayon::prelude::*;

use super::column_sums::{ColumnSums, CutLimits};
use super::matrix::{ByteColumn, Group};
use super::packed::{Packed, Steps, halves};
use super::shard::Shard;
use crate::train::grow::search::GrowContext;

/// Below this many cells, waking another thread costs more than it saves.
pub(super) const FEWEST_CELLS_SHARED: usize = 16_384;

/// One for each of the round's columns.
pub(super) type NodeHistograms = Vec<ColumnSums>;

pub(super) struct Round<'a> {
    pub context: &'a GrowContext<'a>,
    /// The data's columns in the order that breaks ties, and then this tree's label orders.
    pub columns: Vec<&'a ByteColumn<'a>>,
    /// The same columns, a few at a time.
    pub groups: Vec<&'a Group>,
    /// By row.
    pub gradients: &'a [Packed],
    pub steps: Steps,
    pub l2: f64,
    /// The least Hessian of a branch.
    pub min_weight: f64,
    /// No row's Hessian is greater for each row that it stands for.
    pub heaviest: f64,
    pub shares_columns: bool,
}

impl Round<'_> {
    /// Fills `histograms` from the rows of `node`, and takes them from those of its parent, which
    /// become its sibling's.
    pub fn fill(
        &self,
        shards: &mut [Shard],
        node: usize,
        histograms: &mut NodeHistograms,
        parent: &mut [ColumnSums],
    ) {
        histograms.resize(self.columns.len(), ColumnSums::EMPTY);
        let rows: usize = shards.iter().map(|shard| shard.rows_of(node).len()).sum();
        let shares_rows = shards.len() > 1 && rows * self.columns.len() >= FEWEST_CELLS_SHARED;
        if shares_rows {
            shards.par_iter_mut().for_each(|shard| {
                let mut partial = std::mem::take(&mut shard.partial);
                partial.resize(self.columns.len(), ColumnSums::EMPTY);
                for (group, first, sums) in self.by_group(&mut partial) {
                    self.clear(first, sums);
                    group.add_rows(sums, shard.rows_of(node), self.gradients);
                }
                shard.partial = partial;
            });
        }
        let (shards, limits) = (&*shards, self.limits());
        // Each group is finished while it is still in the cache.
        let finish =
            |(group, first, sums, parent): (&Group, usize, &mut [_], &mut [ColumnSums])| {
                self.clear(first, sums);
                if !shares_rows {
                    shards.iter().for_each(|shard| {
                        group.add_rows(sums, shard.rows_of(node), self.gradients)
                    });
                }
                for (offset, sums) in sums.iter_mut().enumerate() {
                    let column = self.columns[first + offset];
                    let codes = column.code_count();
                    for shard in shards.iter().filter(|_| shares_rows) {
                        sums.add(codes, &shard.partial[first + offset]);
                    }
                    sums.accumulate(codes);
                    let mut sibling = parent.get_mut(offset);
                    sibling.iter_mut().for_each(|sibling| sibling.subtract(codes, sums));
                    for sums in sibling.into_iter().chain([sums]) {
                        match column.is_ordered {
                            true => sums.set_bound(codes, column.has_missing, limits),
                            false => sums.bound = f32::INFINITY,
                        }
                    }
                }
            };
        let work = self.by_group(histograms).zip(self.by_group(parent));
        let work = work.map(|((group, first, sums), (.., parent))| (group, first, sums, parent));
        if self.shares_columns {
            work.collect::<Vec<_>>().into_par_iter().for_each(finish);
        } else {
            work.for_each(finish);
        }
    }

    /// Each group, the place of its first column, and its part of `histograms`, which may be empty.
    fn by_group<'h>(
        &self,
        mut histograms: &'h mut [ColumnSums],
    ) -> impl Iterator<Item = (&Group, usize, &'h mut [ColumnSums])> {
        let mut end = 0;
        self.groups.iter().map(move |&group| {
            end += group.width;
            (group, end - group.width, histograms.split_off_mut(..group.width).unwrap_or_default())
        })
    }

    fn clear(&self, first: usize, sums: &mut [ColumnSums]) {
        let columns = &self.columns[first..];
        sums.iter_mut().zip(columns).for_each(|(sums, column)| sums.clear(column.code_count()));
    }

    /// Both err on the side of a higher bound.
    fn limits(&self) -> CutLimits {
        let step = self.steps.0[1];
        let least_hessian = (self.min_weight / step * (1.0 - 1e-6)).max(0.5) as f32;
        CutLimits { l2: (self.l2 / step).min(1e14) as f32, least_hessian }
    }

    /// What a column's bound says of G_L²/(H_L + λ) + G_R²/(H_R + λ), with room for its rounding.
    #[inline]
    pub fn bound(&self, sums: &ColumnSums) -> f64 {
        let [gradient, hessian] = self.steps.0;
        f64::from(sums.bound) * (gradient * gradient / hessian * (1.0 + 1e-5))
    }

    /// A node's `SquaredSums` in steps, which are exact. Only wide categories need them.
    pub fn squares(&self, shards: &[Shard], node: usize) -> [i64; 3] {
        let (data, mut sums) = (self.context.data, [0; 3]);
        for shard in shards.iter().filter(|_| self.context.has_wide()) {
            for &row in shard.rows_of(node) {
                let [gradient, hessian] = halves(self.gradients[row as usize]).map(i64::from);
                let mut terms = [hessian * hessian, hessian * gradient, gradient * gradient];
                if let Some(frequencies) = &data.frequencies {
                    terms =
                        terms.map(|term| (term as f64 / frequencies[row as usize].max(1.0)) as i64);
                }
                sums = [0, 1, 2].map(|term| sums[term] + terms[term]);
            }
        }
        sums
    }
}
