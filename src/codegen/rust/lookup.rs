//! The code that takes a row to one of a graph's answers, in the module's form.

use super::blend::SPREAD;
use super::branches::{Answers, Branches};
use super::scope::Scope;
use super::table::TableWalk;
use super::text::indented;
use crate::codegen::ir::Packed;
use crate::codegen::ir::graph::{Graph, UNSETTLED};
use crate::plan::Form;

pub(super) const AT: &str = "\
/// An entry of a table. The index is always in range: the test only removes the panic.
#[inline]
const fn at<T: Copy, const N: usize>(table: &[T; N], index: u32) -> T {
    table[if (index as usize) < N { index as usize } else { 0 }]
}
";

/// A function's body, and the items that only it uses.
pub(super) struct Body {
    pub lines: String,
    pub items: String,
}

/// One graph, written for the function `name`.
#[derive(Clone, Copy)]
pub(super) struct Search<'a> {
    pub scope: &'a Scope<'a>,
    pub graph: &'a Graph,
    pub name: &'a str,
}

/// What to write for one of a graph's answers.
pub(super) type Spell<'a> = &'a dyn Fn(usize) -> String;

impl Search<'_> {
    /// Branches that end in the values themselves, or in `spread` for a row that needs a blend.
    pub fn values(self, type_name: &str, value: Spell, spread: &str) -> Body {
        let spell = |answer| match answer {
            UNSETTLED => (spread.to_owned(), String::new()),
            _ => (value(answer as usize), String::new()),
        };
        self.branches(Form::Branches, Answers { type_name, spell: &spell }, None)
    }

    /// Code that gives the `number` of the row's answer as a `u32`, or else `SPREAD`. It is a
    /// statement if there is a `variable` to bind.
    pub fn numbers(
        self,
        number: &dyn Fn(usize) -> u32,
        comment: Spell,
        variable: Option<&str>,
    ) -> Body {
        if self.scope.module.form == Form::Table && !self.graph.can_be_unsettled() {
            let packed = Packed::of_graph(&self.scope.inputs, self.graph, number);
            let (walk, mut items) =
                (TableWalk { scope: self.scope, packed: &packed, name: self.name }, String::new());
            walk.write(&mut items);
            let call = walk.walk(&walk.cells(), "0");
            let line =
                variable.map_or(call.clone(), |variable| format!("let {variable} = {call};"));
            return Body { lines: indented(&line), items };
        }
        let spell = |answer| match answer {
            UNSETTLED => (SPREAD.to_owned(), String::new()),
            _ => (number(answer as usize).to_string(), comment(answer as usize)),
        };
        self.branches(self.scope.module.form, Answers { type_name: "u32", spell: &spell }, variable)
    }

    /// The line that gives `value`, unless the variable `found` says that the row is `spread`.
    pub fn unless_spread(self, value: &str, spread: &str) -> String {
        indented(&match self.graph.can_be_unsettled() {
            true => format!("if found == {SPREAD} {{ {spread} }} else {{ {value} }}"),
            false => value.to_owned(),
        })
    }

    /// The entry of a table at an index.
    pub fn entry(self, table: &str, index: &str) -> String {
        self.scope.module.need(AT);
        format!("at({table}, {index})")
    }

    fn branches(self, form: Form, answers: Answers, variable: Option<&str>) -> Body {
        let lowered = self.scope.lower(self.graph, form);
        let mut branches = Branches::new(self.scope, &lowered, self.name, answers);
        let lines = match variable {
            Some(variable) => branches.as_binding(variable),
            None => branches.as_result(),
        };
        let mut items = String::new();
        branches.write_parts(&mut items);
        Body { lines, items }
    }
}
