//! A tree as a list of two-way forks, each of which takes some rows to a new leaf.

use std::collections::VecDeque;

use crate::data::ColumnId;
use crate::predict::kernels::sliced::LEAVES;
use crate::predict::routes::{Routes, Runs, Target};

pub(super) struct ForkedTree {
    pub forks: Vec<DraftFork>,
    /// The answer at each leaf.
    pub answers: Vec<u32>,
}

/// A fork whose masks have no numbers yet.
pub(super) struct DraftFork {
    pub from: u8,
    pub column: ColumnId,
    pub takes: Taken,
}

/// The rows that a fork takes.
pub(super) enum Taken {
    AtMost {
        bound: f64,
        missing: bool,
    },
    Missing,
    /// Ranges of a category's table entries: 0 for a missing value, and 1 more than each level.
    Entries(Vec<(u32, u32)>),
}

/// Where the rows of one leaf stand in the tree.
enum Place<'a> {
    At(Target),
    /// At a split, with their known values in these runs. Some may also be missing.
    Within {
        split: &'a Runs,
        runs: &'a [(f64, Target)],
        has_missing: bool,
    },
    /// At a split of a category, bound for one of these targets.
    Among {
        split: &'a Runs,
        targets: Vec<Target>,
    },
}

impl ForkedTree {
    /// None if the tree has too many leaves. Forks are listed level by level, so that neighbours
    /// rarely wait for each other.
    pub fn new(tree: &Routes, is_looked_up: impl Fn(ColumnId) -> bool) -> Option<Self> {
        let mut forked = Self { forks: Vec::new(), answers: vec![0] };
        let mut waiting = VecDeque::from([(0, Place::At(tree.root))]);
        while let Some((leaf, place)) = waiting.pop_front() {
            let (split, takes, [taken, left]) = match place {
                Place::At(Target::Answer(answer)) => {
                    forked.answers[leaf] = answer;
                    continue;
                }
                Place::At(Target::Split(split)) => {
                    let split = &tree.splits[split];
                    let place = match is_looked_up(split.column) {
                        true => Place::Among { split, targets: split.targets() },
                        false => Place::Within { split, runs: &split.known, has_missing: true },
                    };
                    waiting.push_front((leaf, place));
                    continue;
                }
                Place::Within { split, runs, has_missing } => halve_runs(split, runs, has_missing),
                Place::Among { split, targets } => halve_targets(split, &targets),
            };
            if forked.answers.len() == LEAVES {
                return None;
            }
            forked.forks.push(DraftFork { from: leaf as u8, column: split.column, takes });
            waiting.extend([(leaf, left), (forked.answers.len(), taken)]);
            forked.answers.push(0);
        }
        Some(forked)
    }
}

/// What a fork takes, and the places of the rows that it takes and leaves.
type Halves<'a> = (&'a Runs, Taken, [Place<'a>; 2]);

fn halve_runs<'a>(split: &'a Runs, runs: &'a [(f64, Target)], has_missing: bool) -> Halves<'a> {
    let place = |runs: &'a [(f64, Target)], has_missing| match runs {
        [(_, only)] => Place::At(*only),
        _ => Place::Within { split, runs, has_missing },
    };
    let missing_run = runs.iter().position(|run| run.1 == split.missing).filter(|_| has_missing);
    if has_missing && missing_run.is_none() {
        return (split, Taken::Missing, [Place::At(split.missing), place(runs, false)]);
    }
    let (low, high) = runs.split_at(runs.len() / 2);
    let missing = missing_run.is_some_and(|run| run < low.len());
    let takes = Taken::AtMost { bound: low[low.len() - 1].0, missing };
    (split, takes, [place(low, missing), place(high, has_missing && !missing)])
}

fn halve_targets<'a>(split: &'a Runs, targets: &[Target]) -> Halves<'a> {
    let place = |targets: &[Target]| match targets {
        [only] => Place::At(*only),
        _ => Place::Among { split, targets: targets.to_vec() },
    };
    let (taken, left) = targets.split_at(targets.len() / 2);
    // The last run ends at infinity, and so at the greatest `u32`.
    let ends = split.known.iter().map(|&(level, target)| ((level + 2.0) as u32, target));
    let (mut ranges, mut start) = (Vec::new(), 0);
    for (end, target) in std::iter::once((1, split.missing)).chain(ends) {
        if taken.binary_search(&target).is_ok() {
            ranges.push((start, end));
        }
        start = end;
    }
    (split, Taken::Entries(ranges), [place(taken), place(left)])
}
