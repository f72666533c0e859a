//! `tune.grid` becomes a copy of the spec for each point.

use super::request::names;
use crate::data::{ColumnId, Placed, Request, Schema, find_column};
use crate::spec::syntax::document::{Entry, Node, Value};
use crate::spec::syntax::keys::SPEC;
use crate::spec::syntax::setting::{KeyPath, dotted, key_path, set};
use crate::support::error::Diagnostic;

const MAX_POINTS: usize = 10_000;
/// Each point has its own copy of the keys that make a plan.
const MAX_MEBIBYTES: usize = 64;
/// The other keys of `[data]` change the rows, on which all points must agree to be compared.
const TUNABLE_DATA: [&str; 3] = ["features", "ignore", "validation"];
pub(in crate::spec) const TUNABLE_TABLES: [&str; 4] = ["model", "stop", "ensemble", "prune"];

/// One key, and the values to try.
pub(in crate::spec) struct Axis {
    pub name: String,
    pub path: KeyPath,
    pub values: Vec<Node>,
}

/// Without `[tune]`, a grid has no axes and one point.
#[derive(Default)]
pub(in crate::spec) struct Grid {
    pub axes: Vec<Axis>,
}

impl Grid {
    /// `pinned` are the keys of `--set`, which wins over the grid.
    pub fn read(root: &Node, pinned: &[KeyPath], mistakes: &mut Vec<Diagnostic>) -> Self {
        let mut grid = Self::default();
        let Some(tune) = root.get("tune").filter(|tune| matches!(tune.value, Value::Table(_)))
        else {
            return grid;
        };
        let table = tune.get("grid");
        if table.is_none_or(|table| matches!(&table.value, Value::Table(keys) if keys.is_empty())) {
            let remedy = r#"add `grid = { "stop.max_depth" = [3, 5, 8] }`"#;
            mistakes.push(tune.error("`[tune]` needs a `grid` of keys to try").help(remedy));
        }
        for entry in table.map_or(&[][..], Node::entries) {
            grid.add(&[], entry, mistakes);
        }
        grid.axes.retain(|axis| !pinned.iter().any(|path| dotted(path) == dotted(&axis.path)));
        // `prune` is set before `prune.0.alpha`, and `prune.0` before `prune.1`.
        grid.axes.sort_by_key(|axis| match axis.path.as_slice() {
            [table, step, ..] if table.value == "prune" => {
                (axis.path.len(), step.value.parse().ok())
            }
            [_] => (1, None::<usize>),
            path => (path.len(), None),
        });
        if let Some((table, excess)) = table.zip(grid.excess(root)) {
            let remedy = "every combination is a point: try fewer keys or values";
            mistakes.push(table.error(excess).help(remedy));
            grid.axes.clear();
        }
        grid
    }

    /// The limit that the grid is past, if any.
    fn excess(&self, root: &Node) -> Option<String> {
        if self.len() > MAX_POINTS {
            return Some(format!("the grid has more points than the limit of {MAX_POINTS}"));
        }
        let bytes = |node: &Node| node.to_toml().len();
        let tuned = self.axes.iter().filter_map(|axis| axis.values.iter().map(bytes).max());
        let of_a_point = bytes(&tunable_part(root)) + tuned.sum::<usize>();
        (of_a_point.saturating_mul(self.len()) > MAX_MEBIBYTES << 20).then(|| {
            format!("written out, the grid's points pass the limit of {MAX_MEBIBYTES} MiB")
        })
    }

    fn add(&mut self, outer: &[Placed<String>], entry: &Entry, mistakes: &mut Vec<Diagnostic>) {
        let path = match outer {
            [] => key_path(&entry.key.value, &entry.key.place),
            _ => Ok([outer, std::slice::from_ref(&entry.key)].concat()),
        };
        let Ok(path) = path.map_err(|mistake| mistakes.push(mistake)) else { return };
        let name = dotted(&path);
        match &entry.node.value {
            Value::Table(inner) => inner.iter().for_each(|entry| self.add(&path, entry, mistakes)),
            Value::List(values) if !values.is_empty() => match self.obstacle(&path) {
                Some((why, remedy)) => {
                    mistakes.push(entry.error(format!("`{name}` {why}")).help(remedy));
                }
                None => self.axes.push(Axis { name, path, values: values.clone() }),
            },
            _ => mistakes.push(entry.node.error(format!("`{name}` needs a list of values to try"))),
        }
    }

    fn obstacle(&self, path: &[Placed<String>]) -> Option<(&'static str, &'static str)> {
        const MAX_KEYS: usize = 64;
        const TUNABLE: &str = "points are compared on the same rows and columns: tune the keys of \
            `[model]`, `[stop]`, `[ensemble]` and `[[prune]]`, or `data.features`, `data.ignore` \
            and a share in `data.validation`";
        let is_tunable = match path {
            [table, key] if table.value == "data" => TUNABLE_DATA.contains(&key.value.as_str()),
            // An unknown table is reported, with a suggestion, when a point is checked.
            [table, ..] => {
                TUNABLE_TABLES.contains(&&*table.value) || SPEC.key(&table.value).is_none()
            }
            [] => false,
        };
        if !is_tunable {
            Some(("cannot be tuned", TUNABLE))
        } else if self.axes.len() == MAX_KEYS {
            Some(("is past the limit of 64 keys in a grid", "set the keys with one value directly"))
        } else {
            let is_repeated = self.axes.iter().any(|axis| axis.name == dotted(path));
            is_repeated.then_some(("is in the grid twice", "join its two lists"))
        }
    }

    pub fn len(&self) -> usize {
        self.axes.iter().fold(1, |points, axis| points.saturating_mul(axis.values.len()))
    }

    /// Each key and its value at a point. The last key changes fastest.
    pub fn settings(&self, mut point: usize) -> Vec<(&Axis, &Node)> {
        let mut settings = Vec::new();
        for axis in self.axes.iter().rev() {
            settings.push((axis, &axis.values[point % axis.values.len()]));
            point /= axis.values.len();
        }
        settings.reverse();
        settings
    }

    /// The parts of `root` that a plan is made from, as they are at a point.
    pub fn spec_at(&self, root: &Node, point: usize, mistakes: &mut Vec<Diagnostic>) -> Node {
        let mut spec = tunable_part(root);
        for (axis, value) in self.settings(point) {
            if axis.name == "data.validation" && value.text().is_some() {
                mistakes
                    .push(value.error("a file cannot be tuned").help("give shares, such as 0.3"));
            }
            mistakes.extend(set(&mut spec, &axis.path, value.clone()).err());
        }
        SPEC.admit("", &mut spec, mistakes);
        spec
    }

    pub fn axis(&self, name: &str) -> Option<&Axis> {
        self.axes.iter().find(|axis| axis.name == name)
    }

    /// The lists of columns that the grid tries for a key.
    fn lists(&self, name: &str) -> Option<Vec<Vec<Placed<String>>>> {
        Some(self.axis(name)?.values.iter().map(names).collect())
    }

    /// Makes `request` load every column that some point uses.
    pub fn widen(&self, request: &mut Request) {
        let has = |list: &[Placed<String>], name: &Placed<String>| {
            list.iter().any(|listed| listed.value == name.value)
        };
        if let Some(lists) = self.lists("data.features") {
            let mut all = Vec::new();
            for name in lists.into_iter().flatten() {
                if !has(&all, &name) {
                    all.push(name);
                }
            }
            request.features = Some(all);
        }
        if let Some(lists) = self.lists("data.ignore") {
            request.ignore = lists[0].clone();
            request.ignore.retain(|name| lists.iter().all(|list| has(list, name)));
        }
        if self.axis("data.validation").is_some() {
            request.validation = None;
        }
    }

    /// The loaded columns that the point with this `spec` does without.
    pub fn withheld(
        &self,
        spec: &Node,
        request: &Request,
        schema: &Schema,
        mistakes: &mut Vec<Diagnostic>,
    ) -> Vec<ColumnId> {
        let columns: Vec<_> = schema.columns.iter().map(|column| column.name.as_str()).collect();
        let mut tuned = |key| {
            let mut is_listed = vec![false; columns.len()];
            for name in names(spec.get(key).filter(|_| self.axis(key).is_some())?) {
                match find_column(&name, &columns) {
                    Ok(id) => is_listed[id] = true,
                    Err(_) if request.ignore.iter().any(|never| never.value == name.value) => {}
                    Err(mistake) => mistakes.push(mistake),
                }
            }
            Some(is_listed)
        };
        let (features, ignored) = (tuned("data.features"), tuned("data.ignore"));
        let inputs = schema.inputs().len();
        let is_withheld = |&id: &ColumnId| {
            ignored.as_ref().is_some_and(|ignored| ignored[id])
                || features.as_ref().is_some_and(|features| id < inputs && !features[id])
        };
        (0..columns.len()).filter(is_withheld).collect()
    }
}

fn tunable_part(root: &Node) -> Node {
    let part = |table: &Node, keys: &[&str]| {
        let kept = table.entries().iter().filter(|entry| keys.contains(&&*entry.key.value));
        kept.cloned().collect::<Vec<_>>()
    };
    let mut tables = part(root, &TUNABLE_TABLES);
    tables.extend(part(root, &["budget"]));
    if let Some(Entry { key, node }) = root.entry("data") {
        let value = Value::Table(part(node, &TUNABLE_DATA));
        tables.push(Entry { key: key.clone(), node: Node { value, place: node.place.clone() } });
    }
    Node { value: Value::Table(tables), place: root.place.clone() }
}
