//! Simplifies a tree's graph and decides how to write it. No pass changes any row's answer.

mod bounds;
mod decided;
mod merge;
mod selects;
mod share;
#[cfg(test)]
mod tests;

pub(crate) use decided::Possible;

use crate::codegen::ir::graph::{Graph, Step};
use crate::plan::Form;

/// A simplified graph, and how to write each of its steps.
pub(crate) struct Lowered {
    pub graph: Graph,
    /// Whether the step and all below it are written without jumps.
    pub is_select: Vec<bool>,
    /// Whether the step is a function of its own.
    pub is_function: Vec<bool>,
}

/// `columns` says what each column can hold.
pub(crate) fn lower(graph: Graph, columns: &[Possible], form: Form) -> Lowered {
    let graph = decided::drop_decided(graph, columns);
    let graph = merge::merge_branches(graph);
    let graph = share::share_subtrees(graph);
    // Branches that lead to equal subtrees now lead to the same step.
    let graph = merge::merge_branches(graph);
    let is_select = match form {
        Form::Branches => vec![false; graph.steps.len()],
        Form::Selects => selects::choose_selects(&graph),
    };
    let is_function = bounds::bound_functions(&graph, &is_select);
    Lowered { graph, is_select, is_function }
}

impl Lowered {
    pub fn questions(&self) -> usize {
        self.graph.reachable().filter(|step| matches!(step, Step::Ask(..))).count()
    }
}
