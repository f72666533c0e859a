//! A wide category's best split: the better of a penalised subset and a cut of a label order. The
//! order finds what labels say on their own, and the subset what they say only in this node.

use std::sync::Arc;

use super::histogram::{Bins, Histogram};
use super::node::NodeRows;
use super::sweep::{SplitRules, Sweep};
use super::two_way::{ColumnOutcome, CutShape, Scratch, TwoWay};
use crate::data::ColumnId;
use crate::plan::Direction;
use crate::train::grow::columns::{LabelOrder, WideCategory};
use crate::train::grow::criterion::{MedianScorer, SplitScorer, SumLayout};

/// A cut of an order may list half of all the labels. A node with more labels than this for each of
/// its rows gets none, or a deep tree's size would grow with rows × labels.
const MOST_LABELS_PER_ROW: f64 = 6.0;

/// With many classes, a node tries the orders of this many: its heaviest.
const MOST_CLASSES_TRIED: usize = 4;

impl NodeRows<'_> {
    /// A column's best two-way split, regularised if it is a wide category.
    #[inline]
    pub fn best_two_way(
        &self,
        column: ColumnId,
        rules: &SplitRules,
        scratch: &mut Scratch,
    ) -> ColumnOutcome {
        match self.context.wide(column) {
            Some(category) => self.regularised(category, rules, scratch),
            None => self.two_way(column, rules, scratch),
        }
    }

    fn regularised(
        &self,
        category: &WideCategory,
        rules: &SplitRules,
        scratch: &mut Scratch,
    ) -> ColumnOutcome {
        let Scratch { histograms: [histogram, ..], sorter, side } = scratch;
        let bins = self.histogram(category.column, histogram, sorter);
        if bins.occupied.len() < 2 {
            return ColumnOutcome::Constant;
        }
        // Sums say nothing of medians, so for absolute error the squared error proposes the splits.
        let mut own =
            SplitRules { bar: if self.is_by_median() { 0.0 } else { rules.bar }, ..*rules };
        let subset = self.penalised_subset(category, &bins, &own, side);
        let mut best = ColumnOutcome::of_subset(category.column, subset);
        if let Some(orders) = self.orders.filter(|_| self.may_cut_order(category)) {
            for (class, rising) in self.orders_to_try() {
                let Some(order) = orders.get(category, class) else { continue };
                if let ColumnOutcome::Split(leader) = &best {
                    own.bar = leader.cut.gain + rules.slack;
                }
                let columns = [(order.codes(), &order.rows)];
                Histogram::fill(std::array::from_mut(histogram), self, columns);
                let bins = &histogram.bins(&order.rows);
                if let Some(split) = self.cut_of_order(category, order, rising, bins, &own, side) {
                    best = ColumnOutcome::Split(split);
                }
            }
        }
        match best {
            ColumnOutcome::Split(split) if self.is_by_median() => self.by_medians(split, rules),
            best => best,
        }
    }

    pub fn may_cut_order(&self, category: &WideCategory) -> bool {
        self.summary.stats.rows * MOST_LABELS_PER_ROW >= category.label_count as f64
    }

    /// The best cut of an order whose higher side has the higher mean, or the greater share of the
    /// class in the slot `rising`. The opposite only arises as an artefact of the folds.
    pub fn cut_of_order(
        &self,
        category: &WideCategory,
        order: &Arc<LabelOrder>,
        rising: usize,
        bins: &Bins,
        rules: &SplitRules,
        buffer: &mut Vec<f64>,
    ) -> Option<TwoWay> {
        // Two classes are scored by the share of the second.
        let is_reversed = bins.layout == SumLayout::Classes(2) && rising == 0;
        let direction = if is_reversed { Direction::Decreasing } else { Direction::Increasing };
        let rules = &SplitRules { direction: Some(direction), rising_slot: rising, ..*rules };
        let cut = self.with_scorer(buffer, Sweep(bins, rules))?;
        let last = u32::midpoint(bins.occupied[cut.left - 1], bins.occupied[cut.left] - 1);
        let shape = CutShape::Order(Arc::clone(order), last.into());
        Some(TwoWay { column: category.column, cut, shape, last_code: Some(last) })
    }

    /// The class of each order, if the target has classes, and its slot among the node's sums.
    fn orders_to_try(&self) -> Vec<(Option<usize>, usize)> {
        let summary = self.summary;
        let mut slots: Vec<usize> = match summary.layout {
            SumLayout::Moments => return vec![(None, 0)],
            _ if self.context.data.schema.width() == 2 => vec![1],
            SumLayout::Classes(count) => (0..count).collect(),
        };
        slots.sort_by(|&a, &b| summary.totals[b].total_cmp(&summary.totals[a]));
        let heaviest = slots.into_iter().take(MOST_CLASSES_TRIED);
        heaviest.map(|slot| (Some(summary.classes[slot]), slot)).collect()
    }

    /// The split with its gain in absolute error, if that passes the bar.
    fn by_medians(&self, split: TwoWay, rules: &SplitRules) -> ColumnOutcome {
        let candidate = split.clone().candidate(self.context);
        let mut sides = vec![None; self.samples.len()];
        self.placed(&candidate).for_each(|(position, branch)| sides[position] = Some(branch));
        let mut scorer = MedianScorer::new(&self.summary.ranked);
        let on = |side| sides.iter().enumerate().filter(move |(_, own)| **own == side);
        on(None).for_each(|(position, _)| scorer.add_row(position));
        scorer.drop_left();
        on(Some(0)).for_each(|(position, _)| scorer.add_row(position));
        let mut split = split;
        split.cut.gain = scorer.gain();
        if split.cut.gain > rules.bar {
            ColumnOutcome::Split(split)
        } else {
            ColumnOutcome::NoneBetter
        }
    }
}
