//! Spells each split of a tree as simple questions.

use std::borrow::Cow;

use super::{Check, Comparison, GAP, Graph, Opinion, Question, Step, StepId, UNSETTLED};
use crate::data::{ColumnId, Schema};
use crate::model::{Branch, Missing, NodeId, Split, Test, Tree};

/// An ordered category with at most this many levels reads better as lists of them.
const FEW_LEVELS: usize = 8;
/// The most levels in a question with several arms: rustc checks a `match` in quadratic time.
const MOST_LEVELS_IN_ARMS: usize = 128;

impl Graph {
    /// The graph that gives `answer` of the leaf that a row reaches.
    pub fn of_tree(tree: &Tree, schema: &Schema, answer: impl Fn(NodeId) -> u32) -> Self {
        let mut builder = Builder::new(schema);
        let mut ids = vec![0; tree.len()];
        for node in (0..tree.len()).rev() {
            ids[node] = match tree.split(node) {
                None => builder.push(Step::Answer(answer(node)), vec![tree.stats(node).weight]),
                Some(split) => {
                    let children: Vec<_> = tree.children(node).map(|child| ids[child]).collect();
                    builder.split(split, &children)
                }
            };
        }
        Self { root: ids[0], ..builder.graph }
    }

    /// The graph that gives the branch that a row takes.
    pub fn of_split(split: &Split, schema: &Schema) -> Self {
        let mut builder = Builder::new(schema);
        let children: Vec<_> =
            (0..split.branches).map(|branch| builder.push(Step::Answer(branch), vec![])).collect();
        let root = builder.split(split, &children);
        Self { root, ..builder.graph }
    }
}

struct Builder<'a> {
    graph: Graph,
    schema: &'a Schema,
}

const UNSETTLED_STEP: StepId = 0;

impl<'a> Builder<'a> {
    fn new(schema: &'a Schema) -> Self {
        let steps = vec![Step::Answer(UNSETTLED)];
        Self { graph: Graph { steps, weights: vec![vec![]], root: UNSETTLED_STEP }, schema }
    }

    fn push(&mut self, step: Step, weights: Vec<f64>) -> StepId {
        self.graph.steps.push(step);
        self.graph.weights.push(weights);
        self.graph.steps.len() - 1
    }

    fn ask(&mut self, question: Question, next: Vec<StepId>) -> StepId {
        let weights = next.iter().map(|&id| self.graph.weights[id].iter().sum()).collect();
        self.push(Step::Ask(question, next), weights)
    }

    fn split(&mut self, split: &Split, children: &[StepId]) -> StepId {
        let gap = match &split.missing {
            Missing::Branch(branch) => children[*branch as usize],
            Missing::Surrogates { ranked, otherwise } if ranked.is_empty() => {
                children[*otherwise as usize]
            }
            Missing::Surrogates { ranked, otherwise } => {
                let stand_ins = ranked.iter().map(|s| self.opinion(s.column, &s.test, s.reversed));
                let own = self.opinion(split.column, &split.test, false);
                let opinions = std::iter::once(own).chain(stand_ins).collect();
                let question = Question::Ranked { opinions, otherwise: *otherwise == 0 };
                return self.ask(question, children.to_vec());
            }
            Missing::Blend(_) => UNSETTLED_STEP,
        };
        let column = split.column;
        match &*self.plainest(column, &split.test) {
            Test::AtMost(bound) => self.cuts(column, &[*bound], children, gap),
            Test::Cuts(bounds) => self.cuts(column, bounds, children, gap),
            Test::Groups { levels, other } => self.groups(column, levels, *other, children, gap),
        }
    }

    fn plainest<'t>(&self, column: ColumnId, test: &'t Test) -> Cow<'t, Test> {
        match (self.schema.columns[column].kind.level_count(), test.bounds()) {
            (Some(count @ ..=FEW_LEVELS), Some(_)) => {
                let place = |level: u32| Some((level, test.branch(level.into())?));
                let levels = (0..count as u32).filter_map(place).collect();
                Cow::Owned(Test::Groups { levels, other: None })
            }
            _ => Cow::Borrowed(test),
        }
    }

    fn opinion(&self, column: ColumnId, test: &Test, reversed: bool) -> Opinion {
        let among = |levels: Vec<u32>, negated| Check {
            question: Question::Levels { column, arms: vec![levels] },
            negated,
        };
        let known = among(vec![GAP], true);
        let test = self.plainest(column, test);
        let Test::Groups { levels, other } = &*test else {
            let says = match test.bounds().and_then(<[_]>::first) {
                Some(&threshold) => Check {
                    question: Question::Compare(Comparison { column, above: reversed, threshold }),
                    negated: false,
                },
                None => among(vec![GAP], !reversed),
            };
            return Opinion { applies: known, says };
        };
        let is_complete = self.schema.columns[column].kind.level_count() == Some(levels.len());
        let applies = match other {
            None if !is_complete => among(levels.iter().map(|pair| pair.0).collect(), false),
            _ => known,
        };
        let listed = Branch::from(*other == Some(0));
        let on_listed = levels.iter().filter(|pair| pair.1 == listed).map(|pair| pair.0);
        Opinion { applies, says: among(on_listed.collect(), (listed == 1) != reversed) }
    }

    /// A binary search, in which every comparison fails towards the gap's step.
    fn cuts(&mut self, column: ColumnId, bounds: &[f64], next: &[StepId], gap: StepId) -> StepId {
        let next = &next[..=bounds.len()];
        let compare = |above, threshold| Question::Compare(Comparison { column, above, threshold });
        if bounds.is_empty() {
            return match next[0] {
                known if known == gap => known,
                known => {
                    self.ask(Question::Levels { column, arms: vec![vec![GAP]] }, vec![gap, known])
                }
            };
        }
        let middle = bounds.len() / 2;
        let (low, high) = next.split_at(middle + 1);
        let (low_bounds, high_bounds) = (&bounds[..middle], &bounds[middle + 1..]);
        let threshold = bounds[middle];
        if low.contains(&gap) {
            let high = self.cuts(column, high_bounds, high, high[high.len() - 1]);
            let low = self.cuts(column, low_bounds, low, gap);
            return self.ask(compare(true, threshold), vec![high, low]);
        }
        let low = self.cuts(column, low_bounds, low, low[middle]);
        let high = match *high {
            // The opposite comparison finds a gap in the flags that the first has left.
            [last] if last != gap => self.ask(compare(true, threshold), vec![last, gap]),
            _ => self.cuts(column, high_bounds, high, gap),
        };
        self.ask(compare(false, threshold), vec![low, high])
    }

    fn groups(
        &mut self,
        column: ColumnId,
        levels: &[(u32, Branch)],
        other: Option<Branch>,
        children: &[StepId],
        gap: StepId,
    ) -> StepId {
        let is_complete = self.schema.columns[column].kind.level_count() == Some(levels.len());
        let rest = other.filter(|_| !is_complete).map_or(gap, |branch| children[branch as usize]);
        let mut arms: Vec<_> = children.iter().map(|&child| (Vec::new(), child)).collect();
        for &(level, branch) in levels {
            arms[branch as usize].0.push(level);
        }
        match arms.iter_mut().find(|arm| arm.1 == gap) {
            Some(arm) => arm.0.push(GAP),
            None => arms.push((vec![GAP], gap)),
        }
        arms.retain(|(levels, next)| !levels.is_empty() && *next != rest);

        let mut step = rest;
        while !arms.is_empty() {
            let mut listed = 0;
            let fitting = arms.iter().rev().take_while(|arm| {
                listed += arm.0.len();
                listed <= MOST_LEVELS_IN_ARMS
            });
            let first = arms.len() - fitting.count().max(1);
            let (arms, mut next): (_, Vec<_>) = arms.drain(first..).unzip();
            next.push(step);
            step = self.ask(Question::Levels { column, arms }, next);
        }
        step
    }
}
