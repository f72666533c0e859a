//! `[emit]` becomes the options of the generated code.

use std::collections::BTreeSet;

use unicode_normalization::UnicodeNormalization;

use crate::data::{Kind, Schema, find_column};
use crate::plan::EmitOptions;
use crate::spec::syntax::document::Node;
use crate::spec::syntax::words::FORMS;
use crate::support::error::{Diagnostic, suggest};

/// Without a schema, `rename` is checked but left empty.
pub(in crate::spec) fn options(
    root: &Node,
    default_name: &str,
    schema: Option<&Schema>,
    mistakes: &mut Vec<Diagnostic>,
) -> EmitOptions {
    let default = EmitOptions::named(default_name);
    let Some(emit) = root.get("emit") else { return default };
    let renames = emit.get("rename").map_or(&[][..], Node::entries);
    for node in emit.get("name").into_iter().chain(renames.iter().map(|entry| &entry.node)) {
        if let Some(text) = node.text()
            && let Err(why) = EmitOptions::check_identifier(text)
        {
            mistakes.push(node.error(format!("`{text}` cannot be a name in Rust")).help(why));
        }
    }
    let text = |key| emit.get(key).and_then(Node::text).map(str::to_owned);
    let mut options = EmitOptions {
        name: text("name").unwrap_or(default.name),
        visibility: text("visibility").unwrap_or(default.visibility),
        form: emit.get("form").and_then(|node| FORMS.of(node)),
        serde: emit.get("serde").and_then(Node::flag).unwrap_or(default.serde),
        contributions: emit
            .get("contributions")
            .and_then(Node::flag)
            .unwrap_or(default.contributions),
        rename: default.rename,
        max_nodes: emit.get("max_nodes").and_then(Node::whole).unwrap_or(default.max_nodes),
    };
    let Some(schema) = schema.filter(|_| !renames.is_empty()) else { return options };
    let columns: Vec<_> = schema.columns.iter().map(|column| column.name.as_str()).collect();
    let levels = schema.columns.iter().flat_map(|column| match &column.kind {
        Kind::Category { levels, .. } => levels.as_slice(),
        _ => &[],
    });
    let labels = levels.chain(schema.classes().unwrap_or_default()).map(String::as_str);
    let known: BTreeSet<_> = labels.chain(columns.iter().copied()).collect();
    for entry in renames {
        let typed: String = entry.key.value.nfc().collect();
        let column = || find_column(&entry.key, &columns).ok().map(|id| columns[id]);
        match (known.get(typed.as_str()).copied().or_else(column), entry.node.text()) {
            (Some(name), Some(identifier)) => {
                options.rename.insert(name.to_owned(), identifier.to_owned());
            }
            _ => mistakes.push(
                entry
                    .error(format!("no feature or label is named `{typed}`"))
                    .help(suggest(&typed, known.iter().copied())),
            ),
        }
    }
    options
}
