//! How the functions being written receive a row, and how they read its columns.

use std::cell::Cell;

use super::header::{Header, cast};
use super::interface::{Function, answer_type};
use super::text::Type;
use crate::codegen::ir::{Expr, Inputs, Storage, View};
use crate::data::ColumnId;

/// A compiler would inline the trees of a larger model into one function, and take long over it.
const MOST_INLINED_NODES: usize = 4_096;

pub(super) struct Scope<'a> {
    pub header: &'a Header<'a>,
    pub inputs: Inputs<'a>,
    /// Whether the functions take `derived` beside the row `x`.
    has_derived: bool,
    storage_class: &'static str,
    used: Cell<Used>,
}

/// Which parameters the body that is being written has used. Compilers warn of the others.
#[derive(Clone, Copy, Default)]
struct Used {
    row: bool,
    derived: bool,
}

impl<'a> Scope<'a> {
    pub fn new(header: &'a Header<'a>, view: View) -> Self {
        let predictor = &header.model.predictor;
        let inputs = Inputs::new(header.schema, predictor, view);
        let has_derived = inputs.derived().next().is_some();
        let storage_class = match predictor.node_count() {
            ..=MOST_INLINED_NODES => "TREESPEC_INLINE",
            _ => "TREESPEC_OUT_OF_LINE",
        };
        Self { header, inputs, has_derived, storage_class, used: Cell::default() }
    }

    pub fn is_row(&self) -> bool {
        self.inputs.view == View::Row
    }

    /// The expression that reads a column, in the type of its [`Storage`].
    pub fn place(&self, column: ColumnId) -> Expr {
        let (header, used) = (self.header, self.used.get());
        let field = &header.names.fields[column];
        if column >= header.schema.inputs().len() {
            self.used.set(Used { derived: true, ..used });
            return Expr::atom(format!("derived->{field}"));
        }
        self.used.set(Used { row: true, ..used });
        let place = if self.is_row() { format!("x[{column}]") } else { format!("x->{field}") };
        header.schema.markers(column).into_iter().fold(Expr::atom(place), |number, marker| {
            let marker = header.constant(header.float, marker);
            header.call("unless_marker", header.float, format!("{number}, {marker}"))
        })
    }

    /// The index of a column's level, as an integer that is negative if it is missing.
    pub fn level(&self, column: ColumnId) -> Expr {
        let count = self.header.schema.columns[column].kind.level_count().unwrap_or(0);
        match (self.inputs.storage(column), self.place(column)) {
            (Storage::Float, cell) => {
                let helper =
                    self.header.schema.catch_all(column).map_or("level", |_| "level_or_last");
                self.header.call(helper, self.header.float, format!("{cell}, {count}"))
            }
            (_, place) => place,
        }
    }

    /// An input as the `number` that formulas see.
    pub fn cell(&self, column: ColumnId, number: Type) -> Expr {
        let has_levels = self.header.schema.columns[column].kind.level_count().is_some();
        match self.inputs.storage(column) {
            Storage::Label | Storage::Float if has_levels => {
                self.header.call("level_cell", number, self.level(column))
            }
            Storage::Float => self.place(column),
            _ => cast(number.name(), &self.place(column)),
        }
    }

    /// The full name, in this view, of an item that both views have.
    pub fn name(&self, item: &str) -> String {
        self.header.name(&if self.is_row() { format!("row_{item}") } else { item.to_owned() })
    }

    /// The parameter that holds the row.
    pub fn input(&self) -> String {
        match self.inputs.view {
            View::Fields => format!("const {} *x", self.header.name("Features")),
            View::Row => format!("const {} *x", self.header.float.name()),
        }
    }

    /// A call of a private function, with `more` arguments after the row.
    pub fn call(&self, name: &str, more: &[&str]) -> Expr {
        self.used.set(Used { row: true, derived: true });
        let row: &[_] = if self.has_derived { &["x", "derived"] } else { &["x"] };
        Expr::atom(format!("{}({})", self.name(name), [row, more].concat().join(", ")))
    }

    /// Adds a private function, with `more` parameters after the row.
    pub fn private(&self, returns: &str, name: &str, more: &[&str], body: impl FnOnce() -> String) {
        let derived = self.has_derived.then(|| format!("const {} *derived", self.name("derived")));
        let more = more.iter().map(|&parameter| parameter.to_owned());
        let parameters: Vec<_> = [self.input()].into_iter().chain(derived).chain(more).collect();
        let (storage_class, name) = (self.storage_class, self.name(name));
        let signature = format!("{storage_class} {returns} {name}({})", parameters.join(", "));
        self.header.define(&signature, &self.using_parameters(body));
    }

    /// Adds a public function, which first computes the derived columns.
    pub fn public(&self, function: Function, body: impl FnOnce() -> String) {
        let derive = self.has_derived.then(|| {
            format!("{} derived[1];\n{}(x, derived);\n", self.name("derived"), self.name("derive"))
        });
        self.public_as_is(function, &(derive.unwrap_or_default() + &self.using_parameters(body)));
    }

    pub fn public_as_is(&self, function: Function, body: &str) {
        let (comment, signature) = function.describe(self.header, self.inputs.view, &self.input());
        self.header.publish(&comment, &signature, body);
    }

    /// The statement that ends `predict` with a class's index or a number.
    pub fn return_answer(&self, answer: &Expr) -> String {
        match self.header.schema.classes() {
            Some(_) => {
                format!("return {};\n", cast(&answer_type(self.header, self.inputs.view), answer))
            }
            None => format!("return {answer};\n"),
        }
    }

    fn using_parameters(&self, body: impl FnOnce() -> String) -> String {
        let outer = self.used.take();
        let body = body();
        let used = self.used.replace(outer);
        let row = if used.row { "" } else { "(void)x;\n" };
        let derived = if used.derived || !self.has_derived { "" } else { "(void)derived;\n" };
        format!("{row}{derived}{body}")
    }
}
