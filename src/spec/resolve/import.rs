//! `[import]` takes the place of training, and `[data]` then only gives rows to score.
//!
//! The rows of `data.path` are the test set. With `data.test` they are the validation set instead,
//! on which a `[decision]` can be fitted.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use super::request::names;
use crate::data::{
    Dataset, HeldOut, Input, Loaded, Placed, Reading, Request, Schema, TestSource, hold_out,
    read_labelled,
};
use crate::plan::{ImportOptions, ImportPlan};
use crate::spec::syntax::document::Node;
use crate::spec::{Check, Quantity, RowSet};
use crate::support::error::{Diagnostic, Result, listed};

/// The tables that mean something beside `[import]`.
const TABLES: [&str; 5] = ["import", "data", "decision", "require", "emit"];
/// The keys of `[data]` that say which rows to score and how to read them.
const DATA_KEYS: [&str; 10] = [
    "path",
    "target",
    "task",
    "test",
    "weight",
    "frequency",
    "delimiter",
    "decimal",
    "encoding",
    "header",
];

/// Whether the spec imports its model and has no rows to score it on.
pub(in crate::spec) fn has_no_rows(root: &Node) -> bool {
    let names_rows = |key| root.get("data").is_some_and(|data| data.get(key).is_some());
    root.get("import").is_some() && !DATA_KEYS.into_iter().any(names_rows)
}

/// Whether `[data]` speaks of a file, and does not only name columns for later rows.
pub(in crate::spec) fn names_a_file(root: &Node) -> bool {
    let keys = root.get("data").map_or(&[][..], Node::entries);
    keys.iter().any(|it| !["target", "weight", "frequency", "missing"].contains(&&*it.key.value))
}

pub(in crate::spec) fn plan(
    root: &Node,
    base: &Path,
    request: Option<&Request>,
    mistakes: &mut Vec<Diagnostic>,
) -> Option<ImportPlan> {
    let table = root.get("import")?;
    for entry in root.entries().iter().filter(|it| !TABLES.contains(&it.key.value.as_str())) {
        let message = format!("`{}` is for training, and this spec imports", entry.key.value);
        mistakes.push(entry.error(message).help("remove it, or remove `[import]`"));
    }
    for entry in root.get("data").map_or(&[][..], Node::entries) {
        let key = entry.key.value.as_str();
        if !DATA_KEYS.contains(&key) && key != "missing" {
            let mistake = entry.error(format!("`{key}` is not used with `[import]`"));
            mistakes.push(mistake.help("the model's file settles its columns: remove this key"));
        }
    }

    let column = |name: &Option<Placed<String>>| name.as_ref().map(|name| name.value.clone());
    let options = ImportOptions {
        features: table.get("features").map(|list| distinct(list, mistakes)),
        classes: table.get("classes").map(|list| distinct(list, mistakes)),
        target: root.get("data.target").and_then(Node::placed_text),
        reading: Reading {
            missing: root.get("data.missing").map(texts),
            weight: request.and_then(|request| column(&request.weight)),
            frequency: request.and_then(|request| column(&request.frequency)),
            ..Reading::default()
        },
    };
    let Some(path) = table.get("path") else {
        let remedy = "name the model's file, as in `path = \"booster.json\"`";
        mistakes.push(table.error("`[import]` needs a `path`").help(remedy));
        return None;
    };
    Some(ImportPlan { path: path.placed(base.join(path.text()?)), options })
}

fn texts(list: &Node) -> Vec<String> {
    names(list).into_iter().map(|name| name.value).collect()
}

fn distinct(list: &Node, mistakes: &mut Vec<Diagnostic>) -> Placed<Vec<String>> {
    let mut seen = BTreeSet::new();
    for name in names(list).into_iter().filter(|name| !seen.insert(name.value.clone())) {
        let mistake = Diagnostic::error("this name is listed twice").at(name.place);
        mistakes.push(mistake.help("give each a name of its own"));
    }
    list.placed(texts(list))
}

/// Refuses the checks on rows that an imported model does not have.
pub(in crate::spec) fn check_row_sets(
    root: &Node,
    checks: &[Check],
    mistakes: &mut Vec<Diagnostic>,
) {
    for check in checks {
        for (name, quantity) in &check.quantities {
            let remedy = match quantity {
                Quantity::Metric(RowSet::Train, _) => {
                    "it was trained elsewhere: the rows of `data.path` are its `test` set"
                }
                Quantity::Metric(RowSet::Validation, _) if root.get("data.test").is_none() => {
                    "without `data.test`, the rows of `data.path` are its `test` set"
                }
                Quantity::Metric(..) if has_no_rows(root) => {
                    "name some in `[data]`, with `path` and `target`"
                }
                _ => continue,
            };
            let message = format!("the imported model has no rows to measure `{name}` on");
            mistakes.push(Diagnostic::error(message).at(check.place.clone()).help(remedy));
        }
    }
}

/// The rows to score. Those that are not for the test are in `train`, which may be empty.
pub(in crate::spec) fn rows(request: Option<&Request>, schema: &Arc<Schema>) -> Result<Loaded> {
    let none = Dataset::new(Arc::clone(schema), vec![Vec::new(); schema.columns.len()], Vec::new());
    let mut loaded = Loaded {
        train: none,
        validation: None,
        test: None,
        test_source: None,
        unseen: Default::default(),
        dropped: Default::default(),
        warnings: Vec::new(),
        files: Vec::new(),
    };
    let Some(request) = request else { return Ok(loaded) };
    let mut read = |input: &Input| -> Result<Dataset> {
        let labelled = read_labelled(
            input,
            schema,
            &vec![true; schema.columns.len()],
            request.format.clone(),
        )?;
        if let Some(classes) = schema.classes()
            && labelled.data.targets.iter().all(|class| class.is_nan())
        {
            let classes = listed(classes.iter().map(String::as_str));
            return Err(Diagnostic::error(format!(
                "no row has one of the model's classes, {classes}"
            ))
            .at(request.target.place.clone())
            .help("name them as the rows do, with `classes = [...]` in `[import]`")
            .into());
        }
        loaded.warnings.extend(labelled.warnings);
        loaded.dropped = labelled.dropped;
        loaded.files.extend(input.path());
        Ok(labelled.data)
    };
    let (kept, test) = match &request.test {
        None => (None, read(&request.input)?),
        Some(HeldOut::Input(input)) => {
            let test = read(input)?;
            (Some(read(&request.input)?), test)
        }
        Some(HeldOut::Fraction(share)) => {
            let all = read(&request.input)?;
            let (kept, held) = hold_out(&all, share.value, request.seed);
            if held.is_empty() {
                let mistake = Diagnostic::error("there are too few rows to hold some out");
                return Err(mistake.at(share.place.clone()).help("remove `test`").into());
            }
            (Some(all.select(&kept)), all.select(&held))
        }
    };
    let input =
        if let Some(HeldOut::Input(input)) = &request.test { input } else { &request.input };
    let test_source = Some(TestSource::of_labelled(input, request.format.clone(), &test));
    Ok(Loaded { train: kept.unwrap_or(loaded.train), test: Some(test), test_source, ..loaded })
}
