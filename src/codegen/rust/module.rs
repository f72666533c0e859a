//! What the whole module shares: its names, its form and the helpers that its functions call.

use std::cell::RefCell;
use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::text::{byte_table, float_array, float_literal, float_type, put, table};
use crate::codegen::ir::{Conclusion, DistinctRows, Inputs, Names, Storage, View};
use crate::data::{ColumnId, Kind, Schema};
use crate::model::Model;
use crate::plan::Form;
use crate::support::Float;

/// About how many keys can be made in the time that they save in each further tree.
const KEYS_PER_TREE: usize = 2;
/// LLVM would join the functions of a wider split into one, and take minutes over it.
const MOST_INLINED_BRANCHES: u32 = 256;

pub(super) struct Module<'a> {
    pub model: &'a Model,
    pub schema: &'a Schema,
    pub names: Names,
    pub form: Form,
    pub conclusion: Conclusion,
    /// For each column, whether a split reads it, directly or through a formula.
    pub is_read: Vec<bool>,
    /// Whether trees compare numbers by their keys.
    pub orders_numbers: bool,
    /// The attribute of a tree's private functions.
    pub inline: &'static str,
    helpers: RefCell<BTreeSet<String>>,
    kept: RefCell<BTreeSet<String>>,
    blended_rows: RefCell<DistinctRows>,
    /// The number of each set of levels, and the constants that hold them.
    level_sets: RefCell<(FxHashMap<Vec<u8>, usize>, String)>,
}

impl<'a> Module<'a> {
    pub fn new(model: &'a Model, names: Names) -> Self {
        let (schema, predictor) = (&*model.schema, &model.predictor);
        let inputs = Inputs::new(schema, predictor, View::Fields);
        let splits = predictor.trees().flat_map(|tree| tree.nodes()).flat_map(|node| &node.split);
        let widest = splits.map(|split| split.branches).max().unwrap_or(0);
        // A model that needs no float is likely to run on a chip, where a jump costs little.
        let is_integer_only = inputs.storages().all(|storage| storage != Storage::Float)
            && predictor.grid().is_some();
        let prefers_branches = predictor.only_tree().is_some() || is_integer_only;
        let usual = if prefers_branches { Form::Branches } else { Form::Selects };
        let mut module = Self {
            model,
            schema,
            names,
            form: model.emit.form.unwrap_or(usual),
            conclusion: Conclusion::of(schema, predictor),
            is_read: inputs.is_read,
            orders_numbers: false,
            inline: if widest <= MOST_INLINED_BRANCHES { "#[inline]" } else { "#[inline(never)]" },
            helpers: RefCell::default(),
            kept: RefCell::default(),
            blended_rows: RefCell::default(),
            level_sets: RefCell::default(),
        };
        let numbers = (0..schema.columns.len()).filter(|&id| module.is_ordered_number(id)).count();
        let worth_ordering = 1..=KEYS_PER_TREE * (predictor.members.len() - 1);
        module.orders_numbers = module.form != Form::Table && worth_ordering.contains(&numbers);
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

    pub fn scores_type(&self) -> String {
        format!("[{}; {}]", self.float_type(), self.model.predictor.base.len())
    }

    pub fn reads_derived(&self) -> bool {
        self.is_read[self.schema.inputs().len()..].contains(&true)
    }

    /// Adds an item to the end of the module, once. In it, `$F` stands for the float type.
    pub fn need(&self, helper: &str) {
        if !self.helpers.borrow().contains(helper) {
            self.helpers.borrow_mut().insert(helper.to_owned());
        }
    }

    /// Counts what an expression names as used, though the program may never call it. The module
    /// cannot allow dead code, since the crate around it may forbid that.
    pub fn keep(&self, expression: &str) {
        self.kept.borrow_mut().insert(expression.to_owned());
    }

    /// The name of the constant that holds a set of levels. Equal sets share one.
    pub fn level_set(&self, bits: Vec<u8>) -> String {
        let (numbers, constants) = &mut *self.level_sets.borrow_mut();
        let next = numbers.len();
        let number = *numbers.entry(bits).or_insert_with_key(|bits| {
            constants.push_str(&byte_table(&format!("LEVELS_{next}"), bits));
            next
        });
        format!("LEVELS_{number}")
    }

    /// The expression for a leaf's outputs in a blend. Equal rows are stored once.
    pub fn blended_row(&self, outputs: &[f64]) -> String {
        let row = outputs.iter().map(|&output| self.float().round(output)).collect();
        format!("BLENDED_ROWS[{}]", self.blended_rows.borrow_mut().insert(row))
    }

    pub fn write_helpers(&self, out: &mut String) {
        if let rows @ [first, ..] = &self.blended_rows.borrow().rows[..] {
            let row_type = format!("[{}; {}]", self.float_type(), first.len());
            let rows: Vec<_> = rows.iter().map(|row| float_array(self.float(), row)).collect();
            put!(out, "{}", table("BLENDED_ROWS", &row_type, &rows));
        }
        for helper in self.helpers.borrow().iter() {
            put!(out, "{}", helper.replace("$F", self.float_type()));
        }
        out.push_str(&self.level_sets.borrow().1);
        put!(
            out,
            "// Keeps the compiler from reporting what a program does not call. It takes no space."
        );
        put!(out, "#[used]\nstatic USED: () = {{");
        self.kept.borrow().iter().for_each(|expression| put!(out, "    let _ = {expression};"));
        put!(out, "}};");
    }
}
