//! Hierarchical shrinkage (Agarwal, Tan, Ronen, Singh and Yu 2022). Each step down the tree counts
//! for less the lighter the parent t is: f(child) = f(t) + (v(child) − v(t))/(1 + λ/n(t)).
//!
//! The trim is this project's addition. Deep splits move the shrunk outputs so little that most can
//! go, weakest link first, until their summed mean squared effect is a set share of the loss.

use super::Outcome;
use super::nested::Nested;
use super::selection::winner;
use super::shrinkage::Outline;
use crate::model::{NodeId, Tree};

pub(super) fn outputs(outline: &Outline, lambda: f64) -> Vec<f64> {
    let Outline { parents, weights, outputs, width } = outline;
    let mut shrunk = outputs.clone();
    for (node, &parent) in parents.iter().enumerate().skip(1) {
        let weight = weights[parent as usize];
        let trust = weight / (weight + lambda);
        for (own, above) in (node * width..(node + 1) * width).zip(parent as usize * width..) {
            shrunk[own] = shrunk[above] + (outputs[own] - outputs[above]) * trust;
        }
    }
    shrunk
}

/// Trims a shrunk tree by `share` of its cross-validated loss, if it has one. Where the data is mostly
/// noise, that would be much of what the tree explains, so the share is of whichever is less.
pub(super) fn trim(shrunk: Outcome, share: f64) -> Outcome {
    let Some(selection) = shrunk.selection.as_ref().filter(|_| share > 0.0) else { return shrunk };
    let effect = |node| effect(&shrunk.tree, node);
    let explained: f64 = (0..shrunk.tree.len()).map(effect).sum();
    let budget = share * winner(selection).error.min(explained);
    let tree = Nested::by_weakest_link(&shrunk.tree, effect).cut_within(budget, effect);
    Outcome { tree, ..shrunk }
}

/// The mean, over all training rows, of the squared change that a split makes to the output.
fn effect(tree: &Tree, node: NodeId) -> f64 {
    let of_child = |child| {
        let changes = tree.output(child).iter().zip(tree.output(node)).map(|(new, old)| new - old);
        tree.stats(child).weight * changes.map(|change| change * change).sum::<f64>()
    };
    tree.children(node).map(of_child).sum::<f64>() / tree.stats(0).weight
}
