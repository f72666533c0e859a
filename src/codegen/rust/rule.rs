//! `rule`: the conditions on the way to a row's leaf, from a table with one entry for each node.

use super::questions::HAS;
use super::scope::Module;
use super::text::{array, indented, put, string_literal, table};
use crate::codegen::ir::level_bits;
use crate::data::Column;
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
    /// Whether the wording has an `or` in it.
    is_compound: bool,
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
    /// These labels. It is empty, for any column, where only a missing value gets through.
    OneOf(&'static [&'static str]),
    /// Every label but these.
    NoneOf(&'static [&'static str]),
$WIDE}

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
            if count > 1 && condition.is_compound {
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

/// A set with more labels than this, and more left out, is stored as bits.
const MOST_LISTED: usize = 16;

/// Only a module with a wide category has these two.
const AMONG: &str = "    /// Many of the labels of a wide category.\n    Among(LabelSet),\n";
const LABEL_SET: &str = r#"
/// Some of a category's labels.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct LabelSet {
    all: &'static [&'static str],
    bits: &'static [u8],
}

impl LabelSet {
    /// The labels, in the order of their enum.
    #[inline]
    pub fn labels(self) -> impl Iterator<Item = &'static str> + Clone {
        self.all.iter().enumerate().filter(move |(level, _)| has(self.bits, *level)).map(|(_, label)| *label)
    }

    /// Whether one of the labels is spelt exactly so.
    #[inline]
    #[must_use]
    pub fn contains(self, label: &str) -> bool {
        self.labels().any(|own| own == label)
    }
}

impl ::core::fmt::Debug for LabelSet {
    fn fmt(&self, f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
        f.debug_set().entries(self.labels()).finish()
    }
}
"#;

const SEARCH: &str = r#"use super::{Condition, Values};

/// A node below the root, in preorder, with all that the path to it asks of one column: four
/// numbers, the bits of two bounds, and the wording. They are packed, as rustc is slow on literals.
type Node = (u128, u128, &'static str);

/// The first node and the first leaf after the subtree, the column, and the entry of `SETS` followed
/// by two bits: whether the wording has an `or`, and whether a missing value gets through.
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
        let flags = numbers(last)[3];
        let (set, is_compound, missing) = (flags >> 2, flags & 2 != 0, flags & 1 != 0);
        let values = SETS.get(set.wrapping_sub(1)).copied().unwrap_or(range);
        Some(Condition { column: COLUMNS.get(column)?, values, missing, wording: last.2, is_compound })
    })
}
"#;

/// Writes the public items to `out`, and the table to `items`.
pub(super) fn write(out: &mut String, items: &mut String, module: &Module, tree: &Tree) {
    let schema = module.schema;
    let is_wide = |column: &Column| {
        column.kind.level_count().is_some_and(|count| count > 2 * MOST_LISTED + 1)
    };
    let (variant, label_set_type) =
        if schema.columns.iter().any(is_wide) { (AMONG, LABEL_SET) } else { ("", "") };
    put!(
        out,
        "{}{label_set_type}",
        TYPES.replace("$F", module.float_type()).replace("$WIDE", variant)
    );
    module.keep("(rule, Values::OneOf, Values::NoneOf)");
    if !variant.is_empty() {
        module.keep("(Values::Among, LabelSet::contains, LabelSet::labels, LabelSet { all: &[], bits: &[] })");
        module.need(HAS);
    }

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
                sets.push(label_set(module, condition, levels));
                (sets.len(), [None; 2])
            }
        };
        let [above, at_most] = bounds.map(|bound| match (bound, module.float()) {
            (None, _) => u64::MAX,
            (Some(bound), Float::F32) => (bound as f32).to_bits().into(),
            (Some(bound), Float::F64) => bound.to_bits(),
        });
        let (end, wording) = (tree.subtree(node).end, condition.wording(schema));
        let set = 4 * set + 2 * usize::from(wording.or_missing) + usize::from(condition.missing);
        let (leaves, column) = (leaves_before[end], condition.column);
        nodes.push(format!(
            "({:#x}_{leaves:08x}_{column:08x}_{set:08x}, {above:#x}_{at_most:016x}, {})",
            end - 1,
            string_literal(&wording.to_string())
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

/// The levels, or the others, if either are few. Otherwise a bit for each level.
fn label_set(module: &Module, condition: &Condition, levels: &[u32]) -> String {
    let kind = &module.schema.columns[condition.column].kind;
    let count = kind.level_count().unwrap_or(0);
    let spell = |level| string_literal(kind.label(level));
    match &module.names.enums[condition.column] {
        _ if levels.len() <= MOST_LISTED => {
            format!("Values::OneOf(&{})", array(levels.iter().copied().map(spell), 1))
        }
        Some(names) if count - levels.len() > MOST_LISTED => {
            let bits = module.level_set(level_bits(levels, count));
            format!(
                "Values::Among(super::LabelSet {{ all: super::{}::LABELS, bits: super::{bits} }})",
                names.name
            )
        }
        _ => {
            let others = (0..count as u32).filter(|level| levels.binary_search(level).is_err());
            format!("Values::NoneOf(&{})", array(others.map(spell), 1))
        }
    }
}
