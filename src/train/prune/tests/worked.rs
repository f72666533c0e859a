//! Each method against values worked out by hand, mostly on this tree of 40 rows:
//!
//! ```text
//!                     root 20 a, 20 b
//!           A 13, 4                   B 7, 16
//!      12, 0       1, 4         2, 13         C 5, 3
//!                                          3, 0     2, 3
//! ```
//!
//! Its splits save these errors: C 1, B 2, A 3 and the root 9. They lower the summed Gini impurity
//! by C 1.35, B 2.5225, A 4.5176 and the root 4.1432.

use std::sync::Arc;

use super::{assert_close, cost_complexity, hierarchical, schema};
use crate::data::{Dataset, Kind, Rows, Task};
use crate::model::{Candidate, Missing, Node, Selection, Split, Stats, StepReport, Test, Tree};
use crate::plan::{Algorithm, Criterion, Loss, Penalty, Plan, PruneStep, Risk, SelectBy};
use crate::train::prune::context::Pruned;
use crate::train::prune::methods::error_estimate::ErrorEstimator;
use crate::train::prune::methods::trim::trim;
use crate::train::prune::selection::losses::prices;
use crate::train::prune::{Context, prune, shrink_forest, sum_reports};

/// A tree on one column, whose value is the number of the row's leaf.
enum Shape {
    Leaf(u32, u32),
    Two(Box<[Shape; 2]>),
}

use Shape::Leaf;

fn two(left: Shape, right: Shape) -> Shape {
    Shape::Two(Box::new([left, right]))
}

fn example() -> Shape {
    two(two(Leaf(12, 0), Leaf(1, 4)), two(Leaf(2, 13), two(Leaf(3, 0), Leaf(2, 3))))
}

impl Shape {
    fn leaves(&self) -> Vec<[u32; 2]> {
        match self {
            &Leaf(a, b) => vec![[a, b]],
            Self::Two(children) => children.iter().flat_map(Self::leaves).collect(),
        }
    }

    fn tree(&self) -> Tree {
        let (mut nodes, mut totals, mut waiting) = (Vec::new(), Vec::new(), vec![(self, 0)]);
        while let Some((shape, first_leaf)) = waiting.pop() {
            let own = [0, 1].map(|k| shape.leaves().iter().map(|leaf| f64::from(leaf[k])).sum());
            let mut split = None;
            if let Self::Two(children) = shape {
                let middle = first_leaf + children[0].leaves().len();
                let test = Test::AtMost(middle as f64 - 0.5);
                split = Some(Split { column: 0, test, missing: Missing::Branch(0), branches: 2 });
                waiting.extend([(&children[1], middle), (&children[0], first_leaf)]);
            }
            let loss = &Loss::Misclassification;
            let stats = Stats::of_classes(&own, own[0] + own[1], Criterion::Gini, loss);
            nodes.push(Node { stats, split });
            totals.extend(own);
        }
        Tree::new(Task::Classification, nodes, totals)
    }

    /// Calls `action` with these rows, the example's pruning set, and `in_fold` as every fold's tree.
    fn with_context<T>(&self, in_fold: &Self, action: impl FnOnce(Context) -> T) -> T {
        let train = rows(&self.leaves());
        let validation = rows(&[[5, 1], [0, 3], [0, 6], [2, 0], [1, 2]]);
        let growing = Algorithm::Cart.defaults(Task::Classification);
        action(Context {
            plan: &Plan::new(growing, Loss::Misclassification),
            train: Rows { data: &train, draws: &train.draws() },
            validation: Some(Rows { data: &validation, draws: &validation.draws() }),
            grow: &|_| in_fold.tree(),
        })
    }

    fn run(&self, step: PruneStep) -> (Tree, StepReport) {
        let (tree, mut reports) = self.with_context(self, |it| prune(self.tree(), &[step], it));
        (tree, reports.remove(0))
    }

    fn leaves_after(&self, step: PruneStep) -> usize {
        self.run(step).0.leaf_count()
    }
}

/// So many rows of each class for each leaf.
fn rows(leaves: &[[u32; 2]]) -> Dataset {
    let (mut cells, mut targets) = (Vec::new(), Vec::new());
    for (leaf, counts) in leaves.iter().enumerate() {
        for (class, &count) in counts.iter().enumerate() {
            cells.extend((0..count).map(|_| leaf as f64));
            targets.extend((0..count).map(|_| class as f64));
        }
    }
    Dataset::new(Arc::new(schema([Kind::Number], Some(2))), vec![cells], targets)
}

fn figures(report: &StepReport, figure: fn(&Candidate) -> f64) -> Vec<f64> {
    report.selection.as_ref().unwrap().candidates.iter().map(figure).collect()
}

#[test]
fn alpha_is_the_errors_saved_per_leaf_as_a_share_of_the_rows() {
    let leaves = [0.99, 1.0, 1.99, 2.0, 2.99, 3.0, 8.99, 9.0].map(|errors| {
        let penalty = Penalty::Alpha(errors / 40.0);
        example().leaves_after(PruneStep::CostComplexity { penalty, risk: Risk::Error })
    });
    assert_eq!(leaves, [5, 4, 4, 3, 3, 2, 2, 1]);
}

#[test]
fn cp_is_a_share_of_the_roots_20_errors() {
    let leaves = [0.049, 0.05, 0.1, 0.15, 0.449, 0.45].map(|cp| {
        let penalty = Penalty::Cp(cp);
        example().leaves_after(PruneStep::CostComplexity { penalty, risk: Risk::Error })
    });
    assert_eq!(leaves, [5, 4, 3, 2, 2, 1]);
}

/// The root is weaker than A, so the two go together at (4.1432 + 4.5176)/2.
#[test]
fn by_impurity_a_weak_split_takes_a_stronger_one_with_it() {
    let leaves = [1.34, 1.36, 2.52, 2.53, 4.32, 4.34].map(|gain| {
        let penalty = Penalty::Alpha(gain / 40.0);
        example().leaves_after(PruneStep::CostComplexity { penalty, risk: Risk::Impurity })
    });
    assert_eq!(leaves, [5, 4, 4, 3, 3, 1]);
}

#[test]
fn critical_value_keeps_a_weak_split_above_a_strong_one() {
    let leaves = [1.34, 1.36, 2.52, 2.53, 4.51, 4.52].map(|gain| {
        example().leaves_after(PruneStep::CriticalValue { threshold: Some(gain / 40.0) })
    });
    assert_eq!(leaves, [5, 4, 4, 3, 3, 1]);
}

/// Of the pruning set's 20 rows, the five trees get 2, 3, 4, 7 and 12 wrong. The best one's
/// standard error is √(0.1·0.9/20), or 1.34 rows.
#[test]
fn one_standard_error_takes_the_smallest_tree_near_the_best() {
    assert_eq!(example().leaves_after(cost_complexity(SelectBy::Validation)), 5);
    let penalty = Penalty::Chosen { by: SelectBy::Validation, one_standard_error: true };
    let (_, report) = example().run(PruneStep::CostComplexity { penalty, risk: Risk::Error });
    assert_close(&figures(&report, |it| it.error), &[0.1, 0.15, 0.2, 0.35, 0.6]);
    assert_close(&figures(&report, |it| it.standard_error)[..1], &[0.0045_f64.sqrt()]);
    assert_eq!((report.leaves_before, report.leaves_after), (5, 4));
    assert_close(&[report.error_before, report.error_after], &[5.0 / 40.0, 6.0 / 40.0]);
    assert_eq!(report.parameter, Some(("alpha".to_owned(), 1.0 / 40.0)));
}

/// The tree of two leaves is best from α = 3/40 to 9/40, so the folds' trees are cut at 5.196/40.
/// A fold's stump gets 8 of the rows wrong, and 20 once it is cut.
#[test]
fn the_trees_of_the_folds_are_cut_at_the_geometric_mean() {
    let errors = [Leaf(0, 20), Leaf(0, 21)].map(|second| {
        let stump = two(Leaf(160 - second.leaves()[0][1], 0), second);
        let step = cost_complexity(SelectBy::CrossValidation { folds: 2 });
        let (_, reports) =
            example().with_context(&stump, |it| prune(example().tree(), &[step], it));
        figures(&reports[0], |it| it.error)[3]
    });
    assert_close(&errors, &[20.0 / 40.0, 8.0 / 40.0]);
}

/// At B, 7 + ½ is just under 5.5 + √(5.5·17.5/23) = 7.546. At the stump, 3 + ½ is just over
/// 2 + √(2·11/13) = 3.301.
#[test]
fn pessimistic_pruning_allows_one_standard_error() {
    assert_eq!(example().leaves_after(PruneStep::Pessimistic), 3);
    assert_eq!(two(Leaf(9, 0), Leaf(1, 3)).leaves_after(PruneStep::Pessimistic), 2);
}

/// With even classes, C goes once 8/(8 + m) ≥ 4.5/(3 + m) + 2.5/(5 + m). The stump would go at
/// m = 64 if the prior were even too.
#[test]
fn minimum_error_pruning_adds_m_rows_with_the_roots_shares() {
    let step = |m| PruneStep::MinimumError { m: Some(m) };
    assert_eq!([26.0, 27.0].map(|m| example().leaves_after(step(m))), [5, 4]);
    assert_eq!(two(Leaf(8, 0), Leaf(1, 2)).leaves_after(step(64.0)), 2);
}

/// The standard error of the example's 5 errors is 2.09, which pays for C and not for B too. Those
/// of the stumps are √(4·16/20) = 1.79 and √(5·20/25) = 2, against 2 errors saved.
#[test]
fn global_pruning_spends_one_standard_error() {
    let shapes = [example(), two(Leaf(12, 2), Leaf(2, 4)), two(Leaf(16, 3), Leaf(2, 4))];
    assert_eq!(shapes.map(|shape| shape.leaves_after(PruneStep::Global)), [4, 2, 1]);
}

#[test]
fn a_leafs_estimated_errors_are_the_upper_confidence_limit() {
    let (tree, costs) = (example().tree(), Loss::Cost(vec![vec![0.0, 1.0], vec![5.0, 0.0]]));
    let estimate = |loss, weights: [f64; 2]| {
        (ErrorEstimator::new(&tree, 0.25, loss).of_leaf(&weights) * 1000.0).round() / 1000.0
    };
    let plain = |weights| estimate(&Loss::Misclassification, weights);
    // 6(1 − 0.25^(1/6)), and Wilson's limit for one error in 16.
    assert_eq!([[0.0, 0.0], [6.0, 0.0], [15.0, 1.0]].map(plain), [0.0, 1.238, 2.476]);
    // Half an error is halfway between none and one: from 1.328 to 2.476, and from 0.905 to 1.5.
    assert_eq!([[15.5, 0.5], [0.5, 1.0]].map(plain), [1.902, 1.202]);
    // A mistake costs 5 with the answer `a`, and 1 with the answer `b`.
    assert_eq!([[15.0, 1.0], [0.0, 6.0]].map(|it| estimate(&costs, it)), [12.379, 1.238]);
    assert_close(&[ErrorEstimator::new(&tree, 0.25, &costs).margin()], &[0.3]);
}

/// As a leaf, C has an estimate of 4.448 errors, and its leaves have 1.110 + 3.222. At a confidence
/// of 0.2 the figures are 4.664 and 1.246 + 3.373, which is within the margin of 0.1.
#[test]
fn a_lower_confidence_prunes_more() {
    let c = || two(Leaf(3, 0), Leaf(2, 3));
    for graft in [false, true] {
        let leaves = [0.25, 0.2]
            .map(|confidence| c().leaves_after(PruneStep::ErrorBased { confidence, graft }));
        assert_eq!(leaves, [2, 1]);
    }
}

#[test]
fn a_mistake_is_priced_at_its_mean_cost_over_the_other_classes() {
    let root = Node { stats: Stats { weight: 10.0, ..Stats::default() }, split: None };
    let tree = Tree::new(Task::Classification, vec![root], vec![5.0, 3.0, 2.0]);
    let costs = Loss::Cost(vec![vec![0.0, 4.0, 1.0], vec![1.0, 0.0, 9.0], vec![6.0, 4.0, 0.0]]);
    assert_close(&prices(&tree, &costs), &[15.0 / 5.0, 28.0 / 7.0, 32.0 / 8.0]);
}

#[test]
fn shrinkage_weighs_each_step_by_the_parent_or_by_the_leaf() {
    let share_in_first_leaf = |step| example().run(step).0.output(2)[0];
    let at_a = 0.5 + (13.0 / 17.0 - 0.5) * 40.0 / 80.0;
    let by_leaf = PruneStep::LeafShrinkage { lambda: Some(4.0), folds: None };
    assert_close(
        &[hierarchical(40.0), by_leaf].map(share_in_first_leaf),
        &[at_a + (1.0 - 13.0 / 17.0) * 17.0 / 57.0, 0.5 + 0.5 * 12.0 / 16.0],
    );
}

/// The rows have shares of 3/4 and 1/4, where the folds' tree of 20 rows has 1 and 0. Halving its
/// step from the root, at λ = 20, gives the true shares and a Brier score of 2·(3/4)·(1/4).
#[test]
fn lambda_has_the_least_brier_score_on_held_out_rows() {
    let (shape, in_fold) = (two(Leaf(6, 2), Leaf(2, 6)), two(Leaf(10, 0), Leaf(0, 10)));
    let step = PruneStep::HierarchicalShrinkage { lambda: None, trim: 0.0, folds: Some(2) };
    let (_, reports) = shape.with_context(&in_fold, |it| prune(shape.tree(), &[step], it));
    let Selection { candidates, chosen, .. } = reports[0].selection.as_ref().unwrap();
    assert_close(&[candidates[*chosen].parameter, candidates[*chosen].error], &[20.0, 0.375]);
    let tried = [1.0, 1.5, 2.0, 3.0, 5.0, 7.0, 10.0, 15.0, 20.0, 30.0, 50.0, 70.0];
    assert_close(&figures(&reports[0], |it| it.parameter), &tried);
}

fn leaves_after_trim(shape: &Shape, share: f64, error: f64) -> usize {
    let candidates = vec![Candidate { parameter: 0.0, leaves: 0, error, standard_error: 0.0 }];
    let selection = Some(Selection { scored_by: String::new(), candidates, chosen: 0 });
    let shrunk = Pruned { selection, ..Pruned::plain(shape.tree()) };
    shape.with_context(shape, |context| trim(shrunk, share, context).tree.leaf_count())
}

/// Unshrunk, a split's effect is its Gini gain: 1.35/40 for C, and 12.53/40 for the whole tree.
#[test]
fn trimming_spends_a_share_of_the_loss_or_of_what_is_explained() {
    assert_eq!([0.16, 0.17].map(|share| leaves_after_trim(&example(), share, 0.2)), [5, 4]);
    assert_eq!([0.10, 0.11].map(|share| leaves_after_trim(&example(), share, 9.0)), [5, 4]);
}

/// Both stumps have an effect of 0.02. The first may spend the share of 10·0.02, or of the loss,
/// less the share of 0.02 that any split may spend.
#[test]
fn trimming_spends_more_on_splits_that_change_no_answer() {
    let (same, different) = (two(Leaf(9, 1), Leaf(7, 3)), two(Leaf(6, 4), Leaf(4, 6)));
    assert_eq!([0.11, 0.12].map(|share| leaves_after_trim(&same, share, 0.3)), [2, 1]);
    assert_eq!([0.24, 0.26].map(|share| leaves_after_trim(&same, share, 0.1)), [2, 1]);
    assert_eq!(leaves_after_trim(&different, 0.9, 0.3), 2);
}

#[test]
fn an_ensembles_report_sums_the_leaves_and_averages_the_errors() {
    let step = |m| PruneStep::MinimumError { m: Some(m) };
    let reports = |ms: [f64; 2]| sum_reports(&ms.map(|m| vec![example().run(step(m)).1])).remove(0);
    let mixed = reports([26.0, 27.0]);
    assert_eq!((mixed.leaves_before, mixed.leaves_after, &mixed.parameter), (10, 9, &None));
    assert_close(&[mixed.error_before, mixed.error_after], &[5.0 / 40.0, 5.5 / 40.0]);
    assert_eq!(reports([27.0; 2]).parameter, Some(("m".to_owned(), 27.0)));
}

/// The trees get 5 of 40 and 4 of 16 rows wrong, and shrinkage changes none of their answers.
#[test]
fn a_forests_training_error_is_as_worked_out() {
    let mut trees = [example().tree(), two(Leaf(6, 2), Leaf(2, 6)).tree()];
    let step = PruneStep::LeafShrinkage { lambda: None, folds: None };
    let report = example().with_context(&example(), |Context { train, plan, .. }| {
        shrink_forest(&mut trees, step, train, &|_| (0..40).collect(), &plan.loss)
    });
    assert_close(&[report.error_before, report.error_after], &[0.1875, 0.1875]);
    assert_eq!((report.leaves_before, report.leaves_after), (7, 7));
}
