//! What the searches other than CART's ask of a column.

use super::groups::{Distance, Groups};
use crate::data::ColumnId;
use crate::train::grow::search::{Bins, ColumnOutcome, NodeRows, Scratch, SplitRules, TwoWay};

/// A node being searched, column by column.
pub(super) struct Search<'a> {
    pub node: &'a NodeRows<'a>,
    pub scratch: &'a mut Scratch,
    /// Collects the columns found to have one value.
    pub constant: &'a mut Vec<ColumnId>,
}

impl<'a> Search<'a> {
    pub fn in_two(&mut self, column: ColumnId, rules: &SplitRules) -> Option<TwoWay> {
        match self.node.best_two_way(column, rules, self.scratch) {
            ColumnOutcome::Split(split) => return Some(split),
            ColumnOutcome::Constant => self.constant.push(column),
            ColumnOutcome::NoneBetter => {}
        }
        None
    }

    /// The column's histogram, unless it has one value.
    pub fn bins(&mut self, column: ColumnId) -> Option<Bins<'_>> {
        let bins =
            self.node.histogram(column, &mut self.scratch.histograms[0], &mut self.scratch.sorter);
        if bins.occupied.len() < 2 {
            self.constant.push(column);
            return None;
        }
        Some(bins)
    }

    /// A group per value, with the missing values placed as the policy says.
    pub fn groups(&mut self, column: ColumnId, most_paired: usize) -> Option<Groups> {
        let node = self.node;
        let mut groups = Groups::new(node, column, &self.bins(column)?, most_paired);
        groups.place_missing(node, &self.gain_lost());
        Some(groups)
    }

    pub fn gain_lost(&self) -> impl Distance + use<'a> {
        let node = self.node;
        move |groups: &Groups, a, b| node.gain_lost(groups.sums(a), groups.sums(b))
    }
}
