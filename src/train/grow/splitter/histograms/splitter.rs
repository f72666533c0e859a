//! Finds and makes one boosted tree's splits from its nodes' histograms.

use rayon::prelude::*;

use super::Workspace;
use super::matrix::{CodeMatrix, NodeHistograms};
use super::shard::Shard;
use crate::data::Draw;
use crate::model::{Split, Stats};
use crate::train::grow::criterion::{Gradient, NodeSums, SplitObjective, SumLayout};
use crate::train::grow::search::{
    BestSplit, Bins, BranchSize, Candidate, ColumnOutcome, GrowContext, NodeRows, SplitRules,
    list_occupied,
};
use crate::train::grow::splitter::{ColumnDraw, Splitter};

/// Below this many cells, waking another thread costs more than it saves.
const FEWEST_CELLS_SHARED: usize = 16_384;

/// What holds for every node of the tree.
#[derive(Clone, Copy)]
pub(crate) struct Round<'a> {
    pub context: &'a GrowContext<'a>,
    pub matrix: &'a CodeMatrix,
    pub objective: SplitObjective,
    pub gradients: &'a [Gradient],
    /// No row weighs more.
    pub heaviest: f64,
    pub shares_columns: bool,
}

pub(crate) struct HistogramSplitter<'a, 'r> {
    round: Round<'a>,
    column_draw: Option<ColumnDraw<'r>>,
    workspace: &'a mut Workspace,
    summary: NodeSums,
    /// Positions in the matrix's columns.
    places: Vec<usize>,
    occupied: Vec<u32>,
}

pub(crate) struct HistogramNode {
    node: usize,
    totals: Gradient,
    /// Empty if the node will not be searched.
    histogram: NodeHistograms,
}

impl<'a, 'r> HistogramSplitter<'a, 'r> {
    pub fn new(
        round: Round<'a>,
        column_draw: Option<ColumnDraw<'r>>,
        workspace: &'a mut Workspace,
    ) -> Self {
        let places = (0..round.matrix.columns.len()).collect();
        Self {
            round,
            column_draw,
            workspace,
            summary: NodeSums::default(),
            places,
            occupied: Vec::new(),
        }
    }

    pub fn root(&mut self, draws: &[Draw]) -> HistogramNode {
        let share = draws.len().div_ceil(self.workspace.shards.len());
        let start = |index: usize, shard: &mut Shard| {
            shard.start(draws.iter().skip(index * share).take(share).map(|d| d.row))
        };
        let histogram = self.on_each_shard(draws.len(), start, Some(0));
        HistogramNode {
            node: 0,
            totals: sum(histogram[0][..self.round.matrix.code_counts[0]].iter()),
            histogram,
        }
    }

    /// Rearranges each shard's rows, and then returns the histogram of `node`, if one is named.
    fn on_each_shard(
        &mut self,
        rows: usize,
        arrange: impl Fn(usize, &mut Shard) + Sync,
        node: Option<usize>,
    ) -> NodeHistograms {
        let Round { matrix, gradients, .. } = self.round;
        let Workspace { shards, unused, .. } = &mut *self.workspace;
        let is_large = rows * matrix.columns.len() >= FEWEST_CELLS_SHARED;
        let shares_columns = self.round.shares_columns && is_large;
        let work = |(index, shard): (usize, &mut Shard)| {
            arrange(index, shard);
            if let Some(node) = node {
                matrix.fill(
                    &mut shard.histogram,
                    &shard.rows[shard.ranges[node].clone()],
                    gradients,
                    shares_columns,
                );
            }
        };
        if is_large && shards.len() > 1 {
            shards.par_iter_mut().enumerate().for_each(work);
        } else {
            shards.iter_mut().enumerate().for_each(work);
        }
        if node.is_none() {
            return NodeHistograms::new();
        }
        let mut histogram =
            std::mem::replace(&mut shards[0].histogram, unused.pop().unwrap_or_default());
        shards[1..].iter().for_each(|shard| matrix.combine(&mut histogram, 1.0, &shard.histogram));
        histogram
    }

    fn size(&self, node: usize) -> f64 {
        let (data, rows) = (
            self.round.context.data,
            self.workspace.shards.iter().map(|shard| shard.rows_of(node)),
        );
        match data.weights {
            None => rows.map(<[_]>::len).sum::<usize>() as f64,
            Some(_) => rows.flatten().map(|&row| data.row_size(row as usize)).sum(),
        }
    }

    fn l2(&self) -> f64 {
        if let SplitObjective::Newton { l2, .. } = self.round.objective { l2 } else { 0.0 }
    }

    fn recycle(&mut self, histogram: NodeHistograms) {
        if !histogram.is_empty() {
            self.workspace.unused.push(histogram);
        }
    }
}

impl Splitter for HistogramSplitter<'_, '_> {
    type OpenNode = HistogramNode;
    type Found = Candidate;

    fn examine(&mut self, part: &HistogramNode, totals: &mut Vec<f64>) -> (Stats, bool) {
        let [gradient, weight] = part.totals;
        let step = gradient / (weight + self.l2());
        totals.push(step);
        self.workspace.preorder.push(part.node);
        self.summary.totals.clear();
        self.summary.totals.extend(part.totals);
        self.summary.stats =
            Stats { rows: self.size(part.node), weight, impurity: 0.0, error: -gradient * step };
        (self.summary.stats, true)
    }

    fn search(&mut self, part: &mut HistogramNode) -> Option<(Candidate, f64)> {
        let Round { context, matrix, objective, .. } = self.round;
        let (l2, summary) = (self.l2(), &self.summary);
        let node = NodeRows {
            context,
            objective,
            samples: &[],
            summary,
            counts_sizes: false,
            orders: None,
            lists: &[],
            range: 0..0,
            sparse: None,
        };
        let slack = -summary.stats.error * 1e-12;
        let rules = SplitRules { bar: slack, slack, ..node.rules() };
        let mut search = |places: &[usize]| {
            let mut constant = Vec::new();
            let mut best_split = BestSplit::new(rules, &mut constant);
            for (turn, &place) in places.iter().enumerate() {
                let (column, sums) =
                    (matrix.columns[place], &part.histogram[place][..matrix.code_counts[place]]);
                let values = &context.encoded(column).values;
                best_split.enter(turn, column, |rules| {
                    let is_plain = context.is_ordered(column) && sums.len() == values.len();
                    if is_plain && !may_beat(sums, part.totals, l2, rules) {
                        return ColumnOutcome::NoneBetter;
                    }
                    let (sums, occupied) = (sums.as_flattened(), &mut self.occupied);
                    list_occupied(sums, 2, occupied);
                    let has_missing = context.encoded(column).includes_missing(occupied);
                    let bins = Bins {
                        layout: SumLayout::Moments,
                        occupied,
                        has_missing,
                        sums,
                        sizes: &[],
                        values,
                    };
                    let unsized_rules = &SplitRules { min_size: 0.0, ..*rules };
                    match node.two_way_of_bins(column, &bins, unsized_rules, &mut Vec::new()) {
                        // Rows are counted only where the weights leave a side's size in doubt.
                        ColumnOutcome::Split(best)
                            if best
                                .cut
                                .weights
                                .iter()
                                .any(|&side| side < rules.min_size * self.round.heaviest) =>
                        {
                            let sizes = &self.workspace.sizes(context, part.node, column);
                            node.two_way_of_bins(
                                column,
                                &Bins { sizes, ..bins },
                                rules,
                                &mut Vec::new(),
                            )
                        }
                        outcome => outcome,
                    }
                });
            }
            best_split.winner()
        };
        let best = match &mut self.column_draw {
            None => search(&self.places),
            Some(draw) => draw.until_found(&mut self.places, search),
        };
        let candidate = best?.candidate(context);
        let gain = candidate.gain;
        Some((candidate, gain))
    }

    fn divide(
        &mut self,
        part: HistogramNode,
        candidate: Candidate,
        is_last: bool,
        parts: &mut Vec<HistogramNode>,
    ) -> Split {
        let Round { context, matrix, .. } = self.round;
        let HistogramNode { node, totals, histogram: mut larger } = part;
        let place =
            matrix.columns.iter().position(|&column| column == candidate.column).unwrap_or(0);
        let (values, sums) = (
            &context.encoded(candidate.column).values,
            &larger[place][..matrix.code_counts[place]],
        );
        let mut side_of_code = [0; 256];
        let missing = candidate.missing.unwrap_or(0);
        let sides = values
            .iter()
            .map(|&value| candidate.test.branch(value).unwrap_or(missing))
            .chain([missing]);
        side_of_code.iter_mut().zip(sides).for_each(|(slot, side)| *slot = side as u8);
        let right =
            sum(sums.iter().zip(side_of_code).filter(|(_, side)| *side == 1).map(|(sums, _)| sums));
        let totals = [[totals[0] - right[0], totals[1] - right[1]], right];

        let first = self.workspace.shards[0].ranges.len();
        let lighter = usize::from(totals[1][1] < totals[0][1]);
        let codes = context.encoded(candidate.column).bytes().unwrap_or_default();
        let rows = self.workspace.shards.iter().map(|shard| shard.ranges[node].len()).sum();
        let halve = |_, shard: &mut Shard| shard.halve(node, codes, &side_of_code);
        let smaller = self.on_each_shard(rows, halve, (!is_last).then_some(first + lighter));
        matrix.combine(&mut larger, -1.0, &smaller);
        let histograms = if lighter == 0 { [smaller, larger] } else { [larger, smaller] };
        parts.extend(
            (first..)
                .zip(totals)
                .zip(histograms)
                .map(|((node, totals), histogram)| HistogramNode { node, totals, histogram }),
        );
        let loads = [0, 1]
            .map(|side| BranchSize { size: self.size(first + side), weight: totals[side][1] });
        candidate.into_split(
            context.plan.growing.missing,
            context.data.schema.float,
            &loads,
            Box::default(),
        )
    }

    fn branches(_: &Candidate) -> usize {
        2
    }

    fn finish(&mut self, part: HistogramNode) {
        self.recycle(part.histogram);
    }
}

/// Whether any cut's gain may pass the bar. It needs no division, and rules out most columns.
fn may_beat(sums: &[Gradient], [gradient, weight]: Gradient, l2: f64, rules: &SplitRules) -> bool {
    let needed = (rules.bar + gradient * gradient / (weight + l2)) * (1.0 - 1e-13);
    let (mut left_gradient, mut left_weight) = (0.0, 0.0);
    sums.iter().any(|bin| {
        (left_gradient, left_weight) = (left_gradient + bin[0], left_weight + bin[1]);
        let (right_gradient, left, right) =
            (gradient - left_gradient, left_weight + l2, weight - left_weight + l2);
        left_gradient * left_gradient * right + right_gradient * right_gradient * left
            >= needed * left * right
            && left_weight.min(weight - left_weight) >= rules.min_weight
    })
}

fn sum<'a>(gradients: impl Iterator<Item = &'a Gradient>) -> Gradient {
    gradients.fold([0.0; 2], |sum, next| [sum[0] + next[0], sum[1] + next[1]])
}
