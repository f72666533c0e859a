//! The tables of [`super::kernels::walk`].

use super::Routes;
use super::kernels::walk::Node;
use super::layout::Reading;
use super::routes::{Runs, Target};

pub(crate) struct Walk {
    pub nodes: Vec<Node>,
    /// Each tree's root, and the steps that all rows take from it.
    pub starts: Vec<(u32, u32)>,
}

/// Stands for a leaf's own position until it has one.
const ITSELF: u32 = u32::MAX;

impl Walk {
    pub(super) fn new(trees: &[Routes], reading: Reading) -> Self {
        let mut builder = Builder { nodes: Vec::new(), splits: Vec::new(), reading };
        let mut starts = Vec::new();
        for tree in trees {
            builder.splits.clear();
            for runs in &tree.splits {
                let node = builder.split(runs);
                builder.splits.push(node);
            }
            starts.push((builder.place(builder.node(tree.root)), tree.mean_steps.ceil() as u32));
        }
        Self { nodes: builder.nodes, starts }
    }

    /// Nanoseconds for a row, roughly.
    pub(super) fn time(trees: &[Routes], reading: Reading) -> f64 {
        let keys = 0.1 * reading.columns.len().min(Routes::reads(trees) * 8) as f64;
        keys + trees.iter().map(|tree| 2.0 + 0.9 * tree.mean_steps).sum::<f64>()
    }
}

struct Builder<'a> {
    nodes: Vec<Node>,
    /// The node that starts each split of the current tree.
    splits: Vec<Node>,
    reading: Reading<'a>,
}

impl Builder<'_> {
    fn node(&self, target: Target) -> Node {
        match target {
            Target::Split(split) => self.splits[split],
            Target::Answer(answer) => {
                (self.reading.greatest_key() - u64::from(answer), ITSELF, 0, false)
            }
        }
    }

    fn place(&mut self, mut node: Node) -> u32 {
        let at = self.nodes.len() as u32;
        if node.1 == ITSELF {
            node.1 = at;
        }
        self.nodes.push(node);
        at
    }

    fn split(&mut self, runs: &Runs) -> Node {
        let column = self.reading.position(runs.column);
        match runs.known.iter().position(|run| run.1 == runs.missing) {
            Some(missing) => self.search(column, &runs.known, missing),
            // The key of a missing value is above that of infinity.
            None => {
                let all = [&runs.known[..], &[(f64::NAN, runs.missing)]].concat();
                self.search(column, &all, runs.known.len())
            }
        }
    }

    /// A binary search of `runs`, in which a missing value ends at the run `missing`, if it gets here.
    fn search(&mut self, column: u16, runs: &[(f64, Target)], missing: usize) -> Node {
        if let [(_, only)] = runs {
            return self.node(*only);
        }
        let (low, high) = runs.split_at(runs.len() / 2);
        let first = self.search(column, low, missing);
        let second = self.search(column, high, missing.saturating_sub(low.len()));
        let child = self.place(first);
        self.place(second);
        (self.reading.bound(low[low.len() - 1].0), child, column, missing < low.len())
    }
}
