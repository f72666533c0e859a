//! The parts of XGBoost's JSON that prediction needs. Their names are XGBoost's.

use std::borrow::Cow;

use serde::Deserialize;
use serde_json::error::Category;

use crate::import::refusal::{Outcome, Refusal};

#[derive(Deserialize)]
pub(super) struct Document {
    pub learner: Learner,
    pub version: [u32; 3],
}

#[derive(Deserialize)]
pub(super) struct Learner {
    #[serde(default)]
    pub attributes: Attributes,
    #[serde(default)]
    pub feature_names: Vec<String>,
    pub gradient_booster: Booster,
    pub learner_model_param: Parameters,
    pub objective: Objective,
}

#[derive(Default, Deserialize)]
pub(super) struct Attributes {
    pub best_iteration: Option<Count>,
    pub best_ntree_limit: Option<Count>,
}

#[derive(Deserialize)]
pub(super) struct Parameters {
    pub base_score: String,
    pub num_class: Count,
    pub num_feature: Count,
    pub num_target: Option<Count>,
}

#[derive(Deserialize)]
pub(super) struct Objective {
    pub name: String,
}

#[derive(Deserialize)]
pub(super) struct Booster {
    pub name: String,
    pub model: Option<Forest>,
    /// Up to version 3.2, dart keeps its trees in a booster within it.
    pub gbtree: Option<Box<Booster>>,
    pub weight_drop: Option<Vec<f32>>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Forest {
    pub trees: Vec<Tree>,
    /// The score that each tree adds to.
    pub tree_info: Vec<usize>,
    pub gbtree_model_param: ForestParameters,
    pub cats: Categories,
    pub weight_drop: Option<Vec<f32>>,
}

#[derive(Default, Deserialize)]
pub(super) struct ForestParameters {
    pub num_parallel_tree: Option<Count>,
    pub num_trees: Option<Count>,
}

#[derive(Default, Deserialize)]
pub(super) struct Categories {
    pub enc: Vec<Labels>,
}

/// One feature's labels in the order of their codes: numbers, or bytes that `offsets` divides.
#[derive(Deserialize)]
pub(super) struct Labels {
    pub offsets: Option<Vec<usize>>,
    pub values: Vec<serde_json::Number>,
}

/// Most of these lists have an item for each node. A NaN is none.
#[derive(Deserialize)]
pub(super) struct Tree {
    pub tree_param: TreeParameters,
    pub left_children: Vec<i64>,
    pub right_children: Vec<i64>,
    pub split_indices: Vec<usize>,
    pub split_conditions: Vec<Option<f32>>,
    pub default_left: Vec<Flag>,
    #[serde(default)]
    pub split_type: Vec<u8>,
    #[serde(default)]
    pub sum_hessian: Vec<Option<f32>>,
    #[serde(default)]
    pub loss_changes: Vec<Option<f32>>,
    #[serde(default)]
    pub base_weights: Vec<Option<f32>>,
    pub leaf_weights: Option<Vec<Option<f32>>>,
    #[serde(default)]
    pub categories: Vec<u32>,
    #[serde(default)]
    pub categories_nodes: Vec<usize>,
    #[serde(default)]
    pub categories_segments: Vec<usize>,
    #[serde(default)]
    pub categories_sizes: Vec<usize>,
}

#[derive(Deserialize)]
pub(super) struct TreeParameters {
    pub size_leaf_vector: Count,
}

/// A whole number, which XGBoost writes as text.
#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "String")]
pub(super) struct Count(pub usize);

impl TryFrom<String> for Count {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse().map(Self).map_err(|_| format!("`{text}` is not a count"))
    }
}

/// Early versions write `true`, and later ones `1`.
#[derive(Clone, Copy, Deserialize)]
#[serde(untagged)]
pub(super) enum Flag {
    Number(u8),
    Bool(bool),
}

impl Flag {
    pub fn is_set(self) -> bool {
        matches!(self, Self::Number(1..) | Self::Bool(true))
    }
}

pub(super) fn parse(bytes: &[u8]) -> Outcome<Document> {
    serde_json::from_slice(&standard_json(bytes)).map_err(|error| match error.classify() {
        Category::Eof => Refusal::damaged("it is cut short"),
        _ => Refusal::damaged(error.to_string()),
    })
}

/// Replaces the bare `NaN` and `Infinity` that XGBoost writes, which JSON does not allow.
fn standard_json(bytes: &[u8]) -> Cow<'_, [u8]> {
    const REPLACEMENTS: [(&[u8], &[u8]); 2] = [(b"NaN", b"null"), (b"Infinity", b"3.4028235e38")];
    let (mut mended, mut copied, mut at, mut is_in_text) = (Vec::new(), 0, 0, false);
    while let Some(&byte) = bytes.get(at) {
        match byte {
            b'"' => is_in_text = !is_in_text,
            b'\\' => at += 1,
            b'N' | b'I' if !is_in_text => {
                if let Some((old, new)) =
                    REPLACEMENTS.iter().find(|it| bytes[at..].starts_with(it.0))
                {
                    mended.extend([&bytes[copied..at], new].concat());
                    copied = at + old.len();
                    at = copied - 1;
                }
            }
            _ => {}
        }
        at += 1;
    }
    if copied == 0 { bytes.into() } else { [&mended, &bytes[copied..]].concat().into() }
}
