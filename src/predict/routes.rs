//! A tree as the kernels see it: each split is a list of runs of keys, and each leaf is a number.

use rustc_hash::FxHashMap;

use crate::data::ColumnId;
use crate::model::{Missing, NodeId, Split, Test, Tree};
use crate::support::Float;

/// The answer for a row that needs a blend or a surrogate, which is then predicted on its own.
pub(crate) const UNSETTLED: u32 = 0;

/// What [`Tree::answer`] gives for a row that reaches this leaf alone.
pub(crate) fn leaf_answer(float: Float, tree: &Tree, leaf: NodeId) -> Vec<f64> {
    tree.output(leaf).iter().map(|&output| 0.0 + float.round(output)).collect()
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Target {
    Answer(u32),
    /// A position in [`Routes::splits`].
    Split(usize),
}

/// Where each value of a column goes. A level counts as its index.
pub(super) struct Runs {
    pub column: ColumnId,
    /// Each run's greatest value, ascending to infinity, and its target. Neighbours' targets differ.
    pub known: Vec<(f64, Target)>,
    pub gap: Target,
}

pub(crate) struct Routes {
    /// Each comes after those that it leads to.
    pub(super) splits: Vec<Runs>,
    pub(super) root: Target,
    /// The values of answers 1, 2 and so on, one after another.
    pub values: Vec<f64>,
    /// The mean number of two-way steps that training rows took.
    pub(super) mean_steps: f64,
}

impl Routes {
    /// Leaves with the same `value` get the same answer, and a split with one answer is dropped.
    pub fn new(tree: &Tree, value: impl Fn(NodeId) -> Vec<f64>) -> Self {
        let (mut splits, mut values, mut mean_steps) = (Vec::new(), Vec::new(), 0.0);
        let mut numbers = FxHashMap::default();
        let mut targets = vec![Target::Answer(UNSETTLED); tree.len()];
        let mut children = Vec::new();
        for node in (0..tree.len()).rev() {
            let Some(split) = tree.split(node) else {
                let (value, next) = (value(node), numbers.len() as u32 + 1);
                let bits: Vec<_> = value.iter().map(|part| part.to_bits()).collect();
                targets[node] = Target::Answer(*numbers.entry(bits).or_insert_with(|| {
                    values.extend(value);
                    next
                }));
                continue;
            };
            children.clear();
            children.extend(tree.children(node).map(|child| targets[child]));
            let runs = Runs::new(split, &children);
            targets[node] = if runs.known == [(f64::INFINITY, runs.gap)] {
                runs.gap
            } else {
                // A model file's weights need not add up.
                let share = (tree.stats(node).weight / tree.stats(0).weight).min(1.0);
                mean_steps +=
                    share * f64::from(runs.known.len().max(2).next_power_of_two().ilog2());
                splits.push(runs);
                Target::Split(splits.len() - 1)
            };
        }
        Self { splits, root: targets[0], values, mean_steps }
    }

    /// The `width` values of an answer, unless it is [`UNSETTLED`].
    pub fn value(&self, answer: u32, width: usize) -> Option<&[f64]> {
        self.values.chunks(width).nth(answer.checked_sub(1)? as usize)
    }

    pub fn can_be_unsettled(&self) -> bool {
        self.splits.iter().any(|runs| runs.gap == Target::Answer(UNSETTLED))
    }

    /// About how many cells `trees` read for a row.
    pub fn reads(trees: &[Self]) -> usize {
        trees.iter().map(|tree| tree.mean_steps.ceil() as usize).sum()
    }

    /// The columns that some of `trees` read, ascending.
    pub fn columns(trees: &[Self]) -> Vec<ColumnId> {
        let splits = trees.iter().flat_map(|tree| &tree.splits);
        let mut columns: Vec<_> = splits.map(|runs| runs.column).collect();
        columns.sort_unstable();
        columns.dedup();
        columns
    }
}

impl Runs {
    fn new(split: &Split, children: &[Target]) -> Self {
        let gap = match &split.missing {
            Missing::Branch(branch) => children[*branch as usize],
            Missing::Surrogates { ranked, otherwise } if ranked.is_empty() => {
                children[*otherwise as usize]
            }
            Missing::Surrogates { .. } | Missing::Blend(_) => Target::Answer(UNSETTLED),
        };
        let mut known: Vec<(f64, Target)> = Vec::with_capacity(2);
        let mut extend = |bound, target| match known.last_mut() {
            Some(last) if last.1 == target => last.0 = bound,
            _ => known.push((bound, target)),
        };
        match (&split.test, split.test.bounds().unwrap_or_default()) {
            (Test::Groups { levels, other }, _) => {
                let rest = other.map_or(gap, |branch| children[branch as usize]);
                let mut unlisted = 0;
                for &(level, branch) in levels {
                    if level > unlisted {
                        extend(f64::from(level - 1), rest);
                    }
                    extend(level.into(), children[branch as usize]);
                    unlisted = level + 1;
                }
                extend(f64::INFINITY, rest);
            }
            (_, bounds) => {
                let bounds = bounds.iter().copied().chain([f64::INFINITY]);
                bounds.zip(children).for_each(|(bound, &child)| extend(bound, child));
            }
        }
        Self { column: split.column, known, gap }
    }
}
