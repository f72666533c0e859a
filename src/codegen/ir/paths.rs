//! What each column adds to a score along a row's path through each tree (Saabas 2014).
//!
//! A node's mean is that of the leaves below it, by training weight. A step from a node to its
//! child credits the change in the mean to the column that the node tests. The roots' means and the
//! credits then add up to the score that `explain` divides.

use std::collections::BTreeMap;

use crate::data::{ColumnId, Schema};
use crate::model::{Link, Member, NodeId, Predictor, Role};
use crate::predict::leaf_answer;

/// The most numbers in a table of whole paths. A larger one would take a compiler too long.
const MOST_MERGED_NUMBERS: usize = 400_000;

pub(crate) struct PathCredits {
    /// Each score before any column is known.
    pub base: Vec<f64>,
    /// The steps of all trees, each with equally many credits. The first stands for every root.
    pub steps: Vec<PathStep>,
    /// For each member's nodes, the position of the step that leads there.
    positions: Vec<Vec<u32>>,
    /// What the scores are multiplied by. It is part of `base` and of each credit.
    pub scale: f64,
}

/// The way to a node: from its parent or, where the model is small enough, from the root.
pub(crate) struct PathStep {
    /// The position of the step before it.
    pub parent: u32,
    /// A column, and its credit to each score, or to the one score that the tree adds to.
    pub credits: Vec<(ColumnId, Vec<f64>)>,
}

impl PathCredits {
    pub fn new(predictor: &Predictor) -> Self {
        let trees = if predictor.link == Link::Mean { predictor.members.len() as f64 } else { 1.0 };
        let scale = predictor.scale / trees;
        let width = predictor.members.first().map_or(1, |member| member.tree.width());
        let steps = vec![PathStep { parent: 0, credits: vec![(0, vec![0.0; width])] }];
        let base = predictor.base.iter().map(|base| base * scale).collect();
        let mut credits = Self { base, steps, positions: Vec::new(), scale };
        predictor.members.iter().for_each(|member| credits.push(member, predictor));
        credits.merge_paths(predictor, width);
        credits
    }

    /// The position of the last step on the way to a member's leaf.
    pub fn step_to(&self, member: usize, leaf: NodeId) -> u32 {
        self.positions[member][leaf]
    }

    /// Makes each leaf's whole path one step, if the table stays small. Following it then needs no
    /// jump that depends on the row, and no load that waits for another.
    fn merge_paths(&mut self, predictor: &Predictor, width: usize) {
        let most_columns = MOST_MERGED_NUMBERS / (predictor.leaf_count() * (width + 1));
        let mut paths = vec![BTreeMap::new()];
        let mut positions = self.positions.clone();
        for (tree, positions) in predictor.trees().zip(&mut positions) {
            for leaf in tree.leaves() {
                let path = self.path(positions[leaf], width);
                if path.len() > most_columns {
                    return;
                }
                positions[leaf] = paths.len() as u32;
                paths.push(path);
            }
        }
        let longest = paths.iter().map(BTreeMap::len).fold(1, usize::max);
        let padded = paths.into_iter().map(|mut path| {
            // Additions to one column would wait for each other, so the padding has several.
            for column in 0..longest {
                if path.len() < longest {
                    path.entry(column).or_insert_with(|| vec![0.0; width]);
                }
            }
            PathStep { parent: 0, credits: path.into_iter().collect() }
        });
        (self.steps, self.positions) = (padded.collect(), positions);
    }

    /// Each column's credits on the way to the step at `end`.
    fn path(&self, mut end: u32, width: usize) -> BTreeMap<ColumnId, Vec<f64>> {
        let mut path = BTreeMap::new();
        while end != 0 {
            let step = &self.steps[end as usize];
            for (column, credit) in &step.credits {
                let sums = path.entry(*column).or_insert_with(|| vec![0.0; width]);
                sums.iter_mut().zip(credit).for_each(|(sum, part)| *sum += part);
            }
            end = step.parent;
        }
        path
    }

    fn push(&mut self, member: &Member, predictor: &Predictor) {
        let (tree, start) = (&member.tree, self.steps.len() as u32);
        let positions: Vec<_> = [0].into_iter().chain(start..).take(tree.len()).collect();
        let (mut means, mut parents) = (vec![Vec::new(); tree.len()], vec![(0, 0); tree.len()]);
        for node in (0..tree.len()).rev() {
            let mut mean = vec![0.0; tree.width()];
            match (tree.split(node), member.role) {
                (Some(split), _) => {
                    for (child, share) in tree.child_shares(node) {
                        parents[child] = (node, split.column);
                        mean.iter_mut()
                            .zip(&means[child])
                            .for_each(|(sum, part)| *sum += share * part);
                    }
                }
                (None, Role::Vote(weight)) => {
                    mean[Role::ballot(&leaf_answer(predictor.float, tree, node))] = weight
                }
                (None, _) => mean = leaf_answer(predictor.float, tree, node),
            }
            means[node] = mean;
        }
        let first_score = if let Role::Score(slot) = member.role { slot } else { 0 };
        self.base[first_score..]
            .iter_mut()
            .zip(&means[0])
            .for_each(|(base, mean)| *base += mean * self.scale);
        for (node, &(parent, column)) in parents.iter().enumerate().skip(1) {
            let changes = means[node]
                .iter()
                .zip(&means[parent])
                .map(|(own, above)| (own - above) * self.scale);
            let credits = vec![(column, changes.collect())];
            self.steps.push(PathStep { parent: positions[parent], credits });
        }
        self.positions.push(positions);
    }
}

/// The columns that share a derived column's credit equally: those that its formula names.
pub(crate) fn credited_for(schema: &Schema, derived: ColumnId) -> Vec<ColumnId> {
    let formula = schema.columns[derived].formula.as_ref();
    (0..derived).filter(|&id| formula.is_some_and(|formula| formula.reads(id))).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::samples;

    #[test]
    fn a_large_model_credits_step_by_step_what_a_small_one_credits_at_once() {
        let small = samples::random(6).predictor;
        let mut large = small.clone();
        let copies = MOST_MERGED_NUMBERS / 4 / small.leaf_count() + 1;
        large.members = vec![small.members.clone(); copies].concat();
        let (merged, stepwise) = (PathCredits::new(&small), PathCredits::new(&large));
        assert!(merged.steps[0].credits.len() > 1 && stepwise.steps[0].credits.len() == 1);
        for leaf in small.members[1].tree.leaves() {
            let [ours, theirs] = [&merged, &stepwise].map(|credits| {
                let mut path = credits.path(credits.step_to(1, leaf), 1);
                path.retain(|_, credit| credit[0] != 0.0);
                path
            });
            assert_eq!(ours, theirs);
        }
    }
}
