//! The splitter for any algorithm, criterion and column: each node is searched from its own rows.

use std::cell::RefCell;
use std::ops::Range;
use std::rc::Rc;

use super::encode::{Codes, Entry, known_count};
use super::frontier::{self, Errand, Grown, Splitter, Stem};
use super::gaps::Load;
use super::node::{NodeRows, Scratch};
use super::samples::{Sample, Samples};
use super::sparse::Tallies;
use super::summary::Summary;
use super::{Candidate, ColumnDraw, Grower, Objective, algorithm, buckets};
use crate::data::ColumnId;
use crate::model::{Split, Stats, Surrogate, Test};
use crate::plan::{Ensemble, MissingPolicy};

/// Fewer cells than this are not worth sending to another thread.
const FEWEST_CELLS_DETACHED: usize = if cfg!(test) { 100 } else { 8192 };

/// Grows a tree on `samples`, splitting on `columns`.
pub(super) fn grow(
    grower: &Grower,
    objective: Objective,
    samples: Vec<Sample>,
    columns: &[ColumnId],
    column_draw: Option<&mut ColumnDraw>,
) -> Grown {
    let threads = rayon::current_num_threads();
    // A forest has other trees for the other threads, and draws of columns must come in order.
    let is_shared = threads > 1
        && column_draw.is_none()
        && !matches!(grower.plan.ensemble, Some(Ensemble::Forest(_)));
    let setting = Setting {
        grower,
        objective,
        counts_sizes: grower.needs_sizes()
            && samples.iter().any(|sample| sample.weight as f32 != sample.size),
        has_unit_rows: samples.iter().all(|sample| sample.size == 1.0),
        fewest_detached: match is_shared {
            true => {
                (samples.len() / (16 * threads)).max(FEWEST_CELLS_DETACHED / columns.len().max(1))
            }
            false => usize::MAX,
        },
    };
    let samples = Samples::new(samples, grower.data.len(), &grower.columns);
    setting.grow(samples, columns, Stem::default(), column_draw)
}

/// What holds for every node of a tree.
#[derive(Clone, Copy)]
struct Setting<'a> {
    grower: &'a Grower<'a>,
    objective: Objective,
    counts_sizes: bool,
    /// Whether every sample starts with size 1.
    has_unit_rows: bool,
    /// The samples that a subtree needs to grow on another thread.
    fewest_detached: usize,
}

impl<'a> Setting<'a> {
    fn grow(
        self,
        samples: Samples,
        columns: &[ColumnId],
        stem: Stem,
        column_draw: Option<&mut ColumnDraw>,
    ) -> Grown {
        let root = Part {
            range: 0..samples.len(),
            in_use: samples.len(),
            columns: columns.into(),
            store: Rc::new(RefCell::new(samples)),
        };
        let mut splitter = RowSplitter {
            setting: self,
            column_draw,
            sides: Vec::new(),
            summary: Summary::default(),
            tallies: Tallies::default(),
            scratch: Scratch::default(),
            shuffled: Vec::new(),
            constant: Vec::new(),
        };
        let stop = &self.grower.plan.growing.stop;
        frontier::grow(&mut splitter, root, stop, stem, |part, all| self.detach(part, all))
    }

    /// The largest of the siblings stays, so that no row is copied often.
    #[inline]
    fn detach(self, part: &Part, siblings: &[Part]) -> Option<Errand<'a>> {
        let rank = |part: &Part| (part.range.len(), part.range.start);
        if part.range.len() < self.fewest_detached
            || siblings.iter().all(|other| rank(other) <= rank(part))
        {
            return None;
        }
        let (samples, columns) =
            (part.store.borrow().copy(part.range.clone(), &part.columns), part.columns.to_vec());
        Some(Box::new(move |stem| self.grow(samples, &columns, stem, None)))
    }
}

struct RowSplitter<'a, 'r> {
    setting: Setting<'a>,
    column_draw: Option<&'a mut ColumnDraw<'r>>,
    /// Which codes, or positions, go right.
    sides: Vec<bool>,
    summary: Summary,
    tallies: Tallies,
    scratch: Scratch,
    shuffled: Vec<ColumnId>,
    constant: Vec<ColumnId>,
}

struct Part {
    store: Rc<RefCell<Samples>>,
    range: Range<usize>,
    /// How many samples were in use when it was made.
    in_use: usize,
    /// The columns not known to be constant, in the order that breaks ties.
    columns: Rc<[ColumnId]>,
}

impl RowSplitter<'_, '_> {
    /// Moves the rows of a two-way split that has a place for each.
    fn halve(
        &mut self,
        samples: &mut Samples,
        range: Range<usize>,
        listed: &[ColumnId],
        candidate: &Candidate,
    ) -> usize {
        let (encoded, gap) =
            (self.setting.grower.encoded(candidate.column), candidate.gap.unwrap_or(0));
        let goes_right = |value: f64| candidate.test.branch(value).unwrap_or(gap) == 1;
        let values = encoded.values.as_slice();
        // The search has just brought the codes into cache, unlike the values.
        let by_code = encoded.code_count().is_some() && range.len() * 4 >= values.len();
        let sides = &mut self.sides;
        if by_code {
            sides.clear();
            sides.extend(values.iter().chain([&f64::NAN]).map(|&value| goes_right(value)));
        }
        let code_goes_right =
            |code: usize| goes_right(values.get(code).copied().unwrap_or(f64::NAN));
        match &encoded.codes {
            Codes::Bytes(codes) if by_code => {
                samples.halve(range, listed, |_, row| sides[usize::from(codes[row as usize])])
            }
            Codes::Words(codes) if by_code => {
                samples.halve(range, listed, |_, row| sides[usize::from(codes[row as usize])])
            }
            Codes::Bytes(codes) => {
                samples.halve(range, listed, |_, row| code_goes_right(codes[row as usize].into()))
            }
            Codes::Words(codes) => {
                samples.halve(range, listed, |_, row| code_goes_right(codes[row as usize].into()))
            }
            _ => {
                let cells = self.setting.grower.data.columns[candidate.column].as_slice();
                let list = samples.lists()[candidate.column].get(range.clone());
                let (Some(list), Test::AtMost(threshold)) = (list, &candidate.test) else {
                    return samples.halve(range, listed, |_, row| goes_right(cells[row as usize]));
                };
                // The list is in cache too.
                let cell =
                    |entry: &Entry| cells[samples.of(range.clone())[entry.position()].row as usize];
                let first = list.partition_point(|entry| cell(entry) <= *threshold);
                let end =
                    known_count(list, |entry| gap == 0 && encoded.has_gaps && cell(entry).is_nan());
                sides.clear();
                sides.resize(list.len(), false);
                list[first..end].iter().for_each(|entry| sides[entry.position()] = true);
                samples.halve(range, listed, |position, _| sides[position])
            }
        }
    }

    /// Only a blend needs the weights. Else the shorter half is counted, and the node's `size` gives the other.
    fn loads_of_halves(
        &self,
        samples: &Samples,
        halves: &[Range<usize>; 2],
        size: f64,
    ) -> [Load; 2] {
        let load =
            |half: usize| samples.of(halves[half].clone()).iter().fold(Load::default(), Load::with);
        if self.setting.grower.plan.growing.missing == MissingPolicy::Fractional {
            return [load(0), load(1)];
        }
        let shorter = usize::from(halves[1].len() < halves[0].len());
        let own = if self.setting.has_unit_rows {
            halves[shorter].len() as f64
        } else {
            load(shorter).size
        };
        let mut loads = [Load { size: size - own, weight: 0.0 }; 2];
        loads[shorter].size = own;
        loads
    }

    /// What each branch holds of the rows that the test can place.
    fn loads(&self, samples: &[Sample], candidate: &Candidate) -> Vec<Load> {
        let (mut loads, values) =
            (vec![Load::default(); candidate.branches as usize], &self.setting.grower.data.columns);
        for sample in samples {
            if let Some(branch) =
                candidate.test.branch(values[candidate.column][sample.row as usize])
            {
                loads[branch as usize] = loads[branch as usize].with(sample);
            }
        }
        loads
    }
}

impl Splitter for RowSplitter<'_, '_> {
    type Part = Part;
    /// With its surrogates, and the size of the node.
    type Found = (Candidate, Box<[Surrogate]>, f64);

    fn examine(&mut self, part: &Part, totals: &mut Vec<f64>) -> (Stats, bool) {
        let store = part.store.borrow();
        let samples = store.of(part.range.clone());
        let is_mixed = match (self.setting.objective, self.setting.grower.data.schema.classes()) {
            (Objective::Impurity(criterion), Some(classes)) => {
                let start = totals.len();
                totals.resize(start + classes.len(), 0.0);
                self.summary.of_classes(samples, criterion, &mut totals[start..])
            }
            _ => {
                let (value, is_mixed) = self.summary.of_numbers(samples, self.setting.objective);
                totals.push(value);
                is_mixed
            }
        };
        (self.summary.stats, is_mixed)
    }

    fn search(&mut self, part: &mut Part) -> Option<(Self::Found, f64)> {
        if part.range.len() <= buckets::MOST_ROWS_SORTED && part.store.borrow().awaits_lists {
            let mut copy = part.store.borrow().copy(part.range.clone(), &part.columns);
            copy.sort_bucketed(&part.columns, self.setting.grower);
            (part.range, part.store) = (0..copy.len(), Rc::new(RefCell::new(copy)));
        }
        let store = part.store.borrow();
        let samples = store.of(part.range.clone());
        self.summary.prepare(samples);
        let mut node = NodeRows {
            grower: self.setting.grower,
            objective: self.setting.objective,
            samples,
            summary: &self.summary,
            counts_sizes: self.setting.counts_sizes,
            lists: store.lists(),
            range: part.range.clone(),
            tallied: None,
        };
        let offered =
            self.column_draw.as_ref().map_or(usize::MAX, |draw| draw.count).min(part.columns.len());
        if let Some(sparse) =
            node.grower.sparse().filter(|sparse| sparse.suits(&part.columns[..offered]))
        {
            sparse.tally(&node, &mut self.tallies);
            node.tallied = Some((sparse, &self.tallies));
        }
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
        let ranked = if self.setting.grower.plan.growing.missing == MissingPolicy::Surrogate {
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
        Some(((candidate, ranked, self.summary.stats.rows), gain))
    }

    fn divide(
        &mut self,
        part: Part,
        (candidate, ranked, size): Self::Found,
        is_last: bool,
        parts: &mut Vec<Part>,
    ) -> Split {
        let Part { store, range, columns, .. } = part;
        let mut samples = store.borrow_mut();
        let (data, policy) = (self.setting.grower.data, self.setting.grower.plan.growing.missing);
        let listed = if is_last || !self.setting.grower.has_lists { &[] } else { &*columns };
        let has_gaps = self.setting.grower.encoded(candidate.column).has_gaps;
        let learns = matches!(policy, MissingPolicy::Learn | MissingPolicy::Category);
        let (split, ranges, halves, scattered);
        // Where the policy has no row to place, the branches' loads are known after the rows move.
        if candidate.branches == 2 && (learns || !has_gaps) {
            let middle = self.halve(&mut samples, range.clone(), listed, &candidate);
            halves = [range.start..middle, middle..range.end];
            let loads = self.loads_of_halves(&samples, &halves, size);
            split = candidate.into_split(policy, data.schema.float, &loads, ranked);
            ranges = halves.as_slice();
        } else {
            let loads = self.loads(samples.of(range.clone()), &candidate);
            split = candidate.into_split(policy, data.schema.float, &loads, ranked);
            scattered = samples.scatter(range, listed, split.branches, |row| {
                split.route(data.cells(row as usize))
            });
            ranges = scattered.as_slice();
        }
        let in_use = samples.len();
        parts.extend(ranges.iter().map(|range| Part {
            store: Rc::clone(&store),
            range: range.clone(),
            in_use,
            columns: Rc::clone(&columns),
        }));
        split
    }

    fn branches((candidate, ..): &Self::Found) -> usize {
        candidate.branches as usize
    }

    fn resume(&mut self, part: &Part) {
        part.store.borrow_mut().truncate(part.in_use);
    }
}
