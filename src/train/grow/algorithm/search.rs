//! What the searches other than CART's ask of a column.

use super::groups::{Distance, Groups};
use crate::data::ColumnId;
use crate::train::grow::node::{NodeRows, Scratch};
use crate::train::grow::sweep::Rules;
use crate::train::grow::table::Bins;
use crate::train::grow::two_way::{Outcome, TwoWay};

/// A node being searched, column by column.
pub(super) struct Search<'a> {
    pub node: &'a NodeRows<'a>,
    pub scratch: &'a mut Scratch,
    /// Collects the columns found to have one value.
    pub constant: &'a mut Vec<ColumnId>,
}

impl<'a> Search<'a> {
    pub fn in_two(&mut self, column: ColumnId, rules: &Rules) -> Option<TwoWay> {
        match self.node.two_way(column, rules, self.scratch) {
            Outcome::Split(split) => return Some(split),
            Outcome::Constant => self.constant.push(column),
            Outcome::NoneBetter => {}
        }
        None
    }

    /// The column's table, unless it has one value.
    pub fn bins(&mut self, column: ColumnId) -> Option<Bins<'_>> {
        let bins = self.node.table(column, &mut self.scratch.tables[0], &mut self.scratch.sorter);
        if bins.occupied.len() < 2 {
            self.constant.push(column);
            return None;
        }
        Some(bins)
    }

    /// A group per value, with the gaps placed as the policy says.
    pub fn groups(&mut self, column: ColumnId, most_paired: usize) -> Option<Groups> {
        let node = self.node;
        let mut groups = Groups::new(node, column, &self.bins(column)?, most_paired);
        groups.place_gaps(node, &self.gain_lost());
        Some(groups)
    }

    pub fn gain_lost(&self) -> impl Distance + use<'a> {
        let node = self.node;
        move |groups: &Groups, a, b| node.gain_lost(groups.sums(a), groups.sums(b))
    }
}
