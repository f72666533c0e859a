//! Derived columns, computed from the inputs as [`Term::value`] computes them.

use super::questions::LEVEL;
use super::scope::{Scope, View};
use super::text::{code_span, float_array, put};
use crate::data::{ColumnId, Kind, Schema};
use crate::expr::{Binary, Term, Unary};

/// Operands that nest deeper than this become variables.
const DEEPEST: usize = 12;

const TRUTH: &str = "\
/// Whether something `holds` of `a` and `b`, as 0 or 1. A gap in either gives a gap.
#[inline]
const fn truth(holds: bool, a: $F, b: $F) -> $F {
    if a.is_nan() || b.is_nan() { $F::NAN } else { holds as u8 as $F }
}
";

const CELL: &str = "\
/// A level's index as a cell.
#[inline]
const fn cell(level: Option<usize>) -> $F {
    match level { Some(index) => index as $F, None => $F::NAN }
}
";

const ONE_OF: &str = "\
#[inline]
const fn one_of(a: $F, choices: &[$F]) -> $F {
    let mut at = 0;
    while at < choices.len() && choices[at] != a {
        at += 1;
    }
    truth(at < choices.len(), a, a)
}
";

const IS_MISSING: &str = "\
#[inline]
const fn is_missing(a: $F) -> $F {
    a.is_nan() as u8 as $F
}
";

/// The name and the text of a function of two floats.
macro_rules! operator {
    ($name:literal, $body:literal) => {
        Spelling::Call(
            $name,
            concat!("#[inline]\nconst fn ", $name, "(a: $F, b: $F) -> $F {\n    ", $body, "\n}\n"),
        )
    };
}

enum Spelling {
    Sign(&'static str),
    Call(&'static str, &'static str),
}

fn spelling(operator: Binary) -> Spelling {
    match operator {
        Binary::Add => Spelling::Sign("+"),
        Binary::Subtract => Spelling::Sign("-"),
        Binary::Multiply => Spelling::Sign("*"),
        Binary::Divide => Spelling::Sign("/"),
        Binary::Remainder => operator!(
            "remainder",
            "let r = a % b;\n    if r != 0.0 && (r < 0.0) != (b < 0.0) { r + b } else { r }"
        ),
        Binary::Min => operator!("min", "if b < a || b.is_nan() { b } else { a }"),
        Binary::Max => operator!("max", "if b > a || b.is_nan() { b } else { a }"),
        Binary::Less => operator!("less", "truth(a < b, a, b)"),
        Binary::AtMost => operator!("at_most", "truth(a <= b, a, b)"),
        Binary::Greater => operator!("greater", "truth(a > b, a, b)"),
        Binary::AtLeast => operator!("at_least", "truth(a >= b, a, b)"),
        Binary::Equal => operator!("equal", "truth(a == b, a, b)"),
        Binary::NotEqual => operator!("unequal", "truth(a != b, a, b)"),
        Binary::And => {
            operator!("and", "if a == 0.0 || b == 0.0 { 0.0 } else { truth(true, a, b) }")
        }
        Binary::Or => {
            operator!("or", "if a == 1.0 || b == 1.0 { 1.0 } else { truth(false, a, b) }")
        }
    }
}

/// Marks the columns that the marked ones are derived from.
pub(super) fn mark_operands(schema: &Schema, is_read: &mut [bool]) {
    for (id, column) in schema.columns.iter().enumerate().rev() {
        let mut waiting: Vec<_> = column.formula.iter().filter(|_| is_read[id]).collect();
        while let Some(term) = waiting.pop() {
            match term {
                Term::Variable(operand) => is_read[*operand] = true,
                Term::Constant(_) => {}
                Term::Unary(_, operand) | Term::OneOf(operand, _) => waiting.push(operand),
                Term::Binary(_, left, right) => waiting.extend([&**left, &**right]),
            }
        }
    }
}

/// Writes `Derived`, and the function that makes it in each view.
pub(super) fn write(out: &mut String, scopes: &[&Scope]) {
    scopes.iter().for_each(|scope| write_view(out, scope));
}

fn write_view(out: &mut String, scope: &Scope) {
    let module = scope.module;
    if !module.reads_derived() {
        return;
    }
    let (mut fields, mut values) = (String::new(), String::new());
    let mut formulas = Formulas { scope, statements: String::new(), variables: 0 };
    for (id, column) in module.schema.columns.iter().enumerate() {
        let Some(formula) = column.formula.as_ref().filter(|_| module.is_read[id]) else {
            continue;
        };
        let (field, float) = (&module.names.fields[id], module.float_type());
        let value = formulas.term(formula, 0);
        put!(formulas.statements, "    let value_{id}: {float} = {value};");
        put!(fields, "    /// {}\n    {field}: {float},", code_span(&column.name));
        put!(values, "        {field}: value_{id},");
    }
    if scope.view == View::Fields {
        put!(out, "/// The derived columns that the model reads. A condition is 0, 1 or NaN.");
        put!(out, "struct Derived {{\n{fields}}}\n");
    }
    put!(out, "#[inline]\nconst fn {}({}) -> Derived {{", scope.name("derive"), scope.input());
    put!(out, "{}    Derived {{\n{values}    }}\n}}\n", formulas.statements);
}

impl Scope<'_> {
    /// An input as the float that trees and formulas see.
    pub fn cell(&self, column: ColumnId) -> String {
        let (place, float) = (self.place(column), self.module.float_type());
        let levels = self.module.schema.columns[column].kind.level_count();
        match (self.field_kind(column), levels) {
            (Some(Kind::Integer(_)), _) => format!("{place} as {float}"),
            (Some(Kind::Bool), _) => format!("{place} as u8 as {float}"),
            (Some(Kind::Category { .. }), _) => {
                format!(
                    "match {place} {{ Some(level) => level.index() as {float}, None => {float}::NAN }}"
                )
            }
            (None, Some(count)) => {
                self.module.need(CELL);
                self.module.need(LEVEL);
                format!("cell(level({place}, {count}))")
            }
            _ => place,
        }
    }
}

struct Formulas<'a> {
    scope: &'a Scope<'a>,
    statements: String,
    variables: usize,
}

impl Formulas<'_> {
    fn term(&mut self, term: &Term, depth: usize) -> String {
        let module = self.scope.module;
        if depth == DEEPEST {
            let value = self.term(term, 0);
            self.variables += 1;
            put!(
                self.statements,
                "    let part_{}: {} = {value};",
                self.variables,
                module.float_type()
            );
            return format!("part_{}", self.variables);
        }
        let depth = depth + 1;
        match term {
            &Term::Variable(id) if id < module.schema.inputs().len() => self.scope.cell(id),
            &Term::Variable(id) => format!("value_{id}"),
            &Term::Constant(value) => module.literal(value),
            Term::Unary(Unary::Negate, a) => format!("-{}", self.operand(a, depth)),
            Term::Unary(Unary::Not, a) => format!("1.0 - {}", self.operand(a, depth)),
            Term::Unary(Unary::Log2, a) => {
                module.need(include_str!("../../expr/log2.rs"));
                format!("log2(({}) as f64) as {}", self.term(a, depth), module.float_type())
            }
            Term::Unary(Unary::Abs, a) => {
                format!("{}::abs({})", module.float_type(), self.term(a, depth))
            }
            Term::Unary(Unary::IsMissing, a) => {
                module.need(IS_MISSING);
                format!("is_missing({})", self.term(a, depth))
            }
            Term::OneOf(a, choices) => {
                module.need(ONE_OF);
                module.need(TRUTH);
                let choices = float_array(module.float(), choices);
                format!("one_of({}, &{choices})", self.term(a, depth))
            }
            Term::Binary(operator, a, b) => match spelling(*operator) {
                Spelling::Sign(sign) => {
                    format!("{} {sign} {}", self.operand(a, depth), self.operand(b, depth))
                }
                Spelling::Call(name, helper) => {
                    module.need(helper);
                    module.need(TRUTH);
                    format!("{name}({}, {})", self.term(a, depth), self.term(b, depth))
                }
            },
        }
    }

    /// A term that can stand beside a sign.
    fn operand(&mut self, term: &Term, depth: usize) -> String {
        let code = self.term(term, depth);
        let is_atom = !code.contains([' ', '-']);
        let is_call = match term {
            Term::Binary(operator, ..) => matches!(spelling(*operator), Spelling::Call(..)),
            _ => matches!(term, Term::OneOf(..) | Term::Unary(Unary::Abs | Unary::IsMissing, _)),
        };
        if is_atom || is_call { code } else { format!("({code})") }
    }
}
