//! Derived columns, computed from the inputs as [`Term::value`] computes them: in floats, or in
//! integers where those give the same results.

use super::scope::{Scope, using};
use super::text::{code_span, put};
use crate::codegen::ir::{Expr, Precedence, Storage};
use crate::expr::{Binary, Term, Unary};

/// Operands that nest deeper than this become variables.
const DEEPEST: usize = 12;

/// The trainer's own source, so that both give the same bits.
const LOG2: &str = include_str!("../../expr/log2.rs");

const REMAINDER: &str =
    "let r = a % b;\n    if r != 0.0 && (r < 0.0) != (b < 0.0) { r + b } else { r }";
/// The divisor is always positive. The test only removes the panic.
const WHOLE_REMAINDER: &str = "if b > 0 { a.rem_euclid(b) } else { 0 }";

/// Writes the struct of derived columns and the function that makes it.
pub(super) fn write(out: &mut String, scope: &Scope) {
    let module = scope.module;
    if !module.reads_derived() {
        return;
    }
    let integer = scope.inputs.derived_integer.map(|integer| integer.spelling());
    let number = integer.clone().unwrap_or_else(|| module.float_type().to_owned());
    let mut formulas = Formulas {
        scope,
        is_whole: integer.is_some(),
        number,
        statements: String::new(),
        variables: 0,
    };
    let (mut fields, mut values) = (String::new(), String::new());
    for (id, formula) in scope.inputs.derived() {
        let (field, value) = (&module.names.fields[id], formulas.term(formula, 0));
        put!(formulas.statements, "    let value_{id}: {} = {value};", formulas.number);
        put!(fields, "    /// {}", code_span(&module.schema.columns[id].name));
        put!(fields, "    {field}: {},", formulas.number);
        put!(values, "        {field}: value_{id},");
    }
    let (name, missing) = (scope.derived_type(), formulas.missing());
    // The row's view always has floats, so it alone writes their struct.
    if scope.is_row() || formulas.is_whole {
        put!(
            out,
            "/// The derived columns that the model reads. A condition is 0, 1 or `{missing}`."
        );
        put!(out, "#[derive(PartialEq)]\nstruct {name} {{\n{fields}}}\n");
    }
    module.keep(&scope.name("derive"));
    let body = using(&["x"], &format!("{}    {name} {{\n{values}    }}\n", formulas.statements));
    put!(
        out,
        "#[inline]\nconst fn {}({}) -> {name} {{\n{body}}}\n",
        scope.name("derive"),
        scope.input()
    );
}

struct Formulas<'a> {
    scope: &'a Scope<'a>,
    is_whole: bool,
    /// The type of every value.
    number: String,
    statements: String,
    variables: usize,
}

impl Formulas<'_> {
    fn term(&mut self, term: &Term, depth: usize) -> Expr {
        if depth == DEEPEST {
            let value = self.term(term, 0);
            self.variables += 1;
            put!(self.statements, "    let part_{}: {} = {value};", self.variables, self.number);
            return Expr::atom(format!("part_{}", self.variables));
        }
        match term {
            &Term::Variable(id) if id < self.scope.module.schema.inputs().len() => self.input(id),
            &Term::Variable(id) => Expr::atom(format!("value_{id}")),
            &Term::Constant(value) => self.constant(value),
            Term::Unary(operator, a) => {
                let a = self.term(a, depth + 1);
                self.unary(*operator, a)
            }
            Term::Binary(operator, a, b) => {
                let (a, b) = (self.term(a, depth + 1), self.term(b, depth + 1));
                self.binary(*operator, a, b)
            }
            Term::OneOf(a, choices) => {
                let choices: Vec<_> =
                    choices.iter().map(|&it| self.constant(it).to_string()).collect();
                let body = format!(
                    "let mut at = 0;\n    while at < choices.len() && choices[at] != a {{\n        \
                     at += 1;\n    }}\n    {}",
                    self.truth("at < choices.len()", "a")
                );
                let name =
                    self.helper("one_of", &format!("a: {0}, choices: &[{0}]", self.number), &body);
                Expr::atom(format!(
                    "{name}({}, &[{}])",
                    self.term(a, depth + 1),
                    choices.join(", ")
                ))
            }
        }
    }

    fn input(&self, id: usize) -> Expr {
        match self.scope.inputs.storage(id) {
            _ if !self.is_whole => self.scope.cell(id),
            Storage::Label => self.scope.index_or(id, &self.number, &self.missing()),
            _ => {
                Expr::new(Precedence::Loose, format!("{} as {}", self.scope.place(id), self.number))
            }
        }
    }

    fn constant(&self, value: f64) -> Expr {
        let text = if self.is_whole {
            (value as i64).to_string()
        } else {
            self.scope.module.literal(value)
        };
        Expr::number(value, text)
    }

    fn missing(&self) -> String {
        format!("{}::{}", self.number, if self.is_whole { "MIN" } else { "NAN" })
    }

    fn is_missing(&self, variable: &str) -> String {
        if self.is_whole {
            format!("{variable} == {}", self.missing())
        } else {
            format!("{variable}.is_nan()")
        }
    }

    fn unary(&self, operator: Unary, a: Expr) -> Expr {
        let number = &self.number;
        let call = |name, body: &str| {
            Expr::atom(format!("{}({a})", self.helper(name, &format!("a: {number}"), body)))
        };
        match operator {
            Unary::Negate => a.prefixed("-"),
            Unary::Log2 => {
                self.scope.module.need(LOG2);
                Expr::new(
                    Precedence::Loose,
                    format!("log2({} as f64) as {number}", a.tighter_than(Precedence::Product)),
                )
            }
            Unary::Abs => Expr::atom(format!("{number}::abs({a})")),
            Unary::Not if self.is_whole => self.binary(Binary::Equal, a, self.constant(0.0)),
            Unary::Not => self.constant(1.0).infix("-", Precedence::Sum, &a),
            Unary::IsMissing => {
                call("is_missing", &format!("({}) as u8 as {number}", self.is_missing("a")))
            }
        }
    }

    fn binary(&self, operator: Binary, a: Expr, b: Expr) -> Expr {
        let compare = |sign| self.truth(&format!("a {sign} b"), "b");
        let extreme =
            |sign| format!("if b {sign} a || {} {{ b }} else {{ a }}", self.is_missing("b"));
        let logic = |deciding, otherwise| {
            let deciding = self.constant(deciding);
            let otherwise = self.truth(otherwise, "b");
            format!("if a == {deciding} || b == {deciding} {{ {deciding} }} else {{ {otherwise} }}")
        };
        let (name, body) = match operator {
            Binary::Add => return a.infix("+", Precedence::Sum, &b),
            Binary::Subtract => return a.infix("-", Precedence::Sum, &b),
            Binary::Multiply => return a.infix("*", Precedence::Product, &b),
            Binary::Divide => return a.infix("/", Precedence::Product, &b),
            Binary::Remainder if self.is_whole => ("remainder", WHOLE_REMAINDER.to_owned()),
            Binary::Remainder => ("remainder", REMAINDER.to_owned()),
            Binary::Min => ("min", extreme("<")),
            Binary::Max => ("max", extreme(">")),
            Binary::Less => ("less", compare("<")),
            Binary::AtMost => ("at_most", compare("<=")),
            Binary::Greater => ("greater", compare(">")),
            Binary::AtLeast => ("at_least", compare(">=")),
            Binary::Equal => ("equal", compare("==")),
            Binary::NotEqual => ("unequal", compare("!=")),
            Binary::And => ("and", logic(0.0, "true")),
            Binary::Or => ("or", logic(1.0, "false")),
        };
        let name = self.helper(name, &format!("a: {0}, b: {0}", self.number), &body);
        Expr::atom(format!("{name}({a}, {b})"))
    }

    /// Whether something `holds`, as 0 or 1. It is missing if `a` or the `other` variable is.
    fn truth(&self, holds: &str, other: &str) -> String {
        let (number, missing) = (&self.number, self.missing());
        let either = format!("{} || {}", self.is_missing("a"), self.is_missing("b"));
        let body = format!("if {either} {{ {missing} }} else {{ holds as u8 as {number} }}");
        let name = self.helper("truth", &format!("holds: bool, a: {number}, b: {number}"), &body);
        format!("{name}({holds}, a, {other})")
    }

    /// Adds a function to the module, and returns its name.
    fn helper(&self, name: &str, parameters: &str, body: &str) -> String {
        let name = if self.is_whole { format!("whole_{name}") } else { name.to_owned() };
        let number = &self.number;
        self.scope.module.need(&format!(
            "#[inline]\nconst fn {name}({parameters}) -> {number} {{\n    {body}\n}}\n"
        ));
        name
    }
}
