//! The part of a tree that a drawing shows.

use super::Subject;
use super::number::counted;
use crate::model::{Condition, NodeId, Tree, Values, Wording};

/// A node that is shown. They are listed in preorder, and refer to each other by position.
pub(super) struct ShownNode {
    pub node: NodeId,
    pub children: Vec<usize>,
    /// The wording of the branch that leads here.
    pub label: Wording,
    /// Such as "12 leaves", if the node's subtree is folded away.
    pub folded: Option<String>,
}

pub(super) fn outline(
    subject: Subject,
    max_depth: Option<usize>,
    word: impl Fn(&Condition) -> Wording,
) -> Vec<ShownNode> {
    let tree = subject.tree;
    let (mut shown, mut ancestors) = (Vec::<ShownNode>::new(), Vec::<usize>::new());
    subject.walk(max_depth, |arrival| {
        let (position, node) = (shown.len(), arrival.node);
        ancestors.truncate(arrival.depth);
        if let Some(&parent) = ancestors.last() {
            shown[parent].children.push(position);
        }
        ancestors.push(position);
        let label = match arrival.branch.zip(arrival.narrowed) {
            Some((own, merged)) => word(&still_possible(own, merged, subject)),
            None => Wording::complete("all rows"),
        };
        let folded = arrival.is_end.then(|| folded(tree, node)).flatten();
        shown.push(ShownNode { node, children: Vec::new(), label, folded });
    });
    shown
}

/// A branch's `own` condition without the missing values and levels that cannot get that far, where
/// leaving them out makes it shorter.
fn still_possible(own: &Condition, merged: &Condition, subject: Subject) -> Condition {
    let count = subject.schema.columns[own.column].kind.level_count().unwrap_or(0);
    let listed = |levels: &[u32]| levels.len().min(count - levels.len());
    match (&own.values, &merged.values) {
        (Values::Levels(all), Values::Levels(possible))
            if !possible.is_empty() && listed(possible) <= listed(all).max(3) =>
        {
            merged.clone()
        }
        _ => Condition { missing: merged.missing, ..own.clone() },
    }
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
