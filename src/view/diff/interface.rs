//! What a retrain changes for the code that calls the model.

use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;

use crate::data::{Column, Kind};
use crate::model::{Model, printable};
use crate::spec;
use crate::view::style::{BAD, DIM, GOOD, paint};

/// A change names no more labels than this.
const MOST_NAMED: usize = 8;

#[derive(Default, Serialize)]
pub(super) struct Changes {
    /// Those after which a caller may fail to compile, or pass or read the wrong thing.
    breaking: Vec<String>,
    harmless: Vec<String>,
}

pub(super) fn changes(old: &Model, new: &Model) -> Changes {
    let mut changes = Changes::default();
    changes.compare_module(old, new);
    changes.compare_target(old, new);
    changes.compare_inputs(old.schema.inputs(), new.schema.inputs());
    changes
}

impl Changes {
    pub fn text(&self) -> String {
        let verdict = self.breaking.is_empty().then(|| paint(GOOD, "Nothing breaks callers."));
        let breaking = self.breaking.iter().map(|it| format!("{} {it}", paint(BAD, "breaking:")));
        let harmless = self.harmless.iter().map(|it| format!("{} {it}", paint(DIM, "note:")));
        verdict.into_iter().chain(breaking).chain(harmless).map(|line| line + "\n").collect()
    }

    fn compare_module(&mut self, old: &Model, new: &Model) {
        let float = |model: &Model| format!("{:?}", model.schema.float).to_lowercase();
        self.breaking.extend(became("`data.float`", &float(old), &float(new)));
        self.breaking.extend(became(
            "`emit.visibility`",
            &old.emit.visibility,
            &new.emit.visibility,
        ));
        // By default the name is the file's, so two copies of one model differ in it.
        let kind =
            if sets_name(old) || sets_name(new) { &mut self.breaking } else { &mut self.harmless };
        kind.extend(became("the module's name", &old.emit.name, &new.emit.name));
        if old.emit.rename != new.emit.rename {
            self.breaking.push("`emit.rename` changed, and identifiers with it".into());
        }
        self.compare_offer("`serde` support", old.emit.serde, new.emit.serde);
        let is_one_tree = |model: &Model| model.predictor.only_tree().is_some();
        let of_one_tree = "what only one tree has (`leaf`, `rule`, `predict_proba_u8`)";
        self.compare_offer(of_one_tree, is_one_tree(old), is_one_tree(new));
    }

    fn compare_offer(&mut self, offer: &str, before: bool, now: bool) {
        match (before, now) {
            (true, false) => self.breaking.push(format!("{offer} is gone")),
            (false, true) => self.harmless.push(format!("{offer} is new")),
            _ => {}
        }
    }

    fn compare_target(&mut self, old: &Model, new: &Model) {
        let (old, new) = (&old.schema.target, &new.schema.target);
        self.breaking.extend(became("the target", &old.name, &new.name));
        match (&old.classes, &new.classes) {
            (Some(old), Some(new)) => self.compare_lists("the classes", old, new),
            (Some(_), None) => self.breaking.push("the answer was a class, and is a number".into()),
            (None, Some(_)) => self.breaking.push("the answer was a number, and is a class".into()),
            (None, None) => {}
        }
    }

    fn compare_inputs(&mut self, old: &[Column], new: &[Column]) {
        let names = |columns: &[Column]| columns.iter().map(|c| c.name.clone()).collect::<Vec<_>>();
        self.compare_lists("the inputs", &names(old), &names(new));
        let old_kinds: FxHashMap<_, _> =
            old.iter().map(|column| (&column.name, &column.kind)).collect();
        for column in new {
            let name = printable(&column.name);
            match (old_kinds.get(&column.name), &column.kind) {
                (Some(Kind::Category { levels: old, .. }), Kind::Category { levels: new, .. }) => {
                    self.compare_lists(&format!("the levels of `{name}`"), old, new);
                }
                (Some(old), new) => {
                    let subject = format!("the type of `{name}`");
                    self.breaking.extend(became(&subject, &type_name(old), &type_name(new)));
                }
                (None, _) => {}
            }
        }
    }

    /// Even an addition breaks a struct literal or an exhaustive `match`.
    fn compare_lists(&mut self, subject: &str, old: &[String], new: &[String]) {
        let ((kept_old, lost), (kept_new, gained)) = (divide(old, new), divide(new, old));
        for (verb, names) in [("lost", lost), ("gained", gained)] {
            if !names.is_empty() {
                self.breaking.push(format!("{subject} {verb} {}", listed(&names)));
            }
        }
        if kept_old != kept_new {
            self.breaking.push(format!("{subject} are in another order, so their positions moved"));
        }
    }
}

fn sets_name(Model { record, .. }: &Model) -> bool {
    spec::sets_key(&record.spec_text, &record.overrides, "emit.name")
}

/// The `names` that `others` has too, and the rest.
fn divide<'a>(names: &'a [String], others: &[String]) -> (Vec<&'a String>, Vec<&'a String>) {
    let others: FxHashSet<_> = others.iter().collect();
    names.iter().partition(|name| others.contains(name))
}

fn listed(names: &[&String]) -> String {
    let named: Vec<_> =
        names.iter().take(MOST_NAMED).map(|name| format!("`{}`", printable(name))).collect();
    match names.len() - named.len() {
        0 => named.join(", "),
        rest => format!("{} and {rest} more", named.join(", ")),
    }
}

fn became(subject: &str, old: &str, new: &str) -> Option<String> {
    (old != new).then(|| format!("{subject} was `{}`, and is `{}`", printable(old), printable(new)))
}

fn type_name(kind: &Kind) -> String {
    match kind {
        Kind::Number => "number".into(),
        Kind::Integer(integer) => integer.spelling(),
        Kind::Bool => "bool".into(),
        Kind::Category { .. } => "category".into(),
    }
}
