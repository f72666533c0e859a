//! A model that is one tree, in which every row reaches one leaf. All that follows the tree can
//! then be worked out for each leaf beforehand.

use super::graph::Graph;
use super::{DistinctRows, Inputs, Lookup};
use crate::model::{Predictor, Role, Tree};
use crate::predict::leaf_answer;

pub(crate) struct SettledTree {
    /// The graph for `predict` alone, and the class's index or the number of each of its answers.
    pub by_answer: (Graph, Vec<f64>),
    /// The graph that tells all outcomes apart, and for each of its answers the outcome's position.
    pub by_outcome: (Graph, Vec<f64>),
    /// For each distinct outcome, the probabilities or the number.
    pub outputs: Vec<Vec<f64>>,
    /// For each distinct outcome, the class.
    pub classes: Vec<usize>,
}

impl SettledTree {
    /// None for an ensemble, and for a tree that can spread a row over several leaves.
    pub fn of(inputs: &Inputs, predictor: &Predictor) -> Option<Self> {
        let tree = predictor.only_tree()?;
        let (mut distinct, mut outputs, mut classes) = (DistinctRows::default(), vec![], vec![]);
        let (mut answers, mut outcomes) = (vec![0.0; tree.len()], vec![0.0; tree.len()]);
        for leaf in tree.leaves() {
            let mut scores = predictor.base.clone();
            predictor.add(Role::Answer, &leaf_answer(predictor.float, tree, leaf), &mut scores);
            let mut output = vec![0.0; tree.width()];
            let class = predictor.conclude(&scores, &mut output);
            answers[leaf] =
                if inputs.schema.classes().is_some() { class as f64 } else { output[0] };
            let outcome = distinct.insert(scores);
            outcomes[leaf] = outcome.into();
            if outcome as usize == outputs.len() {
                outputs.push(output);
                classes.push(class);
            }
        }
        let by_outcome =
            Some(merged(inputs, tree, &outcomes)).filter(|it| !it.0.can_be_unsettled())?;
        Some(Self { by_answer: merged(inputs, tree, &answers), by_outcome, outputs, classes })
    }
}

/// The graph in which leaves with equal values are one answer, and each answer's value.
fn merged(inputs: &Inputs, tree: &Tree, of_nodes: &[f64]) -> (Graph, Vec<f64>) {
    let Lookup { graph, leaves } = Lookup::new(inputs, tree, |leaf| of_nodes[leaf].to_bits());
    (graph, leaves.into_iter().map(|leaf| of_nodes[leaf]).collect())
}
