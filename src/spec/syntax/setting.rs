//! One key set from outside its table: by `--set`, or by a point of `[tune]`.

use std::ops::Range;

use toml::de::{DeTable, DeValue};

use super::document::{Entry, MAX_DEPTH, Node, Value, syntax_error, too_deep};
use crate::data::Placed;
use crate::support::error::{Diagnostic, Place, Source};

/// What messages call an override, in place of a file.
pub(in crate::spec) const SOURCE_NAME: &str = "--set";

/// Such as `prune.0.alpha`, in its parts.
pub(in crate::spec) type KeyPath = Vec<Placed<String>>;

/// Splits a dotted key, whose parts may be quoted as in TOML.
pub(in crate::spec) fn key_path(text: &str, place: &Place) -> Result<KeyPath, Diagnostic> {
    let assignment = format!("{text}=0");
    let malformed = || {
        Diagnostic::error(format!("`{text}` is not a key"))
            .at(place.clone())
            .help(r#"a key looks like `stop.max_depth`, `prune.0.alpha` or `data.columns."a b"`"#)
    };
    if text.contains(['\n', '\r']) || text.trim_start().starts_with(['[', '#']) {
        return Err(malformed());
    }
    let root = DeTable::parse(&assignment).map_err(|_| malformed())?;
    let (mut path, mut table) = (KeyPath::new(), Some(root.get_ref()));
    while let Some((key, value)) = table.and_then(|table| table.iter().next()) {
        path.push(Placed { value: key.get_ref().to_string(), place: place.clone() });
        table = value.get_ref().as_table();
    }
    if path.len() > MAX_DEPTH { Err(too_deep(place.clone())) } else { Ok(path) }
}

/// Reads one `--set` argument.
pub(in crate::spec) fn parse_override(argument: &str) -> Result<(KeyPath, Node), Diagnostic> {
    let source = Source::new(SOURCE_NAME, argument);
    let mut open_quote = None;
    let equals = argument.find(|c| {
        if c == '"' || c == '\'' {
            open_quote = open_quote.map_or(Some(c), |open| (open != c).then_some(open));
        }
        c == '=' && open_quote.is_none()
    });
    let Some(equals) = equals.filter(|&at| !argument[at + 1..].trim().is_empty()) else {
        return Err(Diagnostic::error("expected `key=value`")
            .at(source.at(0..argument.len()))
            .help("for example, `--set stop.max_depth=4`"));
    };
    let path = key_path(&argument[..equals], &source.at(0..equals))?;
    Ok((path, loose_value(&source, equals + 1..argument.len(), true)?))
}

/// A TOML value, or what is left of one when a shell has taken its quotes.
fn loose_value(source: &Source, span: Range<usize>, may_be_list: bool) -> Result<Node, Diagnostic> {
    let start = span.end - source.text[span.clone()].trim_start().len();
    let text = source.text[span].trim();
    let place = source.at(start..start + text.len());
    let error = match DeValue::parse(text) {
        Ok(value) => return Node::convert(&value, source, start, 0),
        Err(error) => error,
    };
    if !text.starts_with(['[', '{', '"', '\'']) {
        return Ok(Node { value: Value::Text(text.to_owned()), place });
    }
    match text.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')) {
        Some(items) if may_be_list && !items.contains(['[', '{', '"', '\'']) => {
            let mut next = start + 1;
            let items = items.split(',').map(|item| {
                let span = next..next + item.len();
                next = span.end + 1;
                loose_value(source, span, false)
            });
            Ok(Node { value: Value::List(items.collect::<Result<_, _>>()?), place })
        }
        _ => Err(syntax_error(source, start, &error)),
    }
}

/// Puts `value` at `path`, and makes the tables on the way that are missing.
pub(in crate::spec) fn set(
    root: &mut Node,
    path: &[Placed<String>],
    value: Node,
) -> Result<(), Diagnostic> {
    let mut node = root;
    for (depth, part) in path.iter().enumerate() {
        let fresh = |value| Node { value, place: part.place.clone() };
        let error = |message| Diagnostic::error(message).at(part.place.clone());
        let parent = || dotted(&path[..depth]);
        let index = part.value.parse::<usize>().ok();
        if depth == 1 && path[0].value == "prune" {
            list_steps(node);
            // With at most one step, `prune.alpha` leaves no doubt.
            if index.is_none() && node.items().len() <= 1 {
                node = step(node, 0, part).expect("a list has a first place");
            }
        }
        node = match (&node.value, index) {
            (Value::Table(_), _) => {
                let Value::Table(entries) = &mut node.value else { unreachable!() };
                let at = entries.iter().position(|entry| entry.key.value == part.value);
                let at = at.unwrap_or_else(|| {
                    entries
                        .push(Entry { key: part.clone(), node: fresh(Value::Table(Vec::new())) });
                    entries.len() - 1
                });
                if depth + 1 == path.len() {
                    entries[at].key = part.clone();
                }
                &mut entries[at].node
            }
            (Value::List(items), _) => {
                let count = items.len();
                index.and_then(|index| step(node, index, part)).ok_or_else(|| {
                    error(format!("`{}` has no item `{}`", parent(), part.value)).help(format!(
                        "its items are numbered from 0, and `{}.{count}` adds one",
                        parent()
                    ))
                })?
            }
            _ => {
                return Err(error(format!("`{}` has no keys", parent()))
                    .help(format!("set all of it, as `{}=…`", parent())));
            }
        };
    }
    *node = value;
    Ok(())
}

/// The item at `index` of a list, which is new if the list ends there.
fn step<'a>(list: &'a mut Node, index: usize, key: &Placed<String>) -> Option<&'a mut Node> {
    let Value::List(items) = &mut list.value else { return None };
    if index == items.len() {
        items.push(Node { value: Value::Table(Vec::new()), place: key.place.clone() });
    }
    items.get_mut(index)
}

/// Reads `[prune]` as a `[[prune]]` of one step.
fn list_steps(prune: &mut Node) {
    if !matches!(prune.value, Value::List(_)) {
        let is_empty = matches!(&prune.value, Value::Table(entries) if entries.is_empty());
        prune.value = Value::List(if is_empty { Vec::new() } else { vec![prune.clone()] });
    }
}

pub(in crate::spec) fn dotted(path: &[Placed<String>]) -> String {
    path.iter().map(|part| part.value.as_str()).collect::<Vec<_>>().join(".")
}
