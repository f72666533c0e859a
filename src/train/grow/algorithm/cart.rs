//! CART (Breiman, Friedman, Olshen and Stone 1984): of all two-way splits, the one with the
//! greatest gain.

use crate::data::ColumnId;
use crate::plan::Criterion;
use crate::train::grow::columns::{Codes, EncodedColumn};
use crate::train::grow::criterion::SplitObjective;
use crate::train::grow::search::{
    BestSplit, Candidate, Histogram, NodeRows, Scratch, TwoWay, refined_histograms,
};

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
    if node.objective == SplitObjective::Impurity(Criterion::Error)
        && best.cut.gain <= node.summary.slack()
    {
        // No split lowers the error. The first would peel off one row, so Gini chooses instead.
        let by_gini =
            NodeRows { objective: SplitObjective::Impurity(Criterion::Gini), ..node.clone() };
        constant.truncate(known_constant);
        let best = best_of(&by_gini, columns, scratch, constant).unwrap_or(best);
        return Some(Candidate { gain: 0.0, ..best.candidate(node.context) });
    }
    Some(best.candidate(node.context))
}

fn best_of(
    node: &NodeRows,
    columns: &[ColumnId],
    scratch: &mut Scratch,
    constant: &mut Vec<ColumnId>,
) -> Option<TwoWay> {
    let mut best_split = BestSplit::new(node.rules(), constant);
    if node.samples.len() < FEWEST_ROWS_BATCHED || node.is_by_median() {
        let perfect = node.impurity() - node.summary.slack();
        for (place, &column) in columns.iter().enumerate() {
            best_split.enter(place, column, |rules| node.best_two_way(column, rules, scratch));
            if best_split.leader.as_ref().is_some_and(|(_, best)| best.cut.gain >= perfect) {
                break;
            }
        }
    } else {
        let any = node.encoded(*columns.first()?);
        let (mut bytes, mut words) = (PendingColumns::new(any), PendingColumns::new(any));
        let refined = refined_histograms(node, columns);
        let mut refined = refined.iter().peekable();
        for (place, &column) in columns.iter().enumerate() {
            if let Some((_, histogram)) = refined.next_if(|(own, _)| *own == place) {
                let bins = histogram.bins(node.summary.layout);
                best_split.enter(place, column, |rules| {
                    node.two_way_of_bins(column, &bins, rules, &mut scratch.side)
                });
                continue;
            }
            let encoded = node.encoded(column);
            let is_batched = node.suits_histogram(encoded) && node.context.wide(column).is_none();
            match &encoded.codes {
                Codes::Bytes(codes) if is_batched && node.tally(column).is_none() => {
                    if bytes.push((place, column), (codes, encoded)) {
                        bytes.flush(node, scratch, &mut best_split);
                    }
                }
                Codes::Words(codes) if is_batched => {
                    if words.push((place, column), (codes, encoded)) {
                        words.flush(node, scratch, &mut best_split);
                    }
                }
                _ => best_split
                    .enter(place, column, |rules| node.best_two_way(column, rules, scratch)),
            }
        }
        bytes.flush(node, scratch, &mut best_split);
        words.flush(node, scratch, &mut best_split);
    }
    best_split.winner()
}

/// Narrow columns that wait to have their histograms filled together.
struct PendingColumns<'a, C> {
    /// Each one's place in a tie, and its id.
    waiting: [(usize, ColumnId); Histogram::FEW],
    columns: [(&'a [C], &'a EncodedColumn); Histogram::FEW],
    len: usize,
}

impl<'a, C: Copy + Into<usize>> PendingColumns<'a, C> {
    fn new(any: &'a EncodedColumn) -> Self {
        Self { waiting: Default::default(), columns: [(&[], any); _], len: 0 }
    }

    /// Returns whether the batch is then full.
    fn push(&mut self, entrant: (usize, ColumnId), column: (&'a [C], &'a EncodedColumn)) -> bool {
        (self.waiting[self.len], self.columns[self.len]) = (entrant, column);
        self.len += 1;
        self.len == Histogram::FEW
    }

    fn flush(&mut self, node: &NodeRows, scratch: &mut Scratch, best_split: &mut BestSplit) {
        let columns = &self.columns[..std::mem::take(&mut self.len)];
        Histogram::fill_few(&mut scratch.histograms, node, columns);
        for ((&(place, column), (_, encoded)), histogram) in
            self.waiting.iter().zip(columns).zip(&scratch.histograms)
        {
            let bins = histogram.bins(encoded);
            best_split.enter(place, column, |rules| {
                node.two_way_of_bins(column, &bins, rules, &mut scratch.side)
            });
        }
    }
}
