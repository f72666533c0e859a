//! Puts a graph's tests in preorder, so that a low branch is the next node and every jump is short.

use super::cells::{CellTest, test_of};
use crate::codegen::ir::Inputs;
use crate::codegen::ir::graph::{Graph, Step, StepId};

#[derive(Clone, Copy)]
pub(super) enum Child {
    Answer(u32),
    /// The node that comes this many places later.
    Ahead(u32),
}

pub(super) struct OrderedNode {
    pub test: CellTest,
    /// Where to go if the test holds, and where if it does not.
    pub children: [Child; 2],
}

/// The nodes of a two-way graph. There is at least one. A step that several branches lead to is
/// stored once if `shares`, and otherwise repeated. That keeps jumps short, but is given up where it
/// would more than double the nodes.
pub(super) fn preorder(
    graph: &Graph,
    inputs: &Inputs,
    number: &dyn Fn(u32) -> u32,
    shares: bool,
) -> Vec<OrderedNode> {
    if let Step::Answer(answer) = graph.steps[graph.root] {
        return vec![OrderedNode {
            test: CellTest::Always,
            children: [Child::Answer(number(answer)); 2],
        }];
    }
    let shares = shares || repeated_size(graph) > 2 * graph.questions();
    // The nodes are listed backwards, each after both of its subtrees.
    let mut nodes: Vec<OrderedNode> = Vec::new();
    let mut places: Vec<Option<usize>> = vec![None; graph.steps.len()];
    let mut finished: Vec<Result<usize, u32>> = Vec::new();
    let mut waiting: Vec<(StepId, Option<CellTest>)> = vec![(graph.root, None)];
    while let Some((id, test)) = waiting.pop() {
        match (&graph.steps[id], test, places[id]) {
            (&Step::Answer(answer), ..) => finished.push(Err(number(answer))),
            (_, None, Some(place)) if shares => finished.push(Ok(place)),
            (Step::Ask(question, next), None, _) => {
                let (test, holds_for_first) = test_of(question, inputs);
                let low = next[usize::from(!holds_for_first)];
                let high =
                    if test == CellTest::Always { low } else { next[usize::from(holds_for_first)] };
                waiting.extend([(id, Some(test)), (low, None), (high, None)]);
            }
            (_, Some(test), _) => {
                let children =
                    [(); 2].map(|()| match finished.pop().expect("both subtrees are done") {
                        Ok(place) => Child::Ahead((nodes.len() - place) as u32),
                        Err(answer) => Child::Answer(answer),
                    });
                places[id] = Some(nodes.len());
                finished.push(Ok(nodes.len()));
                nodes.push(OrderedNode { test, children });
            }
        }
    }
    nodes.reverse();
    nodes
}

/// At most how many nodes there are if nothing is shared.
fn repeated_size(graph: &Graph) -> usize {
    let mut sizes: Vec<usize> = Vec::new();
    for step in &graph.steps {
        let own = usize::from(!step.next().is_empty());
        sizes.push(step.next().iter().fold(own, |sum, &next| sizes[next].saturating_add(sum)));
    }
    sizes[graph.root]
}
