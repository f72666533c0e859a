//! A column's best two-way split: a threshold, or a subset of its levels.

use std::sync::Arc;

use super::candidate::Candidate;
use super::context::GrowContext;
use super::histogram::{Bins, Histogram};
use super::node::NodeRows;
use super::penalised::POOLED;
use super::subset::{Subset, Subsets, by_medians};
use super::sweep::{Cut, SortedRows, SplitRules, Sweep, best_cut};
use crate::data::ColumnId;
use crate::model::{Branch, Test};

use crate::train::grow::columns::{LabelOrder, Sorter};
use crate::train::grow::criterion::{MedianScorer, SplitObjective};

#[derive(Clone)]
pub(crate) struct TwoWay {
    pub column: ColumnId,
    pub cut: Cut,
    pub shape: CutShape,
    /// For a threshold on a column with codes or ranks, the last of those that goes left.
    pub last_code: Option<u32>,
}

#[derive(Clone)]
pub(crate) enum CutShape {
    /// The neighbouring values that the cut lies between.
    Between(f64, f64),
    KnownOrMissing,
    /// The first `cut.left` go one way. NaN stands for missing values, and `POOLED` for all labels
    /// that are not listed.
    Levels(Vec<f64>),
    /// The bins of a label order up to this one go left.
    Order(Arc<LabelOrder>, f64),
}

/// What a search of one column found.
pub(crate) enum ColumnOutcome {
    Split(TwoWay),
    NoneBetter,
    /// The column has one value here, and so in every node below.
    Constant,
}

/// Buffers that searches reuse.
#[derive(Default)]
pub(crate) struct Scratch {
    pub histograms: [Histogram; Histogram::FEW],
    pub sorter: Sorter,
    pub side: Vec<f64>,
}

impl NodeRows<'_> {
    /// What the plan asks of any two-way split of this node.
    #[inline]
    pub fn rules(&self) -> SplitRules {
        let (slack, weight) = (self.summary.slack(), self.summary.stats.weight);
        // A lighter side is rounding noise: the right's sums come from a subtraction.
        let least = weight * self.least_share.max(1e-10);
        let (bar, min_weight) = match self.objective {
            SplitObjective::Newton { min_weight, .. } => (slack, min_weight.max(least)),
            SplitObjective::Impurity(_) => (f64::MIN, least),
        };
        SplitRules {
            bar,
            slack,
            min_size: self.context.min_size(),
            min_weight,
            learns_missing: self.context.plan.growing.missing.learns(),
            direction: None,
            rising_slot: 0,
            counts_cuts: false,
        }
    }

    #[inline]
    pub fn two_way(
        &self,
        column: ColumnId,
        rules: &SplitRules,
        scratch: &mut Scratch,
    ) -> ColumnOutcome {
        if self.tally(column).is_some_and(|tally| tally.unusual_samples == 0) {
            return ColumnOutcome::Constant;
        }
        let is_ordered = self.context.is_ordered(column);
        if !self.is_by_median() && (!is_ordered || self.suits_histogram(self.encoded(column))) {
            let bins = self.histogram(column, &mut scratch.histograms[0], &mut scratch.sorter);
            return self.two_way_of_bins(column, &bins, rules, &mut scratch.side);
        }
        let sorted = self.sorted(column, &mut scratch.sorter);
        if !sorted[1..].iter().any(|entry| entry.starts_value()) {
            return ColumnOutcome::Constant;
        }
        let rows = SortedRows { node: self, sorted, known: self.known_count(column, sorted) };
        if !is_ordered {
            return ColumnOutcome::of_subset(column, by_medians(rows, column, rules));
        }
        let rules = &SplitRules { direction: self.context.direction(column), ..*rules };
        let cut = if self.is_by_median() {
            best_cut(&rows, MedianScorer::new(&self.summary.ranked), rules)
        } else {
            self.with_scorer(&mut scratch.side, Sweep(&rows, rules))
        };
        let value = |step: usize| self.value_at(column, sorted[step].position());
        let code =
            |step: usize| self.encoded(column).code(self.samples[sorted[step].position()].row);
        ColumnOutcome::of_cut(column, cut, rows.known, value, code)
    }

    #[inline]
    pub fn two_way_of_bins(
        &self,
        column: ColumnId,
        bins: &Bins,
        rules: &SplitRules,
        buffer: &mut Vec<f64>,
    ) -> ColumnOutcome {
        if bins.occupied.len() < 2 {
            return ColumnOutcome::Constant;
        }
        if !self.context.is_ordered(column) {
            return ColumnOutcome::of_subset(
                column,
                self.with_scorer(buffer, Subsets(bins, rules)),
            );
        }
        let rules = &SplitRules { direction: self.context.direction(column), ..*rules };
        let cut = self.with_scorer(buffer, Sweep(bins, rules));
        let value = |step: usize| bins.value(bins.occupied[step]);
        let code = |step: usize| self.encoded(column).code_count().map(|_| bins.occupied[step]);
        ColumnOutcome::of_cut(column, cut, bins.known().len(), value, code)
    }
}

impl ColumnOutcome {
    #[inline]
    fn of_cut(
        column: ColumnId,
        cut: Option<Cut>,
        known: usize,
        value: impl Fn(usize) -> f64,
        code: impl Fn(usize) -> Option<u32>,
    ) -> Self {
        let Some(cut) = cut else { return Self::NoneBetter };
        let shape = if cut.left < known {
            CutShape::Between(value(cut.left - 1), value(cut.left))
        } else {
            CutShape::KnownOrMissing
        };
        Self::Split(TwoWay { column, cut, shape, last_code: code(cut.left - 1) })
    }

    pub fn of_subset(column: ColumnId, subset: Option<Subset>) -> Self {
        subset.map_or(Self::NoneBetter, |Subset { cut, levels }| {
            Self::Split(TwoWay { column, cut, shape: CutShape::Levels(levels), last_code: None })
        })
    }
}

impl TwoWay {
    /// The split, with its threshold midway between the neighbours, or at a real value if binned.
    #[inline]
    pub fn candidate(self, context: &GrowContext) -> Candidate {
        let Self { column, cut, shape, last_code } = self;
        let (test, missing) = match shape {
            CutShape::Between(below, above) => {
                (Test::AtMost(context.threshold(column, below, above)), cut.missing)
            }
            CutShape::KnownOrMissing => (Test::Cuts(Box::new([])), cut.missing),
            CutShape::Levels(levels) => {
                group(&levels, cut.left, context.plan.growing.missing.learns())
            }
            CutShape::Order(order, last) => {
                let (test, order) = (Test::AtMost(last), Some(order));
                return Candidate {
                    column,
                    test,
                    order,
                    last_code,
                    branches: 2,
                    missing: None,
                    gain: cut.gain,
                };
            }
        };
        Candidate { column, test, order: None, last_code, branches: 2, missing, gain: cut.gain }
    }
}

/// The lowest label always takes the first branch. Missing values that the node lacks, or has few
/// of, go with the pool.
fn group(levels: &[f64], left: usize, learns_missing: bool) -> (Test, Option<Branch>) {
    let sides =
        || levels.iter().enumerate().map(|(index, &level)| (level, Branch::from(index >= left)));
    let mut known: Vec<_> =
        sides().filter(|(level, _)| *level >= 0.0).map(|(l, side)| (l as u32, side)).collect();
    known.sort_unstable();
    let flip = known.first().map_or(0, |(_, side)| *side);
    known.iter_mut().for_each(|(_, side)| *side ^= flip);
    let missing = sides().find(|(level, _)| level.is_nan()).map(|(_, side)| side ^ flip);
    let pool = sides().find(|(level, _)| *level == POOLED).map(|(_, side)| side ^ flip);
    (
        Test::Groups { levels: known.into(), other: pool },
        missing.or(pool.filter(|_| learns_missing)),
    )
}
