//! The fast searches against trying every pruning.

use super::{Case, assert_close, cost_complexity};
use crate::model::{Candidate, NodeId, Tree};
use crate::plan::{Loss, Penalty, PruneStep, Risk, SelectBy, SizeGoal};

/// The leaves of every pruning of the subtree at `node`.
fn prunings(tree: &Tree, node: NodeId) -> Vec<Vec<NodeId>> {
    let mut all = vec![Vec::new()];
    for below in tree.children(node).map(|child| prunings(tree, child)) {
        all = all.iter().flat_map(|a| below.iter().map(move |b| [&a[..], b].concat())).collect();
    }
    all.retain(|leaves| !leaves.is_empty());
    all.push(vec![node]);
    all
}

/// Each pruning's leaf count and its sum of `values`.
fn totals(tree: &Tree, values: &[f64]) -> Vec<(usize, f64)> {
    let total = |leaves: Vec<NodeId>| (leaves.len(), leaves.iter().map(|&leaf| values[leaf]).sum());
    prunings(tree, 0).into_iter().map(total).collect()
}

fn total(tree: &Tree, values: &[f64]) -> (usize, f64) {
    (tree.leaf_count(), tree.leaves().map(|leaf| values[leaf]).sum())
}

#[track_caller]
fn assert_smallest_best(found: (usize, f64), all: impl Iterator<Item = (usize, f64)> + Clone) {
    let least = all.clone().map(|(_, sum)| sum).fold(f64::MAX, f64::min);
    let smallest = all.filter(|(_, sum)| *sum <= least + 1e-9).map(|(leaves, _)| leaves).min();
    assert_close(&[found.1], &[least]);
    assert_eq!(Some(found.0), smallest);
}

fn training_errors(tree: &Tree) -> Vec<f64> {
    tree.nodes().iter().map(|node| node.stats.error).collect()
}

/// Each node's loss as a leaf, one row at a time.
fn validation_losses(tree: &Tree, case: &Case) -> Vec<f64> {
    let (data, mut losses) = (&case.validation, vec![0.0; tree.len()]);
    for row in 0..data.len() {
        tree.walk(data.schema.float, data.cells(row), |node, share| {
            let loss = case.plan.loss.of(data.truth(row), &tree.output(node));
            losses[node] += share * data.weight(row) * loss;
        });
    }
    losses
}

fn cases() -> impl Iterator<Item = (Tree, Case)> {
    (0..30).map(Case::shallow).map(|case| (case.tree(&[]), case))
}

#[test]
fn reduced_error_is_the_smallest_best_pruning_on_the_pruning_set() {
    for (grown, case) in cases() {
        let pruned = case.tree(&[PruneStep::ReducedError]);
        let all = totals(&grown, &validation_losses(&grown, &case));
        assert_smallest_best(total(&pruned, &validation_losses(&pruned, &case)), all.into_iter());
    }
}

#[test]
fn optimal_pruning_is_the_best_at_every_size() {
    for (grown, case) in cases() {
        let all = totals(&grown, &training_errors(&grown));
        for most in 1..=grown.leaf_count() {
            let pruned = case.tree(&[PruneStep::Optimal(SizeGoal::MaxLeaves(most))]);
            let allowed = all.iter().copied().filter(|(leaves, _)| *leaves <= most);
            assert_smallest_best(total(&pruned, &training_errors(&pruned)), allowed);
        }
    }
}

#[test]
fn optimal_pruning_reaches_an_accuracy_with_the_fewest_leaves() {
    for (grown, case) in cases().filter(|(_, case)| case.plan.loss == Loss::Misclassification) {
        let all = totals(&grown, &training_errors(&grown));
        for &(_, error) in all.iter().step_by(all.len().div_ceil(4)) {
            let accuracy = 1.0 - error / grown.stats(0).weight;
            let pruned = case.tree(&[PruneStep::Optimal(SizeGoal::MinAccuracy(accuracy))]);
            let fewest = all.iter().filter(|p| p.1 <= error + 1e-9).map(|p| p.0).min();
            assert_eq!(Some(pruned.leaf_count()), fewest);
        }
    }
}

#[test]
fn cost_complexity_is_the_smallest_pruning_with_the_least_penalised_risk() {
    for (grown, case) in cases() {
        // With unit weights, these are the penalties at which prunings tie.
        for per_leaf in [0.0, 0.5, 1.0, 2.0, 5.0, 100.0] {
            let penalised = |tree: &Tree| -> Vec<_> {
                let stats = tree.nodes().iter().map(|node| node.stats);
                stats.map(|stats| stats.error + per_leaf * f64::from(stats.weight > 0.0)).collect()
            };
            let penalty = Penalty::Alpha(per_leaf / grown.stats(0).weight);
            let pruned = case.tree(&[PruneStep::CostComplexity { penalty, risk: Risk::Error }]);
            let all = totals(&grown, &penalised(&grown));
            assert_smallest_best(total(&pruned, &penalised(&pruned)), all.into_iter());
        }
    }
}

#[test]
fn a_sequence_scored_in_one_pass_equals_its_members_scored_alone() {
    let alpha = |x| PruneStep::CostComplexity { penalty: Penalty::Alpha(x), risk: Risk::Error };
    type Member = fn(f64) -> PruneStep;
    let sequences: [(PruneStep, Member); 4] = [
        (cost_complexity(SelectBy::Validation), alpha),
        (PruneStep::MinimumError { m: None }, |m| PruneStep::MinimumError { m: Some(m) }),
        (PruneStep::CriticalValue { threshold: None }, |x| PruneStep::CriticalValue {
            threshold: Some(x),
        }),
        (PruneStep::Optimal(SizeGoal::Validation), |n| {
            PruneStep::Optimal(SizeGoal::MaxLeaves(n as usize))
        }),
    ];
    for case in (0..10).map(Case::shallow) {
        let weight: f64 = case.validation.draws().iter().map(|draw| draw.weight).sum();
        for (step, fixed) in sequences.iter().filter(|(step, _)| case.steps().contains(step)) {
            let (chosen, mut reports) = case.run(&[*step]);
            let selection = reports.remove(0).selection.unwrap();
            let alone = |candidate: &Candidate| {
                let member = case.tree(&[fixed(candidate.parameter)]);
                let (leaves, loss) = total(&member, &validation_losses(&member, &case));
                assert_close(
                    &[leaves as f64, loss / weight],
                    &[candidate.leaves as f64, candidate.error],
                );
                (leaves, loss)
            };
            let members: Vec<_> = selection.candidates.iter().map(alone).collect();
            assert_smallest_best(
                total(&chosen, &validation_losses(&chosen, &case)),
                members.into_iter(),
            );
        }
    }
}
