//! A function of a row whose value depends only on the leaf that the row reaches.

use std::hash::Hash;

use rustc_hash::FxHashMap;

use super::Inputs;
use super::graph::Graph;
use crate::model::{NodeId, Tree};

/// A tree simplified for one purpose: leaves with equal keys are one answer.
pub(crate) struct Lookup {
    pub graph: Graph,
    /// For each of the graph's answers, the first leaf that gives it.
    pub leaves: Vec<NodeId>,
}

impl Lookup {
    pub fn new<K: Eq + Hash>(inputs: &Inputs, tree: &Tree, key: impl Fn(NodeId) -> K) -> Self {
        let mut known = FxHashMap::default();
        let (mut answers, mut leaves) = (vec![0; tree.len()], Vec::new());
        for leaf in tree.leaves() {
            answers[leaf] = *known.entry(key(leaf)).or_insert_with(|| {
                leaves.push(leaf);
                leaves.len() as u32 - 1
            });
        }
        let graph = Graph::of_tree(tree, inputs.schema, |leaf| answers[leaf]);
        Self { graph: inputs.simplify(graph), leaves }
    }
}

/// A table of leaves' answers, such as their probabilities, that stores equal rows once.
#[derive(Default)]
pub(crate) struct DistinctRows {
    pub rows: Vec<Vec<f64>>,
    positions: FxHashMap<Vec<u64>, u32>,
}

impl DistinctRows {
    /// The row's position in the table, which gains it if it is new.
    pub fn insert(&mut self, row: Vec<f64>) -> u32 {
        let bits = row.iter().map(|value| value.to_bits()).collect();
        *self.positions.entry(bits).or_insert_with(|| {
            self.rows.push(row);
            self.rows.len() as u32 - 1
        })
    }
}
