//! Simplifies a tree's graph and decides how to write it. No pass changes any row's answer.

mod arms;
mod bounds;
mod decided;
mod merge;
mod selects;
mod share;
#[cfg(test)]
mod tests;

pub(super) use arms::bound_arms;
pub(super) use decided::Possible;

use crate::codegen::ir::graph::Graph;
use crate::plan::Form;

/// Drops needless questions and keeps one copy of equal subtrees. `columns` says what each column
/// can hold.
pub(super) fn simplify(graph: Graph, columns: &[Possible]) -> Graph {
    let graph = decided::drop_decided(graph, columns);
    let graph = merge::merge_branches(graph);
    let graph = share::share_subtrees(graph);
    // Branches that led to equal subtrees now lead to the same step, so more of them merge.
    merge::merge_branches(graph)
}

/// How much a back end's compiler takes in one piece.
pub(crate) struct Limits {
    /// The most steps in a function, give or take one question's branches.
    pub steps: usize,
    /// The deepest that jumps nest in a function.
    pub depth: usize,
    /// The most levels in a question with several arms.
    pub levels_in_arms: usize,
}

/// A simplified graph, and how to write each of its steps.
pub(crate) struct Lowered {
    pub graph: Graph,
    /// Whether the step and all below it are written without jumps.
    pub is_select: Vec<bool>,
    /// Whether the step is a function of its own.
    pub is_function: Vec<bool>,
}

impl Lowered {
    pub fn new(graph: &Graph, form: Form, limits: &Limits) -> Self {
        let graph = arms::bound_arms(graph, limits.levels_in_arms);
        let is_select = match form {
            Form::Selects => selects::choose_selects(&graph),
            _ => vec![false; graph.steps.len()],
        };
        let is_function = bounds::bound_functions(&graph, &is_select, limits);
        Self { graph, is_select, is_function }
    }
}
