//! How member trees combine into an answer. The generated code repeats this arithmetic, operation
//! by operation.

use serde::{Deserialize, Serialize};

use super::{Decision, Link, Tree};
use crate::data::ColumnId;
use crate::plan::Loss;
use crate::support::Float;

/// Trees whose answers add up to scores, which a link turns into probabilities or a number.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Predictor {
    pub float: Float,
    /// The scores before any tree adds to them.
    pub base: Vec<f64>,
    pub members: Vec<Member>,
    /// Multiplies each summed score before the link. It is above 0 and exact in `float`.
    pub scale: f64,
    pub link: Link,
    pub loss: Loss,
    /// For two classes: what follows the link.
    pub decision: Option<Decision>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Member {
    pub tree: Tree,
    pub role: Role,
}

/// What a member adds to the scores.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Role {
    /// Its answer, to all of them.
    Answer,
    /// This weight, to the score of its likeliest class.
    Vote(f64),
    /// Its one number, to this score.
    Score(usize),
}

impl Predictor {
    pub fn single(float: Float, tree: Tree, loss: Loss) -> Self {
        let base = vec![0.0; tree.width()];
        Self {
            float,
            base,
            members: vec![Member { tree, role: Role::Answer }],
            scale: 1.0,
            link: Link::Identity,
            loss,
            decision: None,
        }
    }

    /// The tree of a model that is not an ensemble.
    pub fn only_tree(&self) -> Option<&Tree> {
        match (self.link, self.members.as_slice()) {
            (Link::Identity, [Member { tree, role: Role::Answer }]) => Some(tree),
            _ => None,
        }
    }

    pub fn trees(&self) -> impl Iterator<Item = &Tree> {
        self.members.iter().map(|member| &member.tree)
    }

    /// Writes a row's probabilities or its number to `output`, and returns the class decided on.
    pub fn predict(&self, cell: impl Fn(ColumnId) -> f64 + Copy, output: &mut [f64]) -> usize {
        let mut scores = self.base.clone();
        for member in &self.members {
            let answer = &mut output[..member.tree.width()];
            member.tree.answer(self.float, cell, answer);
            self.add(member.role, answer, &mut scores);
        }
        self.conclude(&scores, output)
    }

    /// Adds one member's answer to a row's scores.
    #[inline]
    pub fn add(&self, role: Role, answer: &[f64], scores: &mut [f64]) {
        let add = |score: &mut f64, part: f64| *score = self.float.round(*score + part);
        match role {
            Role::Answer => {
                scores.iter_mut().zip(answer).for_each(|(score, &part)| add(score, part))
            }
            Role::Vote(weight) => add(&mut scores[Role::ballot(answer)], weight),
            Role::Score(slot) => add(&mut scores[slot], answer[0]),
        }
    }

    /// Links a row's summed scores into `output`, and returns the class decided on.
    pub fn conclude(&self, scores: &[f64], output: &mut [f64]) -> usize {
        self.link.apply(self.float, self.scale, self.members.len(), scores, output);
        if self.decides_on_probabilities() {
            return self.decide(output);
        }
        // The scores order the classes as the probabilities do, so a decision needs no link.
        match self.link.boundary() {
            Some(boundary) => usize::from(scores[0] > boundary),
            None => Loss::Misclassification.decide(scores),
        }
    }

    /// Calibrates the probabilities that the link gave, and returns the class that they lead to.
    pub fn decide(&self, probabilities: &mut [f64]) -> usize {
        let by_threshold = self.decision.as_ref().and_then(|decision| {
            decision.calibrate(self.float, probabilities);
            decision.class(probabilities)
        });
        by_threshold.unwrap_or_else(|| self.loss.decide(probabilities))
    }

    /// Whether the class follows from the final probabilities, and not from the scores alone.
    pub fn decides_on_probabilities(&self) -> bool {
        self.weighs_costs_last() || self.decision.as_ref().is_some_and(Decision::changes_answers)
    }

    /// Whether the decision needs the final probabilities, to weigh their costs.
    pub fn weighs_costs_last(&self) -> bool {
        matches!(self.loss, Loss::Cost(_))
    }
}

impl Role {
    /// The class that a voter picks: its likeliest. Costs apply once, to the ensemble's probabilities.
    pub fn ballot(answer: &[f64]) -> usize {
        Loss::Misclassification.decide(answer)
    }
}
