//! How large a model is.

use super::{Predictor, Tree};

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
}
