//! Merges the branches that give the same answer: `if c { a } else { a }` becomes `a`, and
//! `if x <= 1 { a } else if x <= 2 { a } else { b }` becomes `if x <= 2 { a } else { b }`.

use crate::codegen::ir::graph::{Comparison, Graph, Question, Step, StepId};

pub(super) fn merge_branches(mut graph: Graph) -> Graph {
    // For each step, the step that stands for it from now on.
    let mut stand_ins: Vec<StepId> = (0..graph.steps.len()).collect();
    for id in 0..graph.steps.len() {
        let (earlier, later) = graph.steps.split_at_mut(id);
        let Step::Ask(question, next) = &mut later[0] else { continue };
        next.iter_mut().for_each(|next| *next = stand_ins[*next]);
        let same = |a: StepId, b: StepId| {
            a == b || matches!(earlier[a], Step::Answer(_)) && earlier[a] == earlier[b]
        };
        match question {
            _ if next.iter().all(|&other| same(other, next[0])) => stand_ins[id] = next[0],
            Question::Compare(outer) => while absorb(outer, next, earlier, same) {},
            Question::Levels { arms, .. } => merge_arms(arms, next, same),
            Question::Ranked { .. } => {}
        }
    }
    graph.root = stand_ins[graph.root];
    graph
}

/// Takes in a child that compares alike and shares a branch. Returns whether there was one.
fn absorb(
    outer: &mut Comparison,
    next: &mut [StepId],
    steps: &[Step],
    same: impl Fn(StepId, StepId) -> bool,
) -> bool {
    for (side, other) in [(0, 1), (1, 0)] {
        if let Step::Ask(Question::Compare(inner), below) = &steps[next[side]]
            && (inner.column, inner.above) == (outer.column, outer.above)
            && same(below[other], next[other])
        {
            // Both must hold on the first side, and either may on the second.
            let joint = if (side == 0) == outer.above { f64::max } else { f64::min };
            outer.threshold = joint(outer.threshold, inner.threshold);
            next[side] = below[side];
            return true;
        }
    }
    false
}

fn merge_arms(
    arms: &mut Vec<Vec<u32>>,
    next: &mut Vec<StepId>,
    same: impl Fn(StepId, StepId) -> bool,
) {
    let rest = next[arms.len()];
    let mut merged: Vec<(Vec<u32>, StepId)> = Vec::new();
    for (arm, &to) in arms.drain(..).zip(&*next).filter(|(_, to)| !same(**to, rest)) {
        match merged.iter_mut().find(|earlier| same(earlier.1, to)) {
            Some(earlier) => earlier.0.extend(arm),
            None => merged.push((arm, to)),
        }
    }
    (*arms, *next) = merged.into_iter().unzip();
    arms.iter_mut().for_each(|arm| arm.sort_unstable());
    next.push(rest);
}
