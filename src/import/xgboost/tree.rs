//! The nodes of one of XGBoost's trees.

use rustc_hash::FxHashMap;

use super::json::Tree;
use crate::data::ColumnId;
use crate::import::codes::Codes;
use crate::import::refusal::{Outcome, Refusal, ensure, item};
use crate::import::trees::{Content, Question, SourceNode, SourceSplit};
use crate::support::Float;

pub(super) struct Source<'a> {
    tree: &'a Tree,
    /// For each node that splits a category, the codes that go right.
    listed: FxHashMap<usize, &'a [u32]>,
}

impl<'a> Source<'a> {
    pub fn new(tree: &'a Tree) -> Outcome<Self> {
        let (mut listed, mut rest) = (FxHashMap::default(), &tree.categories[..]);
        for (index, &node) in tree.categories_nodes.iter().enumerate() {
            let start = *item(&tree.categories_segments, index, "categories_segments")?;
            let size = *item(&tree.categories_sizes, index, "categories_sizes")?;
            let is_next = start == tree.categories.len() - rest.len() && size <= rest.len();
            ensure!(is_next, "node {node} has its categories in the wrong place");
            let codes;
            (codes, rest) = rest.split_at(size);
            listed.insert(node, codes);
        }
        Ok(Self { tree, listed })
    }

    /// How many scores each leaf holds.
    pub fn leaf_width(&self) -> usize {
        self.tree.tree_param.size_leaf_vector.0.max(1)
    }

    /// The feature and the listed codes of each split on a category.
    pub fn category_splits(&self) -> impl Iterator<Item = (ColumnId, &'a [u32])> {
        let is_split = |node: usize| self.tree.left_children.get(node).is_some_and(|&it| it >= 0);
        (self.listed.iter().filter(move |&(&node, _)| is_split(node)))
            .filter_map(|(&node, &codes)| Some((*self.tree.split_indices.get(node)?, codes)))
    }

    /// A leaf gets the score at position `part`, multiplied by `weight`.
    pub fn node(
        &self,
        node: usize,
        part: usize,
        weight: f32,
        codes: &[Codes],
    ) -> Outcome<SourceNode> {
        let content = match usize::try_from(*item(&self.tree.left_children, node, "left_children")?)
        {
            Ok(left) => Content::Split(self.split(node, left, codes)?),
            Err(_) => Content::Leaf(vec![(self.leaf(node, part)? * weight).into()]),
        };
        // XGBoost records no counts of rows. Its SHAP values weigh nodes by their Hessians.
        Ok(SourceNode { content, rows: 0.0, weight: statistic(&self.tree.sum_hessian, node) })
    }

    fn right_child(&self, node: usize) -> Outcome<usize> {
        usize::try_from(*item(&self.tree.right_children, node, "right_children")?)
            .map_err(|_| Refusal::damaged(format!("node {node} has no right child")))
    }

    fn leaf(&self, node: usize, part: usize) -> Outcome<f32> {
        let within = |row: usize| row.saturating_mul(self.leaf_width()).saturating_add(part);
        let value = match &self.tree.leaf_weights {
            _ if self.leaf_width() == 1 => {
                item(&self.tree.split_conditions, node, "split_conditions")
            }
            // From version 3.2, a leaf's right child is its row in a table of the leaves.
            Some(table) => item(table, within(self.right_child(node)?), "leaf_weights"),
            None => item(&self.tree.base_weights, within(node), "base_weights"),
        };
        // The JSON reader gives the greatest `f32` for an infinity.
        Ok(value?.filter(|value| value.abs() < f32::MAX).unwrap_or(f32::NAN))
    }

    fn split(&self, node: usize, left: usize, codes: &[Codes]) -> Outcome<SourceSplit> {
        let (tree, right) = (self.tree, self.right_child(node)?);
        let column = *item(&tree.split_indices, node, "split_indices")?;
        ensure!(column < codes.len(), "node {node} tests feature {column}, which the model lacks");
        let default_left = item(&tree.default_left, node, "default_left")?.is_set();
        let gain = statistic(&tree.loss_changes, node);
        if tree.split_type.get(node).is_some_and(|&kind| kind != 0) {
            let listed = self.listed.get(&node).copied().unwrap_or_default();
            let levels = listed.iter().map(|&code| codes[column].level(code)).collect();
            let (question, if_missing) = (Question::AmongLevels(levels), !default_left);
            return Ok(SourceSplit { column, question, if_missing, yes: right, no: left, gain });
        }
        let threshold = item(&tree.split_conditions, node, "split_conditions")?
            .ok_or_else(|| Refusal::damaged(format!("node {node} has no threshold")))?;
        let question = Question::less_than(threshold.into(), Float::F32);
        Ok(SourceSplit { column, question, if_missing: default_left, yes: left, no: right, gain })
    }
}

fn statistic(values: &[Option<f32>], node: usize) -> f64 {
    values.get(node).copied().flatten().unwrap_or(0.0).into()
}
