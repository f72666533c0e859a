//! The path of a row whose missing value goes down several branches: one function for each split, which
//! repeats [`Tree::answer`]. Other rows never come here.

use super::branches::{Answers, Branches};
use super::scope::Scope;
use super::text::{float_array, put};
use crate::codegen::ir::graph::UNSETTLED;
use crate::model::{Missing, NodeId, Split, Tree};
use crate::plan::Form;

/// How the code spells [`UNSETTLED`].
pub(super) const SPREAD: &str = "SPREAD";

const BLEND: &str = "\
/// Stands for a leaf or a branch where a missing value spreads the row over several.
const SPREAD: u32 = u32::MAX;

/// The answers of the leaves that a row is spread over, each weighted by its share of the row.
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

/// Writes the function `name`, which returns the row's `Blend`.
pub(super) fn write(out: &mut String, scope: &Scope, name: &str, tree: &Tree) {
    scope.module.need(BLEND);
    let mut leaf_numbers = vec![0; tree.len()];
    tree.leaves().enumerate().for_each(|(number, leaf)| leaf_numbers[leaf] = number);
    let writer = BlendWriter { scope, name, tree, leaf_numbers };
    let start = writer.visit(0, "1.0");
    let body = format!(
        "    let mut whole = Blend::new();\n    let blend = &mut whole;\n    {start}\n    whole\n"
    );
    put!(out, "#[cold]");
    scope.private(out, name, &format!("Blend<{}>", tree.width()), &body);
    for node in 0..tree.len() {
        if let Some(split) = tree.split(node) {
            writer.write_split(out, node, split);
        }
    }
}

struct BlendWriter<'a> {
    scope: &'a Scope<'a>,
    name: &'a str,
    tree: &'a Tree,
    leaf_numbers: Vec<usize>,
}

impl BlendWriter<'_> {
    /// The statement that sends `share` of the row to a node.
    fn visit(&self, node: NodeId, share: &str) -> String {
        if self.tree.is_leaf(node) {
            let answer = float_array(self.scope.module.float(), self.tree.output(node));
            return format!("blend.add({share}, {}, &{answer});", self.leaf_numbers[node]);
        }
        let function = self.scope.name(&format!("{}_{node}", self.name));
        format!("{function}({}, {share}, blend);", self.scope.arguments())
    }

    fn write_function(&self, out: &mut String, name: &str, more_parameters: &str, body: &str) {
        let (float, width) = (self.scope.module.float_type(), self.tree.width());
        let more = format!(", share: {float}, blend: &mut Blend<{width}>{more_parameters}");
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
                    "    {}({}, share, blend, branch);",
                    scope.name(&name),
                    scope.arguments()
                );
            }
        }
        self.write_function(out, &name, "", &body);
        branches.write_parts(out);
    }
}
