//! Keeps one copy of identical subtrees, which makes the tree a decision graph.

use rustc_hash::FxHashMap;

use crate::codegen::ir::graph::{Graph, Step};

pub(super) fn share_subtrees(graph: Graph) -> Graph {
    let references = graph.references();
    let mut shared = Graph { steps: Vec::new(), weights: Vec::new(), root: 0 };
    let mut known = FxHashMap::default();
    let mut copies = vec![0; graph.steps.len()];
    for (id, mut step) in graph.steps.into_iter().enumerate().filter(|(id, _)| references[*id] > 0)
    {
        if let Step::Ask(_, next) = &mut step {
            next.iter_mut().for_each(|next| *next = copies[*next]);
        }
        copies[id] = *known.entry(step).or_insert_with_key(|step| {
            shared.steps.push(step.clone());
            shared.weights.push(graph.weights[id].clone());
            shared.steps.len() - 1
        });
    }
    Graph { root: copies[graph.root], ..shared }
}
