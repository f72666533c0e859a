//! The header while it is being written: its names, and the items that it holds so far.

use std::cell::RefCell;

use rustc_hash::{FxHashMap, FxHashSet};

use super::text::{Type, initialiser};
use crate::codegen::ir::{Conclusion, Expr, Names, Precedence};
use crate::codegen::text::{indented, put};
use crate::data::Schema;
use crate::model::Model;
use crate::plan::Form;

const HELPERS: &str = include_str!("helpers.h");

pub(super) struct Header<'a> {
    pub model: &'a Model,
    pub schema: &'a Schema,
    pub names: Names,
    pub conclusion: Conclusion,
    pub form: Form,
    /// The type of the model's numbers.
    pub float: Type,
    /// What a caller reads: the types, and the prototypes of the public functions.
    pub declarations: RefCell<String>,
    pub definitions: RefCell<String>,
    defined: RefCell<FxHashSet<String>>,
    /// The name of each table, by its type and contents.
    tables: RefCell<FxHashMap<(String, String), String>>,
}

impl<'a> Header<'a> {
    pub fn new(model: &'a Model, names: Names) -> Self {
        Self {
            model,
            schema: &model.schema,
            names,
            conclusion: Conclusion::of(&model.schema, &model.predictor),
            // Most C runs on small processors, where selects are slower than branches.
            form: model.emit.form.unwrap_or(Form::Branches),
            float: Type::Float(model.schema.float),
            declarations: RefCell::default(),
            definitions: RefCell::default(),
            defined: RefCell::default(),
            tables: RefCell::default(),
        }
    }

    /// The full name of an item. C has one namespace, so every name starts with the model's.
    pub fn name(&self, item: &str) -> String {
        format!("{}_{item}", self.model.emit.name)
    }

    /// The constant of a class's enum.
    pub fn class(&self, index: usize) -> String {
        let names = self.names.class.as_ref().expect("the model has classes");
        self.name(&format!("{}_{}", names.name, names.variants[index]))
    }

    /// Adds a function. `signature` is all that stands before its body.
    pub fn define(&self, signature: &str, body: &str) {
        put!(self.definitions.borrow_mut(), "{signature} {{\n{}}}\n", indented(body));
    }

    /// Adds a public function, and its prototype under a comment.
    pub fn publish(&self, comment: &str, signature: &str, body: &str) {
        let signature = format!("TREESPEC_INLINE {signature}");
        put!(self.declarations.borrow_mut(), "/* {comment} */\n{signature};\n");
        self.define(&signature, body);
    }

    /// Adds a small private function unless it is there already, and returns its full name.
    pub fn once(
        &self,
        returns: &str,
        name: &str,
        parameters: &str,
        body: impl FnOnce() -> String,
    ) -> String {
        let name = self.name(name);
        if self.defined.borrow_mut().insert(name.clone()) {
            self.define(&format!("TREESPEC_INLINE {returns} {name}({parameters})"), &body());
        }
        name
    }

    /// Adds a constant array unless an equal one is there, and returns its full name. Each item is
    /// an `item_type`, or `width` of them.
    pub fn table(
        &self,
        stem: &str,
        item_type: &str,
        width: Option<usize>,
        items: impl IntoIterator<Item = impl ToString>,
    ) -> String {
        let (mut tables, items) = (self.tables.borrow_mut(), initialiser(items));
        let number = tables.len();
        let name = tables.entry((item_type.to_owned(), items)).or_insert_with_key(|(_, items)| {
            let name = self.name(&format!("{stem}_{number}"));
            let inner = width.map(|width| format!("[{width}]")).unwrap_or_default();
            put!(
                self.definitions.borrow_mut(),
                "static const {item_type} {name}[]{inner} = {items};\n"
            );
            name
        });
        name.clone()
    }

    /// A table of `rows`, which are equally long.
    pub fn rows(&self, stem: &str, number: Type, rows: &[Vec<f64>]) -> String {
        self.table(
            stem,
            number.name(),
            Some(rows[0].len()),
            rows.iter().map(|row| number.list(row)),
        )
    }

    /// Adds one of `helpers.h` for a type, after those that it calls, and returns its full name.
    pub fn helper(&self, name: &str, number: Type) -> String {
        let code = HELPERS.split("//= ").find_map(|item| {
            item.split_once('\n')
                .filter(|(title, _)| title.trim_end() == name)
                .map(|(_, code)| code)
        });
        let code = code.unwrap_or_else(|| panic!("there is no helper `{name}`"));
        let (number, full_name) = match code.contains("$T") {
            true => {
                (number, self.name(&format!("{name}_{}", number.name().trim_end_matches("_t"))))
            }
            false => (Type::DOUBLE, self.name(name)),
        };
        if self.defined.borrow_mut().insert(full_name.clone()) {
            let code = self.instantiate(code, number);
            put!(self.definitions.borrow_mut(), "{}\n", code.trim_end().replace('\r', ""));
        }
        full_name
    }

    fn instantiate(&self, template: &str, number: Type) -> String {
        let (missing, is_missing) = match number {
            Type::Float(_) => ("@nan()".to_owned(), "a != a".to_owned()),
            Type::Integer(_) => (least(number), format!("a == {}", least(number))),
        };
        let code = template.replace("$MISSING", &missing).replace("$IS_MISSING", &is_missing);
        let code = code.replace("$T", number.name());
        let mut pieces = code.split('@');
        let start = pieces.next().unwrap_or_default().to_owned();
        pieces.fold(start, |code, piece| {
            let end = piece.find(|c: char| !c.is_ascii_alphanumeric() && c != '_');
            let (name, rest) = piece.split_at(end.unwrap_or(piece.len()));
            code + &self.helper(name, number) + rest
        })
    }

    /// A call of one of `helpers.h`.
    pub fn call(&self, helper: &str, number: Type, arguments: impl std::fmt::Display) -> Expr {
        Expr::atom(format!("{}({arguments})", self.helper(helper, number)))
    }

    /// A constant of any size, which may be infinite.
    pub fn constant(&self, number: Type, value: f64) -> Expr {
        let value = if let Type::Float(float) = number { float.round(value) } else { value };
        match value {
            f64::INFINITY => self.call("infinity", number, ""),
            f64::NEG_INFINITY => self.call("infinity", number, "").prefixed("-"),
            _ => Expr::number(value, number.literal(value)),
        }
    }
}

/// The macro for a signed type's least value, which stands for a missing one.
pub(super) fn least(integer: Type) -> String {
    integer.name().replace("_t", "_MIN").to_uppercase()
}

/// `value` converted to another type.
pub(super) fn cast(type_name: &str, value: &Expr) -> Expr {
    Expr::new(
        Precedence::Prefix,
        format!("({type_name}){}", value.tighter_than(Precedence::Product)),
    )
}
