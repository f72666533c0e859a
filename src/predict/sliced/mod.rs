//! The tables of [`super::kernels::sliced`].

mod forks;
mod stage;

use std::collections::BTreeSet;

use forks::ForkedTree;
use stage::Stage;

use super::Routes;
use super::kernels::masks::{Column, MANY_BOUNDS};
use super::kernels::sliced::{Fork, GROUP, LEAVES, Tables};
use super::layout::Reading;

/// Beyond this many masks, a stage no longer fits in the processor's second cache.
const MOST_MASKS: usize = 8_192;
const MOST_TABLE_WORDS: usize = 1 << 21;

/// The lists of [`Tables`], and what its results mean.
#[derive(Default)]
pub(crate) struct Sliced {
    pub stages: Vec<(usize, usize)>,
    pub columns: Vec<Column>,
    pub bounds: Vec<f64>,
    pub sets: Vec<u64>,
    pub group_sizes: Vec<u8>,
    pub fork_counts: Vec<u8>,
    pub forks: Vec<Fork>,
    /// How many masks a block needs.
    pub masks: usize,
    /// The trees of each group. They all add to the same score, and keep their order.
    pub groups: Vec<Vec<usize>>,
    /// For each tree, the answer at each leaf.
    pub answers: Vec<Vec<u32>>,
}

impl Sliced {
    /// None if a tree has too many leaves, or a few trees need more than `most_masks`.
    pub(super) fn new(trees: &[Routes], reading: Reading, most_masks: usize) -> Option<Self> {
        let splits = trees.iter().flat_map(|tree| &tree.splits);
        let looked_up: BTreeSet<_> =
            splits.filter(|split| split.is_scattered()).map(|split| split.column).collect();
        let mut order: Vec<_> = (0..trees.len()).collect();
        order.sort_by_key(|&tree| trees[tree].first_score);
        let fork = |&tree: &usize| ForkedTree::new(&trees[tree], |id| looked_up.contains(&id));
        let forked: Vec<_> = order.iter().map(fork).collect::<Option<_>>()?;

        let of_one_score = order.chunk_by(|&a, &b| trees[a].first_score == trees[b].first_score);
        let groups: Vec<_> = of_one_score.flat_map(|it| it.chunks(GROUP)).map(Vec::from).collect();
        let mut sliced = Self {
            group_sizes: groups.iter().map(|group| group.len() as u8).collect(),
            fork_counts: forked.iter().map(|tree| tree.forks.len() as u8).collect(),
            ..Self::default()
        };
        let most_masks = most_masks.checked_sub(LEAVES)?.min(MOST_MASKS);
        sliced.add_stages(&groups, &forked, reading, most_masks)?;
        let mut answers = vec![Vec::new(); trees.len()];
        order.iter().zip(forked).for_each(|(&tree, forked)| answers[tree] = forked.answers);
        Some(Self { groups, answers, ..sliced })
    }

    /// Makes one stage of `groups` if its masks fit, and otherwise halves them.
    fn add_stages(
        &mut self,
        groups: &[Vec<usize>],
        trees: &[ForkedTree],
        reading: Reading,
        most_masks: usize,
    ) -> Option<()> {
        let stage = Stage::new(trees, reading);
        if stage.mask_count() > most_masks {
            let (first, second) = groups.split_at(Some(groups.len() / 2).filter(|&it| it > 0)?);
            let (first_trees, second_trees) = trees.split_at(first.iter().map(Vec::len).sum());
            self.add_stages(first, first_trees, reading, most_masks)?;
            return self.add_stages(second, second_trees, reading, most_masks);
        }
        if self.sets.len() + stage.table_size() > MOST_TABLE_WORDS {
            return None;
        }
        let earlier_columns = self.columns.len();
        stage.write(self);
        self.stages.push((self.columns.len() - earlier_columns, groups.len()));
        self.masks = self.masks.max(stage.mask_count() + LEAVES);
        Some(())
    }

    pub(super) fn tables(&self) -> Tables<'_> {
        Tables {
            stages: &self.stages,
            columns: &self.columns,
            bounds: &self.bounds,
            sets: &self.sets,
            groups: &self.group_sizes,
            trees: &self.fork_counts,
            forks: &self.forks,
        }
    }

    /// The values that [`super::kernels::sum::add`] reads, and where each group's trees start in
    /// them. `value` gives that of a tree's answer. A short group is filled up with trees whose
    /// values are all `nothing`.
    pub fn addends<T: Clone>(
        &self,
        value: impl Fn(usize, u32) -> T,
        nothing: T,
    ) -> (Vec<T>, Vec<[usize; GROUP]>) {
        let end = self.answers.iter().map(Vec::len).sum();
        let (mut values, mut starts) = (Vec::new(), vec![[end; GROUP]; self.groups.len()]);
        for (group, starts) in self.groups.iter().zip(&mut starts) {
            for (&tree, start) in group.iter().zip(starts) {
                *start = values.len();
                values.extend(self.answers[tree].iter().map(|&answer| value(tree, answer)));
            }
        }
        values.resize(end + LEAVES, nothing);
        (values, starts)
    }

    /// Nanoseconds for a row, roughly.
    pub(super) fn time(&self, reading: Reading) -> f64 {
        let of_column = |&(_, masks, entries): &Column| match f64::from(masks) {
            masks if entries > 0 => 1.0 + 0.03 * masks,
            masks if masks <= MANY_BOUNDS as f64 => 0.35 + 0.05 * masks,
            masks => 2.2 + 0.009 * masks,
        };
        let columns = self.columns.iter().map(of_column).sum::<f64>();
        let trees = 0.01 * self.forks.len() as f64 + 0.4 * self.answers.len() as f64;
        columns * (reading.key_bits() as f64 / 32.0) + trees
    }
}
