//! What the functions being written can see of a row, and the helpers that they call.

use std::cell::RefCell;
use std::collections::BTreeSet;

use super::names::Names;
use super::text::{float_literal, float_type, put};
use super::{derived, integers};
use crate::codegen::ir::graph::Graph;
use crate::codegen::ir::lower::{Lowered, Possible, lower};
use crate::data::{ColumnId, Kind, Schema};
use crate::model::{Missing, Model};
use crate::plan::Form;
use crate::support::Float;

/// About how many keys can be made in the time that they save in each further tree.
const KEYS_PER_TREE: usize = 2;
/// LLVM would join the functions of a wider split into one, and take minutes over it.
const MOST_INLINED_BRANCHES: u32 = 256;

/// How a row is passed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum View {
    Fields,
    /// As an array of floats, in which any cell can be missing.
    Row,
}

/// What the whole module shares.
pub(super) struct Module<'a> {
    pub model: &'a Model,
    pub schema: &'a Schema,
    pub names: Names,
    pub form: Form,
    /// For each column, whether a split reads it, directly or through a formula.
    pub is_read: Vec<bool>,
    /// Whether trees compare numbers by their keys.
    pub orders_numbers: bool,
    /// The attribute of a tree's private functions.
    pub inline: &'static str,
    helpers: RefCell<BTreeSet<&'static str>>,
}

impl<'a> Module<'a> {
    pub fn new(model: &'a Model, names: Names) -> Self {
        let schema = &*model.schema;
        let (mut is_read, mut widest) = (vec![false; schema.columns.len()], 0);
        for node in model.predictor.trees().flat_map(|tree| tree.nodes()) {
            let Some(split) = &node.split else { continue };
            is_read[split.column] = true;
            widest = split.branches.max(widest);
            if let Missing::Surrogates { ranked, .. } = &split.missing {
                ranked.iter().for_each(|surrogate| is_read[surrogate.column] = true);
            }
        }
        derived::mark_operands(schema, &mut is_read);
        let usual =
            if model.predictor.only_tree().is_some() { Form::Branches } else { Form::Selects };
        let form = model.emit.form.unwrap_or(usual);
        let helpers = RefCell::default();
        let inline = if widest <= MOST_INLINED_BRANCHES { "#[inline]" } else { "#[inline(never)]" };
        let mut module =
            Self { model, schema, names, form, is_read, orders_numbers: false, inline, helpers };
        let numbers = (0..schema.columns.len()).filter(|&id| module.is_ordered_number(id)).count();
        let worth_ordering = 1..=KEYS_PER_TREE * (model.predictor.members.len() - 1);
        module.orders_numbers = worth_ordering.contains(&numbers);
        module
    }

    /// Whether a column is in `Numbers`, if the module has that.
    pub fn is_ordered_number(&self, id: ColumnId) -> bool {
        let column = &self.schema.columns[id];
        self.is_read[id] && column.kind == Kind::Number && column.formula.is_none()
    }

    pub fn float_bytes(&self) -> usize {
        if self.float() == Float::F32 { size_of::<f32>() } else { size_of::<f64>() }
    }

    pub fn float(&self) -> Float {
        self.schema.float
    }

    pub fn float_type(&self) -> &'static str {
        float_type(self.float())
    }

    pub fn literal(&self, value: f64) -> String {
        float_literal(self.float(), value)
    }

    pub fn row_type(&self) -> String {
        format!("[{}; {}]", self.float_type(), self.schema.inputs().len())
    }

    /// The type that `predict` returns.
    pub fn answer_type(&self) -> &'static str {
        if self.names.class.is_some() { "Class" } else { self.float_type() }
    }

    pub fn probabilities_type(&self) -> String {
        format!("[{}; {}]", self.float_type(), self.schema.width())
    }

    pub fn reads_derived(&self) -> bool {
        self.is_read[self.schema.inputs().len()..].contains(&true)
    }

    /// Adds an item to the end of the module, once. In it, `$F` stands for the float type.
    pub fn need(&self, helper: &'static str) {
        self.helpers.borrow_mut().insert(helper);
    }

    pub fn write_helpers(&self, out: &mut String) {
        for helper in self.helpers.borrow().iter() {
            put!(out, "{}", helper.replace("$F", self.float_type()));
        }
    }
}

pub(super) struct Scope<'a> {
    pub module: &'a Module<'a>,
    pub view: View,
    columns: Vec<Possible>,
}

impl<'a> Scope<'a> {
    pub fn new(module: &'a Module<'a>, view: View) -> Self {
        let mut scope = Self { module, view, columns: Vec::new() };
        scope.columns = (0..module.schema.columns.len()).map(|id| scope.possible(id)).collect();
        scope
    }

    fn possible(&self, column: ColumnId) -> Possible {
        let kind = &self.module.schema.columns[column].kind;
        let typed = self.field_kind(column);
        let (least, greatest) = match typed {
            Some(&Kind::Integer(integer)) => integers::extremes(integer, self.module.float()),
            _ => (f64::NEG_INFINITY, f64::INFINITY),
        };
        Possible {
            least,
            greatest,
            levels: kind.level_count().map(|count| (0..count as u32).collect()),
            gap: !matches!(typed, Some(Kind::Integer(_) | Kind::Bool)),
        }
    }

    pub fn lower(&self, graph: Graph, form: Form) -> Lowered {
        lower(graph, &self.columns, form)
    }

    /// The kind of a column that is a field of `Features` here. Any other is a float.
    pub fn field_kind(&self, column: ColumnId) -> Option<&'a Kind> {
        let column = &self.module.schema.columns[column];
        (self.view == View::Fields && column.formula.is_none()).then_some(&column.kind)
    }

    /// The expression that reads a column.
    pub fn place(&self, column: ColumnId) -> String {
        let field = &self.module.names.fields[column];
        match self.view {
            _ if column >= self.module.schema.inputs().len() => format!("derived.{field}"),
            View::Fields => format!("x.{field}"),
            View::Row => format!("x[{column}]"),
        }
    }

    /// The name, in this view, of a function that both views have.
    pub fn name(&self, name: &str) -> String {
        if self.view == View::Row { format!("{name}_row") } else { name.to_owned() }
    }

    pub fn input(&self) -> String {
        match self.view {
            View::Fields => "x: &Features".to_owned(),
            View::Row => format!("x: &{}", self.module.row_type()),
        }
    }

    /// The parameters of a private function that reads the row.
    pub fn parameters(&self) -> String {
        self.prepared().fold(self.input(), |list, (name, type_name, _)| {
            format!("{list}, {name}: &{type_name}")
        })
    }

    pub fn arguments(&self) -> String {
        self.prepared().fold("x".to_owned(), |list, (name, ..)| format!("{list}, {name}"))
    }

    /// What is made from the row before any tree reads it: a variable, its type and its maker.
    fn prepared(&self) -> impl Iterator<Item = (&str, &str, &str)> {
        let derived = self.module.reads_derived().then_some(("derived", "Derived", "derive"));
        derived
            .into_iter()
            .chain(self.module.orders_numbers.then_some(("numbers", "Numbers", "order")))
    }

    pub fn call(&self, name: &str) -> String {
        format!("{}({})", self.name(name), self.arguments())
    }

    /// Writes a private function of the row. `body` is whole lines, indented once.
    pub fn private(&self, out: &mut String, name: &str, returns: &str, body: &str) {
        let (name, parameters) = (self.name(name), self.parameters());
        let inline = self.module.inline;
        put!(out, "{inline}\nconst fn {name}({parameters}) -> {returns} {{\n{body}}}\n");
    }

    pub fn public(&self, out: &mut String, item: Entry, returns: &str, body: &str) {
        let bind = |(name, _, maker)| format!("    let {name} = &{}(x);\n", self.name(maker));
        self.public_as_is(
            out,
            item,
            returns,
            &(self.prepared().map(bind).collect::<String>() + body),
        );
    }

    /// As [`Self::public`], for a body that only calls another public function.
    pub fn public_as_is(&self, out: &mut String, item: Entry, returns: &str, body: &str) {
        match self.view {
            View::Fields => put!(out, "/// {}", item.doc),
            View::Row => put!(
                out,
                "/// As [`{}`], for a row in the order of [`Features::NAMES`].\n///\n\
                 /// A category is its `index()`, a `bool` is 0 or 1, and NaN is missing.",
                item.name
            ),
        }
        let (name, input) = (self.name(item.name), self.input());
        put!(
            out,
            "#[inline]\n#[must_use]\npub const fn {name}({input}) -> {returns} {{\n{body}}}\n"
        );
    }
}

/// A public function of one row.
#[derive(Clone, Copy)]
pub(super) struct Entry {
    pub name: &'static str,
    doc: &'static str,
}

impl Entry {
    pub const PREDICT: Self = Self { name: "predict", doc: "The model's answer." };
    pub const PROBA: Self = Self {
        name: "predict_proba",
        doc: "Each class's probability, in the order of [`Class::ALL`].",
    };
    pub const PROBA_U8: Self = Self {
        name: "predict_proba_u8",
        doc: "Each class's probability in 255ths, to the nearest.",
    };
    pub const LEAF: Self = Self {
        name: "leaf",
        doc: "The number, from 0, of the leaf that the row reaches.\n///\n\
              /// If a gap spreads the row over several, this is the one with the greatest share.",
    };
}
