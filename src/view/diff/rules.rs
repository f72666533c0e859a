//! The rules that came, went or answer differently.

use anstyle::Style;
use rustc_hash::FxHashMap;
use serde::Serialize;

use super::lines::{self, Lines};
use crate::model::{Labels, Model};
use crate::view::Subject;
use crate::view::number::{count, counted};
use crate::view::rules::{self, Rule};

/// How many of the new model's trees are those of the old one.
#[derive(Serialize)]
pub(super) struct Trees {
    unchanged: usize,
    total: usize,
}

impl Trees {
    pub fn compare(old: &Model, new: &Model) -> Self {
        let pairs = old.predictor.members.iter().zip(&new.predictor.members);
        let same = pairs.filter(|(before, now)| before == now).count();
        let unchanged = if old.schema == new.schema { same } else { 0 };
        Self { unchanged, total: new.predictor.members.len() }
    }

    pub fn text(&self) -> String {
        let (same, trees) = (self.unchanged, counted(self.total as f64, "tree", "trees"));
        format!("Unchanged: {same} of {trees}. Rules are compared only between single trees.\n")
    }
}

/// In each list, the rule that covers most rows comes first.
#[derive(Serialize)]
pub(super) struct Changes {
    kept: usize,
    #[serde(flatten)]
    replaced: lines::Changes,
    /// The rules whose conditions stayed, and whose answer did not.
    changed: Lines,
}

/// None if either model is an ensemble, which has too many rules to read.
pub(super) fn changes(old: &Model, new: &Model, labels: Labels) -> Option<Changes> {
    old.predictor.only_tree().and(new.predictor.only_tree())?;
    let [old, new] = [old, new].map(|model| Subject::new(model, 0).with_labels(labels));
    let [old_rules, new_rules] = [old, new].map(largest_first);
    let mut unmatched: FxHashMap<_, _> =
        old_rules.iter().map(|rule| premise(rule, old)).zip(0..).collect();
    let (mut kept, mut added, mut changed) = (0, Vec::new(), Vec::new());
    for rule in &new_rules {
        match unmatched.remove(&premise(rule, new)).map(|place: usize| answer(&old_rules[place])) {
            None => added.push(rule.line(new)),
            Some(before) if before == answer(rule) => kept += 1,
            Some(before) => changed.push(format!("{}, was {before}", rule.line(new))),
        }
    }
    let mut places: Vec<_> = unmatched.into_values().collect();
    places.sort_unstable();
    let removed = Lines(places.into_iter().map(|place| old_rules[place].line(old)).collect());
    let replaced = lines::Changes { removed, added: Lines(added) };
    Some(Changes { kept, replaced, changed: Lines(changed) })
}

fn largest_first(subject: Subject) -> Vec<Rule> {
    let mut rules = rules::of(subject, None);
    let rows = |rule: &Rule| subject.tree.stats(rule.node).rows;
    rules.sort_by(|a, b| rows(b).total_cmp(&rows(a)));
    rules
}

/// A rule's conditions in full, whatever order its tree tests them in.
fn premise(rule: &Rule, subject: Subject) -> Vec<String> {
    let in_full = |condition| subject.with_labels(Labels::All).wording(condition).to_string();
    let mut conditions: Vec<_> = rule.conditions.iter().map(in_full).collect();
    conditions.sort_unstable();
    conditions
}

fn answer(rule: &Rule) -> &str {
    rule.answer.as_ref().map_or("", |answer| &answer.text)
}

impl Changes {
    pub fn text(&self, most: usize) -> String {
        let lines::Changes { removed, added } = &self.replaced;
        let [kept, lost, gained, other] =
            [self.kept, removed.0.len(), added.0.len(), self.changed.0.len()]
                .map(|rules| count(rules as f64));
        format!("{kept} kept, {lost} removed, {gained} added, {other} with another answer\n")
            + &self.replaced.text(most)
            + &self.changed.marked(Style::new(), '~', most)
    }
}
