//! Reading a table key by key, so that whatever nothing asked for is found.

use super::document::{Entry, Identity, Node, Value};
use super::keys::SPEC;
use super::shape::{Choices, Key, Names};
use crate::data::{Placed, Task};
use crate::support::error::{Diagnostic, listed};

/// What reading a spec has turned up.
#[derive(Default)]
pub(in crate::spec) struct Findings {
    pub mistakes: Vec<Diagnostic>,
    /// The values that had an effect.
    pub used: Vec<Identity>,
    /// The values that had none. Under `[tune]`, another point may still use them.
    pub unused: Vec<(Identity, Diagnostic)>,
    /// Each task that a key needs, and that key as typed.
    pub tasks: Vec<(Task, Placed<String>)>,
    /// Whether a mistake hides which method was meant, and so which keys it uses.
    pub is_unsure: bool,
}

impl Findings {
    /// Notes that `key = value` is only for `task`.
    pub fn needs(&mut self, task: Task, key: &str, value: &Node) {
        let named = match value.text() {
            Some(text) => format!("{key} = \"{text}\""),
            None => key.to_owned(),
        };
        self.tasks.push((task, value.placed(named)));
    }

    /// Takes back the use of `value`.
    pub fn set_aside(&mut self, value: &Node, why: Diagnostic) {
        if let Some(latest) = self.used.iter().rposition(|used| *used == value.identity()) {
            self.used.swap_remove(latest);
        }
        self.unused.push((value.identity(), why));
    }
}

/// A table, less the keys that have been taken from it.
pub(in crate::spec) struct Section<'a> {
    name: &'static str,
    table: Option<&'a Node>,
    waiting: Vec<&'a Entry>,
    taken: Vec<Identity>,
}

impl<'a> Section<'a> {
    pub fn new(name: &'static str, table: Option<&'a Node>) -> Self {
        let waiting = table.map_or(&[][..], Node::entries).iter().collect();
        Self { name, table, waiting, taken: Vec::new() }
    }

    pub fn of(root: &'a Node, name: &'static str) -> Self {
        Self::new(name, root.get(name))
    }

    pub fn take(&mut self, key: &str) -> Option<&'a Node> {
        debug_assert!(self.key(key).is_some(), "`{}` has no key `{key}`", self.name);
        let at = self.waiting.iter().position(|entry| entry.key.value == key)?;
        let node = &self.waiting.remove(at).node;
        self.taken.push(node.identity());
        Some(node)
    }

    pub fn number(&mut self, key: &str) -> Option<f64> {
        self.take(key)?.number()
    }

    pub fn whole(&mut self, key: &str) -> Option<usize> {
        self.take(key)?.whole()
    }

    pub fn flag(&mut self, key: &str) -> Option<bool> {
        self.take(key)?.flag()
    }

    pub fn choice<T: Clone + PartialEq>(
        &mut self,
        key: &str,
        choices: &Choices<T>,
    ) -> Option<(T, &'a Node)> {
        let node = self.take(key)?;
        Some((choices.of(node)?, node))
    }

    /// The `method` that a table must have, if there is a table.
    pub fn method<T: Clone + PartialEq>(
        &mut self,
        methods: &Choices<T>,
        findings: &mut Findings,
    ) -> Option<(T, &'a Node)> {
        let table = self.table?;
        if matches!(table.value, Value::Table(_)) && table.entry("method").is_none() {
            let mistake = table.error(format!("`{}` needs a `method`", self.name));
            findings
                .mistakes
                .push(mistake.help(format!("choose from {}", listed(methods.names()))));
        }
        let method = self.choice("method", methods);
        findings.is_unsure |= method.is_none();
        method
    }

    /// Whether the table or `key` has a mistake that is already reported.
    pub fn is_invalid(&self, key: &str) -> bool {
        let is_invalid = |node: &Node| matches!(node.value, Value::Invalid);
        self.table.is_some_and(|table| is_invalid(table) || table.get(key).is_some_and(is_invalid))
    }

    /// Records the keys that were taken, and the rest as not used by `user`.
    pub fn finish(mut self, user: &str, findings: &mut Findings) {
        findings.used.append(&mut self.taken);
        for entry in self.waiting.iter().filter(|entry| !matches!(entry.node.value, Value::Invalid))
        {
            let key = &entry.key.value;
            let mistake = entry.error(format!("`{key}` is not used by {user}"));
            let remedy = match self.key(key).and_then(|key| key.only_for) {
                Some(purpose) => format!("it is for {purpose}; remove it here"),
                None => "remove it".to_owned(),
            };
            findings.unused.push((entry.node.identity(), mistake.help(remedy)));
        }
    }

    fn key(&self, name: &str) -> Option<&'static Key> {
        SPEC.key(self.name)?.shape.key(name)
    }
}
