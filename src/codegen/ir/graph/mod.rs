//! A tree reduced to its control flow: simple questions that lead to numbered answers.

mod build;

use std::hash::{Hash, Hasher};

use crate::data::ColumnId;

/// A position in [`Graph::steps`].
pub(crate) type StepId = usize;

/// The level that stands for a gap in [`Question::Levels`].
pub(crate) const GAP: u32 = u32::MAX;

/// The answer for a row that no one path settles, because its gap is blended.
pub(crate) const UNSETTLED: u32 = u32::MAX;

/// Every step comes after those that it leads to, so a loop forwards visits children first.
#[derive(Clone, Debug)]
pub(crate) struct Graph {
    pub steps: Vec<Step>,
    /// For each step, the training weight that went down each of its branches, or that reached
    /// its answer. They only guide layout: a pass that drops arms leaves them as they were.
    pub weights: Vec<Vec<f64>>,
    pub root: StepId,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Step {
    Answer(u32),
    /// A question, and where each of its branches leads.
    Ask(Question, Vec<StepId>),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Question {
    /// Branch 0 if the comparison holds, which it never does of a gap.
    Compare(Comparison),
    /// The arm that lists the cell, or else the branch after them. Arms are sorted and may hold
    /// [`GAP`], which is all that they can hold for a number.
    Levels { column: ColumnId, arms: Vec<Vec<u32>> },
    /// Two branches: the first opinion that applies decides whether to take branch 0.
    Ranked { opinions: Vec<Opinion>, otherwise: bool },
}

/// `x > threshold`, or `x <= threshold`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Comparison {
    pub column: ColumnId,
    pub above: bool,
    pub threshold: f64,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Opinion {
    pub applies: Check,
    pub says: Check,
}

/// Whether a two-way question takes branch 0, or else whether it does not.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Check {
    pub question: Question,
    pub negated: bool,
}

// Thresholds are finite.
impl Eq for Comparison {}

impl Hash for Comparison {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.column, self.above, (self.threshold + 0.0).to_bits()).hash(state);
    }
}

impl Step {
    pub fn next(&self) -> &[StepId] {
        match self {
            Self::Answer(_) => &[],
            Self::Ask(_, next) => next,
        }
    }
}

impl Graph {
    /// For each step, how many branches lead to it from the steps that the root can reach. The
    /// root counts as one.
    pub fn references(&self) -> Vec<usize> {
        let mut references = vec![0; self.steps.len()];
        references[self.root] = 1;
        for id in (0..self.steps.len()).rev() {
            if references[id] > 0 {
                self.steps[id].next().iter().for_each(|&next| references[next] += 1);
            }
        }
        references
    }

    /// The steps that the root can reach, children first.
    pub fn reachable(&self) -> impl Iterator<Item = &Step> {
        self.steps.iter().zip(self.references()).filter(|(_, count)| *count > 0).map(|pair| pair.0)
    }

    /// The share of rows to expect on each branch of a step.
    pub fn shares(&self, id: StepId) -> Vec<f64> {
        let (branches, weights) = (self.steps[id].next().len(), &self.weights[id]);
        match weights.iter().sum::<f64>() {
            total if total > 0.0 && weights.len() == branches => {
                weights.iter().map(|weight| weight / total).collect()
            }
            _ => vec![1.0 / branches as f64; branches],
        }
    }

    /// Whether some row gets no answer from the graph alone.
    pub fn can_be_unsettled(&self) -> bool {
        self.reachable().any(|step| *step == Step::Answer(UNSETTLED))
    }

    /// The answer for a row.
    #[cfg(test)]
    pub fn answer(&self, row: &[f64]) -> u32 {
        let mut at = self.root;
        loop {
            match &self.steps[at] {
                Step::Answer(answer) => return *answer,
                Step::Ask(question, next) => at = next[question.branch(row)],
            }
        }
    }
}

#[cfg(test)]
impl Question {
    fn branch(&self, row: &[f64]) -> usize {
        match self {
            &Self::Compare(Comparison { column, above, threshold }) => {
                let holds = if above { row[column] > threshold } else { row[column] <= threshold };
                usize::from(!holds)
            }
            Self::Levels { column, arms } => {
                let cell = row[*column];
                let level = if cell.is_nan() { GAP } else { (cell as u32).min(GAP - 1) };
                arms.iter().position(|arm| arm.contains(&level)).unwrap_or(arms.len())
            }
            Self::Ranked { opinions, otherwise } => {
                let holds = |check: &Check| (check.question.branch(row) == 0) != check.negated;
                let first = opinions.iter().find(|opinion| holds(&opinion.applies));
                usize::from(!first.map_or(*otherwise, |opinion| holds(&opinion.says)))
            }
        }
    }
}
