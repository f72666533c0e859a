//! Chooses the subtrees to write without jumps. A select asks every question in its subtree; a
//! jump asks fewer, but the processor guesses it wrong about as often as rows take the rarer side.

use crate::codegen::ir::graph::Graph;

/// The time that a jump takes when it is guessed right, and a wrong guess, in questions of a select.
const JUMP: f64 = 1.0;
const WRONG_GUESS: f64 = 32.0;
/// The most questions in one select, and the deepest.
const MOST_QUESTIONS: usize = 63;
const DEEPEST: usize = 12;
/// A whole tree this small is one select, since it then has no jump for later work to wait on.
const ONE_SELECT: usize = 16;

#[derive(Clone, Copy, Default)]
struct Subtree {
    /// As a select, which no question with more than two branches can be part of.
    questions: usize,
    depth: usize,
    /// The mean time per row in the better form.
    time: f64,
}

pub(super) fn choose_selects(graph: &Graph) -> Vec<bool> {
    let mut subtrees = vec![Subtree::default(); graph.steps.len()];
    let mut is_select = vec![false; graph.steps.len()];
    for (id, step) in graph.steps.iter().enumerate() {
        let next = step.next();
        if next.is_empty() {
            continue;
        }
        let below = || next.iter().map(|&next| subtrees[next]);
        let own = if next.len() == 2 { 1 } else { MOST_QUESTIONS + 1 };
        let questions = below().fold(own, |sum, subtree| subtree.questions.saturating_add(sum));
        let depth = 1 + below().fold(0, |deepest, subtree| subtree.depth.max(deepest));

        let shares = graph.shares(id);
        let likeliest = shares.iter().copied().fold(0.0, f64::max);
        let onwards: f64 = below().zip(shares).map(|(subtree, share)| subtree.time * share).sum();
        let with_jump = JUMP + WRONG_GUESS * (1.0 - likeliest) + onwards;

        let is_quicker =
            questions as f64 <= with_jump || id == graph.root && questions <= ONE_SELECT;
        is_select[id] = questions <= MOST_QUESTIONS && depth <= DEEPEST && is_quicker;
        let time = if is_select[id] { questions as f64 } else { with_jump };
        subtrees[id] = Subtree { questions, depth, time };
    }
    is_select
}
