//! Finds and makes one boosted tree's splits from its nodes' histograms.

use rayon::prelude::*;

use super::packed::Packed;
use super::round::{FEWEST_CELLS_SHARED, NodeHistograms, Round};
use super::routes::Routes;
use super::shard::Shard;
use crate::model::{Branch, Split, Stats, Test, Totals};
use crate::train::grow::columns::SquaredSums;
use crate::train::grow::criterion::{NodeSums, SplitObjective, SumLayout};
use crate::train::grow::search::{
    BestSplit, Bins, BranchSize, Candidate, ColumnOutcome, NodeRows, POOLED, SplitRules,
    list_occupied,
};
use crate::train::grow::splitter::{ColumnDraw, Splitter};

pub(super) struct HistogramSplitter<'a, 'r> {
    pub round: &'a Round<'a>,
    pub column_draw: Option<ColumnDraw<'r>>,
    pub shards: &'a mut [Shard],
    /// Buffers that no node holds.
    pub unused: &'a mut Vec<NodeHistograms>,
    pub routes: Routes<'a>,
    pub summary: NodeSums,
    /// The places of the data's own columns among the round's.
    pub places: Vec<usize>,
}

pub(super) struct HistogramNode {
    /// As the shards and routes number them.
    number: usize,
    totals: Packed,
    size: f64,
    squares: [i64; 3],
    /// Empty if the node cannot be split.
    histograms: NodeHistograms,
}

/// Buffers for one column's bins.
#[derive(Default)]
struct Unpacked {
    sums: Vec<[f64; 2]>,
    occupied: Vec<u32>,
}

impl HistogramSplitter<'_, '_> {
    pub fn root(&mut self) -> HistogramNode {
        let mut histograms = self.unused.pop().unwrap_or_default();
        self.round.fill(self.shards, 0, &mut histograms, &mut []);
        let totals = histograms[0].sums[self.round.columns[0].code_count() - 1];
        let squares = self.round.squares(self.shards, 0);
        HistogramNode { number: 0, totals, size: self.size(0), squares, histograms }
    }

    fn row_count(&self, node: usize) -> usize {
        self.shards.iter().map(|shard| shard.rows_of(node).len()).sum()
    }

    fn size(&self, node: usize) -> f64 {
        let rows = self.shards.iter().flat_map(|shard| shard.rows_of(node));
        match &self.round.context.data.frequencies {
            None => self.row_count(node) as f64,
            Some(frequencies) => rows.map(|&row| frequencies[row as usize]).sum(),
        }
    }

    /// The best split on some of the data's columns and on their label orders, and its place.
    fn best_of(&self, node: &HistogramNode, places: &[usize]) -> Option<(Candidate, usize)> {
        let (round, summary) = (self.round, &self.summary);
        let rows = NodeRows {
            context: round.context,
            objective: SplitObjective::Newton { l2: round.l2, min_weight: round.min_weight },
            samples: &[],
            summary,
            counts_sizes: false,
            orders: None,
            lists: &[],
            range: 0..0,
            sparse: None,
            least_share: 0.0,
        };
        // Each is a turn in a tie and a place. An order's turn comes just after its column's.
        let mut offered: Vec<_> = (0..).step_by(2).zip(places.iter().copied()).collect();
        for (place, order) in round.columns.iter().enumerate().skip(round.context.tie_order.len()) {
            let turn = places.iter().position(|&own| round.columns[own].id == order.id);
            let is_usable = round.context.wide(order.id).is_some_and(|it| rows.may_cut_order(it));
            offered.extend(turn.filter(|_| is_usable).map(|turn| (2 * turn + 1, place)));
        }
        // The threshold with the highest bound nearly always wins, and then rules the others out.
        let bound = |index: usize| node.histograms[offered[index].1].bound;
        let finite = |index: &usize| bound(*index).is_finite().then(|| bound(*index).to_bits());
        let likeliest = (0..offered.len()).max_by_key(finite)?;
        offered.swap(0, likeliest);

        let (parent, mut constant) = (-summary.stats.error, Vec::new());
        let slack = parent * 1e-12;
        let mut best =
            BestSplit::new(SplitRules { bar: slack, slack, ..rows.rules() }, &mut constant);
        let mut unpacked = Unpacked::default();
        for &(turn, place) in &offered {
            best.enter(turn, round.columns[place].id, |rules| {
                if round.bound(&node.histograms[place]) <= parent + rules.bar {
                    return ColumnOutcome::NoneBetter;
                }
                self.search_column(&rows, node, place, rules, &mut unpacked)
            });
        }
        let (turn, split) = best.leader?;
        let &(_, place) = offered.iter().find(|(own, _)| *own == turn)?;
        Some((split.candidate(round.context), place))
    }

    fn search_column(
        &self,
        rows: &NodeRows,
        node: &HistogramNode,
        place: usize,
        rules: &SplitRules,
        Unpacked { sums, occupied }: &mut Unpacked,
    ) -> ColumnOutcome {
        let (round, column) = (self.round, self.round.columns[place]);
        sums.clear();
        let by_code = node.histograms[place].by_code(column.code_count());
        sums.extend(by_code.map(|sum| round.steps.unpack(sum)));
        list_occupied(sums.as_flattened(), 2, occupied);
        let bins = Bins {
            layout: SumLayout::Moments,
            occupied,
            has_missing: occupied.last() == Some(&(column.values.len() as u32)),
            sums: sums.as_flattened(),
            sizes: &[],
            values: &column.values,
        };
        let search = |bins: &Bins, rules: &SplitRules| {
            let buffer = &mut Vec::new();
            match (round.context.wide(column.id), column.order) {
                (None, _) => rows.two_way_of_bins(column.id, bins, rules, buffer),
                (Some(category), None) => {
                    let subset = rows.penalised_subset(category, bins, rules, buffer);
                    ColumnOutcome::of_subset(column.id, subset)
                }
                (Some(category), Some(order)) => rows
                    .cut_of_order(category, order, 0, bins, rules, buffer)
                    .map_or(ColumnOutcome::NoneBetter, ColumnOutcome::Split),
            }
        };
        // Histograms hold no counts. Rows are counted only if the Hessians leave a size in doubt.
        let is_in_doubt = |weight: &f64| *weight < rules.min_size * round.heaviest;
        match search(&bins, &SplitRules { min_size: 0.0, ..*rules }) {
            ColumnOutcome::Split(best) if best.cut.weights.iter().any(is_in_doubt) => {
                let (codes, mut sizes) = (column.codes(), [0.0; 256]);
                for shard in self.shards.iter() {
                    for row in shard.rows_of(node.number).iter().map(|&row| row as usize) {
                        sizes[usize::from(codes[row])] += round.context.data.row_size(row);
                    }
                }
                search(&Bins { sizes: &sizes, ..bins }, rules)
            }
            outcome => outcome,
        }
    }
}

impl Splitter for HistogramSplitter<'_, '_> {
    type OpenNode = HistogramNode;
    /// The split, and the place of its column among the round's.
    type Found = (Candidate, usize);

    fn width(&self) -> usize {
        1
    }

    fn examine(&mut self, node: &HistogramNode, totals: &mut Totals) -> (Stats, bool) {
        let steps = self.round.steps;
        let [gradient, weight] = steps.unpack(node.totals);
        let step = gradient / (weight + self.round.l2);
        totals.push_value(step);
        let units = [steps.0[1] * steps.0[1], steps.0[1] * steps.0[0], steps.0[0] * steps.0[0]];
        let summary = &mut self.summary;
        summary.squares =
            SquaredSums([0, 1, 2].map(|term| node.squares[term] as f64 * units[term]));
        summary.totals.clear();
        summary.totals.extend([gradient, weight]);
        summary.stats = Stats { rows: node.size, weight, impurity: 0.0, error: -gradient * step };
        (summary.stats, !node.histograms.is_empty())
    }

    fn search(&mut self, node: &mut HistogramNode) -> Option<(Self::Found, f64)> {
        let (mut column_draw, mut places) =
            (self.column_draw.take(), std::mem::take(&mut self.places));
        let found = match &mut column_draw {
            None => self.best_of(node, &places),
            Some(draw) => draw.until_found(&mut places, |drawn| self.best_of(node, drawn)),
        };
        (self.column_draw, self.places) = (column_draw, places);
        let gain = found.as_ref()?.0.gain;
        Some((found?, gain))
    }

    fn divide(
        &mut self,
        mut parent: HistogramNode,
        (candidate, place): Self::Found,
        is_last: bool,
        nodes: &mut Vec<HistogramNode>,
    ) -> Split {
        let (round, column) = (self.round, self.round.columns[place]);
        // A code without a branch has no drawn row here, and will follow the larger child.
        let branch = |&value: &f64| match &candidate.test {
            Test::Groups { other, .. } if value == POOLED => *other,
            test => test.branch(value),
        };
        let branches: Vec<_> =
            column.values.iter().map(branch).chain([candidate.missing]).collect();
        let sides_with = |others: Branch| {
            let mut sides = [0; 256];
            let pairs = sides.iter_mut().zip(&branches[..column.code_count()]);
            pairs.for_each(|(side, branch)| *side = branch.unwrap_or(others) as u8);
            sides
        };
        let (sides, by_code) =
            (sides_with(0), parent.histograms[place].by_code(column.code_count()));
        let right =
            by_code.zip(sides).map(|(sum, side)| sum * u64::from(side)).fold(0, u64::wrapping_add);
        let totals = [parent.totals.wrapping_sub(right), right];
        let weights = totals.map(|totals| round.steps.unpack(totals)[1]);

        let is_searched =
            !is_last && weights.iter().any(|&weight| weight >= 2.0 * round.min_weight);
        let needs_rows = is_searched || round.context.data.frequencies.is_some();
        let halve =
            |shard: &mut Shard| shard.halve(parent.number, column.codes(), &sides, needs_rows);
        if self.row_count(parent.number) * 4 >= FEWEST_CELLS_SHARED {
            self.shards.par_iter_mut().for_each(halve);
        } else {
            self.shards.iter_mut().for_each(halve);
        }
        let first = self.routes.next_node();
        let sizes = [self.size(first), self.size(first + 1)];
        let mut children = [0, 1].map(|side| HistogramNode {
            number: first + side,
            totals: totals[side],
            size: sizes[side],
            squares: [0; 3],
            histograms: Vec::new(),
        });
        if is_searched {
            let mut by_rows = children.each_mut();
            by_rows.sort_by_key(|child| self.row_count(child.number));
            let [smaller, larger] = by_rows;
            smaller.histograms = self.unused.pop().unwrap_or_default();
            larger.histograms = std::mem::take(&mut parent.histograms);
            round.fill(
                self.shards,
                smaller.number,
                &mut smaller.histograms,
                &mut larger.histograms,
            );
            smaller.squares = round.squares(self.shards, smaller.number);
            larger.squares = [0, 1, 2].map(|term| parent.squares[term] - smaller.squares[term]);
        }
        nodes.extend(children);

        let loads = [0, 1].map(|side| BranchSize { size: sizes[side], weight: weights[side] });
        let (policy, float) = (round.context.plan.growing.missing, round.context.data.schema.float);
        self.routes.push(parent.number, column.codes(), sides_with(BranchSize::largest(&loads)));
        self.finish(parent);
        candidate.into_split(policy, float, &loads, Box::default())
    }

    fn branches(_: &Self::Found) -> usize {
        2
    }

    fn finish(&mut self, node: HistogramNode) {
        if !node.histograms.is_empty() {
            self.unused.push(node.histograms);
        }
    }
}
