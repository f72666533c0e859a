//! Derived columns, computed from the inputs as [`Term::value`] computes them: in floats, or in
//! integers where those give the same results.

use super::header::cast;
use super::scope::Scope;
use super::text::{Type, comment_text};
use crate::codegen::ir::{Expr, Precedence};
use crate::codegen::text::put;
use crate::expr::{Binary, Term, Unary};

/// Operands that nest deeper than this become variables. C99 promises 63 nested parentheses.
const DEEPEST: usize = 12;

/// Adds the struct of derived columns and the function that fills it, if the model reads any.
pub(super) fn write(scope: &Scope) {
    let header = scope.header;
    let number = scope.inputs.derived_integer.map_or(header.float, Type::Integer);
    let mut formulas =
        Formulas { scope, number, statements: "(void)x;\n".to_owned(), variables: 0 };
    let mut fields = String::new();
    for (id, formula) in scope.inputs.derived() {
        let (field, value) = (&header.names.fields[id], formulas.term(formula, 0));
        put!(formulas.statements, "derived->{field} = {value};");
        put!(
            fields,
            "    {} {field}; /* {} */",
            number.name(),
            comment_text(&header.schema.columns[id].name)
        );
    }
    if fields.is_empty() {
        return;
    }
    let (name, function) = (scope.name("derived"), scope.name("derive"));
    put!(header.definitions.borrow_mut(), "typedef struct {{\n{fields}}} {name};\n");
    let signature = format!("TREESPEC_INLINE void {function}({}, {name} *derived)", scope.input());
    header.define(&signature, &formulas.statements);
}

struct Formulas<'a> {
    scope: &'a Scope<'a>,
    /// The type of every value.
    number: Type,
    statements: String,
    variables: usize,
}

impl Formulas<'_> {
    fn term(&mut self, term: &Term, depth: usize) -> Expr {
        let (header, number) = (self.scope.header, self.number);
        if depth == DEEPEST {
            let value = self.term(term, 0);
            self.variables += 1;
            put!(self.statements, "{} part_{} = {value};", number.name(), self.variables);
            return Expr::atom(format!("part_{}", self.variables));
        }
        match term {
            &Term::Variable(id) if id < header.schema.inputs().len() => self.scope.cell(id, number),
            &Term::Variable(id) => self.scope.place(id),
            &Term::Constant(value) if self.is_whole() => {
                cast(number.name(), &header.constant(number, value))
            }
            &Term::Constant(value) => header.constant(number, value),
            Term::Unary(operator, a) => {
                let a = self.term(a, depth + 1);
                self.unary(*operator, a)
            }
            Term::Binary(operator, a, b) => {
                let (a, b) = (self.term(a, depth + 1), self.term(b, depth + 1));
                self.binary(*operator, a, b)
            }
            Term::OneOf(a, choices) => {
                // The last item is never read. It is there because an array cannot be empty.
                let items = choices.iter().chain([&0.0]).map(|&choice| number.literal(choice));
                let table = header.table("choices", number.name(), None, items);
                let a = self.term(a, depth + 1);
                header.call("one_of", number, format!("{a}, {table}, {}", choices.len()))
            }
        }
    }

    fn is_whole(&self) -> bool {
        matches!(self.number, Type::Integer(_))
    }

    fn unary(&self, operator: Unary, a: Expr) -> Expr {
        let (header, number) = (self.scope.header, self.number);
        match operator {
            Unary::Negate => a.prefixed("-"),
            Unary::Abs => header.call("abs", number, a),
            Unary::Log2 => cast(number.name(), &header.call("log2", number, cast("double", &a))),
            Unary::Not => header.call("equal", number, format!("{a}, 0")),
            Unary::IsMissing => header.call("is_missing", number, a),
        }
    }

    fn binary(&self, operator: Binary, a: Expr, b: Expr) -> Expr {
        let (header, number) = (self.scope.header, self.number);
        // A compiler may turn a division into a product, so both are kept apart from sums.
        let product = |sign| match a.infix(sign, Precedence::Product, &b) {
            exact if self.is_whole() => exact,
            inexact => header.call("rounded", number, inexact),
        };
        let helper = match operator {
            Binary::Add => return a.infix("+", Precedence::Sum, &b),
            Binary::Subtract => return a.infix("-", Precedence::Sum, &b),
            Binary::Multiply => return product("*"),
            Binary::Divide => return product("/"),
            Binary::Greater => return self.binary(Binary::Less, b, a),
            Binary::AtLeast => return self.binary(Binary::AtMost, b, a),
            Binary::Remainder if self.is_whole() => "modulo",
            Binary::Remainder => "remainder",
            Binary::Min => "min",
            Binary::Max => "max",
            Binary::Less => "less",
            Binary::AtMost => "at_most",
            Binary::Equal => "equal",
            Binary::NotEqual => "unequal",
            Binary::And => "and",
            Binary::Or => "or",
        };
        header.call(helper, number, format!("{a}, {b}"))
    }
}
