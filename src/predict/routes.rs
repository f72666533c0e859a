//! A tree as the kernels see it: each split is a list of runs of values, and each leaf is a number.

use rustc_hash::FxHashMap;

use crate::data::ColumnId;
use crate::model::{NodeId, Split, Test, Tree};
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
    pub missing: Target,
    is_of_levels: bool,
}

pub(crate) struct Routes {
    /// Each comes after those that it leads to.
    pub(super) splits: Vec<Runs>,
    pub(super) root: Target,
    /// The values of each answer, one after another. Those of [`UNSETTLED`] are NaN.
    pub values: Vec<f64>,
    /// How many values an answer has, and the first of the scores that they add to.
    pub width: usize,
    pub first_score: usize,
    /// The mean number of two-way steps that training rows took.
    pub(super) mean_steps: f64,
}

impl Routes {
    /// Leaves with the same `value` get the same answer, and a split with one answer is dropped.
    pub fn new(tree: &Tree, first_score: usize, value: impl Fn(NodeId) -> Vec<f64>) -> Self {
        // The last node is a leaf.
        let width = value(tree.len() - 1).len();
        let (mut splits, mut values, mut mean_steps) = (Vec::new(), vec![f64::NAN; width], 0.0);
        let mut numbers = FxHashMap::default();
        let mut targets = vec![Target::Answer(UNSETTLED); tree.len()];
        let (mut children, shares) = (Vec::new(), shares_of_rows(tree));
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
            targets[node] = if runs.known == [(f64::INFINITY, runs.missing)] {
                runs.missing
            } else {
                let steps = runs.known.len().max(2).next_power_of_two().ilog2();
                mean_steps += shares[node] * f64::from(steps);
                splits.push(runs);
                Target::Split(splits.len() - 1)
            };
        }
        Self { splits, root: targets[0], values, width, first_score, mean_steps }
    }

    pub fn value(&self, answer: u32) -> &[f64] {
        &self.values[answer as usize * self.width..][..self.width]
    }

    pub fn can_be_unsettled(&self) -> bool {
        self.splits.iter().any(|runs| runs.missing == Target::Answer(UNSETTLED))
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

/// The share of the rows that reach each node. Without weights, every leaf is taken to get as many.
fn shares_of_rows(tree: &Tree) -> Vec<f64> {
    let size = |node| match tree.has_weights() {
        true => tree.stats(node).weight,
        false => (tree.subtree(node).len() + 1) as f64,
    };
    // A model file's weights need not add up.
    (0..tree.len()).map(|node| (size(node) / size(0)).min(1.0)).collect()
}

impl Runs {
    fn new(split: &Split, children: &[Target]) -> Self {
        let child = |branch: u32| children[branch as usize];
        let missing = split.missing.fixed_branch().map_or(Target::Answer(UNSETTLED), child);
        let mut known: Vec<(f64, Target)> = Vec::with_capacity(2);
        let mut extend = |bound, target| match known.last_mut() {
            Some(last) if last.1 == target => last.0 = bound,
            _ => known.push((bound, target)),
        };
        match (&split.test, split.test.bounds().unwrap_or_default()) {
            (Test::Groups { levels, other }, _) => {
                let rest = other.map_or(missing, child);
                let mut unlisted = 0;
                for &(level, branch) in levels {
                    if level > unlisted {
                        extend(f64::from(level - 1), rest);
                    }
                    extend(level.into(), child(branch));
                    unlisted = level + 1;
                }
                extend(f64::INFINITY, rest);
            }
            (_, bounds) => {
                let bounds = bounds.iter().copied().chain([f64::INFINITY]);
                bounds.zip(children).for_each(|(bound, &child)| extend(bound, child));
            }
        }
        Self { column: split.column, known, missing, is_of_levels: split.test.bounds().is_none() }
    }

    /// The distinct targets, sorted.
    pub fn targets(&self) -> Vec<Target> {
        let mut targets: Vec<_> =
            self.known.iter().map(|run| run.1).chain([self.missing]).collect();
        targets.sort_unstable();
        targets.dedup();
        targets
    }

    /// Whether this groups the levels of a category in a way that no one threshold could.
    pub fn is_scattered(&self) -> bool {
        self.is_of_levels && self.known.len() > 2
    }
}
