//! The functions of a model that is one tree. Each leaf's answer is worked out here, so no step
//! after the tree runs, unless a missing value spreads the row over several leaves.

use super::lookup::{Search, Spell};
use super::scope::{Function, Scope};
use super::text::{float_array, table};
use super::{blend, ensemble, link, whole};
use crate::codegen::ir::{DistinctRows, Lookup};
use crate::data::Schema;
use crate::model::{NodeId, Predictor, Tree, printable};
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
    let leaves = Lookup::new(&scope.inputs, tree, |leaf| leaf);
    let blended = format!("&{}.sum", scope.call("blend"));
    let mut writer =
        TreeWriter { scope, tree, leaves: &leaves, blended, out, items, needs_leaves: false };
    let (module, is_settled) = (scope.module, !leaves.graph.can_be_unsettled());
    if module.schema.classes().is_some() {
        writer.write_predict();
        writer.write_probabilities();
    } else if module.form == Form::Table
        && is_settled
        && is_summed(module.schema, &module.model.predictor)
    {
        ensemble::write(writer.out, writer.items, scope);
    } else {
        writer.write_predict();
        writer.write_fixed();
    }
    if !scope.is_row() {
        let heaviest = format!("{}.heaviest as usize", scope.call("blend"));
        let body = writer.find_leaf()
            + &writer.search(&leaves, "").unless_spread("found as usize", &heaviest);
        scope.public(writer.out, Function::LEAF, "usize", &body);
    }
    if writer.needs_leaves {
        writer.write_finder("find_leaf", &leaves, &|answer| answer as u32);
    }
    if leaves.graph.can_be_unsettled() {
        blend::write(items, scope, "blend", tree);
    }
}

/// Whether a table treats the tree as a sum of one, so that its whole leaves fit in its nodes.
pub(super) fn is_summed(schema: &Schema, predictor: &Predictor) -> bool {
    schema.classes().is_none() && predictor.grid().is_some()
}

/// Whether `predict` looks the answer up by the leaf, and has no branches of its own.
pub(super) fn finds_leaf_first(leaves: &Lookup, merged: &Lookup) -> bool {
    leaves.graph.questions() > FEW_QUESTIONS && !halves(leaves, merged)
}

fn halves(leaves: &Lookup, merged: &Lookup) -> bool {
    2 * merged.graph.questions() < leaves.graph.questions()
}

struct TreeWriter<'a> {
    scope: &'a Scope<'a>,
    tree: &'a Tree,
    /// The lookup in which each leaf is an answer of its own.
    leaves: &'a Lookup,
    /// The expression for the scores of a row that is spread over several leaves.
    blended: String,
    out: &'a mut String,
    items: &'a mut String,
    needs_leaves: bool,
}

impl<'a> TreeWriter<'a> {
    /// A leaf's class, and its probabilities or its number.
    fn concluded(&self, leaf: NodeId) -> (usize, Vec<f64>) {
        let predictor = &self.scope.module.model.predictor;
        let mut output = vec![0.0; self.tree.width()];
        (predictor.conclude(&leaf_answer(predictor.float, self.tree, leaf), &mut output), output)
    }

    /// A leaf's answer, for a comment.
    fn describe(&self, leaf: NodeId) -> String {
        let (module, (class, output)) = (self.scope.module, self.concluded(leaf));
        match module.schema.classes() {
            Some(labels) => format!("{} {:.0}%", printable(&labels[class]), 100.0 * output[class]),
            None => module.literal(output[0]),
        }
    }

    fn search<'s>(&self, lookup: &'s Lookup, name: &'s str) -> Search<'s>
    where
        'a: 's,
    {
        Search { scope: self.scope, graph: &lookup.graph, name }
    }

    /// The statement that binds `found` to the leaf's number.
    fn find_leaf(&mut self) -> String {
        self.needs_leaves = true;
        format!("    let found = {};\n", self.scope.call("find_leaf"))
    }

    fn write_finder(&mut self, name: &str, lookup: &Lookup, number: &dyn Fn(usize) -> u32) {
        let comment = |answer: usize| self.describe(lookup.leaves[answer]);
        let body = self.search(lookup, name).numbers(number, &comment, None);
        self.scope.private(self.items, name, "u32", &body.lines);
        self.items.push_str(&body.items);
    }

    /// Writes a constant with a value for each answer of `lookup`, and returns the expression for
    /// the one that was `found`.
    fn write_table(
        &mut self,
        name: &str,
        item_type: &str,
        values: Vec<String>,
        index: &str,
    ) -> String {
        let name = self.scope.name(name).to_uppercase();
        self.items.push_str(&(table(&name, item_type, &values) + "\n"));
        self.search(self.leaves, "").entry(&name, index)
    }

    /// The expression for a spread row: `function` of its scores.
    fn spread(&self, lookup: &Lookup, function: fn(&super::Module, &str) -> String) -> String {
        match lookup.graph.can_be_unsettled() {
            true => function(self.scope.module, &self.blended),
            false => String::new(),
        }
    }

    fn write_predict(&mut self) {
        let (scope, module) = (self.scope, self.scope.module);
        let mut answers = vec![(0, String::new()); self.tree.len()];
        for leaf in self.tree.leaves() {
            let (class, output) = self.concluded(leaf);
            let names = module.names.class.as_ref();
            answers[leaf] =
                (class, names.map_or_else(|| module.literal(output[0]), |names| names.path(class)));
        }
        let values =
            |lookup: &Lookup| lookup.leaves.iter().map(|&leaf| answers[leaf].1.clone()).collect();
        let merged = Lookup::new(&scope.inputs, self.tree, |leaf| &answers[leaf].1);
        let value: Spell = &|answer| answers[merged.leaves[answer]].1.clone();
        let (returns, search) = (module.answer_type(), self.search(&merged, "predict"));

        let lines = if module.form != Form::Table && finds_leaf_first(self.leaves, &merged) {
            let entry = self.write_table("answers", returns, values(self.leaves), "found");
            let spread = self.spread(self.leaves, link::answer);
            self.find_leaf() + &self.search(self.leaves, "").unless_spread(&entry, &spread)
        } else if module.form == Form::Branches {
            let body = search.values(returns, value, &self.spread(&merged, link::answer));
            self.items.push_str(&body.items);
            body.lines
        } else {
            let class = |answer: usize| answers[merged.leaves[answer]].0 as u32;
            let (body, entry) = match module.names.class {
                Some(_) => {
                    (search.numbers(&class, value, Some("found")), link::class(module, "found"))
                }
                None => {
                    let entry = self.write_table("answers", returns, values(&merged), "found");
                    (search.numbers(&|answer| answer as u32, value, Some("found")), entry)
                }
            };
            self.items.push_str(&body.items);
            body.lines + &search.unless_spread(&entry, &self.spread(&merged, link::answer))
        };
        scope.public(self.out, Function::PREDICT, returns, &lines);
    }

    /// Writes `predict_fixed`, if the leaves are whole numbers of one step.
    fn write_fixed(&mut self) {
        let predictor = &self.scope.module.model.predictor;
        let is_exact =
            !self.scope.is_row() && !self.leaves.graph.can_be_unsettled() && predictor.scale == 1.0;
        let Some(grid) = predictor.grid().filter(|_| is_exact) else { return };
        let fixed = |&leaf: &NodeId| {
            (libm::ldexp(self.concluded(leaf).1[0], -grid.exponent) as i64).to_string()
        };
        let entry = self.write_table(
            "fixed",
            "i64",
            self.leaves.leaves.iter().map(fixed).collect(),
            "found",
        );
        let body = format!("{}    {entry}\n", self.find_leaf());
        whole::write_fixed(self.out, self.scope, grid, &body);
    }

    fn write_probabilities(&mut self) {
        let (scope, module) = (self.scope, self.scope.module);
        let (mut distinct, mut rows) = (DistinctRows::default(), vec![0; self.tree.len()]);
        self.tree.leaves().for_each(|leaf| rows[leaf] = distinct.insert(self.concluded(leaf).1));
        let merged = Lookup::new(&scope.inputs, self.tree, |leaf| rows[leaf]);
        let (found, lookup, index) = if halves(self.leaves, &merged) {
            self.write_finder("find_probabilities", &merged, &|answer| rows[merged.leaves[answer]]);
            (
                format!("    let found = {};\n", scope.call("find_probabilities")),
                &merged,
                "found".to_owned(),
            )
        } else if distinct.rows.len() == self.leaves.leaves.len() {
            (self.find_leaf(), self.leaves, "found".to_owned())
        } else {
            let of_leaves = self.tree.leaves().map(|leaf| rows[leaf].to_string()).collect();
            let item_type = if distinct.rows.len() <= 1 << u16::BITS { "u16" } else { "u32" };
            let entry = self.write_table("row_of_leaf", item_type, of_leaves, "found");
            (self.find_leaf(), self.leaves, entry + " as u32")
        };
        let (search, spread) = (self.search(lookup, ""), self.spread(lookup, link::probabilities));

        let floats = distinct.rows.iter().map(|row| float_array(module.float(), row)).collect();
        let returns = module.probabilities_type();
        let entry = self.write_table("probabilities", &returns, floats, &index);
        scope.public(
            self.out,
            Function::PROBA,
            &returns,
            &(found.clone() + &search.unless_spread(&entry, &spread)),
        );
        if scope.is_row() {
            return;
        }

        let bytes = |row: &Vec<f64>| {
            format!("{:?}", row.iter().map(|p| (p * 255.0 + 0.5) as u8).collect::<Vec<_>>())
        };
        let returns = format!("[u8; {}]", self.tree.width());
        let entry = self.write_table(
            "probabilities_u8",
            &returns,
            distinct.rows.iter().map(bytes).collect(),
            &index,
        );
        if lookup.graph.can_be_unsettled() {
            module.need(IN_255THS);
        }
        let body = found + &search.unless_spread(&entry, &format!("in_255ths(&{spread})"));
        scope.public(self.out, Function::PROBA_U8, &returns, &body);
    }
}
