//! What a pruning step is given besides the tree, and what it returns.

use super::objective::Objective;
use crate::data::{Draw, Rows};
use crate::model::{Selection, Tree};
use crate::plan::Plan;

#[derive(Clone, Copy)]
pub(crate) struct Context<'a> {
    pub plan: &'a Plan,
    /// The rows that the tree grew on.
    pub train: Rows<'a>,
    /// Present if a step needs a pruning set, unless the data is too small to spare one.
    pub validation: Option<Rows<'a>>,
    /// Makes a tree from other training rows, in the same way as the tree at hand was made.
    pub grow: &'a (dyn Fn(&[Draw]) -> Tree + Sync),
}

impl<'a> Context<'a> {
    pub(super) fn objective(&self) -> Objective<'a> {
        Objective::of(self.train.data, &self.plan.loss)
    }
}

/// The tree that a step made, and the parameter that it used.
pub(crate) struct Pruned {
    pub tree: Tree,
    pub parameter: Option<(&'static str, f64)>,
    /// The candidates, if the parameter was chosen on held-out rows.
    pub selection: Option<Selection>,
}

impl Pruned {
    pub fn plain(tree: Tree) -> Self {
        Self { tree, parameter: None, selection: None }
    }

    pub fn at(tree: Tree, name: &'static str, value: f64) -> Self {
        Self { tree, parameter: Some((name, value)), selection: None }
    }
}
