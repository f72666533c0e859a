//! What each column adds to a score along a row's path through each tree (Saabas 2014).
//!
//! A node's mean is that of the leaves below it, by training weight. A step from a node to its
//! child credits the change in the mean to the column that the node tests. The roots' means and the
//! credits then add up to the score that `explain` divides.

use crate::data::{ColumnId, Schema};
use crate::model::{Link, Member, NodeId, Predictor, Role};
use crate::predict::leaf_answer;

pub(crate) struct PathCredits {
    /// Each score before any column is known.
    pub base: Vec<f64>,
    /// The steps of all trees. The first stands for every root: it credits nothing, and is its own
    /// parent.
    pub steps: Vec<PathStep>,
    /// For each member, the position in `steps` of its node 0. Only its other nodes are there.
    starts: Vec<usize>,
    /// What the scores are multiplied by. It is part of `base` and of each credit.
    pub scale: f64,
}

/// The step that leads to a node.
pub(crate) struct PathStep {
    /// The position of the step that leads to its parent.
    pub parent: u32,
    pub column: ColumnId,
    /// One number for each score, or just one if the tree adds to one score.
    pub credit: Vec<f64>,
}

impl PathCredits {
    pub fn new(predictor: &Predictor) -> Self {
        let trees = if predictor.link == Link::Mean { predictor.members.len() as f64 } else { 1.0 };
        let scale = predictor.scale / trees;
        let width = predictor.members.first().map_or(1, |member| member.tree.width());
        let steps = vec![PathStep { parent: 0, column: 0, credit: vec![0.0; width] }];
        let base = predictor.base.iter().map(|base| base * scale).collect();
        let mut credits = Self { base, steps, starts: Vec::new(), scale };
        predictor.members.iter().for_each(|member| credits.push(member, predictor));
        credits
    }

    /// The position of the step that leads to a member's node.
    pub fn step_to(&self, member: usize, node: NodeId) -> u32 {
        if node == 0 { 0 } else { (self.starts[member] + node) as u32 }
    }

    fn push(&mut self, member: &Member, predictor: &Predictor) {
        let (tree, number) = (&member.tree, self.starts.len());
        self.starts.push(self.steps.len() - 1);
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
            self.steps.push(PathStep {
                parent: self.step_to(number, parent),
                column,
                credit: changes.collect(),
            });
        }
    }
}

/// The columns that share a derived column's credit equally: those that its formula names.
pub(crate) fn credited_for(schema: &Schema, derived: ColumnId) -> Vec<ColumnId> {
    let formula = schema.columns[derived].formula.as_ref();
    (0..derived).filter(|&id| formula.is_some_and(|formula| formula.reads(id))).collect()
}
