//! The splitter for any algorithm, criterion and column: each node is searched from its own rows.

use std::cell::RefCell;
use std::ops::Range;
use std::rc::Rc;

use super::column_draw::ColumnDraw;
use super::frontier::{Grown, Splitter, SubtreeJob, SubtreeRoot, grow_nodes};
use super::halve::halve;
use super::lineage::{BALANCED_SHARE, Lineage};
use super::samples::Samples;
use crate::data::ColumnId;
use crate::model::{Route, Split, Stats, Surrogate, Totals};
use crate::plan::{Ensemble, MissingPolicy};
use crate::train::grow::columns::{Sample, regret_stats};
use crate::train::grow::criterion::{NodeSums, SplitObjective};
use crate::train::grow::search::{
    BranchSize, Candidate, GrowContext, NodeRows, Scratch, SparseHistograms, TreeOrders,
};

/// Fewer cells than this are not worth sending to another thread.
const FEWEST_CELLS_DETACHED: usize = 8192;

/// How an algorithm chooses a node's split among some columns, and that split's surrogates.
#[derive(Clone, Copy)]
pub(crate) struct Searches {
    pub split: SplitSearch,
    pub surrogates: SurrogateSearch,
}

/// Adds the columns that it finds to have one value to its last argument.
type SplitSearch =
    fn(&NodeRows, &[ColumnId], &mut Scratch, &mut Vec<ColumnId>) -> Option<Candidate>;
type SurrogateSearch = fn(&NodeRows, &Candidate, &[ColumnId], &mut Scratch) -> Box<[Surrogate]>;

/// Grows a tree on `samples`, splitting on `columns`. `seed` is random bits for its label orders.
pub(crate) fn grow_by_rows(
    context: &GrowContext,
    searches: Searches,
    objective: SplitObjective,
    samples: Vec<Sample>,
    columns: &[ColumnId],
    column_draw: Option<&mut ColumnDraw>,
    seed: u64,
) -> Grown {
    let orders = TreeOrders::new(context, objective, &samples, seed);
    let threads = rayon::current_num_threads();
    // A forest has other trees for the other threads, and draws of columns must come in order.
    let is_shared = threads > 1
        && column_draw.is_none()
        && !matches!(context.plan.ensemble, Some(Ensemble::Forest(_)));
    let setting = TreeSetting {
        context,
        searches,
        objective,
        orders: orders.as_ref(),
        counts_sizes: context.needs_sizes()
            && samples.iter().any(|sample| sample.weight as f32 != sample.size),
        has_unit_rows: samples.iter().all(|sample| sample.size == 1.0),
        fewest_detached: match is_shared {
            true => {
                (samples.len() / (16 * threads)).max(FEWEST_CELLS_DETACHED / columns.len().max(1))
            }
            false => usize::MAX,
        },
    };
    let samples = Samples::new(samples, context.data.len(), &context.columns);
    setting.grow(samples, columns, SubtreeRoot::default(), Lineage::default(), column_draw)
}

/// What holds for every node of a tree.
#[derive(Clone, Copy)]
struct TreeSetting<'a> {
    context: &'a GrowContext<'a>,
    searches: Searches,
    objective: SplitObjective,
    orders: Option<&'a TreeOrders<'a>>,
    counts_sizes: bool,
    /// Whether every sample starts with size 1.
    has_unit_rows: bool,
    /// The samples that a subtree needs to grow on another thread.
    fewest_detached: usize,
}

impl<'a> TreeSetting<'a> {
    fn grow(
        self,
        samples: Samples,
        columns: &[ColumnId],
        place: SubtreeRoot,
        lineage: Lineage,
        column_draw: Option<&mut ColumnDraw>,
    ) -> Grown {
        let root = RowNode {
            lineage,
            range: 0..samples.len(),
            in_use: samples.len(),
            columns: columns.into(),
            store: Rc::new(RefCell::new(samples)),
        };
        let mut splitter = RowSplitter {
            setting: self,
            column_draw,
            sides: Vec::new(),
            summary: NodeSums::default(),
            tallies: SparseHistograms::default(),
            scratch: Scratch::default(),
            shuffled: Vec::new(),
            constant: Vec::new(),
        };
        let stop = &self.context.plan.growing.stop;
        grow_nodes(&mut splitter, root, stop, place, |part, all| self.detach(part, all))
    }

    /// The largest of the siblings stays, so that no row is copied often.
    #[inline]
    fn detach(self, part: &RowNode, siblings: &[RowNode]) -> Option<SubtreeJob<'a>> {
        let rank = |part: &RowNode| (part.range.len(), part.range.start);
        if part.range.len() < self.fewest_detached
            || siblings.iter().all(|other| rank(other) <= rank(part))
        {
            return None;
        }
        let (samples, columns) =
            (part.store.borrow().copy(part.range.clone(), &part.columns), part.columns.to_vec());
        let lineage = part.lineage;
        Some(Box::new(move |place| self.grow(samples, &columns, place, lineage, None)))
    }
}

struct RowSplitter<'a, 'r> {
    setting: TreeSetting<'a>,
    column_draw: Option<&'a mut ColumnDraw<'r>>,
    /// Which codes, or positions, go right.
    sides: Vec<bool>,
    summary: NodeSums,
    tallies: SparseHistograms,
    scratch: Scratch,
    shuffled: Vec<ColumnId>,
    constant: Vec<ColumnId>,
}

struct RowNode {
    store: Rc<RefCell<Samples>>,
    range: Range<usize>,
    /// How many samples were in use when it was made.
    in_use: usize,
    /// The columns not known to be constant, in the order that breaks ties.
    columns: Rc<[ColumnId]>,
    lineage: Lineage,
}

impl RowSplitter<'_, '_> {
    /// The sizes of two halves. Only a blend needs their weights; otherwise the shorter half is
    /// counted, and the node's `size` gives the other.
    fn loads_of_halves(
        &self,
        samples: &Samples,
        halves: &[Range<usize>; 2],
        size: f64,
    ) -> [BranchSize; 2] {
        let load = |half: usize| {
            samples.of(halves[half].clone()).iter().fold(BranchSize::default(), BranchSize::with)
        };
        if self.setting.context.plan.growing.missing == MissingPolicy::Fractional {
            return [load(0), load(1)];
        }
        let shorter = usize::from(halves[1].len() < halves[0].len());
        let own = if self.setting.has_unit_rows {
            halves[shorter].len() as f64
        } else {
            load(shorter).size
        };
        let mut loads = [BranchSize { size: size - own, weight: 0.0 }; 2];
        loads[shorter].size = own;
        loads
    }

    /// What each branch holds of the rows that the test can place.
    fn loads(&self, samples: &[Sample], candidate: &Candidate) -> Vec<BranchSize> {
        let mut loads = vec![BranchSize::default(); candidate.branches as usize];
        for sample in samples {
            if let Some(branch) = candidate.branch(self.setting.context.data, sample.row) {
                loads[branch as usize] = loads[branch as usize].with(sample);
            }
        }
        loads
    }
}

impl Splitter for RowSplitter<'_, '_> {
    type OpenNode = RowNode;
    /// The split, its surrogates, and the size of the node.
    type Found = (Candidate, Box<[Surrogate]>, f64);

    fn width(&self) -> usize {
        match self.setting.objective {
            SplitObjective::Impurity(_) => self.setting.context.data.schema.width(),
            SplitObjective::Newton { .. } => 1,
        }
    }

    fn examine(&mut self, part: &RowNode, totals: &mut Totals) -> (Stats, bool) {
        let store = part.store.borrow();
        let samples = store.of(part.range.clone());
        let is_mixed = match (self.setting.objective, self.setting.context.data.schema.classes()) {
            (SplitObjective::Impurity(criterion), Some(classes)) => {
                let is_mixed = self.summary.of_classes(samples, criterion, classes.len());
                let NodeSums { classes, totals: weights, .. } = &self.summary;
                totals.push_classes(classes.iter().copied().zip(weights.iter().copied()));
                is_mixed
            }
            _ => {
                let (value, is_mixed) = self.summary.of_numbers(samples, self.setting.objective);
                totals.push_value(value);
                is_mixed
            }
        };
        let (context, NodeSums { stats, totals, .. }) = (self.setting.context, &self.summary);
        let Some(labels) = context.soft_labels else { return (*stats, is_mixed) };
        let stats = regret_stats(context.data, labels, samples, totals, *stats);
        (stats, stats.error > 0.0)
    }

    fn search(&mut self, part: &mut RowNode) -> Option<(Self::Found, f64)> {
        if part.range.len() <= self.setting.context.most_rows_sorted
            && part.store.borrow().awaits_lists
        {
            let mut copy = part.store.borrow().copy(part.range.clone(), &part.columns);
            copy.sort_bucketed(&part.columns, self.setting.context);
            (part.range, part.store) = (0..copy.len(), Rc::new(RefCell::new(copy)));
        }
        let store = part.store.borrow();
        let samples = store.of(part.range.clone());
        self.summary.prepare(samples);
        if self.setting.orders.is_some() {
            self.summary.sum_squares(samples, self.setting.context.data);
        }
        let mut node = NodeRows {
            context: self.setting.context,
            objective: self.setting.objective,
            samples,
            summary: &self.summary,
            counts_sizes: self.setting.counts_sizes,
            orders: self.setting.orders,
            lists: store.lists(),
            range: part.range.clone(),
            sparse: None,
            least_share: 0.0,
        };
        let offered =
            self.column_draw.as_ref().map_or(usize::MAX, |draw| draw.count).min(part.columns.len());
        if let Some(sparse) =
            node.context.sparse().filter(|sparse| sparse.suits(&part.columns[..offered]))
        {
            sparse.tally(samples, node.summary, node.counts_sizes, &mut self.tallies);
            node.sparse = Some((sparse, &self.tallies));
        }
        self.constant.clear();
        let balanced = part
            .lineage
            .has_stalled(samples.len())
            .then(|| NodeRows { least_share: BALANCED_SHARE, ..node.clone() });
        let mut search = |columns: &[ColumnId]| {
            let mut search = |node| {
                (self.setting.searches.split)(node, columns, &mut self.scratch, &mut self.constant)
            };
            balanced.as_ref().and_then(&mut search).or_else(|| search(&node))
        };
        let candidate = match self.column_draw.as_deref_mut() {
            None => search(&part.columns),
            Some(draw) => {
                self.shuffled.clear();
                self.shuffled.extend_from_slice(&part.columns);
                draw.until_found(&mut self.shuffled, search)
            }
        }?;
        let ranked = if self.setting.context.plan.growing.missing == MissingPolicy::Surrogate {
            (self.setting.searches.surrogates)(&node, &candidate, &part.columns, &mut self.scratch)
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
        let gain = candidate.gain * node.context.soft_labels.map_or(1.0, |labels| labels.cost_unit);
        Some(((candidate, ranked, self.summary.stats.rows), gain))
    }

    fn divide(
        &mut self,
        part: RowNode,
        (candidate, ranked, size): Self::Found,
        is_last: bool,
        parts: &mut Vec<RowNode>,
    ) -> Split {
        let RowNode { store, range, columns, lineage, .. } = part;
        let lineage = lineage.below(range.len());
        let mut samples = store.borrow_mut();
        let (data, policy) = (self.setting.context.data, self.setting.context.plan.growing.missing);
        let listed = if is_last || !self.setting.context.has_lists { &[] } else { &*columns };
        let has_missing = self.setting.context.encoded(candidate.column).has_missing;
        let learns = policy.learns();
        let (split, ranges, halves, scattered);
        // If the policy has no row to place, the branches can be measured after the rows move.
        if candidate.branches == 2 && (learns || !has_missing) {
            let middle = halve(
                self.setting.context,
                &mut self.sides,
                &mut samples,
                range.clone(),
                listed,
                &candidate,
            );
            halves = [range.start..middle, middle..range.end];
            let loads = self.loads_of_halves(&samples, &halves, size);
            split = candidate.into_split(policy, data.schema.float, &loads, ranked);
            ranges = halves.as_slice();
        } else {
            let loads = self.loads(samples.of(range.clone()), &candidate);
            split = candidate.clone().into_split(policy, data.schema.float, &loads, ranked);
            let of_missing = |row: u32| split.route(data.cells(row as usize));
            scattered = samples.scatter(
                range,
                listed,
                split.branches,
                self.setting.context.limits_pieces,
                |row| candidate.branch(data, row).map_or_else(|| of_missing(row), Route::One),
            );
            ranges = scattered.as_slice();
        }
        let in_use = samples.len();
        parts.extend(ranges.iter().map(|range| RowNode {
            store: Rc::clone(&store),
            range: range.clone(),
            in_use,
            columns: Rc::clone(&columns),
            lineage,
        }));
        split
    }

    fn branches((candidate, ..): &Self::Found) -> usize {
        candidate.branches as usize
    }

    fn resume(&mut self, part: &RowNode) {
        part.store.borrow_mut().truncate(part.in_use);
    }
}
