//! Enforces `model.monotone` on a finished tree. Growing refuses a split whose two sides are in the
//! wrong order, but deeper splits, grafts and shrinkage can still leave a leaf on the low side
//! above one on the high side. Such leaves are clamped where that moves the outputs least.

use crate::model::{NodeId, Tree};
use crate::plan::{Direction, Growing};

/// Afterwards, at each split on a constrained column, no leaf of a lower branch exceeds any leaf
/// of a higher one. Sums and means of such trees are monotone too.
pub(crate) fn enforce(tree: &mut Tree, growing: &Growing) {
    if growing.monotone.is_empty() {
        return;
    }
    let mut bounds = vec![(f64::NEG_INFINITY, f64::INFINITY); tree.len()];
    for node in 0..tree.len() {
        let (low, high) = bounds[node];
        let mut children: Vec<NodeId> = tree.children(node).collect();
        children.iter().for_each(|&child| bounds[child] = (low, high));
        let Some(split) = tree.split(node) else { continue };
        let (Some(direction), Some(cuts)) = (growing.direction(split.column), split.test.bounds())
        else {
            continue;
        };
        // A branch for missing values alone has no place in the order.
        children.truncate(cuts.len() + 1);
        if direction == Direction::Decreasing {
            children.reverse();
        }
        for split_at in 1..children.len() {
            let (below, above) = (children[split_at - 1], &children[split_at..]);
            let level = dividing_level(tree, below, above).clamp(bounds[below].0, high);
            bounds[below].1 = level;
            bounds[above[0]].0 = level;
        }
    }
    let width = tree.width();
    for (output, (low, high)) in tree.outputs_mut().chunks_exact_mut(width).zip(bounds) {
        match output {
            [first, second] if !(low..=high).contains(second) => {
                *second = second.clamp(low, high);
                *first = 1.0 - *second;
            }
            [value] => *value = value.clamp(low, high),
            _ => {}
        }
    }
}

/// The level that minimises the weighted squares by which leaves lie on the wrong side of it.
fn dividing_level(tree: &Tree, below: NodeId, above: &[NodeId]) -> f64 {
    let leaves = |root: NodeId| tree.subtree(root).filter(|&node| tree.is_leaf(node));
    let point = |leaf: NodeId, is_below: bool| {
        (tree.output(leaf)[tree.width() - 1], tree.stats(leaf).weight, is_below)
    };
    let mut points: Vec<_> = leaves(below).map(|leaf| point(leaf, true)).collect();
    points.extend(above.iter().flat_map(|&root| leaves(root)).map(|leaf| point(leaf, false)));
    points.sort_by(|a, b| a.0.total_cmp(&b.0));
    // As the level rises, the misplaced leaves are the low branch's above it and the others' below.
    let low_branch = points.iter().filter(|(_, _, is_below)| *is_below);
    let (mut sum, mut weight) =
        low_branch.clone().fold((0.0, 0.0), |(sum, all), (value, w, _)| (sum + w * value, all + w));
    let (mut wrong, mut passed) = (low_branch.count(), f64::NEG_INFINITY);
    for &(value, leaf_weight, is_below) in &points {
        if wrong == 0 {
            break;
        }
        if weight > 0.0 && sum / weight < value {
            return (sum / weight).max(passed);
        }
        let change = if is_below { -leaf_weight } else { leaf_weight };
        (sum, weight, passed) = (sum + change * value, weight + change, value);
        wrong = if is_below { wrong - 1 } else { wrong + 1 };
    }
    passed
}
