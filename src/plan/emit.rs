//! The `[emit]` table, which a model carries so that its file compiles as its spec does.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::error::Diagnostic;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct EmitOptions {
    pub name: String,
    /// Of the module: `pub`, `pub(crate)`, `pub(super)` or `private`.
    pub visibility: String,
    /// Absent: branches for one tree, selects for an ensemble.
    pub form: Option<Form>,
    pub serde: bool,
    /// Identifiers to use for column names and labels.
    pub rename: BTreeMap<String, String>,
    pub max_nodes: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Form {
    Branches,
    Selects,
}

impl EmitOptions {
    pub const MAX_NODES: usize = 100_000;

    pub fn named(name: &str) -> Self {
        Self {
            name: name.to_owned(),
            visibility: "pub".to_owned(),
            form: None,
            serde: false,
            rename: BTreeMap::new(),
            max_nodes: Self::MAX_NODES,
        }
    }

    /// The refusal of a model with more than `max_nodes` nodes. `nodes` may count only the trees
    /// grown so far.
    pub fn over_budget(max_nodes: usize, nodes: usize, is_ensemble: bool) -> Diagnostic {
        let fewer_trees = if is_ensemble { "`ensemble.trees`, " } else { "" };
        Diagnostic::error(format!(
            "the model reaches {nodes} nodes, and `emit.max_nodes` allows {max_nodes}"
        ))
        .help(format!(
            "lower {fewer_trees}`stop.max_depth` or `stop.max_leaves`, \
             raise `stop.min_samples_leaf`, or add a `[[prune]]` step"
        ))
        .help("or raise `emit.max_nodes`: rustc's time and memory grow in step with the nodes")
    }
}
