//! `Features`, and the way between it and a row of floats.

use super::scope::{Scope, using};
use super::serde;
use super::text::{array, code_span, put, string_literal};
use crate::data::Kind;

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
    module.keep("(Features::NAMES, Features::to_row)");
    let this = if inputs.is_empty() { "_" } else { "x" };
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
        let {this} = self;
        {cells}
    }}
}}
"
    );
}

/// Writes `features`, which loses nothing of a row's numbers and categories.
pub(super) fn write_from_row(out: &mut String, row: &Scope) {
    let (module, mut body) = (row.module, "    Features {\n".to_owned());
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
        put!(body, "        {}: {value},", module.names.fields[id]);
    }
    let body = using(&["x"], &(body + "    }\n"));
    put!(out, "#[inline]\nconst fn features({}) -> Features {{\n{body}}}\n", row.input());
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
