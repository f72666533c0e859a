//! What every step, and every order of steps, must preserve.

use super::{Case, assert_close, cost_complexity, hierarchical};
use crate::data::{Folds, Rows};
use crate::model::{NodeId, Tree};
use crate::plan::{Loss, MissingPolicy, PruneStep, SelectBy, SizeGoal};
use crate::train::grow::Grower;
use crate::train::prune::shrink_forest;

fn is_pruning_of(small: &Tree, node: NodeId, large: &Tree, twin: NodeId) -> bool {
    let mut children = small.children(node).zip(large.children(twin));
    small.stats(node) == large.stats(twin)
        && (small.is_leaf(node) || small.split(node) == large.split(twin))
        && children.all(|(node, twin)| is_pruning_of(small, node, large, twin))
}

#[test]
fn any_two_steps_leave_a_subtree() {
    for seed in 0..30 {
        let case = Case::new(seed, 60);
        let (grown, steps) = (case.tree(&[]), case.steps());
        for (position, &first) in steps.iter().enumerate() {
            let second = steps[(position + seed as usize) % steps.len()];
            let (pruned, reports) = case.run(&[first, second]);
            assert!(is_pruning_of(&pruned, 0, &grown, 0), "{seed}: {first:?}, {second:?}");
            assert!(pruned.outputs().iter().all(|output| output.is_finite() && *output >= 0.0));
            assert_eq!(reports[0].leaves_after, reports[1].leaves_before);
            assert_eq!(reports[1].leaves_after, pruned.leaf_count());
        }
    }
}

#[test]
fn the_unit_of_the_target_or_of_costs_leaves_the_shape_alone() {
    for seed in 0..15 {
        let (case, mut scaled) = (Case::new(seed, 80), Case::new(seed, 80));
        match &mut scaled.plan.loss {
            Loss::Misclassification => continue,
            Loss::Cost(costs) => costs.iter_mut().flatten().for_each(|cost| *cost /= 4096.0),
            Loss::SquaredError => {
                let targets = scaled.train.targets.iter_mut().chain(&mut scaled.validation.targets);
                targets.for_each(|target| *target *= 1.7e-9);
            }
        }
        // Folds are drawn by the rows' cells, so a rescaled target has other folds.
        let steps = case.steps().into_iter();
        for step in steps.filter(|step| case.classifies() || step.needs_validation()) {
            assert_eq!(
                case.tree(&[step]).depths(),
                scaled.tree(&[step]).depths(),
                "{seed}: {step:?}"
            );
        }
    }
}

#[test]
fn the_thread_count_changes_nothing() {
    let case = Case::new(6, 150);
    let steps =
        [cost_complexity(SelectBy::CrossValidation { folds: 5 }), *case.steps().last().unwrap()];
    let [one, three] = [1, 3].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| case.run(&steps))
    });
    assert_eq!(one, three);
}

#[test]
fn a_lambda_of_zero_changes_nothing() {
    for case in (0..15).map(Case::shallow) {
        let leaf = PruneStep::LeafShrinkage { lambda: Some(0.0), folds: None };
        assert_eq!(case.tree(&[hierarchical(0.0), leaf]), case.tree(&[]));
    }
}

#[test]
fn an_empty_leaf_answers_as_its_parent_after_shrinkage() {
    let mut seen = 0;
    for case in (0..30).map(|seed| Case::new(seed, 120)) {
        let tree = case.tree(&[
            hierarchical(7.0),
            PruneStep::LeafShrinkage { lambda: Some(3.0), folds: None },
        ]);
        for node in 0..tree.len() {
            for empty in tree.children(node).filter(|&child| tree.stats(child).weight == 0.0) {
                assert_eq!(tree.output(empty), tree.output(node));
                seen += 1;
            }
        }
    }
    assert!(seen > 0);
}

#[test]
fn shrinking_commutes_with_cuts_that_need_no_held_out_rows() {
    for case in (0..15).map(|seed| Case::new(seed, 120)) {
        let graft = PruneStep::ErrorBased { confidence: 0.25, graft: true };
        let cut =
            if case.classifies() { graft } else { PruneStep::Optimal(SizeGoal::MaxLeaves(6)) };
        assert_eq!(case.tree(&[hierarchical(9.0), cut]), case.tree(&[cut, hierarchical(9.0)]));
    }
}

/// Solves `rows`, each a line of a positive definite matrix followed by its right-hand side.
fn solve(mut rows: Vec<Vec<f64>>) -> Vec<f64> {
    for pivot in 0..rows.len() {
        let line: Vec<_> = rows[pivot].iter().map(|cell| cell / rows[pivot][pivot]).collect();
        for row in &mut rows {
            let factor = row[pivot];
            row.iter_mut().zip(&line).for_each(|(cell, part)| *cell -= factor * part);
        }
        rows[pivot] = line;
    }
    rows.iter().map(|row| row[rows.len()]).collect()
}

/// Agarwal et al. (2022), theorem 1.
#[test]
fn hierarchical_shrinkage_is_ridge_regression_on_the_stumps() {
    let regressions = (0..30).map(Case::shallow).filter(|case| !case.classifies());
    for case in regressions.filter(|case| case.plan.growing.missing != MissingPolicy::Fractional) {
        let (lambda, data) = (12.0, &case.train);
        let tree = case.tree(&[hierarchical(lambda)]);
        let stumps = |leaf: NodeId| -> Vec<f64> {
            let stump = |node| {
                let [left, right] = tree.children(node).collect::<Vec<_>>()[..] else {
                    return None;
                };
                let odds = (tree.stats(right).weight / tree.stats(left).weight).sqrt();
                let is_under = |child| f64::from(tree.subtree(child).contains(&leaf));
                Some(is_under(left) * odds - is_under(right) / odds)
            };
            std::iter::once(1.0).chain((0..tree.len()).filter_map(stump)).collect()
        };
        let count = tree.leaf_count();
        let mut equations = vec![vec![0.0; count + 1]; count];
        (1..count).for_each(|stump| equations[stump][stump] = lambda);
        for row in 0..data.len() {
            let mut leaf = 0;
            tree.walk(data.schema.float, data.cells(row), |node, _| leaf = node);
            let line = [stumps(leaf), vec![data.targets[row]]].concat();
            for (equation, feature) in equations.iter_mut().zip(&line) {
                equation
                    .iter_mut()
                    .zip(&line)
                    .for_each(|(sum, x)| *sum += data.weight(row) * feature * x);
            }
        }
        let coefficients = solve(equations);
        for leaf in tree.leaves() {
            let ridge = stumps(leaf).iter().zip(&coefficients).map(|(x, beta)| x * beta).sum();
            assert_close(&tree.output(leaf), &[ridge]);
        }
    }
}

/// The weighted squared error of the mean answer of `trees`.
fn squared_error(trees: &[Tree], rows: Rows) -> f64 {
    let mut sum = 0.0;
    for draw in rows.draws {
        let (mut mean, mut answer) = (0.0, [0.0]);
        for tree in trees {
            tree.answer(rows.data.schema.float, rows.data.cells(draw.row as usize), &mut answer);
            mean += answer[0] / trees.len() as f64;
        }
        sum += draw.weight * (mean - rows.data.targets[draw.row as usize]).powi(2);
    }
    sum
}

#[test]
fn cross_validation_repeats_the_earlier_steps_and_blends_missing_values() {
    let case = Case::new(6, 100);
    let cut = PruneStep::Optimal(SizeGoal::MaxLeaves(5));
    let chosen = PruneStep::HierarchicalShrinkage { lambda: None, trim: 0.0, folds: Some(4) };
    let selection = case.run(&[cut, chosen]).1.remove(1).selection.unwrap();
    let candidate = selection.candidates[selection.chosen];
    let (data, draws) = (&case.train, &case.train.draws());
    let mut sum = 0.0;
    for fold in Folds::new(Rows { data, draws }, 4, case.plan.seed).all() {
        let rows: Vec<_> = fold.train.iter().map(|draw| draw.row).collect();
        let inner = Case { train: data.select(&rows), ..Case::new(6, 100) };
        let tree = inner.tree(&[cut, hierarchical(candidate.parameter)]);
        sum += squared_error(&[tree], Rows { data, draws: &fold.held_out });
    }
    assert_close(&[candidate.error], &[sum / draws.iter().map(|draw| draw.weight).sum::<f64>()]);
}

#[test]
fn a_forest_is_scored_by_its_mean_answer_out_of_bag() {
    let case = Case::new(21, 90);
    let (data, draws) = (&case.train, &case.train.draws());
    let grower = Grower::new(data, &case.plan);
    let mut trees = [0..40, 20..60].map(|bag| grower.grow(&draws[bag]));
    let step = PruneStep::LeafShrinkage { lambda: None, folds: None };
    let rows = Rows { data, draws };
    let report = shrink_forest(&mut trees, step, rows, &|_| (60..90).collect(), &case.plan.loss);
    let selection = report.selection.unwrap();
    assert_eq!(selection.candidates[0].parameter, 0.0);
    let error = squared_error(&trees, Rows { data, draws: &draws[60..] }) / 30.0;
    assert_close(&[selection.candidates[selection.chosen].error], &[error]);
}

#[test]
fn a_long_sequence_is_recorded_in_brief_around_its_choice() {
    let case = Case::new(0, 1500);
    let (tree, mut reports) = case.run(&[PruneStep::Optimal(SizeGoal::Validation)]);
    let selection = reports.remove(0).selection.unwrap();
    let sizes: Vec<_> = selection.candidates.iter().map(|candidate| candidate.leaves).collect();
    assert!(sizes[0] > 500 && sizes.len() < 60 && sizes.last() == Some(&1), "{sizes:?}");
    let size = tree.leaf_count();
    assert_eq!(sizes[selection.chosen - 1..=selection.chosen + 1], [size + 1, size, size - 1]);
}
