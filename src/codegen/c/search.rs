//! A graph of questions as a function that returns the answer which a row reaches.

use super::scope::Scope;
use super::table::TableWalk;
use super::text::{Type, comment_text};
use crate::codegen::ir::Packed;
use crate::codegen::ir::graph::{Graph, Question, Step, StepId, UNSETTLED};
use crate::codegen::ir::lower::{Limits, Lowered};
use crate::codegen::text::{indented, put};
use crate::plan::Form;

/// C99 promises 127 nested blocks, of which an `if` takes two, and 1,023 cases in a `switch`.
const LIMITS: Limits = Limits { steps: 512, depth: 24, levels_in_arms: 64 };

/// What a function returns for a row that a missing value spreads over several leaves.
pub(super) const SPREAD: &str = "UINT32_MAX";

/// What each of a graph's answers stands for.
#[derive(Clone, Copy)]
pub(super) enum Answers<'a> {
    /// The indexes of classes.
    Classes(&'a [f64]),
    /// Other whole numbers.
    Indexes(&'a [f64]),
    Floats(&'a [f64]),
}

/// Adds the function `name`. A row that the graph leaves unsettled gets the result of the function
/// `spread`, or else [`SPREAD`].
pub(super) fn write(
    scope: &Scope,
    name: &str,
    graph: &Graph,
    answers: Answers,
    spread: Option<&str>,
) {
    let header = scope.header;
    let spread = spread.filter(|_| graph.can_be_unsettled());
    let is_whole = !matches!(answers, Answers::Floats(_));
    if header.form == Form::Branches || is_whole && spread.is_none() {
        return write_steps(scope, name, graph, answers, spread);
    }

    // The other forms can end only in whole numbers, so a second function takes it from there.
    let finder = format!("{name}_find");
    let (returns, value) = match answers {
        Answers::Floats(values) => {
            let positions: Vec<_> = (0..values.len()).map(|position| position as f64).collect();
            write_steps(scope, &finder, graph, Answers::Indexes(&positions), None);
            let literals = values.iter().map(|&value| header.float.literal(value));
            (header.float, header.table("values", header.float.name(), None, literals) + "[found]")
        }
        _ => {
            write_steps(scope, &finder, graph, answers, None);
            (Type::INDEX, "found".to_owned())
        }
    };
    scope.private(returns.name(), name, &[], || {
        let spread =
            spread.map(|spread| format!("found == {SPREAD} ? {} : ", scope.call(spread, &[])));
        let found = scope.call(&finder, &[]);
        format!("uint32_t found = {found};\nreturn {}{value};", spread.unwrap_or_default())
    });
}

fn write_steps(scope: &Scope, name: &str, graph: &Graph, answers: Answers, spread: Option<&str>) {
    if let (Form::Table, Answers::Classes(values) | Answers::Indexes(values)) =
        (scope.header.form, answers)
        && !graph.can_be_unsettled()
    {
        let packed = Packed::of_graph(&scope.inputs, graph, |answer| values[answer] as u32);
        let table = TableWalk::write(scope, packed, name);
        return scope.private("uint32_t", name, &[], || {
            format!("{}return {};", table.cells(), table.walk("0"))
        });
    }
    let lowered = Lowered::new(graph, scope.header.form, &LIMITS);
    let returns = if let Answers::Floats(_) = answers { scope.header.float } else { Type::INDEX };
    let steps = Steps { scope, lowered: &lowered, name, answers, spread };
    let (root, references) = (lowered.graph.root, lowered.graph.references());
    // Every step comes after those that it leads to, which is the order that C needs.
    for id in (0..root).filter(|&id| lowered.is_function[id] && references[id] > 0) {
        scope.private(returns.name(), &steps.part_name(id), &[], || steps.statements(id));
    }
    scope.private(returns.name(), name, &[], || steps.statements(root));
}

struct Steps<'a> {
    scope: &'a Scope<'a>,
    lowered: &'a Lowered,
    name: &'a str,
    answers: Answers<'a>,
    spread: Option<&'a str>,
}

impl Steps<'_> {
    fn part_name(&self, id: StepId) -> String {
        format!("{}_part_{id}", self.name)
    }

    fn answer(&self, answer: u32) -> String {
        let header = self.scope.header;
        match (answer, self.answers, self.spread) {
            (UNSETTLED, _, Some(spread)) => self.scope.call(spread, &[]).to_string(),
            (UNSETTLED, _, None) => SPREAD.to_owned(),
            (_, Answers::Classes(values), _) => header.class(values[answer as usize] as usize),
            (_, Answers::Indexes(values), _) => Type::INDEX.literal(values[answer as usize]),
            (_, Answers::Floats(values), _) => header.float.literal(values[answer as usize]),
        }
    }

    /// The statements for a step, or a call if it is a function of its own.
    fn child(&self, id: StepId) -> String {
        match self.lowered.is_function[id] {
            true => format!("return {};\n", self.scope.call(&self.part_name(id), &[])),
            false => self.statements(id),
        }
    }

    /// Statements that always return. This recurses no deeper than a function nests.
    fn statements(&self, id: StepId) -> String {
        match &self.lowered.graph.steps[id] {
            Step::Answer(answer) => format!("return {};\n", self.answer(*answer)),
            _ if self.lowered.is_select[id] => format!("return {};\n", self.select(id)),
            Step::Ask(Question::Levels { column, arms }, next) if arms.len() > 1 => {
                let mut code = format!("switch ({}) {{\n", self.scope.level(*column));
                for (arm, &next) in arms.iter().zip(next) {
                    for &level in arm {
                        put!(code, "case {}:", self.scope.level_constant(*column, level));
                    }
                    code += &indented(&self.child(next));
                }
                format!("{code}default:\n{}}}\n", indented(&self.child(next[arms.len()])))
            }
            Step::Ask(question, next) => {
                let (condition, remark) = (self.scope.condition(question), self.remark(question));
                let taken = indented(&self.child(next[0]));
                format!("if ({condition}) {{{remark}\n{taken}}}\n{}", self.child(next[1]))
            }
        }
    }

    /// In an array, a column has only a number, so a comment names it.
    fn remark(&self, question: &Question) -> String {
        match question {
            Question::Compare(comparison) if self.scope.is_row() => {
                let name = &self.scope.header.schema.columns[comparison.column].name;
                format!(" /* {} */", comment_text(name))
            }
            _ => String::new(),
        }
    }

    fn select(&self, id: StepId) -> String {
        let steps = &self.lowered.graph.steps;
        match &steps[id] {
            Step::Answer(answer) => self.answer(*answer),
            Step::Ask(question, next) => {
                let are_answers = next.iter().all(|&next| matches!(steps[next], Step::Answer(_)));
                let space = if are_answers { " " } else { "\n" };
                let (a, b) = (self.select(next[0]), self.select(next[1]));
                let arguments = format!("{},{space}{a},{space}{b}", self.scope.condition(question));
                self.scope
                    .header
                    .call("pick", Type::INDEX, arguments.replace('\n', "\n    "))
                    .to_string()
            }
        }
    }
}
