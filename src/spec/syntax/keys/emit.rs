//! The keys of `[emit]`.

use super::{at_least, key};
use crate::plan::EmitOptions;
use crate::spec::syntax::shape::Key;
use crate::spec::syntax::shape::Shape::{Choice, Flag, Map, Text};
use crate::spec::syntax::words::FORMS;

pub(super) const EMIT: &[Key] = &[
    key("name", Text, "The module's name. Default: the spec's file name, up to its first dot."),
    key("visibility", Choice(&EmitOptions::VISIBILITIES), "Of the module. Default: `pub`."),
    key(
        "form",
        Choice(&FORMS),
        "`selects` writes small subtrees without jumps, and `table` packs the nodes for the least \
         flash. Default: `selects` for an ensemble that needs floats, else `branches`.",
    ),
    key("serde", Flag, "Implement serde's traits, with the data's own names. Default: `false`."),
    key(
        "contributions",
        Flag,
        "Add `contributions`, which gives what each input added to a score. Default: `false`.",
    ),
    key("rename", Map(&Text), "An identifier for each column or label named."),
    key("max_nodes", at_least(1), "Refuse to emit a larger model. Default: 100000."),
];
