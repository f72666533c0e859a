//! CART (Breiman, Friedman, Olshen and Stone 1984): of all two-way splits, the one with the
//! greatest gain.

use super::Candidate;
use super::encode::{Codes, Encoded};
use super::node::{NodeRows, Scratch};
use super::sweep::Rules;
use super::table::Table;
use super::two_way::{Outcome, TwoWay};
use crate::data::ColumnId;

/// In a smaller node, going column by column and stopping at a perfect split is quicker.
const FEWEST_ROWS_BATCHED: usize = 48;

/// Ties go to the earlier of `columns`. Those found constant are added to `constant`.
pub(super) fn search(
    node: &NodeRows,
    columns: &[ColumnId],
    scratch: &mut Scratch,
    constant: &mut Vec<ColumnId>,
) -> Option<Candidate> {
    let mut contest = Contest::new(node.rules(), constant);
    if node.samples.len() < FEWEST_ROWS_BATCHED || node.is_by_median() {
        let perfect =
            node.summary.stats.weight * node.summary.stats.impurity - node.summary.slack();
        for (place, &column) in columns.iter().enumerate() {
            contest.enter(place, column, |rules| node.two_way(column, rules, scratch));
            if contest.leader.as_ref().is_some_and(|(_, best)| best.cut.gain >= perfect) {
                break;
            }
        }
    } else {
        let (mut bytes, mut words) = (Batch::default(), Batch::default());
        for (place, &column) in columns.iter().enumerate() {
            let encoded = node.encoded(column);
            match &encoded.codes {
                Codes::Bytes(codes) if node.suits_histogram(encoded) => {
                    bytes.push((place, column, codes, encoded), node, scratch, &mut contest);
                }
                Codes::Words(codes) if node.suits_histogram(encoded) => {
                    words.push((place, column, codes, encoded), node, scratch, &mut contest);
                }
                _ => contest.enter(place, column, |rules| node.two_way(column, rules, scratch)),
            }
        }
        bytes.flush(node, scratch, &mut contest);
        words.flush(node, scratch, &mut contest);
    }
    contest.winner().map(|best| best.candidate(node.grower))
}

/// The best split so far, among columns that may come in any order.
pub(super) struct Contest<'a> {
    rules: Rules,
    leader: Option<(usize, TwoWay)>,
    constant: &'a mut Vec<ColumnId>,
}

impl<'a> Contest<'a> {
    pub fn new(rules: Rules, constant: &'a mut Vec<ColumnId>) -> Self {
        Self { rules, leader: None, constant }
    }

    /// Searches the column whose turn in a tie is `place`.
    #[inline]
    pub fn enter(
        &mut self,
        place: usize,
        column: ColumnId,
        search: impl FnOnce(&Rules) -> Outcome,
    ) {
        if let Some((leading_place, leader)) = &self.leader {
            self.rules.bar = leader.cut.gain
                + if place < *leading_place { -self.rules.slack } else { self.rules.slack };
        }
        match search(&self.rules) {
            Outcome::Split(split) => self.leader = Some((place, split)),
            Outcome::NoneBetter => {}
            Outcome::Constant => self.constant.push(column),
        }
    }

    pub fn winner(self) -> Option<TwoWay> {
        self.leader.map(|(_, split)| split)
    }
}

type Entrant<'a, C> = (usize, ColumnId, &'a [C], &'a Encoded);

/// Narrow columns that wait to have their histograms filled together.
#[derive(Default)]
struct Batch<'a, C> {
    waiting: [Option<Entrant<'a, C>>; 4],
    len: usize,
}

impl<'a, C: Copy + Into<usize>> Batch<'a, C> {
    fn push(
        &mut self,
        entrant: Entrant<'a, C>,
        node: &NodeRows,
        scratch: &mut Scratch,
        contest: &mut Contest,
    ) {
        self.waiting[self.len] = Some(entrant);
        self.len += 1;
        if self.len == self.waiting.len() {
            self.flush(node, scratch, contest);
        }
    }

    fn flush(&mut self, node: &NodeRows, scratch: &mut Scratch, contest: &mut Contest) {
        match std::mem::take(&mut self.waiting) {
            [Some(a), Some(b), Some(c), Some(d)] => {
                Self::search([a, b, c, d], node, scratch, contest)
            }
            [Some(a), Some(b), Some(c), _] => Self::search([a, b, c], node, scratch, contest),
            [Some(a), Some(b), ..] => Self::search([a, b], node, scratch, contest),
            [Some(a), ..] => Self::search([a], node, scratch, contest),
            _ => {}
        }
        self.len = 0;
    }

    fn search<const N: usize>(
        batch: [Entrant<C>; N],
        node: &NodeRows,
        scratch: &mut Scratch,
        contest: &mut Contest,
    ) {
        let tables = scratch.tables.first_chunk_mut::<N>().expect("a batch fits the tables");
        Table::fill(tables, node, batch.map(|(_, _, codes, encoded)| (codes, encoded)));
        for ((place, column, _, encoded), table) in batch.into_iter().zip(tables) {
            let bins = table.bins(encoded);
            contest.enter(place, column, |rules| {
                node.two_way_of_bins(column, &bins, rules, &mut scratch.side)
            });
        }
    }
}
