//! The answer of a tree for a row whose missing value goes down several branches.
//!
//! A node's answer is the sum of its children's, each times the share of the row that goes there.
//! The trainer multiplies from the root down instead, so the two agree only to rounding.

use super::chain;
use super::inputs::Columns;
use super::query::Value;
use crate::codegen::ir::graph::UNSETTLED;
use crate::model::{Missing, NodeId, Tree};
use crate::predict::leaf_answer;

/// What a tree's column holds for a row that is spread over several leaves.
pub(super) const SPREAD: i32 = -1;
/// A deeper subtree becomes a column of its own, since SQLite's parser has a small stack.
const DEEPEST: usize = 8;
/// A split with more branches has its question as a column, so that it is not repeated for each.
const MOST_INLINE_BRANCHES: u32 = 3;
/// The most terms in a sum, which is as deep as it is long.
const MOST_TERMS: usize = 32;

/// A node's answer: an expression for each output.
#[derive(Default)]
struct Part {
    outputs: Vec<String>,
    reads: Vec<Value>,
    depth: usize,
}

/// A value for each of the tree's outputs. It is NULL unless the column `found` is [`SPREAD`].
pub(super) fn answers(columns: &Columns, tree: &Tree, found: &Value) -> Vec<Value> {
    let query = columns.query;
    let bind = |part: Part| -> Vec<_> {
        let guarded =
            part.outputs.iter().map(|sql| format!("CASE WHEN {found} = {SPREAD} THEN {sql} END"));
        guarded.map(|sql| query.bind("blend", sql, part.reads.iter().chain([found]))).collect()
    };
    let mut parts: Vec<_> = (0..tree.len()).map(|_| Part::default()).collect();
    for node in (0..tree.len()).rev() {
        let mut part = of_node(columns, tree, node, &mut parts);
        if part.depth >= DEEPEST && node > 0 {
            let reads = bind(part);
            part = Part { outputs: reads.iter().map(Value::to_string).collect(), reads, depth: 0 };
        }
        parts[node] = part;
    }
    bind(parts.swap_remove(0))
}

fn of_node(columns: &Columns, tree: &Tree, node: NodeId, parts: &mut [Part]) -> Part {
    let query = columns.query;
    let Some(split) = tree.split(node) else {
        let outputs =
            leaf_answer(query.float, tree, node).into_iter().map(|it: f64| query.number(it));
        return Part { outputs: outputs.collect(), ..Part::default() };
    };
    let mut part = Part::default();
    let spell =
        |branch: u32| if branch == UNSETTLED { SPREAD.to_string() } else { branch.to_string() };
    let mut taken =
        chain::case(columns, &columns.inputs.branch_graph(split), &spell, &mut part.reads);
    if split.branches > MOST_INLINE_BRANCHES {
        part.reads = vec![query.bind("branch", taken, &part.reads)];
        taken = part.reads[0].to_string();
    }
    let taken = taken.lines().map(str::trim).collect::<Vec<_>>().join(" ");

    let mut terms = vec![Vec::<String>::new(); tree.width()];
    for (branch, child) in tree.children(node).enumerate() {
        let share = if let Missing::Blend(shares) = &split.missing { shares[branch] } else { 0.0 };
        let factor = format!(
            "CASE {taken} WHEN {branch} THEN 1 WHEN {SPREAD} THEN {} ELSE 0 END",
            query.number(share)
        );
        let child = std::mem::take(&mut parts[child]);
        for (terms, output) in terms.iter_mut().zip(child.outputs) {
            terms.push(format!("{output} * {factor}"));
        }
        part.reads.extend(child.reads);
        part.depth = part.depth.max(child.depth + 1);
    }
    Part { outputs: terms.iter().map(|terms| sum(terms)).collect(), ..part }
}

fn sum(terms: &[String]) -> String {
    if terms.len() > MOST_TERMS {
        return sum(&terms.chunks(MOST_TERMS).map(sum).collect::<Vec<_>>());
    }
    format!("({})", terms.join("\n+ "))
}
