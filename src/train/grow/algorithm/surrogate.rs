//! Surrogate splits (Breiman et al. 1984, section 5.3): tests on other columns that mimic a split,
//! for the rows that it cannot place.

use crate::data::ColumnId;
use crate::model::{Branch, Surrogate, Test};
use crate::train::grow::columns::{Codes, SIZE_SLACK};
use crate::train::grow::search::{Candidate, NodeRows, Scratch};

const MOST_KEPT: usize = 5;

/// A threshold needs this many rows on each side.
const LEAST_SIDE: f64 = 2.0;

/// Rows that the primary split can place.
#[derive(Clone, Copy, Default)]
struct Placed {
    /// The weight that it sends down each branch.
    sent: [f64; 2],
    size: f64,
}

impl std::ops::Add for Placed {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            sent: [self.sent[0] + other.sent[0], self.sent[1] + other.sent[1]],
            size: self.size + other.size,
        }
    }
}

/// The best few that agree with `primary` more often than its larger branch does, best first. A row
/// that lacks a surrogate's column counts against it. Ties go to the earlier of `columns`.
pub(super) fn surrogates(
    node: &NodeRows,
    primary: &Candidate,
    columns: &[ColumnId],
    scratch: &mut Scratch,
) -> Box<[Surrogate]> {
    let mut tallies = vec![Placed::default(); node.samples.len()];
    for (position, branch) in node.placed(primary) {
        tallies[position].sent[branch] = node.samples[position].weight;
        tallies[position].size = f64::from(node.samples[position].size);
    }
    let sent = tallies.iter().fold(Placed::default(), |sum, &tally| sum + tally).sent;
    let (by_majority, slack) = (sent[0].max(sent[1]), (sent[0] + sent[1]) * 1e-12);

    let (mut ranked, mut values): (Vec<(f64, Surrogate)>, _) = (Vec::new(), Vec::new());
    // A surrogate would let a constrained column move the answer either way.
    for &column in columns
        .iter()
        .filter(|&&other| other != primary.column && node.context.direction(other).is_none())
    {
        tally_by_value(node, column, &tallies, scratch, &mut values);
        let bar =
            ranked.get(MOST_KEPT - 1).map_or(by_majority, |(agreement, _)| *agreement) + slack;
        let found = if node.context.is_ordered(column) {
            by_threshold(node, column, &values, bar, slack)
        } else {
            let is_wide = node.context.wide(column).is_some();
            by_levels(column, &values, bar, Branch::from(sent[1] >= sent[0]), is_wide)
        };
        if let Some(found) = found {
            ranked.insert(
                ranked.partition_point(|(agreement, _)| agreement + slack >= found.0),
                found,
            );
            ranked.truncate(MOST_KEPT);
        }
    }
    ranked.into_iter().map(|(_, surrogate)| surrogate).collect()
}

/// Lists, in order, the column's values among the rows that the primary split can place.
fn tally_by_value(
    node: &NodeRows,
    column: ColumnId,
    tallies: &[Placed],
    scratch: &mut Scratch,
    values: &mut Vec<(f64, Placed)>,
) {
    values.clear();
    let encoded = node.encoded(column);
    match &encoded.codes {
        Codes::Bytes(codes) if encoded.values.len() <= 4 * tallies.len() => {
            values.extend(encoded.values.iter().map(|&value| (value, Placed::default())));
            for (sample, &tally) in node.samples.iter().zip(tallies) {
                // A missing value's code lies past the last value.
                if let Some((_, sum)) = values.get_mut(usize::from(codes[sample.row as usize])) {
                    *sum = *sum + tally;
                }
            }
        }
        _ => {
            let runs =
                node.sorted(column, &mut scratch.sorter).chunk_by(|_, next| !next.starts_value());
            values.extend(runs.map(|run| {
                let tally = run
                    .iter()
                    .fold(Placed::default(), |sum, entry| sum + tallies[entry.position()]);
                (node.value_at(column, run[0].position()), tally)
            }));
        }
    }
    values.retain(|(value, tally)| tally.size > 0.0 && !value.is_nan());
}

/// The lowest of the thresholds that agree most, if that is above `bar`.
fn by_threshold(
    node: &NodeRows,
    column: ColumnId,
    values: &[(f64, Placed)],
    mut bar: f64,
    slack: f64,
) -> Option<(f64, Surrogate)> {
    let all = values.iter().fold(Placed::default(), |sum, &(_, tally)| sum + tally);
    let (mut below, mut best) = (Placed::default(), None);
    for two in values.windows(2) {
        below = below + two[0].1;
        if below.size.min(all.size - below.size) + SIZE_SLACK < LEAST_SIDE {
            continue;
        }
        for (low, high) in [(0, 1), (1, 0)] {
            let agreement = below.sent[low] + all.sent[high] - below.sent[high];
            if agreement > bar {
                best = Some((agreement, two[0].0, two[1].0, low == 1));
                bar = agreement + slack;
            }
        }
    }
    let (agreement, lower, upper, reversed) = best?;
    let test = Test::AtMost(node.context.threshold(column, lower, upper));
    Some((agreement, Surrogate { column, test, reversed }))
}

/// Sends each level where most of it went, and on a tie down the `larger` branch.
fn by_levels(
    column: ColumnId,
    values: &[(f64, Placed)],
    bar: f64,
    larger: Branch,
    is_wide: bool,
) -> Option<(f64, Surrogate)> {
    let agreeing = |&(_, Placed { sent, size }): &(f64, Placed)| {
        // A label of a wide category agrees by chance, unless it leads by more than any one row.
        let (lead, row) = ((sent[0] - sent[1]).abs(), (sent[0] + sent[1]) / size);
        match is_wide {
            true if lead < 0.5 * row => 0.0,
            true if lead < 1.5 * row => sent[0].max(sent[1]) / 2.0,
            _ => sent[0].max(sent[1]),
        }
    };
    let agreement = values.iter().map(agreeing).sum();
    let branch =
        |sent: [f64; 2]| if sent[0] == sent[1] { larger } else { Branch::from(sent[1] > sent[0]) };
    (agreement > bar).then(|| {
        let levels =
            values.iter().map(|&(level, tally)| (level as u32, branch(tally.sent))).collect();
        (
            agreement,
            Surrogate { column, test: Test::Groups { levels, other: None }, reversed: false },
        )
    })
}
