//! `rule`: the conditions on the way to a row's leaf, from a table with one entry for each node.

use super::scope::Module;
use super::text::{array, indented, put, string_literal, table};
use crate::data::Schema;
use crate::model::{Condition, MissingValues, Tree, Values};
use crate::support::Float;

const TYPES: &str = r#"/// The conditions that lead to the row's [`leaf`].
#[inline]
#[must_use]
pub const fn rule(x: &Features) -> Rule {
    Rule { leaf: leaf(x) }
}

/// The conditions that lead to a leaf. `Display` joins them with `and`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Rule {
    leaf: usize,
}

/// What a [`Rule`] asks of one column.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Condition {
    /// The column, spelt as in the data.
    pub column: &'static str,
    /// The known values that meet the condition.
    pub values: Values,
    /// Whether a row can reach the leaf with this column missing.
    pub missing: bool,
    wording: &'static str,
}

/// Some of a column's values.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Values {
    /// The numbers within the bounds that are given.
    Range {
        /// The lower bound, which is excluded.
        above: Option<$F>,
        /// The upper bound, which is included.
        at_most: Option<$F>,
    },
    /// These labels. It is empty, for any column, where only a gap gets through.
    OneOf(&'static [&'static str]),
    /// Every label but these.
    NoneOf(&'static [&'static str]),
}

impl Rule {
    /// One condition for each column on the path, in the order that the tree first asks of them.
    #[inline]
    pub fn conditions(self) -> impl Iterator<Item = Condition> + Clone {
        rules::conditions(self.leaf)
    }
}

impl ::core::fmt::Display for Rule {
    #[inline]
    fn fmt(&self, f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
        let count = self.conditions().count();
        if count == 0 {
            return f.write_str("always");
        }
        self.conditions().enumerate().try_for_each(|(position, condition)| {
            f.write_str(if position == 0 { "" } else { " and " })?;
            if count > 1 && condition.wording.ends_with(" or missing") {
                write!(f, "({condition})")
            } else {
                f.write_str(condition.wording)
            }
        })
    }
}

impl ::core::fmt::Display for Condition {
    #[inline]
    fn fmt(&self, f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
        f.pad(self.wording)
    }
}
"#;

const SEARCH: &str = r#"use super::{Condition, Values};

/// A node below the root, in preorder, with all that the path to it asks of one column: four
/// numbers, the bits of two bounds, and the wording. They are packed, as rustc is slow on literals.
type Node = (u128, u128, &'static str);

/// The first node and the first leaf after the subtree, the column, and twice the entry of `SETS`
/// plus one if a gap gets through.
#[inline]
fn numbers(node: &Node) -> [usize; 4] {
    [96, 64, 32, 0].map(|shift| (node.0 >> shift) as u32 as usize)
}

#[inline]
fn bound(bits: u128) -> Option<$F> {
    Some($F::from_bits(bits as _)).filter(|bound| !bound.is_nan())
}

#[inline]
fn path(leaf: usize) -> impl Iterator<Item = &'static Node> + Clone {
    let mut next = 0..NODES.len();
    ::core::iter::from_fn(move || loop {
        let node = NODES.get(next.next()?)?;
        let [end, leaves, ..] = numbers(node);
        if leaf < leaves {
            next.end = end;
            return Some(node);
        }
        next.start = end;
    })
}

#[inline]
pub(super) fn conditions(leaf: usize) -> impl Iterator<Item = Condition> + Clone {
    path(leaf).enumerate().filter_map(move |(depth, node)| {
        let column = numbers(node)[2];
        let mut alike = path(leaf).enumerate().filter(|(_, other)| numbers(other)[2] == column);
        let first = alike.next().filter(|first| first.0 == depth)?;
        let (_, last) = alike.last().unwrap_or(first);
        let range = Values::Range { above: bound(last.1 >> 64), at_most: bound(last.1) };
        let (set, missing) = (numbers(last)[3] / 2, numbers(last)[3] % 2 == 1);
        let values = SETS.get(set.wrapping_sub(1)).copied().unwrap_or(range);
        Some(Condition { column: COLUMNS.get(column)?, values, missing, wording: last.2 })
    })
}
"#;

/// Writes the public items to `out`, and the table to `items`.
pub(super) fn write(out: &mut String, items: &mut String, module: &Module, tree: &Tree) {
    let schema = module.schema;
    put!(out, "{}", TYPES.replace("$F", module.float_type()));

    let mut leaves_before = vec![0; tree.len() + 1];
    for node in 0..tree.len() {
        leaves_before[node + 1] = leaves_before[node] + usize::from(tree.is_leaf(node));
    }
    let (mut nodes, mut sets) = (Vec::new(), Vec::new());
    tree.walk_paths(schema, MissingValues::Anywhere, None, |arrival| {
        let (node, Some(condition)) = (arrival.node, arrival.narrowed) else { return };
        let (set, bounds) = match &condition.values {
            &Values::Range { above, at_most } => (0, [above, at_most]),
            Values::Levels(levels) => {
                sets.push(label_set(schema, condition, levels));
                (sets.len(), [None; 2])
            }
        };
        let [above, at_most] = bounds.map(|bound| match (bound, module.float()) {
            (None, _) => u64::MAX,
            (Some(bound), Float::F32) => (bound as f32).to_bits().into(),
            (Some(bound), Float::F64) => bound.to_bits(),
        });
        let (end, set) = (tree.subtree(node).end, 2 * set + usize::from(condition.missing));
        let (leaves, column) = (leaves_before[end], condition.column);
        nodes.push(format!(
            "({:#x}_{leaves:08x}_{column:08x}_{set:08x}, {above:#x}_{at_most:016x}, {})",
            end - 1,
            string_literal(&condition.wording(schema).to_string())
        ));
    });
    let columns: Vec<_> =
        schema.columns.iter().map(|column| string_literal(&column.name)).collect();
    let code = [
        SEARCH.replace("$F", module.float_type()),
        table("COLUMNS", "&str", &columns),
        table("SETS", "Values", &sets),
        table("NODES", "Node", &nodes),
    ];
    put!(items, "mod rules {{\n{}}}\n", indented(&code.join("\n")));
}

/// The levels, or the others if those are far fewer.
fn label_set(schema: &Schema, condition: &Condition, levels: &[u32]) -> String {
    const ALWAYS_LISTED: usize = 16;
    let kind = &schema.columns[condition.column].kind;
    let count = kind.level_count().unwrap_or(0);
    let spell = |level| string_literal(kind.label(level));
    if levels.len() <= ALWAYS_LISTED.max(count / 2) {
        return format!("Values::OneOf(&{})", array(levels.iter().copied().map(spell), 1));
    }
    let others = (0..count as u32).filter(|level| levels.binary_search(level).is_err());
    format!("Values::NoneOf(&{})", array(others.map(spell), 1))
}
