//! `Features`, and an enum for the classes and for each category.

use super::scope::{Module, Scope};
use super::serde;
use super::text::{array, code_span, put, string_literal};
use crate::codegen::ir::EnumNames;
use crate::data::Kind;

/// With more labels than this, `from_label` is a binary search.
const MOST_MATCHED_LABELS: usize = 32;
/// Deriving `Debug` takes rustc memory in the square of the variants, so a larger enum shows its label.
const MOST_DERIVED_VARIANTS: usize = 1_000;

pub(super) fn write_features(out: &mut String, scope: &Scope) {
    let module = scope.module;
    let inputs = module.schema.inputs();
    put!(out, "/// One row of inputs.\n#[derive(Clone, Copy, Debug, PartialEq)]");
    out.push_str(serde::struct_attributes(module));
    put!(out, "pub struct Features {{");
    for (id, column) in inputs.iter().enumerate() {
        let (field_type, missing) = match (&column.kind, &module.names.enums[id]) {
            (_, Some(names)) => {
                (format!("Option<{}>", names.name), " `None` is missing or unseen.")
            }
            (Kind::Integer(integer), _) => (integer.spelling(), ""),
            (Kind::Bool, _) => ("bool".to_owned(), ""),
            _ => (module.float_type().to_owned(), " NaN is missing."),
        };
        let unused = if module.is_read[id] { "" } else { " This model does not read it." };
        put!(out, "    /// Column {}.{missing}{unused}", code_span(&column.name));
        out.push_str(&serde::field_attributes(module, id));
        put!(out, "    pub {}: {field_type},", module.names.fields[id]);
    }
    let names = array(inputs.iter().map(|column| string_literal(&column.name)), 1);
    let cells = array((0..inputs.len()).map(|id| scope.cell(id)), 2);
    let (count, row) = (inputs.len(), module.row_type());
    put!(
        out,
        "}}

impl Features {{
    /// The columns, spelt as in the data, in the order of a row.
    pub const NAMES: [&'static str; {count}] = {names};

    /// The row that [`predict_row`] and [`predict_batch`] take.
    #[inline]
    #[must_use]
    pub const fn to_row(&self) -> {row} {{
        let x = self;
        {cells}
    }}
}}
"
    );
}

/// Writes `features`, which loses nothing of a row's numbers and categories.
pub(super) fn write_from_row(out: &mut String, row: &Scope) {
    let module = row.module;
    put!(
        out,
        "#[inline]\nconst fn features(x: &{}) -> Features {{\n    Features {{",
        module.row_type()
    );
    for (id, column) in module.schema.inputs().iter().enumerate() {
        let value = match (&column.kind, &module.names.enums[id]) {
            (_, Some(names)) => {
                module.need(VARIANT);
                format!("variant({}, &{}::ALL)", row.level(&row.place(id), id), names.name)
            }
            (Kind::Integer(_), _) => "0".to_owned(),
            (Kind::Bool, _) => "false".to_owned(),
            _ => format!("x[{id}]"),
        };
        put!(out, "        {}: {value},", module.names.fields[id]);
    }
    put!(out, "    }}\n}}\n");
}

const VARIANT: &str = "\
#[inline]
const fn variant<T: Copy>(level: Option<usize>, all: &[T]) -> Option<T> {
    match level {
        Some(index) if index < all.len() => Some(all[index]),
        _ => None,
    }
}
";

pub(super) fn write_enums(out: &mut String, module: &Module) {
    if let (Some(names), Some(labels)) = (&module.names.class, module.schema.classes()) {
        let doc = format!("The classes of {}.", code_span(&module.schema.target.name));
        write_enum(out, module, names, labels, &doc);
    }
    for (column, names) in module.schema.columns.iter().zip(&module.names.enums) {
        if let (Some(names), Kind::Category { levels, .. }) = (names, &column.kind) {
            let doc = format!("The levels of {}.", code_span(&column.name));
            write_enum(out, module, names, levels, &doc);
        }
    }
}

fn write_enum(out: &mut String, module: &Module, names: &EnumNames, labels: &[String], doc: &str) {
    let (name, count) = (&names.name, labels.len());
    let debug = if count <= MOST_DERIVED_VARIANTS { " Debug," } else { "" };
    put!(out, "/// {doc}\n#[derive(Clone, Copy,{debug} PartialEq, Eq, PartialOrd, Ord, Hash)]");
    put!(out, "pub enum {name} {{");
    for (variant, label) in names.variants.iter().zip(labels) {
        put!(out, "    /// Spelt {}.\n    {variant},", code_span(label));
    }
    // rustc finds `Self::X` by trying each variant.
    let all = array((0..count).map(|index| names.path(index)), 1);
    let spelt = array(labels.iter().map(|label| string_literal(label)), 2);
    let search = label_search(names, labels);
    put!(
        out,
        "}}

impl {name} {{
    /// Every value, in the order of [`Self::index`].
    pub const ALL: [Self; {count}] = {all};

    /// The text that stands for it in the data.
    #[inline]
    #[must_use]
    pub const fn label(self) -> &'static str {{
        const LABELS: &[&str; {count}] = &{spelt};
        LABELS[self.index()]
    }}

    /// The value that has exactly this label.
    #[inline]
    #[must_use]
    pub fn from_label(label: &str) -> Option<Self> {{
{search}    }}

    /// Its position in [`Self::ALL`].
    #[inline]
    #[must_use]
    pub const fn index(self) -> usize {{
        self as usize
    }}
}}
"
    );
    for form in ["Display"].into_iter().chain(debug.is_empty().then_some("Debug")) {
        put!(
            out,
            "impl ::core::fmt::{form} for {name} {{
    #[inline]
    fn fmt(&self, f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {{
        f.pad(self.label())
    }}
}}
"
        );
    }
    serde::write_enum_impls(out, module, name);
}

fn label_search(names: &EnumNames, labels: &[String]) -> String {
    let mut code = String::new();
    if labels.len() <= MOST_MATCHED_LABELS {
        put!(code, "        match label {{");
        for (label, variant) in labels.iter().zip(&names.variants) {
            put!(code, "            {} => Some(Self::{variant}),", string_literal(label));
        }
        put!(code, "            _ => None,\n        }}");
    } else {
        let mut order: Vec<_> = (0..labels.len()).collect();
        order.sort_by_key(|&index| &labels[index]);
        put!(
            code,
            "        const SORTED: &[u32] = &{};
        let all: &[Self] = &Self::ALL;
        let value = |index: &u32| all.get(*index as usize).copied();
        let found = SORTED.binary_search_by(|index| value(index).map(Self::label).cmp(&Some(label)));
        value(SORTED.get(found.ok()?)?)",
            array(order, 2)
        );
    }
    code
}
