//! Trimming, which is this project's addition to hierarchical shrinkage. Deep splits move the
//! shrunk outputs so little that most can go. They are cut, weakest link first, until their summed
//! effect reaches a set share of the loss.

use crate::model::{NodeId, Tree};
use crate::train::prune::context::{Context, Pruned};
use crate::train::prune::objective::Objective;
use crate::train::prune::selection::{NestedPrunings, winner};

/// How many times more of what a tree explains may go with the splits that change no answer.
const WITHOUT_ANSWERS: f64 = 10.0;

/// Trims a shrunk tree by `share` of its cross-validated loss, if it has one.
///
/// Where the data is mostly noise, that would be much of what the tree explains, so the share is
/// of whichever is less. That leaves many splits whose leaves all give the same class. Those only
/// refine the probabilities, and a second pass cuts more of them.
pub(crate) fn trim(shrunk: Pruned, share: f64, context: Context) -> Pruned {
    let Some(selection) = shrunk.selection.as_ref().filter(|_| share > 0.0) else { return shrunk };
    let (loss, objective) = (winner(selection).error, context.objective());
    let all_effects = effects(&shrunk.tree, objective);
    let explained: f64 = all_effects.iter().sum();
    let budget = share * loss.min(explained);
    let mut tree = cut_within(&shrunk.tree, &all_effects, budget);

    let further_budget = share * loss.min(WITHOUT_ANSWERS * explained) - budget;
    if let Objective::Classes(loss) = objective
        && further_budget > 0.0
    {
        let answer = |node| loss.decide(&tree.output(node));
        let mut effects = effects(&tree, objective);
        for (node, effect) in effects.iter_mut().enumerate() {
            if tree.children(node).any(|child| answer(child) != answer(node)) {
                *effect = f64::INFINITY;
            }
        }
        tree = cut_within(&tree, &effects, further_budget);
    }
    Pruned { tree, ..shrunk }
}

fn cut_within(tree: &Tree, effects: &[f64], budget: f64) -> Tree {
    let effect = |node: NodeId| effects[node];
    NestedPrunings::by_weakest_link(tree, effect).cut_within(budget, effect)
}

/// For each node, by how much the mean loss would rise without its split, if the shrunk outputs
/// were the truth.
fn effects(tree: &Tree, objective: Objective) -> Vec<f64> {
    let of_node = |node| {
        let of_child = |child| {
            tree.stats(child).weight * objective.distance(&tree.output(child), &tree.output(node))
        };
        tree.children(node).map(of_child).sum::<f64>() / tree.stats(0).weight
    };
    (0..tree.len()).map(of_node).collect()
}
