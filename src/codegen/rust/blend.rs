//! The path of a row whose missing value goes down several branches: one function for each split,
//! which repeats [`Tree::answer`]. Other rows never come here.

use super::branches::{Answers, Branches};
use super::scope::Scope;
use super::text::put;
use crate::codegen::ir::graph::UNSETTLED;
use crate::data::ColumnId;
use crate::model::{Missing, NodeId, Split, Tree};
use crate::plan::Form;

/// How the code spells [`UNSETTLED`].
pub(super) const SPREAD: &str = "SPREAD";

const BLEND: &str = "\
/// Stands for a leaf or a branch where a missing value spreads the row over several.
const SPREAD: u32 = u32::MAX;

/// The answers of the leaves that a row is spread over, each weighted by its share of the row.
#[derive(PartialEq)]
struct Blend<const WIDTH: usize> {
    sum: [$F; WIDTH],
    heaviest: u32,
    heaviest_share: $F,
}

impl<const WIDTH: usize> Blend<WIDTH> {
    #[inline]
    const fn new() -> Self {
        Self { sum: [0.0; WIDTH], heaviest: 0, heaviest_share: -1.0 }
    }

    #[inline]
    const fn add(&mut self, share: $F, leaf: u32, answer: &[$F; WIDTH]) {
        let mut k = 0;
        while k < WIDTH {
            self.sum[k] += share * answer[k];
            k += 1;
        }
        if share > self.heaviest_share {
            self.heaviest = leaf;
            self.heaviest_share = share;
        }
    }
}
";

/// The branches of a wider split are spread over several functions.
const MOST_BRANCHES: usize = 128;

/// What the functions of the splits report to, through a mutable reference called `sink`.
pub(super) struct Sink<'a> {
    pub type_name: &'a str,
    /// The statement for a leaf that a share of the row reaches.
    pub leaf: &'a dyn Fn(NodeId, &str) -> String,
    /// The statement for a column whose missing value spreads the row.
    pub spread: Option<&'a dyn Fn(ColumnId) -> String>,
}

/// Writes the function `name`, which returns the row's `Blend`.
pub(super) fn write(out: &mut String, scope: &Scope, name: &str, tree: &Tree) {
    scope.module.need(BLEND);
    let mut leaf_numbers = vec![0; tree.len()];
    tree.leaves().enumerate().for_each(|(number, leaf)| leaf_numbers[leaf] = number);
    let leaf = |leaf: NodeId, share: &str| {
        let answer = scope.module.blended_row(&tree.output(leaf));
        format!("sink.add({share}, {}, &{answer});", leaf_numbers[leaf])
    };
    let type_name = &format!("Blend<{}>", tree.width());
    let start =
        write_splits(out, scope, name, tree, &Sink { type_name, leaf: &leaf, spread: None });
    let body = format!(
        "    let mut blend = Blend::new();\n    let sink = &mut blend;\n    {start}\n    blend\n"
    );
    put!(out, "#[cold]");
    scope.private(out, name, type_name, &body);
}

/// Writes a function for each split, and returns the statement that sends a whole row to the root.
pub(super) fn write_splits(
    out: &mut String,
    scope: &Scope,
    name: &str,
    tree: &Tree,
    sink: &Sink,
) -> String {
    let writer = BlendWriter { scope, name, tree, sink };
    for node in 0..tree.len() {
        if let Some(split) = tree.split(node) {
            writer.write_split(out, node, split);
        }
    }
    writer.visit(0, "1.0")
}

struct BlendWriter<'a> {
    scope: &'a Scope<'a>,
    name: &'a str,
    tree: &'a Tree,
    sink: &'a Sink<'a>,
}

impl BlendWriter<'_> {
    /// The statement that sends `share` of the row to a node.
    fn visit(&self, node: NodeId, share: &str) -> String {
        if self.tree.is_leaf(node) {
            return (self.sink.leaf)(node, share);
        }
        let function = self.scope.name(&format!("{}_{node}", self.name));
        format!("{function}({}, {share}, sink);", self.scope.arguments())
    }

    fn write_function(&self, out: &mut String, name: &str, more_parameters: &str, body: &str) {
        let (float, sink) = (self.scope.module.float_type(), self.sink.type_name);
        let more = format!(", share: {float}, sink: &mut {sink}{more_parameters}");
        self.scope.private_with(out, name, &more, "", body);
    }

    fn write_split(&self, out: &mut String, node: NodeId, split: &Split) {
        let (scope, name) = (self.scope, format!("{}_{node}", self.name));
        let lowered = scope.lower(&scope.inputs.branch_graph(split), Form::Branches);
        let spell = |branch| match branch {
            UNSETTLED => (SPREAD.to_owned(), String::new()),
            _ => (branch.to_string(), String::new()),
        };
        let mut branches =
            Branches::new(scope, &lowered, &name, Answers { type_name: "u32", spell: &spell });
        let mut body = branches.as_binding("branch: u32");
        if let (Missing::Blend(_), Some(spread)) = (&split.missing, self.sink.spread) {
            put!(body, "    if branch == {SPREAD} {{\n        {}\n    }}", spread(split.column));
        }

        let onwards = |(branch, child): (usize, NodeId)| match &split.missing {
            Missing::Blend(parts) if parts[branch] > 0.0 => {
                let part = scope.module.literal(parts[branch]);
                let visit = self.visit(
                    child,
                    &format!("share * if branch == {SPREAD} {{ {part} }} else {{ 1.0 }}"),
                );
                format!(
                    "    if matches!(branch, {branch} | {SPREAD}) {{\n        {visit}\n    }}\n"
                )
            }
            _ => format!(
                "    if branch == {branch} {{\n        {}\n    }}\n",
                self.visit(child, "share")
            ),
        };
        let statements: Vec<_> = self.tree.children(node).enumerate().map(onwards).collect();
        if statements.len() <= MOST_BRANCHES {
            body.extend(statements);
        } else {
            for (number, group) in statements.chunks(MOST_BRANCHES).enumerate() {
                let name = format!("{name}_group_{number}");
                self.write_function(out, &name, ", branch: u32", &group.concat());
                put!(
                    body,
                    "    {}({}, share, sink, branch);",
                    scope.name(&name),
                    scope.arguments()
                );
            }
        }
        self.write_function(out, &name, "", &body);
        branches.write_parts(out);
    }
}
