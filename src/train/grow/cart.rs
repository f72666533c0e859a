//! CART (Breiman, Friedman, Olshen and Stone 1984): of all two-way splits, the one with the
//! greatest gain.

use super::encode::{Codes, Encoded};
use super::node::{NodeRows, Scratch};
use super::sweep::Rules;
use super::table::Table;
use super::two_way::{Outcome, TwoWay};
use super::{Candidate, Objective, buckets};
use crate::data::ColumnId;
use crate::plan::Criterion;

/// In a smaller node, going column by column and stopping at a perfect split is quicker.
const FEWEST_ROWS_BATCHED: usize = 48;

/// Ties go to the earlier of `columns`. Those found constant are added to `constant`.
pub(super) fn search(
    node: &NodeRows,
    columns: &[ColumnId],
    scratch: &mut Scratch,
    constant: &mut Vec<ColumnId>,
) -> Option<Candidate> {
    let known_constant = constant.len();
    let best = best_of(node, columns, scratch, constant)?;
    if node.objective == Objective::Impurity(Criterion::Error)
        && best.cut.gain <= node.summary.slack()
    {
        // Every split ties. The first would take off a row at a time, so Gini chooses.
        let by_gini = NodeRows { objective: Objective::Impurity(Criterion::Gini), ..node.clone() };
        constant.truncate(known_constant);
        let best = best_of(&by_gini, columns, scratch, constant).unwrap_or(best);
        return Some(Candidate { gain: 0.0, ..best.candidate(node.grower) });
    }
    Some(best.candidate(node.grower))
}

fn best_of(
    node: &NodeRows,
    columns: &[ColumnId],
    scratch: &mut Scratch,
    constant: &mut Vec<ColumnId>,
) -> Option<TwoWay> {
    let mut contest = Contest::new(node.rules(), constant);
    if node.samples.len() < FEWEST_ROWS_BATCHED || node.is_by_median() {
        let perfect = node.impurity() - node.summary.slack();
        for (place, &column) in columns.iter().enumerate() {
            contest.enter(place, column, |rules| node.two_way(column, rules, scratch));
            if contest.leader.as_ref().is_some_and(|(_, best)| best.cut.gain >= perfect) {
                break;
            }
        }
    } else {
        let any = node.encoded(*columns.first()?);
        let (mut bytes, mut words) = (Batch::new(any), Batch::new(any));
        let refined = buckets::tables(node, columns);
        let mut refined = refined.iter().peekable();
        for (place, &column) in columns.iter().enumerate() {
            if let Some((_, table)) = refined.next_if(|(own, _)| *own == place) {
                let bins = table.bins(node.summary.layout);
                contest.enter(place, column, |rules| {
                    node.two_way_of_bins(column, &bins, rules, &mut scratch.side)
                });
                continue;
            }
            let encoded = node.encoded(column);
            match &encoded.codes {
                Codes::Bytes(codes)
                    if node.suits_histogram(encoded) && node.tally(column).is_none() =>
                {
                    if bytes.push((place, column), (codes, encoded)) {
                        bytes.flush(node, scratch, &mut contest);
                    }
                }
                Codes::Words(codes) if node.suits_histogram(encoded) => {
                    if words.push((place, column), (codes, encoded)) {
                        words.flush(node, scratch, &mut contest);
                    }
                }
                _ => contest.enter(place, column, |rules| node.two_way(column, rules, scratch)),
            }
        }
        bytes.flush(node, scratch, &mut contest);
        words.flush(node, scratch, &mut contest);
    }
    contest.winner()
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

/// Narrow columns that wait to have their histograms filled together.
struct Batch<'a, C> {
    /// Each one's place in a tie, and its id.
    waiting: [(usize, ColumnId); Table::FEW],
    columns: [(&'a [C], &'a Encoded); Table::FEW],
    len: usize,
}

impl<'a, C: Copy + Into<usize>> Batch<'a, C> {
    fn new(any: &'a Encoded) -> Self {
        Self { waiting: Default::default(), columns: [(&[], any); _], len: 0 }
    }

    /// Returns whether the batch is then full.
    fn push(&mut self, entrant: (usize, ColumnId), column: (&'a [C], &'a Encoded)) -> bool {
        (self.waiting[self.len], self.columns[self.len]) = (entrant, column);
        self.len += 1;
        self.len == Table::FEW
    }

    fn flush(&mut self, node: &NodeRows, scratch: &mut Scratch, contest: &mut Contest) {
        let columns = &self.columns[..std::mem::take(&mut self.len)];
        Table::fill_few(&mut scratch.tables, node, columns);
        for ((&(place, column), (_, encoded)), table) in
            self.waiting.iter().zip(columns).zip(&scratch.tables)
        {
            let bins = table.bins(encoded);
            contest.enter(place, column, |rules| {
                node.two_way_of_bins(column, &bins, rules, &mut scratch.side)
            });
        }
    }
}
