//! A model becomes one C99 header, which is also valid C++.
//!
//! C needs each function to be defined before it is used. So whatever a body needs is added to the
//! header while that body is being put together, and the function itself is added last.

mod blend;
mod derived;
mod ensemble;
mod header;
mod interface;
mod link;
mod questions;
mod scope;
mod search;
mod single;
mod table;
mod text;
mod types;
mod whole;

use header::Header;
use interface::Function;
use scope::Scope;
#[cfg(test)]
pub(super) use types::names;

use super::ir::{self, SettledTree, Storage, View};
use super::text::put;
use crate::model::Model;
use crate::support::error::Result;

/// With more inputs than this, copying a row into the struct takes about as long as a tree does.
const MOST_COPIED_INPUTS: usize = 32;

/// The text of the header.
pub(crate) fn header(model: &Model) -> Result<String> {
    ir::check_size(model)?;
    ir::check_form(model)?;
    let header = Header::new(model, types::names(model)?);
    types::write(&header);
    let fields = Scope::new(&header, View::Fields);
    let has_integer_answer = write_predictions(&fields);
    if rows_need_their_own_trees(&fields) {
        write_predictions(&Scope::new(&header, View::Row));
    } else {
        write_row_wrappers(&header);
    }
    let reads_floats = fields.inputs.storages().any(|storage| storage == Storage::Float);
    Ok(interface::assemble(header, reads_floats || !has_integer_answer))
}

/// Returns whether `predict` gets from the leaves to its answer without computing in floats.
fn write_predictions(scope: &Scope) -> bool {
    derived::write(scope);
    match SettledTree::of(&scope.inputs, &scope.header.model.predictor) {
        Some(tree) => {
            single::write(scope, &tree);
            true
        }
        None => ensemble::write(scope),
    }
}

/// An integer or `bool` field cannot hold a row's missing value or fraction.
fn rows_need_their_own_trees(fields: &Scope) -> bool {
    let inputs = fields.header.schema.inputs().len();
    let is_plain = |id| matches!(fields.inputs.storage(id), Storage::Integer(_) | Storage::Bool);
    inputs > MOST_COPIED_INPUTS || (0..inputs).any(|id| fields.inputs.is_read[id] && is_plain(id))
}

/// Writes the functions of a row as calls of those that take the struct.
fn write_row_wrappers(header: &Header) {
    let (fields, row) = (Scope::new(header, View::Fields), Scope::new(header, View::Row));
    let mut copy = format!("{} features;\n", header.name("Features"));
    for (id, field) in header.names.fields.iter().enumerate().take(header.schema.inputs().len()) {
        let value = match (&header.names.enums[id], fields.inputs.storage(id)) {
            (Some(names), _) => format!("({}){}", header.name(&names.name), row.level(id)),
            (None, Storage::Float) => format!("x[{id}]"),
            (None, _) => "0".to_owned(),
        };
        put!(copy, "features.{field} = {value};");
    }
    let is_copied = |id| matches!(fields.inputs.storage(id), Storage::Float | Storage::Label);
    if !(0..header.schema.inputs().len()).any(is_copied) {
        put!(copy, "(void)x;");
    }
    if header.schema.inputs().is_empty() {
        put!(copy, "features.{} = 0;", types::PLACEHOLDER);
    }
    let call = format!("{copy}return {}(&features);", header.name("predict"));
    row.public_as_is(Function::Predict, &call);
    if header.schema.classes().is_some() {
        let call = format!("{copy}{}(&features, out);", header.name("predict_proba"));
        row.public_as_is(Function::Probabilities, &call);
    }
}
