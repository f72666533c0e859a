//! `[data]` becomes a request for rows.

use std::collections::BTreeSet;
use std::path::Path;

use crate::data::{Choice, Declared, DeclaredKind, Format, HeldOut, Input, Placed, Request};
use crate::expr::Expression;
use crate::spec::syntax::document::{Node, Value};
use crate::spec::syntax::words::{COLUMN_TYPES, FLOATS};
use crate::support::error::{Diagnostic, Place};

/// The file that `node` names, if it is text.
pub(in crate::spec) fn file(node: &Node, base: &Path) -> Option<Input> {
    Some(Input::named(Path::new(node.text()?), base, node.place.clone()))
}

/// Its `input` and `task` are left for the caller to fill in.
pub(in crate::spec) fn request(
    root: &Node,
    base: &Path,
    mistakes: &mut Vec<Diagnostic>,
) -> Option<Request> {
    let Some(data) = root.get("data") else {
        let remedy = "start with `[data]`, `path = \"rows.csv\"` and `target = \"column\"`, or let \
                      `treespec init` write a spec";
        if root.entries().iter().all(|entry| !matches!(entry.node.value, Value::Invalid)) {
            mistakes.push(root.error("the spec has no `[data]` table").help(remedy));
        }
        return None;
    };
    if matches!(data.value, Value::Table(_)) && data.get("target").is_none() {
        let remedy = "name the column to predict, as in `target = \"species\"`";
        mistakes.push(data.error("`[data]` needs a `target`").help(remedy));
    }
    if let (Some(_), Some(time)) = (data.entry("group"), data.entry("time")) {
        let remedy = "hold-outs either keep groups together or follow time: remove one of the two";
        mistakes.push(time.error("`time` cannot be used with `group`").help(remedy));
    }
    if let (Some(format), None) = (data.entry("time_format"), data.get("time")) {
        mistakes.push(
            format
                .error("`time_format` is not used without `time`")
                .help("name the column of dates as `time`"),
        );
    }
    let name = |key| data.get(key).and_then(Node::placed_text);
    let test = data.get("test").and_then(|node| match node.number() {
        Some(share) => Some(HeldOut::Fraction(node.placed(share))),
        None => file(node, base).map(HeldOut::Input),
    });
    let entries = |key| data.get(key).map_or(&[][..], Node::entries).iter();
    let columns =
        entries("columns").map(|entry| (entry.key.clone(), declared(&entry.node, mistakes)));
    let columns = columns.collect();
    let derive = entries("derive")
        .filter_map(|entry| Some((entry.key.clone(), expression(&entry.node, mistakes)?)))
        .collect();
    let filter = data.get("filter").and_then(|node| expression(node, mistakes));
    let format = Format {
        delimiter: parsed(data.get("delimiter"), Format::parse_delimiter, mistakes),
        decimal: parsed(data.get("decimal"), Format::parse_decimal, mistakes),
        encoding: parsed(data.get("encoding"), Format::parse_encoding, mistakes),
        header: data.get("header").map(texts),
    };
    let (target, costs) = target(data, mistakes)?;
    let unnamed = Input::File { path: base.into(), place: Place::Nowhere };
    Some(Request {
        test,
        validation: data.get("validation").and_then(|node| file(node, base)),
        seed: root.get("model.seed").and_then(Node::whole).unwrap_or(0),
        group: name("group"),
        time: name("time"),
        time_format: data.get("time_format").and_then(Node::text).map(String::from),
        costs,
        weight: name("weight"),
        frequency: name("frequency"),
        features: data.get("features").map(names),
        ignore: data.get("ignore").map(names).unwrap_or_default(),
        filter,
        float: data.get("float").and_then(|node| FLOATS.of(node)).unwrap_or_default(),
        missing: data.get("missing").map(texts),
        format,
        columns,
        derive,
        ..Request::new(unnamed, target)
    })
}

type Costs = (Vec<Placed<String>>, Choice);

/// The target's name and, for a choice, its cost columns.
fn target(data: &Node, mistakes: &mut Vec<Diagnostic>) -> Option<(Placed<String>, Option<Costs>)> {
    let (target, missing_cost) = (data.get("target")?, data.entry("missing_cost"));
    let is_choice = data.get("task").and_then(Node::text) == Some("choice");
    if let Some(entry) = missing_cost.filter(|_| !is_choice) {
        mistakes
            .push(entry.error("`missing_cost` is only for `task = \"choice\"`").help("remove it"));
    }
    match (&target.value, is_choice) {
        (Value::Invalid, _) => {}
        (Value::List(options), true) if options.len() >= 2 => {
            let choice =
                Choice { missing_cost: missing_cost.and_then(|entry| entry.node.number()) };
            return Some((target.placed("choice".into()), Some((names(target), choice))));
        }
        (_, true) => mistakes.push(
            target
                .error("a choice needs two or more cost columns as its `target`")
                .help("list one for each option, as in `target = [\"t_scalar\", \"t_simd\"]`"),
        ),
        (Value::List(_), false) => {
            mistakes.push(target.error("a list of targets is only for `task = \"choice\"`").help(
                "name one column, or add that key if these are the costs of options to choose from",
            ))
        }
        _ => {}
    }
    Some((target.placed_text()?, None))
}

pub(in crate::spec) fn names(list: &Node) -> Vec<Placed<String>> {
    list.items().iter().filter_map(Node::placed_text).collect()
}

fn texts(list: &Node) -> Vec<String> {
    names(list).into_iter().map(|name| name.value).collect()
}

fn expression(node: &Node, mistakes: &mut Vec<Diagnostic>) -> Option<Expression> {
    Expression::over_columns(node.text()?, node.place.clone()).map_err(|m| mistakes.push(m)).ok()
}

fn parsed<T>(
    node: Option<&Node>,
    parse: fn(&str) -> Result<T, String>,
    mistakes: &mut Vec<Diagnostic>,
) -> Option<T> {
    let node = node?;
    parse(node.text()?).map_err(|why| mistakes.push(node.error(why))).ok()
}

fn declared(node: &Node, mistakes: &mut Vec<Diagnostic>) -> Declared {
    let kind = match (&node.value, node.get("labels")) {
        (Value::Text(_), _) => COLUMN_TYPES.of(node),
        (Value::List(_), _) => Some(labels(node, true, mistakes)),
        (_, Some(list)) => {
            if let Some(kind) = node.get("type").filter(|kind| kind.text() != Some("category")) {
                mistakes
                    .push(kind.error("a column with `labels` is a category").help("remove `type`"));
            }
            Some(labels(list, node.get("ordered").and_then(Node::flag).unwrap_or(false), mistakes))
        }
        (_, None) => {
            if let Some(ordered) = node.entry("ordered") {
                let mistake = ordered.error("`ordered` is not used without `labels`");
                mistakes.push(mistake.help("list the labels from low to high"));
            }
            node.get("type").and_then(|kind| COLUMN_TYPES.of(kind))
        }
    };
    Declared { kind, missing: node.get("missing").map(texts) }
}

fn labels(list: &Node, ordered: bool, mistakes: &mut Vec<Diagnostic>) -> DeclaredKind {
    if matches!(&list.value, Value::List(items) if items.is_empty()) {
        let remedy = "list them, or write \"category\" to take them from the data";
        mistakes.push(list.error("a category needs at least one label").help(remedy));
    }
    let mut seen = BTreeSet::new();
    for repeat in list.items().iter().filter(|label| label.text().is_some_and(|l| !seen.insert(l)))
    {
        mistakes.push(repeat.error("this label is listed twice").help("remove one"));
    }
    DeclaredKind::Labels { labels: texts(list), ordered }
}
