//! Which node statistics a model has. Training records all of them, but an imported model has only
//! those that its file held. A statistic that is absent is 0 in every node.

use super::{Predictor, Tree};

impl Tree {
    /// Whether nodes know how many rows reached them.
    pub fn has_rows(&self) -> bool {
        self.stats(0).rows > 0.0
    }

    /// Whether nodes have a weight and totals. Without them, only a leaf's output means anything.
    pub fn has_weights(&self) -> bool {
        self.stats(0).weight > 0.0
    }
}

impl Predictor {
    /// Whether every split knows how the rows divided among its branches, as SHAP values need.
    #[allow(dead_code)]
    pub fn has_weights(&self) -> bool {
        self.trees().all(|tree| tree.has_weights() || tree.is_leaf(0))
    }
}
