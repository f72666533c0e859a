use proptest::prelude::*;

use super::*;
use crate::codegen::ir::graph::Step;
use crate::codegen::ir::graph::{Comparison, Question, UNSETTLED};
use crate::data::Kind;
use crate::model::samples::{self, probes};
use crate::model::{Missing, Route, Split, Test, Tree};
use crate::support::Float;

const LIMITS: Limits = Limits { steps: 512, depth: 24, levels_in_arms: 128 };

fn anything(kind: &Kind) -> Possible {
    let levels = kind.level_count().map(|count| (0..count as u32).collect());
    Possible { least: f64::NEG_INFINITY, greatest: f64::INFINITY, levels, missing: true }
}

/// The leaf that the unlowered tree sends a row to, unless it blends.
fn leaf_of(tree: &Tree, row: &[f64]) -> Option<usize> {
    let mut node = 0;
    while let Some(split) = tree.split(node) {
        let Route::One(branch) = split.route(|column| row[column]) else { return None };
        node = tree.children(node).nth(branch as usize)?;
    }
    Some(node)
}

proptest! {
    #![proptest_config(samples::seeded(60))]

    #[test]
    fn no_pass_changes_an_answer(seed: u64, answers in 2..5_usize) {
        let model = samples::random(seed);
        let (schema, tree) = (&model.schema, &model.predictor.members[0].tree);
        let columns: Vec<_> = schema.columns.iter().map(|column| anything(&column.kind)).collect();
        let answer = |leaf: usize| (leaf / 2 % answers) as u32;
        let graph = Graph::of_tree(tree, schema, answer);
        let stages = [
            ("as built", graph.clone()),
            ("decided", decided::drop_decided(graph.clone(), &columns)),
            ("merged", merge::merge_branches(graph.clone())),
            ("shared", share::share_subtrees(graph.clone())),
            ("all", Lowered::new(&simplify(graph, &columns), Form::Selects, &LIMITS).graph),
        ];
        let mut row = Vec::new();
        for inputs in probes(&model, 100) {
            schema.complete_row(&inputs, &mut row);
            let expected = leaf_of(tree, &row).map_or(UNSETTLED, answer);
            for (stage, graph) in &stages {
                prop_assert_eq!(graph.answer(&row), expected, "{} on {:?}", stage, row);
            }
        }
    }
}

/// Lowers a tree over two numbers. In preorder, `Ok` is a column and its threshold, and `Err` is
/// an answer.
fn lowered(nodes: &[Result<(usize, f64), u32>], form: Form) -> Lowered {
    let columns = vec![samples::column("a", Kind::Number), samples::column("b", Kind::Number)];
    let schema = samples::schema(Float::F64, columns, None);
    let split = |(column, bound)| Split {
        column,
        test: Test::AtMost(bound),
        missing: Missing::Branch(1),
        branches: 2,
    };
    let tree = nodes.iter().map(|node| samples::node(node.ok().map(split))).collect();
    let tree = Tree::new(schema.task(), tree, vec![0.0; nodes.len()]);
    let graph = Graph::of_tree(&tree, &schema, |leaf| nodes[leaf].unwrap_err());
    Lowered::new(&simplify(graph, &vec![anything(&Kind::Number); 2]), form, &LIMITS)
}

fn questions(nodes: &[Result<(usize, f64), u32>]) -> usize {
    lowered(nodes, Form::Branches).graph.questions()
}

#[test]
fn a_test_that_the_path_decides_is_dropped() {
    assert_eq!(questions(&[Ok((0, 2.0)), Ok((0, 5.0)), Err(0), Err(1), Err(2)]), 1);
    assert_eq!(questions(&[Ok((0, 2.0)), Ok((0, 1.0)), Err(0), Err(1), Err(2)]), 2);
}

#[test]
fn branches_with_one_answer_merge() {
    assert_eq!(questions(&[Ok((0, 2.0)), Ok((1, 5.0)), Err(7), Err(7), Err(7)]), 0);
    let graph =
        lowered(&[Ok((0, 1.0)), Err(0), Ok((0, 2.0)), Err(0), Err(1)], Form::Branches).graph;
    let joint = Question::Compare(Comparison { column: 0, above: false, threshold: 2.0 });
    assert!(matches!(&graph.steps[graph.root], Step::Ask(question, _) if *question == joint));
}

#[test]
fn identical_subtrees_are_kept_once() {
    let twice = [Ok((1, 5.0)), Err(0), Err(1)];
    let nodes = [&[Ok((0, 1.0))], &twice[..], &[Ok((0, 2.0)), Err(2)], &twice].concat();
    assert_eq!(questions(&nodes), 3);
}

#[test]
fn only_the_selects_form_has_selects() {
    let nodes = [Ok((0, 2.0)), Ok((1, 5.0)), Err(0), Err(1), Err(2)];
    let root_is_select = |form| {
        let lowered = lowered(&nodes, form);
        lowered.is_select[lowered.graph.root]
    };
    assert!(root_is_select(Form::Selects) && !root_is_select(Form::Branches));
}

#[test]
fn functions_are_bounded_in_size_and_depth() {
    let link = |at: u32| [Ok((0, f64::from(at))), Err(at)];
    let chain: Vec<_> = (0..3_000).flat_map(link).chain([Err(0)]).collect();
    let (mut bushy, mut waiting) = (Vec::new(), vec![(0, 4_096)]);
    while let Some((low, high)) = waiting.pop() {
        let middle = u32::midpoint(low, high);
        bushy.push(if middle == low { Err(low) } else { Ok((0, f64::from(middle))) });
        waiting.extend([(middle, high), (low, middle)].into_iter().filter(|_| middle > low));
    }
    for nodes in [chain, bushy] {
        let Lowered { graph, is_function, .. } = lowered(&nodes, Form::Branches);
        let mut shapes: Vec<(usize, usize)> = Vec::new();
        for step in &graph.steps {
            let inner =
                step.next().iter().map(|&id| if is_function[id] { (1, 0) } else { shapes[id] });
            shapes.push(
                inner.fold((1, 0), |(size, depth), inner| (size + inner.0, depth.max(inner.1 + 1))),
            );
        }
        assert!(shapes.iter().all(|&(size, depth)| size <= LIMITS.steps && depth <= LIMITS.depth));
    }
}
