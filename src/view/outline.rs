//! The part of a tree that a drawing shows.

use super::number::counted;
use super::{Subject, paths};
use crate::model::{Condition, NodeId, Tree};

/// A shown node. Entries are in preorder, and refer to each other by position.
pub(super) struct Entry {
    pub node: NodeId,
    pub children: Vec<usize>,
    /// The wording of the branch that leads here; empty for the root.
    pub label: String,
    /// Such as "12 leaves", if the node's subtree is folded away.
    pub folded: Option<String>,
}

pub(super) fn outline(
    subject: Subject,
    max_depth: Option<usize>,
    word: impl Fn(&Condition) -> String,
) -> Vec<Entry> {
    let tree = subject.tree;
    let (mut entries, mut ancestors) = (Vec::<Entry>::new(), Vec::<usize>::new());
    paths::walk(subject, max_depth, |arrival| {
        let (position, node) = (entries.len(), arrival.node);
        ancestors.truncate(arrival.depth);
        if let Some(&parent) = ancestors.last() {
            entries[parent].children.push(position);
        }
        ancestors.push(position);
        let label = arrival.branch.as_ref().map(&word).unwrap_or_default();
        let folded = arrival.is_end.then(|| folded(tree, node)).flatten();
        entries.push(Entry { node, children: Vec::new(), label, folded });
    });
    entries
}

/// What lies below a node at which a view stops.
pub(super) fn folded(tree: &Tree, node: NodeId) -> Option<String> {
    let leaves = tree.subtree(node).filter(|&below| tree.is_leaf(below)).count();
    (!tree.is_leaf(node)).then(|| counted(leaves as f64, "leaf", "leaves"))
}

/// The greatest depth down to which the tree has at most `nodes` nodes.
pub(super) fn depth_within(tree: &Tree, nodes: usize) -> usize {
    let mut depths = tree.depths();
    depths.sort_unstable();
    depths.get(nodes).map_or(depths[depths.len() - 1], |first_left_out| first_left_out - 1)
}
