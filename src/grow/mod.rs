//! The one grower behind every algorithm and ensemble.

use crate::data::{Dataset, Draw};
use crate::model::Tree;
use crate::plan::Plan;

/// A dataset prepared, once, for growing any number of trees on its rows.
pub(crate) struct Grower<'a> {
    data: &'a Dataset,
    plan: &'a Plan,
}

impl<'a> Grower<'a> {
    pub fn new(data: &'a Dataset, plan: &'a Plan) -> Self {
        Self { data, plan }
    }

    pub fn grow(&self, _draws: &[Draw]) -> Tree {
        todo!("{} {}", self.data.len(), self.plan.seed)
    }
}
