//! The splitter for any algorithm, criterion and column: each node is searched from its own rows.

use std::ops::Range;
use std::rc::Rc;

use super::frontier::Splitter;
use super::gaps::Load;
use super::node::{NodeRows, Scratch};
use super::samples::{Sample, Samples};
use super::summary::Summary;
use super::{Candidate, ColumnDraw, Grower, Objective, algorithm};
use crate::data::ColumnId;
use crate::model::{Split, Stats, Surrogate, Test};
use crate::plan::MissingPolicy;

pub(super) struct RowSplitter<'a, 'r> {
    grower: &'a Grower<'a>,
    objective: Objective,
    column_draw: Option<&'a mut ColumnDraw<'r>>,
    counts_sizes: bool,
    samples: Samples,
    summary: Summary,
    scratch: Scratch,
    shuffled: Vec<ColumnId>,
    constant: Vec<ColumnId>,
}

pub(super) struct Part {
    range: Range<usize>,
    /// How many samples were in use when it was made.
    in_use: usize,
    /// The columns not known to be constant, in the order that breaks ties.
    columns: Rc<[ColumnId]>,
}

impl<'a, 'r> RowSplitter<'a, 'r> {
    pub fn new(
        grower: &'a Grower<'a>,
        objective: Objective,
        samples: Vec<Sample>,
        columns: &[ColumnId],
        column_draw: Option<&'a mut ColumnDraw<'r>>,
    ) -> (Self, Part) {
        let counts_sizes = grower.needs_sizes()
            && samples.iter().any(|sample| sample.weight as f32 != sample.size);
        let root = Part { range: 0..samples.len(), in_use: samples.len(), columns: columns.into() };
        let splitter = Self {
            grower,
            objective,
            column_draw,
            counts_sizes,
            samples: Samples::new(samples, grower.data.len(), &grower.columns),
            summary: Summary::default(),
            scratch: Scratch::default(),
            shuffled: Vec::new(),
            constant: Vec::new(),
        };
        (splitter, root)
    }

    /// What each branch holds of the rows that the test can place.
    fn loads(&self, range: Range<usize>, candidate: &Candidate) -> Vec<Load> {
        let (mut loads, values) =
            (vec![Load::default(); candidate.branches as usize], &self.grower.data.columns);
        for sample in self.samples.of(range) {
            if let Some(branch) =
                candidate.test.branch(values[candidate.column][sample.row as usize])
            {
                loads[branch as usize].size += f64::from(sample.size);
                loads[branch as usize].weight += sample.weight;
            }
        }
        loads
    }
}

impl Splitter for RowSplitter<'_, '_> {
    type Part = Part;
    type Found = (Candidate, Box<[Surrogate]>);

    fn examine(&mut self, part: &Part, totals: &mut Vec<f64>) -> (Stats, bool) {
        let samples = self.samples.of(part.range.clone());
        let is_mixed = match (self.objective, self.grower.data.schema.classes()) {
            (Objective::Impurity(criterion), Some(classes)) => {
                let start = totals.len();
                totals.resize(start + classes.len(), 0.0);
                self.summary.of_classes(samples, criterion, &mut totals[start..])
            }
            _ => {
                let (value, is_mixed) = self.summary.of_numbers(samples, self.objective);
                totals.push(value);
                is_mixed
            }
        };
        (self.summary.stats, is_mixed)
    }

    fn search(&mut self, part: &mut Part) -> Option<(Self::Found, f64)> {
        let samples = self.samples.of(part.range.clone());
        self.summary.prepare(samples);
        let node = NodeRows {
            grower: self.grower,
            objective: self.objective,
            samples,
            summary: &self.summary,
            counts_sizes: self.counts_sizes,
            lists: self.samples.lists(),
            range: part.range.clone(),
        };
        self.constant.clear();
        let mut search = |columns: &[ColumnId]| {
            algorithm::search(&node, columns, &mut self.scratch, &mut self.constant)
        };
        let candidate = match self.column_draw.as_deref_mut() {
            None => search(&part.columns),
            Some(draw) => {
                self.shuffled.clear();
                self.shuffled.extend_from_slice(&part.columns);
                draw.until_found(&mut self.shuffled, search)
            }
        }?;
        let ranked = if self.grower.plan.growing.missing == MissingPolicy::Surrogate {
            algorithm::surrogates(&node, &candidate, &part.columns, &mut self.scratch)
        } else {
            Box::default()
        };
        // Below a few rows, finding a column constant again costs less than remembering it.
        if samples.len() > 4 && !self.constant.is_empty() {
            self.constant.sort_unstable();
            part.columns = part
                .columns
                .iter()
                .copied()
                .filter(|c| self.constant.binary_search(c).is_err())
                .collect();
        }
        let gain = candidate.gain;
        Some(((candidate, ranked), gain))
    }

    fn divide(
        &mut self,
        part: Part,
        (candidate, ranked): Self::Found,
        is_last: bool,
        parts: &mut Vec<Part>,
    ) -> Split {
        let Part { range, columns, .. } = part;
        let (data, policy) = (self.grower.data, self.grower.plan.growing.missing);
        let listed = if is_last || !self.grower.has_lists { &[] } else { &*columns };
        let has_gaps = self.grower.encoded(candidate.column).has_gaps;
        let learns = matches!(policy, MissingPolicy::Learn | MissingPolicy::Category);
        let (split, ranges, halves, scattered);
        // Where the policy has no row to place, the branches' loads are known after the rows move.
        if candidate.branches == 2 && (learns || !has_gaps) {
            let values = data.columns[candidate.column].as_slice();
            let gap = candidate.gap.unwrap_or(0);
            let goes_right =
                |test: &Test, row: u32| test.branch(values[row as usize]).unwrap_or(gap) == 1;
            let middle = match &candidate.test {
                // Spelt out so that the commonest test gets a loop of its own.
                &Test::AtMost(t) => self
                    .samples
                    .halve(range.clone(), listed, |row| goes_right(&Test::AtMost(t), row)),
                test => self.samples.halve(range.clone(), listed, |row| goes_right(test, row)),
            };
            halves = [range.start..middle, middle..range.end];
            let loads = halves.clone().map(|half| {
                self.samples.of(half).iter().fold(Load::default(), |sum, sample| Load {
                    size: sum.size + f64::from(sample.size),
                    weight: sum.weight + sample.weight,
                })
            });
            split = candidate.into_split(policy, data.schema.float, &loads, ranked);
            ranges = halves.as_slice();
        } else {
            let loads = self.loads(range.clone(), &candidate);
            split = candidate.into_split(policy, data.schema.float, &loads, ranked);
            scattered = self.samples.scatter(range, listed, split.branches, |row| {
                split.route(data.cells(row as usize))
            });
            ranges = scattered.as_slice();
        }
        let in_use = self.samples.len();
        parts.extend(ranges.iter().map(|range| Part {
            range: range.clone(),
            in_use,
            columns: Rc::clone(&columns),
        }));
        split
    }

    fn branches((candidate, _): &Self::Found) -> usize {
        candidate.branches as usize
    }

    fn resume(&mut self, part: &Part) {
        self.samples.truncate(part.in_use);
    }
}
