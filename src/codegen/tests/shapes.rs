//! Models at the extremes.

use std::sync::Arc;

use crate::data::{Column, Kind, Schema, Task};
use crate::expr::{Binary, Term};
use crate::model::samples::{self, column, labels, node, schema};
use crate::model::{Link, Member, Missing, Model, Predictor, Role, Split, Test, Tree};
use crate::plan::Loss;
use crate::support::Float;

const AWKWARD: [&str; 24] = [
    "type",
    "Self",
    "2nd",
    "a b",
    "a_b",
    "dose_µg",
    "<=50K",
    ">50K",
    "+1",
    "-1",
    "007",
    "",
    "None",
    "class",
    "x",
    "Result",
    "ALL",
    "日本",
    "\"\\\n\r\t*/",
    "```\n```rust\npanic!()\n```",
    "a\u{202e}b",
    "<script>[link] http://a.b",
    "$F {0}",
    "F",
];

/// Every name and label, and the spec, tries to be taken for code.
pub(super) fn awkward() -> Model {
    let texts = || AWKWARD.map(str::to_owned).to_vec();
    let category = || Kind::Category { levels: texts(), ordered: false };
    let columns = AWKWARD
        .iter()
        .enumerate()
        .map(|(id, name)| column(name, if id % 8 == 3 { Kind::Number } else { category() }));
    let mut columns: Vec<_> = columns.collect();
    let longest = (1..Term::MAX_DEPTH)
        .fold(Term::Variable(3), |sum, _| Term::binary(Binary::Add, sum, Term::Constant(0.5)));
    let derived = |name| Column { formula: Some(longest.clone()), ..column(name, Kind::Number) };
    columns.extend(["fn", "derived", "part_1", "min"].map(derived));
    let mut model = samples::random_tree(3, schema(Float::F64, columns, Some(texts())));
    model.record.spec_text = AWKWARD.join("\n");
    model.record.overrides = texts();
    Arc::make_mut(&mut model.schema).target.name = AWKWARD.concat();
    model
}

/// One tree whose every node answers differently.
fn regression(schema: Schema, splits: Vec<Option<Split>>) -> Model {
    let totals = (0..splits.len()).map(|at| at as f64).collect();
    let tree = Tree::new(Task::Regression, splits.into_iter().map(node).collect(), totals);
    let predictor = Predictor::single(schema.float, tree, Loss::SquaredError);
    samples::model(schema, predictor)
}

fn at_most(column: usize, threshold: f64) -> Option<Split> {
    Some(Split { column, test: Test::AtMost(threshold), missing: Missing::Branch(0), branches: 2 })
}

fn one_number() -> Schema {
    schema(Float::F32, vec![column("x", Kind::Number)], None)
}

/// One class, and a category that had only missing values.
pub(super) fn one_leaf() -> Model {
    let empty = column("x", Kind::Category { levels: Vec::new(), ordered: false });
    let tree = Tree::new(Task::Classification, vec![node(None)], vec![1.0]);
    let predictor = Predictor::single(Float::F64, tree, Loss::Misclassification);
    samples::model(schema(Float::F64, vec![empty], Some(labels(1))), predictor)
}

pub(super) fn no_columns() -> Model {
    regression(schema(Float::F64, Vec::new(), None), vec![None])
}

pub(super) fn deep(depth: usize) -> Model {
    let chain = (0..depth).flat_map(|level| [at_most(0, 2.0 * level as f64), None]);
    regression(one_number(), chain.chain([None]).collect())
}

/// Half of the levels have a branch each, and a missing value is blended.
pub(super) fn levels(count: usize) -> Model {
    let kind = Kind::Category { levels: labels(count), ordered: false };
    let branches = count as u32 / 2;
    let levels = (0..count as u32).map(|level| (level, level.min(branches - 1))).collect();
    let missing = Missing::Blend(vec![1.0 / f64::from(branches); branches as usize].into());
    let mut splits = vec![None; branches as usize + 1];
    splits[0] =
        Some(Split { column: 0, test: Test::Groups { levels, other: None }, missing, branches });
    regression(schema(Float::F64, vec![column("x", kind)], None), splits)
}

pub(super) fn columns(count: usize) -> Model {
    let columns = (0..count).map(|id| column(&format!("c{id}"), Kind::Number)).collect();
    let splits = vec![at_most(count - 1, 5e3), None, at_most(300, 5e3), None, None];
    regression(schema(Float::F32, columns, None), splits)
}

/// Boosted regression.
pub(super) fn stumps(count: usize) -> Model {
    let stump = |number: usize| {
        let nodes = [at_most(0, 31.0 * number as f64), None, None].map(node).into();
        let tree = Tree::new(Task::Regression, nodes, vec![0.0, -0.1, 0.01 * number as f64]);
        Member { tree, role: Role::Score(0) }
    };
    let members = (0..count).map(stump).collect();
    let (float, link, loss) = (Float::F32, Link::Identity, Loss::SquaredError);
    samples::model(
        one_number(),
        Predictor { float, base: vec![0.5], members, scale: 1.0, link, loss, decision: None },
    )
}
