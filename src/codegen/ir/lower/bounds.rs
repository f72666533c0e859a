//! Cuts the graph into functions. A compiler's time grows faster than a function does, and deep
//! nesting overflows its stack.

use super::Limits;
use crate::codegen::ir::graph::Graph;

/// A shared subtree with fewer steps is shorter when repeated than as a function.
const FEWEST_SHARED_STEPS: usize = 6;

/// Which steps start a function. Those within a select are written in place all the same.
pub(super) fn bound_functions(graph: &Graph, is_select: &[bool], limits: &Limits) -> Vec<bool> {
    let count = graph.steps.len();
    let references = graph.references();
    let mut is_function = vec![false; count];
    // Of each step: the steps and the depth that it adds to a function, and its steps if all are
    // written in place.
    let (mut sizes, mut depths, mut whole) = (vec![1; count], vec![0; count], vec![1_usize; count]);
    for (id, step) in graph.steps.iter().enumerate() {
        let mut next = step.next().to_vec();
        if next.is_empty() || references[id] == 0 {
            continue;
        }
        whole[id] = next.iter().fold(1, |sum, &next| whole[next].saturating_add(sum));
        if is_select[id] {
            sizes[id] = whole[id];
        } else {
            sizes[id] += next.iter().map(|&next| sizes[next]).sum::<usize>();
            next.sort_by_key(|&next| std::cmp::Reverse(sizes[next]));
            for &child in &next {
                if sizes[child] > 1 && (sizes[id] > limits.steps || depths[child] >= limits.depth) {
                    sizes[id] -= sizes[child] - 1;
                    (is_function[child], sizes[child], depths[child]) = (true, 1, 0);
                }
            }
            depths[id] = 1 + next.iter().fold(0, |deepest, &next| depths[next].max(deepest));
        }
        if references[id] > 1 && sizes[id] >= FEWEST_SHARED_STEPS {
            (is_function[id], sizes[id], depths[id]) = (true, 1, 0);
        }
    }
    is_function
}
