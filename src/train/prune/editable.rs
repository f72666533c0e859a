//! A classification tree whose nodes can be moved, and then recounted from the training rows.
//!
//! The rows are handed down the tree and gathered back up, so each is held once however deep the
//! tree is.

use std::borrow::Cow;
use std::mem;

use super::context::Context;
use super::routing::{self, Partition, Portion};
use crate::data::Rows;
use crate::model::{Branch, Missing, Node, Route, Split, Stats, Test, Tree};

#[derive(Default)]
pub(super) struct EditableNode {
    pub split: Option<Split>,
    /// Positions in [`EditableTree::nodes`].
    pub children: Vec<usize>,
    pub class_weights: Vec<f64>,
    /// As [`Stats::rows`].
    size: f64,
    /// The node's rows, while they are neither with its children nor with its parent. Rows that
    /// are blended among the children also stay here.
    pub rows: Vec<Portion>,
}

pub(super) struct EditableTree<'a> {
    /// The root is the first. Nodes that are no longer in the tree stay in the list.
    pub nodes: Vec<EditableNode>,
    train: Rows<'a>,
}

/// A split as it would be if it had been grown on some rows, and those rows by branch.
pub(super) struct Rerouted<'a> {
    split: Cow<'a, Split>,
    /// None for a new leaf.
    pub children: Vec<Option<usize>>,
    pub partition: Partition,
}

impl<'a> EditableTree<'a> {
    /// The nodes keep their positions, and the root holds all the rows.
    pub fn new(tree: &Tree, train: Rows<'a>) -> Self {
        let editable = |node| EditableNode {
            split: tree.split(node).cloned(),
            children: tree.children(node).collect(),
            class_weights: tree.totals(node).to_vec(),
            size: tree.stats(node).rows,
            rows: Vec::new(),
        };
        let mut nodes: Vec<_> = (0..tree.len()).map(editable).collect();
        nodes[0].rows = routing::portions(train);
        Self { nodes, train }
    }

    pub fn weight(&self, node: usize) -> f64 {
        self.nodes[node].class_weights.iter().sum()
    }

    /// Moves a node's rows to its children, and refits the shares of a blend to those rows.
    pub fn hand_down(&mut self, node: usize) {
        let EditableNode { split: Some(split), children, rows, .. } = &self.nodes[node] else {
            return;
        };
        let Rerouted { split, children, mut partition } = self.reroute(split, children, rows);
        let mut split = split.into_owned();
        if let Missing::Blend(shares) = &mut split.missing {
            let exact = partition.known_shares(|_| 0.0);
            partition.blend(&exact);
            let float = self.train.data.schema.float;
            *shares = exact.into_iter().map(|share| float.round(share)).collect();
        }
        let place = |(child, rows): (Option<usize>, _)| {
            let child = child.unwrap_or_else(|| {
                self.nodes.push(EditableNode::default());
                self.nodes.len() - 1
            });
            self.nodes[child].rows = rows;
            child
        };
        let children = children.into_iter().zip(partition.branches).map(place).collect();
        let node = &mut self.nodes[node];
        (node.split, node.children, node.rows) = (Some(split), children, partition.blended);
    }

    /// Sets a leaf's counts from its rows, or an inner node's from its children.
    pub fn recount(&mut self, node: usize) {
        let Rows { data, draws } = self.train;
        let EditableNode { split, children, rows, .. } = &self.nodes[node];
        let (mut class_weights, mut size) = (vec![0.0; data.schema.width()], 0.0);
        if split.is_none() {
            self.add_classes(rows, &mut class_weights);
            for portion in rows {
                let draw = draws[portion.draw as usize];
                size += data.size(draw) * (portion.weight / draw.weight);
            }
        }
        for child in children.iter().map(|&child| &self.nodes[child]) {
            class_weights.iter_mut().zip(&child.class_weights).for_each(|(sum, part)| *sum += part);
            size += child.size;
        }
        (self.nodes[node].class_weights, self.nodes[node].size) = (class_weights, size);
    }

    /// Takes a node's rows back from its children. Those of the child `first` come first, and
    /// their number is returned.
    pub fn gather(&mut self, node: usize, first: usize) -> usize {
        let mut parent = mem::take(&mut self.nodes[node]);
        let data = self.train.data;
        let mut take = |child: usize| {
            let mut rows = mem::take(&mut self.nodes[child].rows);
            // The parent still has the whole of each blended row, so the parts are dropped.
            if let Some(split) = parent.split.as_ref().filter(|_| !parent.rows.is_empty()) {
                rows.retain(|p| matches!(split.route(data.cells(p.row as usize)), Route::One(_)));
            }
            rows
        };
        let mut rows = take(first);
        let of_first = rows.len();
        parent.children.iter().for_each(|&child| rows.append(&mut take(child)));
        rows.append(&mut parent.rows);
        self.nodes[node] = EditableNode { rows, ..parent };
        of_first
    }

    pub fn make_leaf(&mut self, node: usize) {
        (self.nodes[node].split, self.nodes[node].children) = (None, Vec::new());
    }

    /// Puts a child's subtree in the place of `node`, which keeps its rows.
    pub fn raise(&mut self, node: usize, child: usize) {
        let rows = mem::take(&mut self.nodes[node].rows);
        self.nodes[node] = EditableNode { rows, ..mem::take(&mut self.nodes[child]) };
    }

    /// Divides `rows` by `split`. A category's split may have an empty leaf for the levels that no
    /// row had. Each of those levels that `rows` do have gets a leaf of its own.
    pub fn reroute<'s>(
        &self,
        split: &'s Split,
        children: &[usize],
        rows: &[Portion],
    ) -> Rerouted<'s> {
        let data = self.train.data;
        let partition = Partition::of(rows, split, data);
        let in_empty_leaf = match split.test {
            Test::Groups { other: Some(other), .. }
                if self.weight(children[other as usize]) == 0.0 =>
            {
                &partition.branches[other as usize][..]
            }
            _ => &[],
        };
        let cells = in_empty_leaf.iter().map(|p| data.columns[split.column][p.row as usize]);
        let levels: Vec<_> = cells.filter(|cell| !cell.is_nan()).map(|cell| cell as u32).collect();
        if levels.is_empty() {
            let children = children.iter().copied().map(Some).collect();
            return Rerouted { split: Cow::Borrowed(split), children, partition };
        }
        let (split, sources) =
            with_levels(split, levels, data.schema.columns[split.column].kind.level_count());
        let children = sources.into_iter().map(|old| children.get(old as usize).copied()).collect();
        let partition = Partition::of(rows, &split, data);
        Rerouted { split: Cow::Owned(split), children, partition }
    }

    pub fn add_classes(&self, rows: &[Portion], class_weights: &mut [f64]) {
        for (portion, class) in routing::with_cells(rows, &self.train.data.targets) {
            class_weights[class as usize] += portion.weight;
        }
    }

    pub fn into_tree(mut self, context: Context) -> Tree {
        let criterion = context.plan.growing.criterion;
        let (mut nodes, mut totals) = (Vec::new(), Vec::new());
        let mut waiting = vec![0];
        while let Some(node) = waiting.pop() {
            let EditableNode { split, children, class_weights, size, .. } =
                mem::take(&mut self.nodes[node]);
            let stats = Stats::of_classes(&class_weights, size, criterion, &context.plan.loss);
            nodes.push(Node { stats, split });
            totals.extend(class_weights);
            waiting.extend(children.into_iter().rev());
        }
        Tree::new(self.train.data.schema.task(), nodes, totals)
    }
}

/// `split` with one more branch for each of the `new` levels, and for each of its branches the
/// number that it had before. A new branch's number is past the old ones. Branches are renumbered
/// in the order of their levels, and one that no value can take is dropped.
fn with_levels(
    split: &Split,
    mut new: Vec<u32>,
    level_count: Option<usize>,
) -> (Split, Vec<Branch>) {
    let Test::Groups { levels, other } = &split.test else {
        unreachable!("only groups have levels")
    };
    new.sort_unstable();
    new.dedup();
    let count = split.branches as usize + new.len();
    let mut levels: Vec<_> =
        levels.iter().copied().chain(new.into_iter().zip(split.branches..)).collect();
    levels.sort_unstable();
    let other = other.filter(|_| Some(levels.len()) != level_count);
    let for_missing = if let Missing::Branch(branch) = split.missing { Some(branch) } else { None };
    let (mut sources, mut renamed) = (Vec::new(), vec![None; count]);
    let mut rename = |old: Branch| {
        *renamed[old as usize].get_or_insert_with(|| {
            sources.push(old);
            sources.len() as Branch - 1
        })
    };
    let levels = levels.into_iter().map(|(level, branch)| (level, rename(branch))).collect();
    let test = Test::Groups { levels, other: other.map(&mut rename) };
    let missing =
        for_missing.map_or_else(|| split.missing.clone(), |branch| Missing::Branch(rename(branch)));
    (Split { column: split.column, test, missing, branches: sources.len() as Branch }, sources)
}
