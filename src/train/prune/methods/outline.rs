//! The part of a tree that shrinkage reads, laid out so that many values of λ are quick to try.

use crate::model::{NodeId, Tree};

/// Some nodes of a tree, parents first.
#[derive(Default)]
pub(super) struct Outline {
    /// The root is its own parent.
    pub parents: Vec<u32>,
    pub weights: Vec<f64>,
    pub outputs: Vec<f64>,
    pub width: usize,
}

impl Outline {
    /// `nodes` lists parents before their children, and no child without its parent.
    pub fn of(tree: &Tree, nodes: impl IntoIterator<Item = NodeId>) -> Self {
        let mut outline = Self { width: tree.width(), ..Self::default() };
        let mut parents = vec![0; tree.len()];
        for (position, node) in (0..).zip(nodes) {
            outline.parents.push(parents[node]);
            outline.weights.push(tree.stats(node).weight);
            outline.outputs.extend_from_slice(&tree.output(node));
            tree.children(node).for_each(|child| parents[child] = position);
        }
        outline
    }
}
