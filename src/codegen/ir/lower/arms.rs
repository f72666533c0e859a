//! Breaks a question that lists many levels in several arms into a chain of smaller questions.

use crate::codegen::ir::graph::{Graph, Question};

/// Each question of the result has one arm, or at most `most_levels` levels in all.
pub(crate) fn bound_arms(graph: &Graph, most_levels: usize) -> Graph {
    graph.rewritten(|copy, question, next| {
        let Question::Levels { column, arms } = question else {
            return copy.ask(question.clone(), next.to_vec());
        };
        let (mut end, mut rest) = (arms.len(), next[arms.len()]);
        while end > 0 {
            let mut listed = 0;
            let fitting = arms[..end].iter().rev().take_while(|arm| {
                listed += arm.len();
                listed <= most_levels
            });
            let start = end - fitting.count().max(1);
            let question = Question::Levels { column: *column, arms: arms[start..end].to_vec() };
            rest = copy.ask(question, [&next[start..end], &[rest]].concat());
            end = start;
        }
        rest
    })
}
