//! How the functions being written receive a row, and how they read its columns.

pub(super) use super::module::Module;
use super::text::{float_array, put};
use crate::codegen::ir::graph::Graph;
use crate::codegen::ir::lower::{Limits, Lowered};
use crate::codegen::ir::{Expr, Inputs, Precedence, Storage, View};
use crate::data::ColumnId;
use crate::plan::Form;

/// rustc's time grows faster than a function does, it checks a `match` in quadratic time, and deep
/// nesting overflows its stack.
const RUSTC_LIMITS: Limits = Limits { steps: 512, depth: 24, levels_in_arms: 32 };

const UNLESS_MARKER: &str = "\
/// NaN if `number` is one of those that mark a missing value in its column.
#[inline]
const fn unless_marker(number: $F, markers: &[$F]) -> $F {
    let mut k = 0;
    while k < markers.len() {
        // Bits compare without a float instruction. Without their signs, both zeros are equal.
        let (bits, marker) = (number.to_bits(), markers[k].to_bits());
        if bits == marker || (bits | marker) << 1 == 0 {
            return $F::NAN;
        }
        k += 1;
    }
    number
}
";

const LEVEL: &str = "\
/// The level that a cell is the index of, in a column that has `count` levels.
#[inline]
const fn level(cell: $F, count: usize) -> Option<usize> {
    let index = cell as u32;
    if (index as usize) < count && index as $F == cell { Some(index as usize) } else { None }
}
";

const OR_UNSEEN: &str = "\
/// In this column, a cell that is neither missing nor a level's index has the level `unseen`.
#[inline]
const fn or_unseen(level: Option<usize>, cell: $F, unseen: usize) -> Option<usize> {
    if level.is_none() && !cell.is_nan() { Some(unseen) } else { level }
}
";

const LEVEL_CELL: &str = "\
/// A level's index as a float.
#[inline]
const fn level_cell(level: Option<usize>) -> $F {
    match level { Some(index) => index as $F, None => $F::NAN }
}
";

pub(super) struct Scope<'a> {
    pub module: &'a Module<'a>,
    pub inputs: Inputs<'a>,
}

/// A value that is made from the row before any tree reads it.
struct Prepared {
    variable: &'static str,
    type_name: &'static str,
    maker: &'static str,
}

impl<'a> Scope<'a> {
    pub fn new(module: &'a Module<'a>, view: View) -> Self {
        Self { module, inputs: Inputs::new(module.schema, &module.model.predictor, view) }
    }

    pub fn is_row(&self) -> bool {
        self.inputs.view == View::Row
    }

    pub fn lower(&self, graph: &Graph, form: Form) -> Lowered {
        Lowered::new(graph, form, &RUSTC_LIMITS)
    }

    /// The expression that reads a column, in the type of its [`Storage`].
    pub fn place(&self, column: ColumnId) -> Expr {
        let (module, field) = (self.module, &self.module.names.fields[column]);
        let place = match self.inputs.view {
            _ if column >= module.schema.inputs().len() => format!("derived.{field}"),
            View::Fields => format!("x.{field}"),
            View::Row => format!("x[{column}]"),
        };
        let markers = module.schema.markers(column);
        if markers.is_empty() {
            return Expr::atom(place);
        }
        module.need(UNLESS_MARKER);
        Expr::atom(format!("unless_marker({place}, &{})", float_array(module.float(), &markers)))
    }

    /// The `Option` of the level's index that a float cell holds.
    pub fn level(&self, cell: &Expr, column: ColumnId) -> String {
        self.module.need(LEVEL);
        let count = self.module.schema.columns[column].kind.level_count();
        let level = format!("level({cell}, {})", count.unwrap_or(0));
        let Some(last) = self.module.schema.catch_all(column) else { return level };
        self.module.need(OR_UNSEEN);
        format!("or_unseen({level}, {cell}, {last})")
    }

    /// An input as the float that trees and formulas see.
    pub fn cell(&self, column: ColumnId) -> Expr {
        let (place, float) = (self.place(column), self.module.float_type());
        let has_levels = self.module.schema.columns[column].kind.level_count().is_some();
        match self.inputs.storage(column) {
            Storage::Bool => Expr::new(Precedence::Loose, format!("{place} as u8 as {float}")),
            Storage::Label => self.index_or(column, float, &format!("{float}::NAN")),
            Storage::Float if has_levels => {
                self.module.need(LEVEL_CELL);
                Expr::atom(format!("level_cell({})", self.level(&place, column)))
            }
            Storage::Float => place,
            _ => Expr::new(Precedence::Loose, format!("{place} as {float}")),
        }
    }

    /// The index of a field's label as a `type_name`, or else `missing`.
    pub fn index_or(&self, column: ColumnId, type_name: &str, missing: &str) -> Expr {
        let arms = format!("Some(level) => level.index() as {type_name}, None => {missing}");
        Expr::new(Precedence::Loose, format!("match {} {{ {arms} }}", self.place(column)))
    }

    /// The name, in this view, of a function that both views have.
    pub fn name(&self, name: &str) -> String {
        if self.is_row() { format!("{name}_row") } else { name.to_owned() }
    }

    pub fn input(&self) -> String {
        match self.inputs.view {
            View::Fields => "x: &Features".to_owned(),
            View::Row => format!("x: &{}", self.module.row_type()),
        }
    }

    /// The struct that holds the derived columns.
    pub fn derived_type(&self) -> &'static str {
        if self.inputs.derived_integer.is_some() { "DerivedIntegers" } else { "Derived" }
    }

    fn prepared(&self) -> impl Iterator<Item = Prepared> {
        let derived =
            Prepared { variable: "derived", type_name: self.derived_type(), maker: "derive" };
        let numbers = Prepared { variable: "numbers", type_name: "Numbers", maker: "order" };
        let derived = self.module.reads_derived().then_some(derived);
        derived.into_iter().chain(self.module.orders_numbers.then_some(numbers))
    }

    fn variables(&self) -> Vec<&'static str> {
        ["x"].into_iter().chain(self.prepared().map(|prepared| prepared.variable)).collect()
    }

    /// What to pass to a private function that reads the row.
    pub fn arguments(&self) -> String {
        self.variables().join(", ")
    }

    pub fn call(&self, name: &str) -> String {
        format!("{}({})", self.name(name), self.arguments())
    }

    /// Writes a private function of the row. `body` is whole lines, indented once.
    pub fn private(&self, out: &mut String, name: &str, returns: &str, body: &str) {
        self.private_with(out, name, "", &format!(" -> {returns}"), body);
    }

    /// The same with `more` parameters, each after a comma, and an `arrow` that may be empty.
    pub fn private_with(&self, out: &mut String, name: &str, more: &str, arrow: &str, body: &str) {
        let declare = |it: Prepared| format!(", {}: &{}", it.variable, it.type_name);
        let parameters = self.input() + &self.prepared().map(declare).collect::<String>();
        let (name, body) = (self.name(name), using(&self.variables(), body));
        put!(
            out,
            "{}\nconst fn {name}({parameters}{more}){arrow} {{\n{body}}}\n",
            self.module.inline
        );
    }

    /// `body`, after the statements that make what private functions take beside the row.
    pub fn with_prepared(&self, body: &str) -> String {
        let bind =
            |it: Prepared| format!("    let {} = &{}(x);\n", it.variable, self.name(it.maker));
        let bindings: String = self.prepared().map(bind).collect();
        bindings + &using(&self.variables(), body)
    }

    pub fn public(&self, out: &mut String, function: Function, returns: &str, body: &str) {
        self.public_as_is(out, function, returns, &self.with_prepared(body));
    }

    /// As [`Self::public`], for a body that only calls another public function.
    pub fn public_as_is(&self, out: &mut String, function: Function, returns: &str, body: &str) {
        match self.inputs.view {
            View::Fields => put!(out, "/// {}", function.doc),
            View::Row => put!(
                out,
                "/// As [`{}`], for a row in the order of [`Features::NAMES`].\n///\n\
                 /// A category is its `index()`, a `bool` is 0 or 1, and NaN is missing.",
                function.name
            ),
        }
        let (name, input) = (self.name(function.name), self.input());
        self.module.keep(&name);
        put!(
            out,
            "#[inline]\n#[must_use]\npub const fn {name}({input}) -> {returns} {{\n{body}}}\n"
        );
    }
}

/// `body`, after a statement that uses each of `variables` that it does not name. The module
/// cannot allow unused variables, since the crate around it may forbid them.
pub(super) fn using(variables: &[&str], body: &str) -> String {
    let code = body.lines().filter_map(|line| line.split("//").next());
    let paths =
        code.flat_map(|code| code.split(|c: char| !c.is_alphanumeric() && !"_.".contains(c)));
    let is_named = |variable| paths.clone().any(|path| path.split('.').next() == Some(variable));
    let unused = variables.iter().filter(|&&variable| !is_named(variable));
    unused.map(|variable| format!("    let _ = {variable};\n")).collect::<String>() + body
}

/// A public function of one row.
#[derive(Clone, Copy)]
pub(super) struct Function {
    pub name: &'static str,
    doc: &'static str,
}

impl Function {
    pub const PREDICT: Self = Self { name: "predict", doc: "The model's answer." };
    pub const PROBA: Self = Self {
        name: "predict_proba",
        doc: "Each class's probability, in the order of [`Class::ALL`].",
    };
    pub const PROBA_U8: Self = Self {
        name: "predict_proba_u8",
        doc: "Each class's probability in 255ths, to the nearest.",
    };
    pub const FIXED: Self = Self {
        name: "predict_fixed",
        doc: "Exactly what [`predict`] gives, times 2 to the power [`FRACTION_BITS`].",
    };
    pub const LEAF: Self = Self {
        name: "leaf",
        doc: "The number, from 0, of the leaf that the row reaches.\n///\n\
              /// If a missing value spreads the row over several, this is the one with the greatest share.",
    };
}
