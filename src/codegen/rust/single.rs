//! The functions of a model that is one tree.

use super::blend;
use super::lookup::{Lookup, Spell};
use super::scope::{Entry, Module, Scope, View};
use super::text::float_array;
use crate::model::{NodeId, Tree, printable};
use crate::plan::Form;
use crate::predict::leaf_answer;

/// Up to this many questions, `predict` gets its own branches, so that it reads best. A larger tree
/// is written again only if merging halves it.
const FEW_QUESTIONS: usize = 1_000;

const IN_255THS: &str = "\
#[inline]
const fn in_255ths<const N: usize>(probabilities: &[$F; N]) -> [u8; N] {
    let mut bytes = [0; N];
    let mut k = 0;
    while k < N {
        bytes[k] = (probabilities[k] as f64 * 255.0 + 0.5) as u8;
        k += 1;
    }
    bytes
}
";

/// Writes the public functions to `out`, and what they call to `items`.
pub(super) fn write(out: &mut String, items: &mut String, scope: &Scope, tree: &Tree) {
    let module = scope.module;
    let leaves = Lookup::new(scope, tree, module.form, &|leaf| leaf.to_string());
    let blended = format!("{}.sum", scope.call("blend"));
    let mut writer =
        Writer { scope, tree, leaves: &leaves, blended, out, items, needs_leaves: false };
    writer.write_predict();
    if module.names.class.is_some() {
        writer.write_probabilities();
    }
    let needs_leaves = writer.needs_leaves;
    if scope.view == View::Fields {
        let heaviest = format!("{}.heaviest as usize", scope.call("blend"));
        let body = found(scope, "find_leaf") + &leaves.unless_spread("found as usize", &heaviest);
        scope.public(out, Entry::LEAF, "usize", &body);
    }
    if scope.view == View::Fields || needs_leaves {
        write_finder(items, scope, "find_leaf", &leaves, &|leaf| describe(module, tree, leaf));
    }
    if leaves.can_spread() {
        blend::write(items, scope, "blend", tree);
    }
}

fn found(scope: &Scope, finder: &str) -> String {
    format!("    let found = {};\n", scope.call(finder))
}

fn write_finder(items: &mut String, scope: &Scope, name: &str, lookup: &Lookup, comment: Spell) {
    let code = lookup.numbers(scope, name, comment, false);
    scope.private(items, name, "u32", &code.body);
    items.push_str(&code.items);
}

/// A leaf's answer, for a comment.
fn describe(module: &Module, tree: &Tree, leaf: NodeId) -> String {
    let answer = leaf_answer(module.float(), tree, leaf);
    let Some(labels) = module.schema.classes() else { return module.literal(answer[0]) };
    let class = module.model.predictor.loss.decide(&answer);
    format!("{} {:.0}%", printable(&labels[class]), 100.0 * answer[class])
}

struct Writer<'a> {
    scope: &'a Scope<'a>,
    tree: &'a Tree,
    leaves: &'a Lookup,
    /// The expression for a spread row's probabilities or number, as an array.
    blended: String,
    out: &'a mut String,
    items: &'a mut String,
    needs_leaves: bool,
}

impl Writer<'_> {
    fn halves_the_tree(&self, merged: &Lookup) -> bool {
        2 * merged.lowered.questions() < self.leaves.lowered.questions()
    }

    fn write_predict(&mut self) {
        let (scope, module, tree) = (self.scope, self.scope.module, self.tree);
        let value = |leaf| {
            let answer = leaf_answer(module.float(), tree, leaf);
            match &module.names.class {
                Some(names) => names.path(module.model.predictor.loss.decide(&answer)),
                None => module.literal(answer[0]),
            }
        };
        let (returns, spread) = (module.answer_type(), format!("conclude(&{})", self.blended));
        let merged = Lookup::new(scope, tree, module.form, &value);
        let is_small = self.leaves.lowered.questions() <= FEW_QUESTIONS;
        let (body, items) = if !is_small && !self.halves_the_tree(&merged) {
            self.needs_leaves = true;
            let name = scope.name("answers").to_uppercase();
            let body = found(scope, "find_leaf") + &self.leaves.read(scope, &name, &spread);
            (body, self.leaves.table(&name, returns, &value))
        } else if module.form == Form::Branches {
            let code = merged.values(scope, "predict", returns, &value, &spread);
            (code.body, code.items)
        } else {
            let name = scope.name("answers").to_uppercase();
            let code = merged.numbers(scope, "predict", &value, true);
            let body = code.body + &merged.read(scope, &name, &spread);
            (body, code.items + &merged.table(&name, returns, &value))
        };
        scope.public(self.out, Entry::PREDICT, returns, &body);
        self.items.push_str(&items);
    }

    fn write_probabilities(&mut self) {
        let (scope, module, tree) = (self.scope, self.scope.module, self.tree);
        let answer = |leaf| leaf_answer(module.float(), tree, leaf);
        let value = |leaf| float_array(module.float(), &answer(leaf));
        let merged = Lookup::new(scope, tree, module.form, &value);
        let (finder, lookup) = if self.halves_the_tree(&merged) {
            let comment = |leaf| describe(module, tree, leaf);
            write_finder(self.items, scope, "find_probabilities", &merged, &comment);
            ("find_probabilities", &merged)
        } else {
            self.needs_leaves = true;
            ("find_leaf", self.leaves)
        };

        let (name, returns) =
            (scope.name("probabilities").to_uppercase(), module.probabilities_type());
        let body = found(scope, finder) + &lookup.read(scope, &name, &self.blended);
        scope.public(self.out, Entry::PROBA, &returns, &body);
        self.items.push_str(&lookup.table(&name, &returns, &value));
        if scope.view == View::Row {
            return;
        }

        let bytes = |leaf| {
            format!(
                "{:?}",
                answer(leaf).iter().map(|p| (p * 255.0 + 0.5) as u8).collect::<Vec<_>>()
            )
        };
        if lookup.can_spread() {
            module.need(IN_255THS);
        }
        let (name, returns) = ("PROBABILITIES_U8", format!("[u8; {}]", tree.width()));
        let spread = format!("in_255ths(&{})", self.blended);
        let body = found(scope, finder) + &lookup.read(scope, name, &spread);
        scope.public(self.out, Entry::PROBA_U8, &returns, &body);
        self.items.push_str(&lookup.table(name, &returns, &bytes));
    }
}
