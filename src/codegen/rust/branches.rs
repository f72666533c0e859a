//! A lowered graph as nested `if`, `match` and `pick`.

use std::collections::BTreeMap;

use super::scope::Scope;
use super::text::{indent, put};
use crate::codegen::ir::graph::{Question, Step, StepId};
use crate::codegen::ir::lower::Lowered;

const PICK: &str = "\
/// `if condition { a } else { b }`, without a jump.
#[inline(always)]
const fn pick(condition: bool, a: u32, b: u32) -> u32 {
    b.wrapping_add(a.wrapping_sub(b).wrapping_mul(condition as u32))
}
";

/// How a graph's answers are written.
pub(super) struct Answers<'a> {
    /// `u32` if there are selects.
    pub type_name: &'a str,
    /// An answer's expression, and the comment beside it if that is not empty.
    pub spell: &'a dyn Fn(u32) -> (String, String),
}

pub(super) struct Branches<'a> {
    scope: &'a Scope<'a>,
    lowered: &'a Lowered,
    answers: Answers<'a>,
    /// What the names of the parts start with.
    name: &'a str,
    /// The steps that are functions, in the order that they were first called.
    parts: Vec<StepId>,
    numbers: BTreeMap<StepId, usize>,
    text: String,
}

impl<'a> Branches<'a> {
    pub fn new(
        scope: &'a Scope,
        lowered: &'a Lowered,
        name: &'a str,
        answers: Answers<'a>,
    ) -> Self {
        let (parts, numbers, text) = Default::default();
        Self { scope, lowered, answers, name, parts, numbers, text }
    }

    /// The graph as the last expression of a function.
    pub fn as_result(&mut self) -> String {
        self.lines(self.lowered.graph.root, "", "")
    }

    /// The graph as a statement that binds `variable`.
    pub fn as_binding(&mut self, variable: &str) -> String {
        self.lines(self.lowered.graph.root, &format!("let {variable} = "), ";")
    }

    /// Writes the functions that were cut from the graph.
    pub fn write_parts(mut self, out: &mut String) {
        let mut written = 0;
        while let Some(&id) = self.parts.get(written) {
            written += 1;
            let body = self.lines(id, "", "");
            self.scope.private(out, &self.part_name(written), self.answers.type_name, &body);
        }
    }

    fn part_name(&self, number: usize) -> String {
        format!("{}_part_{number}", self.name)
    }

    fn lines(&mut self, id: StepId, before: &str, after: &str) -> String {
        self.step(id, 1, before, after);
        std::mem::take(&mut self.text)
    }

    fn line(&mut self, depth: usize, code: &str, comment: &str) {
        let margin = indent(depth);
        let code = code.replace('\n', &format!("\n{margin}"));
        put!(self.text, "{margin}{code}{}{comment}", if comment.is_empty() { "" } else { " // " });
    }

    /// Writes a step, or a call if it is a function of its own.
    fn child(&mut self, id: StepId, depth: usize, before: &str, after: &str) {
        if !self.lowered.is_function[id] {
            return self.step(id, depth, before, after);
        }
        let number = *self.numbers.entry(id).or_insert_with(|| {
            self.parts.push(id);
            self.parts.len()
        });
        let call = self.scope.call(&self.part_name(number));
        self.line(depth, &format!("{before}{call}{after}"), "");
    }

    // This recurses no deeper than a function nests.
    fn step(&mut self, id: StepId, depth: usize, before: &str, after: &str) {
        match &self.lowered.graph.steps[id] {
            Step::Answer(answer) => {
                let (code, comment) = (self.answers.spell)(*answer);
                self.line(depth, &format!("{before}{code}{after}"), &comment);
            }
            _ if self.lowered.is_select[id] => self.select(id, depth, before, after),
            Step::Ask(Question::Levels { column, arms }, next) if arms.len() > 1 => {
                self.line(depth, &format!("{before}match {} {{", self.scope.subject(*column)), "");
                let patterns = arms.iter().map(|arm| self.scope.pattern(*column, arm));
                for (pattern, &next) in patterns.chain(["_".to_owned()]).zip(next) {
                    self.child(next, depth + 1, &format!("{pattern} => "), ",");
                }
                self.line(depth, &format!("}}{after}"), "");
            }
            Step::Ask(question, next) => self.branch(question, next, depth, before, after),
        }
    }

    fn branch(
        &mut self,
        question: &Question,
        next: &[StepId],
        depth: usize,
        before: &str,
        after: &str,
    ) {
        let condition = self.scope.condition(question);
        if matches!(question, Question::Ranked { .. }) {
            let inner = condition.to_string().replace('\n', "\n    ");
            self.line(depth, &format!("{before}if {{\n    {inner}\n}} {{"), "");
        } else {
            self.line(depth, &format!("{before}if {condition} {{"), "");
        }
        self.child(next[0], depth + 1, "", "");
        let is_plain = !self.lowered.is_select[next[1]] && !self.lowered.is_function[next[1]];
        match &self.lowered.graph.steps[next[1]] {
            Step::Ask(question, next) if is_plain && next.len() == 2 => {
                self.branch(question, next, depth, "} else ", after);
            }
            _ => {
                self.line(depth, "} else {", "");
                self.child(next[1], depth + 1, "", "");
                self.line(depth, &format!("}}{after}"), "");
            }
        }
    }

    fn select(&mut self, id: StepId, depth: usize, before: &str, after: &str) {
        let steps = &self.lowered.graph.steps;
        let Step::Ask(question, next) = &steps[id] else {
            return self.step(id, depth, before, after);
        };
        self.scope.module.need(PICK);
        let opening = format!("{before}pick({},", self.scope.condition(question));
        if let (Step::Answer(a), Step::Answer(b)) = (&steps[next[0]], &steps[next[1]]) {
            let ((a, about_a), (b, about_b)) = ((self.answers.spell)(*a), (self.answers.spell)(*b));
            let comment = [about_a, about_b].into_iter().filter(|about| !about.is_empty());
            let comment = comment.collect::<Vec<_>>().join("; ");
            return self.line(depth, &format!("{opening} {a}, {b}){after}"), &comment);
        }
        self.line(depth, &opening, "");
        next.iter().for_each(|&next| self.select(next, depth + 1, "", ","));
        self.line(depth, &format!("){after}"), "");
    }
}
