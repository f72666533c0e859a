//! What an ensemble's trees add to its scores. Floats must be added in this order, each addition
//! rounded to the model's float, to give the trainer's bits.

use super::{DistinctRows, Inputs, Lookup};
use crate::model::{Member, Predictor, Role, Tree};
use crate::predict::leaf_answer;

pub(crate) struct Sums<'a> {
    /// The sums before any tree adds to them.
    pub base: Vec<f64>,
    /// One for each member.
    pub addends: Vec<Addend<'a>>,
    /// The rows that [`Adds::Row`] picks from. All trees share them.
    pub rows: Vec<Vec<f64>>,
}

/// What one tree adds.
pub(crate) struct Addend<'a> {
    /// A row that the lookup leaves unsettled needs this tree's blend.
    pub tree: &'a Tree,
    pub lookup: Lookup,
    pub adds: Adds,
    /// For each of the lookup's answers: the number, the class or the position of the row.
    pub values: Vec<f64>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Adds {
    /// The value, to this sum.
    Number(usize),
    /// This weight, to the sum of the class that the value is.
    Vote(f64),
    /// A row of [`Sums::rows`], to all the sums.
    Row,
}

impl<'a> Sums<'a> {
    /// The scores, in floats.
    pub fn new(inputs: &Inputs, predictor: &'a Predictor) -> Self {
        let mut rows = DistinctRows::default();
        let addend = |Member { tree, role }: &'a Member| {
            let adds = match *role {
                Role::Score(slot) => Adds::Number(slot),
                Role::Vote(weight) => Adds::Vote(weight),
                Role::Answer if tree.width() == 1 => Adds::Number(0),
                Role::Answer => Adds::Row,
            };
            let mut values = vec![0.0; tree.len()];
            for leaf in tree.leaves() {
                let answer = leaf_answer(predictor.float, tree, leaf);
                values[leaf] = match adds {
                    Adds::Number(_) => answer[0],
                    Adds::Vote(_) => Role::ballot(&answer) as f64,
                    Adds::Row => rows.insert(answer).into(),
                };
            }
            let lookup = Lookup::new(inputs, tree, |leaf| values[leaf].to_bits());
            let values = lookup.leaves.iter().map(|&leaf| values[leaf]).collect();
            Addend { tree, lookup, adds, values }
        };
        let addends = predictor.members.iter().map(addend).collect();
        Self { base: predictor.base.clone(), addends, rows: rows.rows }
    }

    /// The weight of each tree that votes.
    pub fn weights(&self) -> impl Iterator<Item = f64> {
        self.addends.iter().filter_map(|addend| match addend.adds {
            Adds::Vote(weight) => Some(weight),
            _ => None,
        })
    }

    /// The weight of a vote, if it is the same for every tree.
    pub fn common_weight(&self) -> Option<f64> {
        self.weights().next().filter(|&first| self.weights().all(|weight| weight == first))
    }

    /// Whether a missing value can spread some row over several leaves.
    pub fn can_blend(&self) -> bool {
        self.addends.iter().any(|addend| addend.lookup.graph.can_be_unsettled())
    }
}
