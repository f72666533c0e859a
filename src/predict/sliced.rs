//! The tables of [`super::kernels::sliced`].

use std::collections::BTreeMap;

use super::Routes;
use super::kernels::keys::Key;
use super::kernels::sliced::{DEEPEST, Fork};
use super::layout::Reading;
use super::routes::{Runs, Target, UNSETTLED};

pub(crate) struct Sliced {
    pub columns: Vec<(u16, u16)>,
    pub bounds: Vec<Key>,
    pub sums: Vec<(u16, u16)>,
    /// How many masks a block needs.
    pub masks: usize,
    pub forks: Vec<Fork>,
    pub widths: Vec<[u8; DEEPEST]>,
    /// For each tree, the answer at the end of each path.
    pub answers: Vec<Vec<u32>>,
}

/// A fork before masks have numbers. Rows above an odd number of `flips` take its second child.
struct Draft {
    from: u16,
    column: u16,
    flips: Vec<Key>,
}

/// Where some rows stand in a tree.
enum Place<'a> {
    Answer(u32),
    /// At a split, bound for one of two or more of its targets, which are sorted.
    Among(&'a Runs, Vec<Target>),
}

impl Sliced {
    /// None if a tree is too deep, or if there are more masks than the tables can number.
    pub(super) fn new(trees: &[Routes], reading: Reading) -> Option<Self> {
        let mut drafts = Vec::new();
        let shapes = trees.iter().map(|tree| draft(tree, reading, &mut drafts));
        let (widths, answers) = shapes.collect::<Option<_>>()?;

        let mut by_column: BTreeMap<u16, Vec<Key>> = BTreeMap::new();
        for draft in &drafts {
            by_column.entry(draft.column).or_default().extend(&draft.flips);
        }
        let (mut columns, mut bounds, mut masks) = (Vec::new(), Vec::new(), 1);
        let mut first_masks = BTreeMap::new();
        for (&column, sorted) in &mut by_column {
            sorted.sort_unstable();
            sorted.dedup();
            columns.push((column, u16::try_from(sorted.len()).ok()?));
            bounds.extend(heap(sorted, reading.greatest_key()));
            first_masks.insert(column, masks + 1);
            masks += 1 + sorted.len();
        }

        let (mut forks, mut sums) = (Vec::new(), Vec::new());
        for Draft { from, column, flips } in drafts {
            let (first, sorted) = (first_masks[&column], &by_column[&column]);
            let mut parts =
                flips.iter().map(|flip| (first + sorted.partition_point(|key| key < flip)) as u16);
            if flips.len() > 2 {
                sums.extend(parts.map(|part| (masks as u16, part)));
                forks.push((from, masks as u16, 0));
                masks += 1;
            } else {
                forks.push((from, parts.next().unwrap_or(0), parts.next().unwrap_or(0)));
            }
        }
        u16::try_from(masks).ok()?;
        Some(Self { columns, bounds, sums, masks, forks, widths, answers })
    }

    /// Nanoseconds for a row, roughly.
    pub(super) fn time(&self) -> f64 {
        let searches =
            self.columns.iter().map(|(_, count)| 1.0 + 0.2 * f64::from(count.max(&1).ilog2()));
        let masks = self.masks + self.sums.len() + self.forks.len();
        searches.sum::<f64>() + 0.005 * masks as f64 + 0.5 * self.widths.len() as f64
    }
}

/// Adds a tree's forks to `drafts`, level by level, and returns its widths and answers.
fn draft(
    tree: &Routes,
    reading: Reading,
    drafts: &mut Vec<Draft>,
) -> Option<([u8; DEEPEST], Vec<u32>)> {
    let place = |target| match target {
        Target::Answer(answer) => Place::Answer(answer),
        Target::Split(split) => {
            let runs = &tree.splits[split];
            let mut targets: Vec<_> =
                runs.known.iter().map(|run| run.1).chain([runs.gap]).collect();
            targets.sort_unstable();
            targets.dedup();
            Place::Among(runs, targets)
        }
    };
    let (mut widths, mut answers, start) = ([0; DEEPEST], Vec::new(), drafts.len());
    let mut level = vec![(0, 0, place(tree.root))];
    for depth in 0.. {
        answers.resize(1 << depth, UNSETTLED);
        for (from, path, here) in std::mem::take(&mut level) {
            let (runs, targets) = match here {
                Place::Among(runs, targets) => (runs, targets),
                Place::Answer(answer) => {
                    answers[path] = answer;
                    continue;
                }
            };
            *widths.get_mut(depth)? += 1;
            let (mut first, mut second) = targets.split_at(targets.len() / 2);
            if second.contains(&runs.known[0].1) {
                (first, second) = (second, first);
            }
            let onwards = runs.known[1..].iter().map(|run| run.1).chain([runs.gap]);
            let is_second = |target: &Target| second.binary_search(target).is_ok();
            let edges = runs
                .known
                .iter()
                .zip(onwards)
                .filter(|(run, next)| is_second(&run.1) != is_second(next));
            let flips = edges.map(|(run, _)| reading.bound(run.0)).collect();
            drafts.push(Draft { from, column: reading.position(runs.column), flips });
            for (side, targets) in [first, second].into_iter().enumerate() {
                let next = if let [only] = targets {
                    place(*only)
                } else {
                    Place::Among(runs, targets.to_vec())
                };
                level.push((
                    (2 * (drafts.len() - start) + side) as u16,
                    path | side << depth,
                    next,
                ));
            }
        }
        if level.is_empty() {
            break;
        }
    }
    Some((widths, answers))
}

/// A perfect search tree in heap order, from position 1.
fn heap(sorted: &[Key], padding: Key) -> impl Iterator<Item = Key> {
    let size = (sorted.len() + 1).next_power_of_two();
    let in_order = move |at: usize| ((2 * at + 1) * (size >> (at.ilog2() + 1))) - size - 1;
    std::iter::once(0)
        .chain((1..size).map(move |at| sorted.get(in_order(at)).copied().unwrap_or(padding)))
}
