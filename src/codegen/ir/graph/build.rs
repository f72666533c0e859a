//! Turns each split of a tree into simple questions.

use std::borrow::Cow;

use super::{Check, Comparison, Graph, MISSING, Question, Step, StepId, SurrogateTest, UNSETTLED};
use crate::data::{ColumnId, Schema};
use crate::model::{Branch, Missing, NodeId, Split, Test, Tree};

/// An ordered category with at most this many levels reads better as lists of them.
const FEW_LEVELS: usize = 8;

impl Graph {
    /// The graph that gives `answer` of the leaf that a row reaches.
    pub fn of_tree(tree: &Tree, schema: &Schema, answer: impl Fn(NodeId) -> u32) -> Self {
        let mut builder = Builder::new(schema);
        let mut ids = vec![0; tree.len()];
        for node in (0..tree.len()).rev() {
            ids[node] = match tree.split(node) {
                None => {
                    builder.graph.push(Step::Answer(answer(node)), vec![tree.stats(node).weight])
                }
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
        let children: Vec<_> = (0..split.branches)
            .map(|branch| builder.graph.push(Step::Answer(branch), vec![]))
            .collect();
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

    fn split(&mut self, split: &Split, children: &[StepId]) -> StepId {
        let missing = match &split.missing {
            Missing::Surrogates { ranked, otherwise } if !ranked.is_empty() => {
                let stand_ins =
                    ranked.iter().map(|s| self.surrogate_test(s.column, &s.test, s.reversed));
                let own = self.surrogate_test(split.column, &split.test, false);
                let tests = std::iter::once(own).chain(stand_ins).collect();
                let question = Question::Ranked { tests, otherwise: *otherwise == 0 };
                return self.graph.ask(question, children.to_vec());
            }
            other => {
                other.fixed_branch().map_or(UNSETTLED_STEP, |branch| children[branch as usize])
            }
        };
        let column = split.column;
        match &*self.plainest(column, &split.test) {
            Test::AtMost(bound) => self.cuts(column, &[*bound], children, missing),
            Test::Cuts(bounds) => self.cuts(column, bounds, children, missing),
            Test::Groups { levels, other } => {
                self.groups(column, levels, *other, children, missing)
            }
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

    fn surrogate_test(&self, column: ColumnId, test: &Test, reversed: bool) -> SurrogateTest {
        let among = |levels: Vec<u32>, negated| Check {
            question: Question::Levels { column, arms: vec![levels] },
            negated,
        };
        let known = among(vec![MISSING], true);
        let test = self.plainest(column, test);
        let Test::Groups { levels, other } = &*test else {
            let says = match test.bounds().and_then(<[_]>::first) {
                Some(&threshold) => Check {
                    question: Question::Compare(Comparison { column, above: reversed, threshold }),
                    negated: false,
                },
                None => among(vec![MISSING], !reversed),
            };
            return SurrogateTest { applies: known, says };
        };
        let is_complete = self.schema.columns[column].kind.level_count() == Some(levels.len());
        let applies = match other {
            None if !is_complete => among(levels.iter().map(|pair| pair.0).collect(), false),
            _ => known,
        };
        let listed = Branch::from(*other == Some(0));
        let on_listed = levels.iter().filter(|pair| pair.1 == listed).map(|pair| pair.0);
        SurrogateTest { applies, says: among(on_listed.collect(), (listed == 1) != reversed) }
    }

    /// A binary search, in which every comparison fails towards the step for missing values.
    fn cuts(
        &mut self,
        column: ColumnId,
        bounds: &[f64],
        next: &[StepId],
        missing: StepId,
    ) -> StepId {
        let next = &next[..=bounds.len()];
        let compare = |above, threshold| Question::Compare(Comparison { column, above, threshold });
        if bounds.is_empty() {
            return match next[0] {
                known if known == missing => known,
                known => self.graph.ask(
                    Question::Levels { column, arms: vec![vec![MISSING]] },
                    vec![missing, known],
                ),
            };
        }
        let middle = bounds.len() / 2;
        let (low, high) = next.split_at(middle + 1);
        let (low_bounds, high_bounds) = (&bounds[..middle], &bounds[middle + 1..]);
        let threshold = bounds[middle];
        if low.contains(&missing) {
            let high = self.cuts(column, high_bounds, high, high[high.len() - 1]);
            let low = self.cuts(column, low_bounds, low, missing);
            return self.graph.ask(compare(true, threshold), vec![high, low]);
        }
        let low = self.cuts(column, low_bounds, low, low[middle]);
        let high = match *high {
            // Only a missing value fails both a comparison and its opposite.
            [last] if last != missing => {
                self.graph.ask(compare(true, threshold), vec![last, missing])
            }
            _ => self.cuts(column, high_bounds, high, missing),
        };
        self.graph.ask(compare(false, threshold), vec![low, high])
    }

    fn groups(
        &mut self,
        column: ColumnId,
        levels: &[(u32, Branch)],
        other: Option<Branch>,
        children: &[StepId],
        missing: StepId,
    ) -> StepId {
        let is_complete = self.schema.columns[column].kind.level_count() == Some(levels.len());
        let rest =
            other.filter(|_| !is_complete).map_or(missing, |branch| children[branch as usize]);
        let mut arms: Vec<_> = children.iter().map(|&child| (Vec::new(), child)).collect();
        for &(level, branch) in levels {
            arms[branch as usize].0.push(level);
        }
        match arms.iter_mut().find(|arm| arm.1 == missing) {
            Some(arm) => arm.0.push(MISSING),
            None => arms.push((vec![MISSING], missing)),
        }
        arms.retain(|(levels, next)| !levels.is_empty() && *next != rest);

        if arms.is_empty() {
            return rest;
        }
        let (arms, mut next): (_, Vec<_>) = arms.into_iter().unzip();
        next.push(rest);
        self.graph.ask(Question::Levels { column, arms }, next)
    }
}
