//! A tree reduced to its control flow: simple questions that lead to numbered answers.

mod build;

use std::hash::{Hash, Hasher};

use crate::data::ColumnId;

/// A position in [`Graph::steps`].
pub(crate) type StepId = usize;

/// The level that stands for a missing value in [`Question::Levels`].
pub(crate) const MISSING: u32 = u32::MAX;

/// The answer for a row that no one path settles, because its missing value is blended.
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
    /// Branch 0 if the comparison holds, which it never does of a missing value.
    Compare(Comparison),
    /// The arm that lists the cell, or else the branch after them. Arms are sorted and may hold
    /// [`MISSING`], which is all that they can hold for a number.
    Levels { column: ColumnId, arms: Vec<Vec<u32>> },
    /// Two branches: the first test that applies decides whether to take branch 0.
    Ranked { tests: Vec<SurrogateTest>, otherwise: bool },
}

/// `x > threshold`, or `x <= threshold`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Comparison {
    pub column: ColumnId,
    pub above: bool,
    pub threshold: f64,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct SurrogateTest {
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

    /// How many questions the root can reach.
    pub fn questions(&self) -> usize {
        self.reachable().filter(|step| matches!(step, Step::Ask(..))).count()
    }

    /// A copy in which `rewrite` replaces each reachable question. It is given the copy so far,
    /// the question and its branches' steps in the copy, and returns the step that stands for it.
    pub fn rewritten(
        &self,
        mut rewrite: impl FnMut(&mut Self, &Question, &[StepId]) -> StepId,
    ) -> Self {
        let mut copy = Self { steps: Vec::new(), weights: Vec::new(), root: 0 };
        let mut copies = vec![0; self.steps.len()];
        for (id, references) in self.references().into_iter().enumerate() {
            copies[id] = match &self.steps[id] {
                _ if references == 0 => continue,
                Step::Answer(answer) => copy.push(Step::Answer(*answer), Vec::new()),
                Step::Ask(question, next) => {
                    let next: Vec<_> = next.iter().map(|&next| copies[next]).collect();
                    rewrite(&mut copy, question, &next)
                }
            };
            if copy.steps[copies[id]].next().len() == self.steps[id].next().len() {
                copy.weights[copies[id]].clone_from(&self.weights[id]);
            }
        }
        Self { root: copies[self.root], ..copy }
    }

    fn push(&mut self, step: Step, weights: Vec<f64>) -> StepId {
        self.steps.push(step);
        self.weights.push(weights);
        self.steps.len() - 1
    }

    /// Adds a question whose branches are in the graph already.
    pub fn ask(&mut self, question: Question, next: Vec<StepId>) -> StepId {
        let weights = next.iter().map(|&id| self.weights[id].iter().sum()).collect();
        self.push(Step::Ask(question, next), weights)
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
                let level = if cell.is_nan() { MISSING } else { (cell as u32).min(MISSING - 1) };
                arms.iter().position(|arm| arm.contains(&level)).unwrap_or(arms.len())
            }
            Self::Ranked { tests, otherwise } => {
                let holds = |check: &Check| (check.question.branch(row) == 0) != check.negated;
                let first = tests.iter().find(|test| holds(&test.applies));
                usize::from(!first.map_or(*otherwise, |test| holds(&test.says)))
            }
        }
    }
}
