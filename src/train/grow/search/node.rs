//! One node's rows, as a split search sees them.

use std::ops::Range;

use super::candidate::Candidate;
use super::context::GrowContext;
use super::orders::TreeOrders;
use super::sparse::{SparseHistogram, SparseHistograms, SparseRows};
use crate::data::ColumnId;
use crate::plan::{Algorithm, Criterion};
use crate::train::grow::columns::{
    Codes, EncodedColumn, Sample, SortedEntry, Sorter, known_count, sort_samples,
};
use crate::train::grow::criterion::{
    BinScorer, ChiSquaredScorer, ClassScorer, Gini, Majority, Newton, NodeSums, PairScorer,
    Poisson, SplitObjective, SumLayout, Variance,
};

#[derive(Clone)]
pub(crate) struct NodeRows<'a> {
    pub context: &'a GrowContext<'a>,
    pub objective: SplitObjective,
    pub samples: &'a [Sample],
    pub summary: &'a NodeSums,
    /// Whether sizes matter and differ from weights.
    pub counts_sizes: bool,
    /// The share of the node's weight that each side of a two-way split needs.
    pub least_share: f64,
    /// Present if there is a wide category.
    pub orders: Option<&'a TreeOrders<'a>>,
    pub lists: &'a [Vec<SortedEntry>],
    pub range: Range<usize>,
    /// The sparse columns' histograms, if filling them all at once was quicker.
    pub sparse: Option<(&'a SparseRows, &'a SparseHistograms)>,
}

/// A search that is generic over the criterion, so that it is compiled once for each.
pub(crate) trait WithScorer {
    type Output;

    fn run(self, side: impl BinScorer) -> Self::Output;
}

impl<'a> NodeRows<'a> {
    #[inline]
    pub fn encoded(&self, column: ColumnId) -> &'a EncodedColumn {
        self.context.encoded(column)
    }

    #[inline]
    pub fn tally(&self, column: ColumnId) -> Option<SparseHistogram<'a>> {
        self.sparse.and_then(|(sparse, tallies)| sparse.part(tallies, column))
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
            _ => return self.context.data.columns[column][row],
        };
        encoded.values.get(code).copied().unwrap_or(f64::NAN)
    }

    /// The position and branch of each sample that a split has a place for.
    pub fn placed(&self, split: &Candidate) -> impl Iterator<Item = (usize, usize)> {
        self.samples.iter().enumerate().filter_map(|(position, sample)| {
            let branch = split.branch(self.context.data, sample.row).or(split.missing)?;
            Some((position, branch as usize))
        })
    }

    /// Whether a histogram is the quick way through a column. Each bin costs a sum per class, so
    /// with many of both it is quicker to sort the rows.
    #[inline]
    pub fn suits_histogram(&self, encoded: &EncodedColumn) -> bool {
        let (rows, stride) = (self.samples.len(), self.summary.layout.stride());
        encoded
            .code_count()
            .is_some_and(|codes| codes.min(rows) * stride <= 24 * rows && codes * stride <= 1 << 17)
    }

    /// The samples in order of the column's value, missing values last.
    #[inline]
    pub fn sorted<'t>(&self, column: ColumnId, sorter: &'t mut Sorter) -> &'t [SortedEntry]
    where
        'a: 't,
    {
        let encoded = self.encoded(column);
        match &encoded.codes {
            Codes::Buckets(_) if self.lists[column].is_empty() => {
                sorter.sorted = sort_samples(self.samples, &self.context.data.columns[column]);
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
    pub fn known_count(&self, column: ColumnId, sorted: &[SortedEntry]) -> usize {
        let has_missing = self.encoded(column).has_missing;
        known_count(sorted, |entry| has_missing && self.value_at(column, entry.position()).is_nan())
    }

    /// The summed impurity, which no split's gain exceeds.
    #[inline]
    pub fn impurity(&self) -> f64 {
        let NodeSums { stats, totals, .. } = self.summary;
        stats.weight
            * match self.objective {
                SplitObjective::Impurity(criterion)
                    if criterion != self.context.plan.growing.criterion =>
                {
                    criterion.impurity(totals)
                }
                _ => stats.impurity,
            }
    }

    /// Absolute error has no sums to bin, so its callers use `MedianScorer` instead.
    pub fn is_by_median(&self) -> bool {
        self.objective == SplitObjective::Impurity(Criterion::AbsoluteError)
    }

    #[inline]
    pub fn with_scorer<J: WithScorer>(&self, buffer: &mut Vec<f64>, job: J) -> J::Output {
        use Criterion::{Entropy, Error, GainRatio};
        let NodeSums { pairs, slots, totals, layout, .. } = self.summary;
        let (samples, x_log_x) = (self.samples, &self.context.x_log_x);
        let criterion = match self.objective {
            SplitObjective::Newton { l2, .. } => {
                return job.run(PairScorer::new(Newton(l2), pairs, totals));
            }
            SplitObjective::Impurity(criterion) => criterion,
        };
        match (layout, criterion) {
            (SumLayout::Moments, Criterion::Poisson) => {
                let rule = Poisson { mean: totals[0] / totals[1], least_sum: totals[0] * 1e-12 };
                job.run(PairScorer::new(rule, pairs, totals))
            }
            (SumLayout::Moments, _) => job.run(PairScorer::new(Variance::<false>, pairs, totals)),
            (SumLayout::Classes(2), Entropy | GainRatio) => {
                job.run(PairScorer::new(x_log_x, pairs, totals))
            }
            (SumLayout::Classes(2), Error) => job.run(PairScorer::new(Majority, pairs, totals)),
            (SumLayout::Classes(2), _) => job.run(PairScorer::new(Variance::<true>, pairs, totals)),
            _ if matches!(self.context.plan.growing.algorithm, Algorithm::Ctree { .. }) => {
                job.run(ChiSquaredScorer::new(samples, slots, totals))
            }
            (_, Entropy | GainRatio) => {
                job.run(ClassScorer::new(x_log_x, samples, slots, totals, buffer))
            }
            (_, Error) => job.run(ClassScorer::new(Majority, samples, slots, totals, buffer)),
            (_, _) => job.run(ClassScorer::new(Gini, samples, slots, totals, buffer)),
        }
    }
}
