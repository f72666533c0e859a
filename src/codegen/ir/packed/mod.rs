//! `form = "table"`: trees packed into bits, for a small loop to walk.
//!
//! The loop first makes the [`TableCell`]s of a row. A node names a cell, two children and a
//! threshold. Its low child is taken if the cell is at most `threshold + least_threshold` or, for a
//! cell of levels, if bit `sets + threshold + cell` is 1. A child under `answers` is an answer. Any
//! other is the node `child - answers + 1` places further on.

mod bits;
mod cells;
mod order;

use std::collections::BTreeSet;

use bits::BitList;
pub(crate) use bits::{BitField, BitTable};
use cells::CellTest;
pub(crate) use cells::TableCell;
use order::{Child, OrderedNode};
use rustc_hash::FxHashMap;

use super::graph::{Graph, Step};
use super::{Adds, DistinctRows, Inputs, Sums, integers};
use crate::data::Integer;

/// The most bits that one read of four bytes gives at any position.
pub(crate) const BITS_PER_READ: u32 = 25;
/// Larger whole leaves go in a list, since both children of every node would need room for one.
const GREATEST_IN_NODE: f64 = 65_535.0;

pub(crate) struct Packed {
    /// There are none if no tree asks anything.
    pub cells: Vec<TableCell>,
    /// Holds every cell.
    pub cell_type: Integer,
    pub bytes: Vec<u8>,
    /// Its fields are the cell, the low child, the high child and the threshold. It starts at 0.
    pub nodes: BitTable<4>,
    pub answers: u32,
    pub least_threshold: i64,
    /// The position of the sets of levels.
    pub sets: u32,
    /// For each tree: the number of its first node, and the sum that it adds to or the weight of
    /// its vote. That is 0 if the weight is a float, or is the same for all.
    pub trees: BitTable<2>,
    /// For whole [`Adds::Row`]: each row's values, one after another.
    pub rows: BitTable<1>,
    /// For [`Adds::Number`], unless an answer is the number itself: each answer's value.
    pub values: Option<Vec<f64>>,
}

/// A graph, and the number to give for each of its answers.
type Numbered<'a> = (&'a Graph, Vec<u32>);

impl Packed {
    /// One tree, which must settle every row.
    pub fn of_graph(inputs: &Inputs, graph: &Graph, number: impl Fn(usize) -> u32) -> Self {
        let count = graph.reachable().fold(0, |count, step| match step {
            Step::Answer(answer) => count.max(*answer as usize + 1),
            Step::Ask(..) => count,
        });
        let numbers = (0..count).map(number).collect();
        Self::new(inputs, &[(graph, numbers)], &[0], &[])
    }

    /// An ensemble, which must settle every row.
    pub fn of_sums(inputs: &Inputs, sums: &Sums, is_whole: bool) -> Self {
        let mut values = sums.addends.iter().flat_map(|addend| &addend.values);
        let lists_values = matches!(sums.addends[0].adds, Adds::Number(_))
            && (!is_whole || values.any(|&value| value > GREATEST_IN_NODE));
        let mut listed = DistinctRows::default();
        let mut number =
            |&value: &f64| if lists_values { listed.insert(vec![value]) } else { value as u32 };
        let graphs = sums
            .addends
            .iter()
            .map(|it| (&it.lookup.graph, it.values.iter().map(&mut number).collect()));
        let graphs: Vec<_> = graphs.collect();

        let extras = sums.addends.iter().map(|addend| match addend.adds {
            Adds::Number(sum) => sum as u64,
            Adds::Vote(weight) if is_whole && sums.common_weight().is_none() => weight as u64,
            _ => 0,
        });
        let rows = sums.rows.iter().flatten().filter(|_| is_whole).map(|&value| [value as u64]);
        let packed =
            Self::new(inputs, &graphs, &extras.collect::<Vec<_>>(), &rows.collect::<Vec<_>>());
        Self { values: lists_values.then(|| listed.rows.concat()), ..packed }
    }

    /// Whether one read gives a whole node, and nothing else has to be read.
    pub fn is_read_once(&self) -> bool {
        let has_others = self.trees.entry_bits + self.rows.entry_bits > 0
            || self.first_level_cell() < self.cells.len();
        self.nodes.entry_bits <= BITS_PER_READ && !has_others
    }

    /// The position of the first cell of levels.
    pub fn first_level_cell(&self) -> usize {
        self.cells.partition_point(|cell| !matches!(cell, TableCell::Level(_)))
    }

    fn new(inputs: &Inputs, graphs: &[Numbered], extras: &[u64], rows: &[[u64; 1]]) -> Self {
        let two_way: Vec<_> = graphs.iter().map(|(graph, _)| cells::two_way(graph)).collect();
        let [shared, repeated] = [true, false].map(|shares| {
            let ordered = two_way.iter().zip(graphs).map(|(graph, (_, numbers))| {
                order::preorder(graph, inputs, &|answer| numbers[answer as usize], shares)
            });
            Self::pack(inputs, &ordered.collect::<Vec<_>>(), extras, rows)
        });
        if shared.bytes.len() < repeated.bytes.len() { shared } else { repeated }
    }

    fn pack(
        inputs: &Inputs,
        trees: &[Vec<OrderedNode>],
        extras: &[u64],
        rows: &[[u64; 1]],
    ) -> Self {
        let nodes = || trees.iter().flatten();
        let cell_of = |node: &OrderedNode| match node.test {
            CellTest::AtMost(cell, _) => Some(cell),
            CellTest::Among(column, _) => Some(TableCell::Level(column)),
            CellTest::Always => None,
        };
        let cells = Vec::from_iter(nodes().filter_map(cell_of).collect::<BTreeSet<_>>());
        let bounds = cells.iter().map(|cell| cell.bounds(inputs));
        let (least, greatest) = bounds.fold((0, 0), |(a, b), (c, d)| (c.min(a), d.max(b)));
        let thresholds = nodes().filter_map(|node| match node.test {
            CellTest::AtMost(_, threshold) => Some(threshold),
            _ => None,
        });
        let least_threshold = thresholds.min().unwrap_or(0);
        let answers = nodes().flat_map(|node| node.children).fold(0, |count, child| match child {
            Child::Answer(answer) => count.max(answer + 1),
            Child::Ahead(_) => count,
        });

        let (mut sets, mut set_starts) = (Vec::new(), FxHashMap::default());
        let entries = nodes().map(|node| {
            let cell = cell_of(node).and_then(|cell| cells.binary_search(&cell).ok()).unwrap_or(0);
            let [low, high] = node.children.map(|child| match child {
                Child::Answer(answer) => answer,
                Child::Ahead(places) => answers + places - 1,
            });
            let threshold = match &node.test {
                CellTest::AtMost(_, threshold) => threshold.abs_diff(least_threshold),
                CellTest::Among(_, set) => *set_starts.entry(set).or_insert_with(|| {
                    sets.extend(set.iter().map(|&has| [u64::from(has)]));
                    (sets.len() - set.len()) as u64
                }),
                CellTest::Always => 0,
            };
            [cell as u64, low.into(), high.into(), threshold]
        });
        let entries: Vec<_> = entries.collect();
        let starts = trees
            .iter()
            .scan(0, |next, tree| Some(std::mem::replace(next, *next + tree.len() as u64)));
        let tree_entries: Vec<_> =
            starts.zip(extras).map(|(start, &extra)| [start, extra]).collect();

        // If no set had a member, their table would take no bits.
        sets.extend(sets.first().map(|_| [1]));
        let mut list = BitList::default();
        let (nodes, trees, rows) =
            (list.push_table(&entries), list.push_table(&tree_entries), list.push_table(rows));
        let sets = list.push_table(&sets).start;
        Self {
            cells,
            cell_type: integers::narrowest(least..=greatest).expect("no cell is wider than an i64"),
            bytes: list.into_bytes(),
            nodes,
            answers,
            least_threshold,
            sets,
            trees,
            rows,
            values: None,
        }
    }
}
