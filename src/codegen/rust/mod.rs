//! A model becomes Rust source: each tree is lowered, then written as text.

mod batch;
mod blend;
mod branches;
mod contributions;
mod derived;
mod ensemble;
pub(super) mod flash;
mod header;
mod keys;
mod labels;
mod link;
mod lookup;
mod module;
pub(super) mod names;
mod questions;
mod rule;
mod scope;
mod serde;
mod single;
mod table;
pub(super) mod text;
mod types;
mod whole;

use std::ops::Range;

use module::Module;
use scope::{Function, Scope};

use super::ir::{self, Storage, View};
use crate::model::{Model, Tree};
use crate::plan::EmitOptions;
use crate::support::error::Result;

/// With more inputs than this, copying a row into `Features` takes about as long as one tree does.
const MOST_COPIED_INPUTS: usize = 32;
/// A tree of this many nodes loses a fifth of its speed to that copy. A smaller one is inlined, which
/// removes the copy, and a larger one takes too long to compile twice.
const NODES_WRITTEN_TWICE: Range<usize> = 64..10_000;

/// The same module as [`body`], as an item: `VISIBILITY mod NAME { … }`.
pub(crate) fn module(model: &Model) -> Result<String> {
    let EmitOptions { name, visibility, .. } = &model.emit;
    let visibility = if visibility == "private" { String::new() } else { format!("{visibility} ") };
    let allow = if name.contains(char::is_uppercase) || name.contains("__") {
        "#[allow(non_snake_case)]\n"
    } else {
        ""
    };
    Ok(format!("{allow}{visibility}mod {name} {{\n{}}}\n", body(model)?))
}

/// The text of a module's file.
pub(crate) fn body(model: &Model) -> Result<String> {
    let predictor = &model.predictor;
    let tree = predictor.only_tree().filter(|_| predictor.base.iter().all(|&base| base == 0.0));
    ir::check_size(model)?;
    ir::check_form(model)?;
    let module = Module::new(model, names::of(model)?);
    let (fields, row) = (Scope::new(&module, View::Fields), Scope::new(&module, View::Row));

    // What people call comes first, and what it calls after.
    let (mut out, mut items) = (String::new(), String::new());
    header::write(&mut out, &module);
    types::write_features(&mut out, &fields);
    link::write_threshold(&mut out, &module);
    derived::write(&mut items, &fields);
    derived::write(&mut items, &row);
    write_predictions(&mut out, &mut items, &fields, tree);
    if rows_need_their_own_trees(&fields, tree) {
        write_predictions(&mut out, &mut items, &row, tree);
    } else {
        write_row_wrappers(&mut out, &mut items, &row);
    }
    let has_blocks = batch::write(&mut out, &mut items, &row, tree);
    if has_blocks && tree.is_none() {
        // Other targets have no blocks, and may call neither.
        module.keep(&format!(
            "|| {}",
            link::answer(&module, &format!("&[0.0; {}]", predictor.base.len()))
        ));
        module.need(ensemble::ADD);
        module.keep("add::<1>");
    }
    if has_blocks || module.orders_numbers {
        keys::write_module(&mut items, &module);
    }
    if model.emit.contributions {
        contributions::write(&mut out, &mut items, &fields);
    }
    if let Some(tree) = tree {
        rule::write(&mut out, &mut items, &module, tree);
    }
    labels::write_enums(&mut out, &module);
    out.push_str(&items);
    module.write_helpers(&mut out);
    out.truncate(out.trim_end().len() + 1);
    Ok(out)
}

fn write_predictions(out: &mut String, items: &mut String, scope: &Scope, tree: Option<&Tree>) {
    keys::write_numbers(items, scope);
    match tree {
        Some(tree) => single::write(out, items, scope, tree),
        None => ensemble::write(out, items, scope),
    }
}

fn write_row_wrappers(out: &mut String, items: &mut String, row: &Scope) {
    let module = row.module;
    let mut wrap = |function: Function, returns: &str| {
        row.public_as_is(out, function, returns, &format!("    {}(&features(x))\n", function.name));
    };
    wrap(Function::PREDICT, module.answer_type());
    if module.names.class.is_some() {
        wrap(Function::PROBA, &module.probabilities_type());
    }
    types::write_from_row(items, row);
}

/// A plain integer or `bool` field cannot hold a row's missing value or fraction.
fn rows_need_their_own_trees(fields: &Scope, tree: Option<&Tree>) -> bool {
    let inputs = fields.module.schema.inputs().len();
    let is_plain = |id| matches!(fields.inputs.storage(id), Storage::Integer(_) | Storage::Bool);
    let is_faster =
        |tree: &Tree| inputs > MOST_COPIED_INPUTS || NODES_WRITTEN_TWICE.contains(&tree.len());
    (0..inputs).any(|id| fields.inputs.is_read[id] && is_plain(id)) || tree.is_some_and(is_faster)
}
