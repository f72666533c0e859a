//! How large a model is, and what `[budget]` found about quality against size.

use serde::{Deserialize, Serialize};

use super::file::number;
use super::{Missing, Predictor, Tree};
use crate::plan::{Form, SizeLimits};

impl Predictor {
    pub fn leaf_count(&self) -> usize {
        self.trees().map(Tree::leaf_count).sum()
    }

    pub fn node_count(&self) -> usize {
        self.trees().map(Tree::len).sum()
    }

    /// Of the deepest tree.
    pub fn depth(&self) -> usize {
        self.trees().map(Tree::depth).max().unwrap_or(0)
    }

    /// The most tests that one prediction makes, when each tree is walked from its root.
    pub fn comparisons(&self) -> usize {
        self.trees().map(comparisons).sum()
    }
}

/// What a model takes of each thing that `[budget]` can limit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Size {
    pub nodes: usize,
    pub comparisons: usize,
    /// Measured only under a budget of flash, and only if a bound is known.
    pub flash: Option<usize>,
}

impl Size {
    pub fn is_within(self, limits: SizeLimits) -> bool {
        limits.nodes.is_none_or(|most| self.nodes <= most)
            && limits.comparisons.is_none_or(|most| self.comparisons <= most)
            && limits.flash.is_none_or(|most| self.flash.is_some_and(|flash| flash <= most))
    }
}

/// What `[budget]` tried: quality against size.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct BudgetReport {
    pub limits: SizeLimits,
    /// The finished model's.
    pub size: Size,
    /// The form in which the generated code keeps the budget, if it matters.
    pub form: Option<Form>,
    /// The names of each point's scores.
    pub metrics: Vec<String>,
    /// Smallest first. Empty if there were too few rows to hold any out.
    pub points: Vec<SizePoint>,
    pub chosen: usize,
}

/// A draft of one kind and size of model, scored on held-out training rows.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct SizePoint {
    /// Such as "backfitting of 8 trees".
    pub method: String,
    pub size: Size,
    #[serde(with = "number")]
    pub scores: Vec<f64>,
    /// Whether it is the chosen kind of model, and so on the curve.
    pub is_on_curve: bool,
    /// Whether it only shows what a larger budget would buy.
    pub is_over_budget: bool,
}

/// The most tests that a row can meet. A test against a set of labels counts as one.
fn comparisons(tree: &Tree) -> usize {
    let mut most = vec![0; tree.len()];
    for node in (0..tree.len()).rev() {
        let Some(split) = tree.split(node) else { continue };
        let own = split.test.bounds().map_or(1, |bounds| bounds.len().max(1));
        let below = tree.children(node).map(|child| most[child]);
        most[node] = match &split.missing {
            Missing::Branch(_) => own + below.max().unwrap_or(0),
            Missing::Surrogates { ranked, .. } => own + ranked.len() + below.max().unwrap_or(0),
            Missing::Blend(_) => own + below.sum::<usize>(),
        };
    }
    most[0]
}
