//! One node's rows, as a split search sees them.

use std::ops::Range;

use super::algorithm::ChiSquaredSide;
use super::encode::{Codes, Encoded, Entry, known_count};
use super::samples::{Sample, sort_samples};
use super::side::{BinSide, ClassSide, Gini, Majority, Newton, PairSide, Poisson, Variance};
use super::sparse::{SparseRows, Tallies, Tally};
use super::summary::{Layout, Summary};
use super::table::{Bins, Table};
use super::{Grower, Objective, radix};
use crate::data::ColumnId;
use crate::plan::{Algorithm, Criterion};

#[derive(Clone)]
pub(super) struct NodeRows<'a> {
    pub grower: &'a Grower<'a>,
    pub objective: Objective,
    pub samples: &'a [Sample],
    pub summary: &'a Summary,
    /// Whether sizes matter and differ from weights.
    pub counts_sizes: bool,
    pub lists: &'a [Vec<Entry>],
    pub range: Range<usize>,
    /// Present where that is the quick way through the sparse columns.
    pub tallied: Option<(&'a SparseRows, &'a Tallies)>,
}

/// Buffers that searches reuse.
#[derive(Default)]
pub(super) struct Scratch {
    pub tables: [Table; Table::FEW],
    pub sorter: Sorter,
    pub side: Vec<f64>,
}

#[derive(Default)]
pub(super) struct Sorter {
    pairs: Vec<u64>,
    spare: Vec<u64>,
    sorted: Vec<Entry>,
}

/// Something to do with the node's criterion, compiled once for each.
pub(super) trait WithSide {
    type Output;

    fn run(self, side: impl BinSide) -> Self::Output;
}

impl<'a> NodeRows<'a> {
    #[inline]
    pub fn encoded(&self, column: ColumnId) -> &'a Encoded {
        self.grower.encoded(column)
    }

    #[inline]
    pub fn tally(&self, column: ColumnId) -> Option<Tally<'a>> {
        self.tallied.and_then(|(sparse, tallies)| sparse.part(tallies, column))
    }

    /// What the sample at `position` counts towards `min_samples_leaf`.
    #[inline]
    pub fn size_at(&self, position: usize) -> f64 {
        let sample = &self.samples[position];
        if self.counts_sizes { f64::from(sample.size) } else { sample.weight }
    }

    /// A sample's value as the search sees it: under `max_bins`, its bin's greatest.
    #[inline]
    pub fn value_at(&self, column: ColumnId, position: usize) -> f64 {
        let (row, encoded) = (self.samples[position].row as usize, self.encoded(column));
        let code = match &encoded.codes {
            Codes::Bytes(codes) => usize::from(codes[row]),
            Codes::Words(codes) => usize::from(codes[row]),
            _ => return self.grower.data.columns[column][row],
        };
        encoded.values.get(code).copied().unwrap_or(f64::NAN)
    }

    /// Whether a histogram is the quick way through a column. Each bin costs a sum per class, so
    /// with many of both it is quicker to sort the rows.
    #[inline]
    pub fn suits_histogram(&self, encoded: &Encoded) -> bool {
        let (rows, stride) = (self.samples.len(), self.summary.layout.stride());
        encoded
            .code_count()
            .is_some_and(|codes| codes.min(rows) * stride <= 24 * rows && codes * stride <= 1 << 17)
    }

    /// The column's values in the node, each with the sums of its rows.
    #[inline]
    pub fn table<'t>(&self, column: ColumnId, table: &'t mut Table, sorter: &mut Sorter) -> Bins<'t>
    where
        'a: 't,
    {
        let encoded = self.encoded(column);
        if let Some(tally) = self.tally(column) {
            table.fill_from_tally(self, tally, encoded);
            return table.bins(encoded);
        }
        match &encoded.codes {
            Codes::Bytes(codes) => {
                Table::fill(std::array::from_mut(table), self, [(codes, encoded)])
            }
            Codes::Words(codes) => {
                Table::fill(std::array::from_mut(table), self, [(codes, encoded)])
            }
            _ => table.fill_from_sorted(self, self.sorted(column, sorter), |e| {
                self.value_at(column, e.position())
            }),
        }
        table.bins(encoded)
    }

    /// The samples in order of the column's value, gaps last.
    #[inline]
    pub fn sorted<'t>(&self, column: ColumnId, sorter: &'t mut Sorter) -> &'t [Entry]
    where
        'a: 't,
    {
        let encoded = self.encoded(column);
        match &encoded.codes {
            Codes::Buckets(_) if self.lists[column].is_empty() => {
                sorter.sorted = sort_samples(self.samples, &self.grower.data.columns[column]);
                &sorter.sorted
            }
            Codes::Sorted(_) | Codes::Buckets(_) => &self.lists[column][self.range.clone()],
            Codes::Bytes(codes) => sorter.sort(self.samples, codes, encoded.values.len()),
            Codes::Words(codes) => sorter.sort(self.samples, codes, encoded.values.len()),
            Codes::Ranks(ranks) => sorter.sort(self.samples, ranks, ranks.len()),
        }
    }

    /// How many of a column's sorted samples have a value.
    #[inline]
    pub fn known_count(&self, column: ColumnId, sorted: &[Entry]) -> usize {
        let has_gaps = self.encoded(column).has_gaps;
        known_count(sorted, |entry| has_gaps && self.value_at(column, entry.position()).is_nan())
    }

    /// The summed impurity, which no split's gain exceeds.
    #[inline]
    pub fn impurity(&self) -> f64 {
        let Summary { stats, totals, .. } = self.summary;
        stats.weight
            * match self.objective {
                Objective::Impurity(criterion)
                    if criterion != self.grower.plan.growing.criterion =>
                {
                    criterion.impurity(totals)
                }
                _ => stats.impurity,
            }
    }

    /// Absolute error has no sums to bin, so its callers use `MedianSide` instead.
    pub fn is_by_median(&self) -> bool {
        self.objective == Objective::Impurity(Criterion::AbsoluteError)
    }

    #[inline]
    pub fn with_side<J: WithSide>(&self, buffer: &mut Vec<f64>, job: J) -> J::Output {
        use Criterion::{Entropy, Error, GainRatio};
        let Summary { pairs, slots, totals, layout, .. } = self.summary;
        let (samples, x_log_x) = (self.samples, &self.grower.x_log_x);
        let criterion = match self.objective {
            Objective::Newton { l2, .. } => {
                return job.run(PairSide::new(Newton(l2), pairs, totals));
            }
            Objective::Impurity(criterion) => criterion,
        };
        match (layout, criterion) {
            (Layout::Moments, Criterion::Poisson) => {
                let rule = Poisson { mean: totals[0] / totals[1], least_sum: totals[0] * 1e-12 };
                job.run(PairSide::new(rule, pairs, totals))
            }
            (Layout::Moments, _) => job.run(PairSide::new(Variance::<false>, pairs, totals)),
            (Layout::Classes(2), Entropy | GainRatio) => {
                job.run(PairSide::new(x_log_x, pairs, totals))
            }
            (Layout::Classes(2), Error) => job.run(PairSide::new(Majority, pairs, totals)),
            (Layout::Classes(2), _) => job.run(PairSide::new(Variance::<true>, pairs, totals)),
            _ if matches!(self.grower.plan.growing.algorithm, Algorithm::Ctree { .. }) => {
                job.run(ChiSquaredSide::new(samples, slots, totals))
            }
            (_, Entropy | GainRatio) => {
                job.run(ClassSide::new(x_log_x, samples, slots, totals, buffer))
            }
            (_, Error) => job.run(ClassSide::new(Majority, samples, slots, totals, buffer)),
            (_, _) => job.run(ClassSide::new(Gini, samples, slots, totals, buffer)),
        }
    }
}

impl Sorter {
    fn sort<C: Copy + Into<u32>>(
        &mut self,
        samples: &[Sample],
        codes: &[C],
        greatest: usize,
    ) -> &[Entry] {
        self.pairs.clear();
        self.pairs.extend(
            samples
                .iter()
                .enumerate()
                .map(|(i, s)| radix::pack(codes[s.row as usize].into(), i as u32)),
        );
        radix::sort(&mut self.pairs, greatest as u32, &mut self.spare);
        let mut last = u32::MAX;
        self.sorted.clear();
        self.sorted.extend(self.pairs.iter().map(|&pair| {
            Entry::new(
                pair as u32,
                std::mem::replace(&mut last, radix::key(pair)) != radix::key(pair),
            )
        }));
        &self.sorted
    }
}
