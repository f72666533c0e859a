//! The `[emit]` table, which a model carries so that its file compiles as its spec does.

use std::collections::BTreeMap;

use heck::ToSnakeCase;
use serde::{Deserialize, Serialize};

use crate::support::error::Diagnostic;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct EmitOptions {
    pub name: String,
    /// Of the module: `pub`, `pub(crate)`, `pub(super)` or `private`.
    pub visibility: String,
    /// Absent: selects for an ensemble that needs floats, and otherwise branches.
    pub form: Option<Form>,
    pub serde: bool,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub contributions: bool,
    /// Identifiers to use for column names and labels.
    pub rename: BTreeMap<String, String>,
    pub max_nodes: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Form {
    Branches,
    Selects,
    Table,
}

/// Strict and reserved, up to edition 2024.
const KEYWORDS: &str = "Self abstract as async await become box break const continue crate do dyn \
    else enum extern false final fn for gen if impl in let loop macro match mod move mut override \
    priv pub ref return self static struct super trait true try type typeof unsafe unsized use \
    virtual where while yield";

impl EmitOptions {
    pub const MAX_NODES: usize = 100_000;

    pub const VISIBILITIES: [&str; 4] = ["pub", "pub(crate)", "pub(super)", "private"];

    /// The defaults for a file whose name, up to its first dot, is `stem`.
    pub fn named(stem: &str) -> Self {
        let words = deunicode::deunicode(stem).to_snake_case();
        let candidates =
            [stem.to_owned(), words.clone(), format!("{words}_"), format!("model_{words}")];
        let valid = candidates.into_iter().find(|name| Self::check_identifier(name).is_ok());
        Self {
            name: valid.filter(|_| !words.is_empty()).unwrap_or_else(|| "model".to_owned()),
            visibility: "pub".to_owned(),
            form: None,
            serde: false,
            contributions: false,
            rename: BTreeMap::new(),
            max_nodes: Self::MAX_NODES,
        }
    }

    /// Says why `name` cannot be an identifier in the generated code, if it cannot.
    pub fn check_identifier(name: &str) -> Result<(), String> {
        let is_word = name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
        if !is_word || name.trim_matches('_').is_empty() {
            Err("an identifier is made of ASCII letters, digits and `_`".to_owned())
        } else if name.starts_with(|c: char| c.is_ascii_digit()) {
            Err("an identifier cannot start with a digit".to_owned())
        } else if KEYWORDS.split(' ').any(|keyword| keyword == name) {
            Err(format!("`{name}` is a keyword in Rust"))
        } else {
            Ok(())
        }
    }

    /// The refusal of an imported model, which no key can make smaller.
    pub fn import_over_budget(max_nodes: usize, nodes: usize) -> Diagnostic {
        Diagnostic::error(format!(
            "the model has {nodes} nodes, and `emit.max_nodes` allows {max_nodes}"
        ))
        .help("raise it with `--set`, or in a spec that names the model under `[import]`")
        .help("rustc's time and memory grow in step with the nodes")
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
