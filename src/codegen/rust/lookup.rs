//! A function of a row whose value depends only on the leaf that the row reaches.

use rustc_hash::FxHashMap;

use super::blend::SPREAD;
use super::branches::{Answers, Branches};
use super::scope::Scope;
use super::text::{indented, table};
use crate::codegen::ir::graph::{Graph, UNSETTLED};
use crate::codegen::ir::lower::Lowered;
use crate::model::{NodeId, Tree};
use crate::plan::Form;

pub(super) const AT: &str = "\
/// An entry of a table. The index is always in range: the test only removes the panic.
#[inline]
const fn at<T: Copy, const N: usize>(table: &[T; N], index: u32) -> T {
    table[if (index as usize) < N { index as usize } else { 0 }]
}
";

/// A tree lowered for one purpose, in which leaves with equal keys have the same number.
pub(super) struct Lookup {
    pub lowered: Lowered,
    /// A leaf for each number.
    leaves: Vec<NodeId>,
}

/// A function's body, and the items that only it uses.
pub(super) struct Code {
    pub body: String,
    pub items: String,
}

/// What to say of a leaf.
pub(super) type Spell<'a> = &'a dyn Fn(NodeId) -> String;

impl Lookup {
    pub fn new(scope: &Scope, tree: &Tree, form: Form, key: Spell) -> Self {
        let mut known = FxHashMap::default();
        let (mut numbers, mut leaves) = (vec![0; tree.len()], Vec::new());
        for leaf in tree.leaves() {
            numbers[leaf] = *known.entry(key(leaf)).or_insert_with(|| {
                leaves.push(leaf);
                leaves.len() as u32 - 1
            });
        }
        let graph = Graph::of_tree(tree, scope.module.schema, |leaf| numbers[leaf]);
        Self { lowered: scope.lower(graph, form), leaves }
    }

    pub fn can_spread(&self) -> bool {
        self.lowered.graph.can_be_unsettled()
    }

    /// Branches that end in the values themselves. The form must not be selects.
    pub fn values(
        &self,
        scope: &Scope,
        name: &str,
        type_name: &str,
        value: Spell,
        spread: &str,
    ) -> Code {
        let spell = |number| match number {
            UNSETTLED => (spread.to_owned(), String::new()),
            _ => (value(self.leaves[number as usize]), String::new()),
        };
        let branches =
            Branches::new(scope, &self.lowered, name, Answers { type_name, spell: &spell });
        code(branches, Branches::as_result)
    }

    /// Branches that end in numbers, each with a comment. With `bind`, a statement that binds
    /// `found`.
    pub fn numbers(&self, scope: &Scope, name: &str, comment: Spell, bind: bool) -> Code {
        let spell = |number| match number {
            UNSETTLED => (SPREAD.to_owned(), String::new()),
            _ => (number.to_string(), comment(self.leaves[number as usize])),
        };
        let answers = Answers { type_name: "u32", spell: &spell };
        let branches = Branches::new(scope, &self.lowered, name, answers);
        code(
            branches,
            |branches| if bind { branches.as_binding("found") } else { branches.as_result() },
        )
    }

    /// A constant with the value of each number.
    pub fn table(&self, name: &str, type_name: &str, value: Spell) -> String {
        table(name, type_name, &self.leaves.iter().map(|&leaf| value(leaf)).collect::<Vec<_>>())
            + "\n"
    }

    /// The lines that turn `found` into its entry in a table, or else into `spread`.
    pub fn read(&self, scope: &Scope, table: &str, spread: &str) -> String {
        scope.module.need(AT);
        self.unless_spread(&format!("at({table}, found)"), spread)
    }

    pub fn unless_spread(&self, value: &str, spread: &str) -> String {
        indented(&match self.can_spread() {
            true => format!("if found == {SPREAD} {{ {spread} }} else {{ {value} }}"),
            false => value.to_owned(),
        })
    }
}

fn code<'a>(mut branches: Branches<'a>, body: impl FnOnce(&mut Branches<'a>) -> String) -> Code {
    let mut code = Code { body: body(&mut branches), items: String::new() };
    branches.write_parts(&mut code.items);
    code
}
