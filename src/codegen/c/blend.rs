//! The path of a row whose missing value goes down several branches. It has a function for each
//! split, and repeats [`Tree::answer`]. Other rows never come here.

use super::scope::Scope;
use super::search::{self, Answers, SPREAD};
use super::text::for_each;
use crate::codegen::ir::DistinctRows;
use crate::codegen::text::put;
use crate::model::{Missing, NodeId, Tree};
use crate::predict::leaf_answer;

/// Adds the functions whose names start with `name`. Returns the statements that declare the array
/// `answer` and fill it with the tree's answer.
pub(super) fn write(scope: &Scope, name: &str, tree: &Tree) -> String {
    let (header, float, width) = (scope.header, scope.header.float, tree.width());
    let (mut distinct, mut rows) = (DistinctRows::default(), vec![0; tree.len()]);
    for leaf in tree.leaves() {
        rows[leaf] = distinct.insert(leaf_answer(header.schema.float, tree, leaf));
    }
    let leaves = header.rows("leaves", float, &distinct.rows);
    let visit = |node: NodeId, share: &str| match tree.is_leaf(node) {
        true => header.call(
            "add_share",
            float,
            format!("answer, {share}, {leaves}[{}], {width}", rows[node]),
        ),
        false => scope.call(&format!("{name}_{node}"), &[share, "answer"]),
    };

    let (share, answer) = (format!("{} share", float.name()), format!("{} *answer", float.name()));
    for node in (0..tree.len()).rev() {
        let Some(split) = tree.split(node) else { continue };
        let (function, finder) = (format!("{name}_{node}"), format!("{name}_{node}_branch"));
        let branches: Vec<_> = (0..split.branches).map(f64::from).collect();
        search::write(
            scope,
            &finder,
            &scope.inputs.branch_graph(split),
            Answers::Indexes(&branches),
            None,
        );
        scope.private("void", &function, &[&share, &answer], || {
            let mut body = format!("uint32_t branch = {};\n", scope.call(&finder, &[]));
            for (branch, child) in tree.children(node).enumerate() {
                let (also, share) = match &split.missing {
                    Missing::Blend(parts) if parts[branch] > 0.0 => (
                        format!(" || branch == {SPREAD}"),
                        format!(
                            "branch == {SPREAD} ? share * {} : share",
                            float.literal(parts[branch])
                        ),
                    ),
                    _ => (String::new(), "share".to_owned()),
                };
                put!(body, "if (branch == {branch}{also}) {{\n    {};\n}}", visit(child, &share));
            }
            body
        });
    }
    let zeroes = for_each(width, "answer[k] = 0;");
    format!("{} answer[{width}];\n{zeroes}{};\n", float.name(), visit(0, "1"))
}
