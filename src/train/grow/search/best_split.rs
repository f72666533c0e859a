//! The choice among the best splits of several columns.

use super::sweep::SplitRules;
use super::two_way::{ColumnOutcome, TwoWay};
use crate::data::ColumnId;

/// The best split so far, among columns that may come in any order.
pub(crate) struct BestSplit<'a> {
    rules: SplitRules,
    pub leader: Option<(usize, TwoWay)>,
    constant: &'a mut Vec<ColumnId>,
}

impl<'a> BestSplit<'a> {
    pub fn new(rules: SplitRules, constant: &'a mut Vec<ColumnId>) -> Self {
        Self { rules, leader: None, constant }
    }

    /// Searches the column whose turn in a tie is `place`.
    #[inline]
    pub fn enter(
        &mut self,
        place: usize,
        column: ColumnId,
        search: impl FnOnce(&SplitRules) -> ColumnOutcome,
    ) {
        if let Some((leading_place, leader)) = &self.leader {
            self.rules.bar = leader.cut.gain
                + if place < *leading_place { -self.rules.slack } else { self.rules.slack };
        }
        match search(&self.rules) {
            ColumnOutcome::Split(split) => self.leader = Some((place, split)),
            ColumnOutcome::NoneBetter => {}
            ColumnOutcome::Constant => self.constant.push(column),
        }
    }

    pub fn winner(self) -> Option<TwoWay> {
        self.leader.map(|(_, split)| split)
    }
}
