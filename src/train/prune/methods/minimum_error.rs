//! Minimum-error pruning (Niblett and Bratko 1986; Cestnik and Bratko 1991). A leaf counts for
//! the loss that it expects if its class shares are (n_c + m·p_c)/(n + m), p being the root's shares.
//! Those shares only decide what to cut: leaves still answer with their own.

use crate::model::{NodeId, Tree};
use crate::plan::Loss;
use crate::train::prune::context::{Context, Pruned};
use crate::train::prune::cuts::{at_most, cuts_where};
use crate::train::prune::selection::{Scores, winner};

const CANDIDATES: [f64; 12] = [0.5, 1., 2., 4., 8., 16., 32., 64., 128., 256., 512., 1024.];

/// Laplace's rule, for two even classes.
const WITHOUT_PRUNING_SET: f64 = 2.0;

pub(crate) fn prune(tree: &Tree, m: Option<f64>, context: Context) -> Pruned {
    let loss = &context.plan.loss;
    let choose = || {
        let mut candidates = Vec::new();
        let scores = Scores::on_pruning_set(tree, context, |as_leaves| {
            let score = |m| {
                let leaves = leaves_left(tree, &cuts(tree, m, loss));
                candidates.push((m, leaves.len()));
                leaves.into_iter().map(|leaf| as_leaves[leaf]).sum()
            };
            CANDIDATES.map(score).to_vec()
        });
        Some(scores?.choose(candidates, false))
    };
    let selection = if m.is_none() { choose() } else { None };
    let m = m.or(selection.as_ref().map(|s| winner(s).parameter)).unwrap_or(WITHOUT_PRUNING_SET);
    let is_cut = cuts(tree, m, loss);
    Pruned { selection, ..Pruned::at(tree.pruned(|node| is_cut[node]), "m", m) }
}

fn cuts(tree: &Tree, m: f64, loss: &Loss) -> Vec<bool> {
    let prior: Vec<_> = tree.totals(0).iter().map(|n| m * (n / tree.stats(0).weight)).collect();
    let mut smoothed = prior.clone();
    let expected_loss = |node| {
        let weight = tree.stats(node).weight;
        for ((sum, own), prior) in smoothed.iter_mut().zip(&*tree.totals(node)).zip(&prior) {
            *sum = own + prior;
        }
        if weight > 0.0 { weight * (loss.as_leaf(&smoothed) / (weight + m)) } else { 0.0 }
    };
    cuts_where(tree, expected_loss, at_most)
}

fn leaves_left(tree: &Tree, is_cut: &[bool]) -> Vec<NodeId> {
    let next_from = |node| (node..tree.len()).find(|&node| is_cut[node]);
    std::iter::successors(next_from(0), |&leaf| next_from(tree.subtree(leaf).end)).collect()
}
