//! Drops the questions, and the arms, that a column's type or the path already decides:
//! below `x <= 2`, `if x <= 5 { a } else { b }` becomes `a`.

use std::collections::BTreeMap;

use crate::codegen::ir::graph::{Check, Comparison, Graph, MISSING, Question, Step, StepId};
use crate::data::ColumnId;

/// What a column can hold.
#[derive(Clone, Debug)]
pub(crate) struct Possible {
    /// Known values lie from `least` to `greatest`. There are none if these cross.
    pub least: f64,
    pub greatest: f64,
    /// Of a column that has levels, ascending.
    pub levels: Option<Vec<u32>>,
    pub missing: bool,
}

impl Possible {
    fn is_empty(&self) -> bool {
        let none_known = self.levels.as_ref().map_or(self.least > self.greatest, Vec::is_empty);
        none_known && !self.missing
    }

    fn admits(&self, level: u32) -> bool {
        match (level, &self.levels) {
            (MISSING, _) => self.missing,
            (_, levels) => levels.as_ref().is_some_and(|all| all.binary_search(&level).is_ok()),
        }
    }

    /// What is left on each branch of a question about this column.
    fn divide(&self, question: &Question) -> Vec<Self> {
        match question {
            Question::Compare(Comparison { above, threshold, .. }) => {
                let low = self.within(self.least, self.greatest.min(*threshold), *above);
                let high = self.within(self.least.max(threshold.next_up()), self.greatest, !above);
                if *above { vec![high, low] } else { vec![low, high] }
            }
            Question::Levels { arms, .. } => {
                let mut listed = arms.concat();
                listed.sort_unstable();
                let unlisted = |level: &u32| listed.binary_search(level).is_err();
                let rest = Self {
                    levels: self.levels_where(unlisted),
                    missing: self.missing && unlisted(&MISSING),
                    ..*self
                };
                let only = |arm: &Vec<u32>| Self {
                    levels: Some(
                        arm.iter().copied().filter(|&l| l != MISSING && self.admits(l)).collect(),
                    ),
                    missing: self.missing && arm.last() == Some(&MISSING),
                    ..*self
                };
                arms.iter().map(only).chain([rest]).collect()
            }
            Question::Ranked { .. } => vec![self.clone(); 2],
        }
    }

    fn within(&self, least: f64, greatest: f64, takes_missing: bool) -> Self {
        let levels = self.levels_where(|&level| (least..=greatest).contains(&level.into()));
        Self { least, greatest, levels, missing: self.missing && takes_missing }
    }

    fn levels_where(&self, keep: impl Fn(&u32) -> bool) -> Option<Vec<u32>> {
        self.levels.as_ref().map(|levels| levels.iter().copied().filter(keep).collect())
    }
}

enum Work {
    Visit(StepId),
    Know(ColumnId, Possible),
}

/// What the path to a step leaves possible.
struct Path<'a> {
    columns: &'a [Possible],
    narrowed: BTreeMap<ColumnId, Possible>,
}

impl Path<'_> {
    fn possible(&self, column: ColumnId) -> &Possible {
        self.narrowed.get(&column).unwrap_or(&self.columns[column])
    }

    fn always(&self, check: &Check) -> bool {
        column_of(&check.question).is_some_and(|column| {
            self.possible(column).divide(&check.question)[usize::from(!check.negated)].is_empty()
        })
    }
}

fn column_of(question: &Question) -> Option<ColumnId> {
    match question {
        Question::Compare(Comparison { column, .. }) | Question::Levels { column, .. } => {
            Some(*column)
        }
        Question::Ranked { .. } => None,
    }
}

/// Only one path may lead to each question of `graph`.
pub(crate) fn drop_decided(mut graph: Graph, columns: &[Possible]) -> Graph {
    let mut path = Path { columns, narrowed: BTreeMap::new() };
    let mut waiting = vec![Work::Visit(graph.root)];
    while let Some(work) = waiting.pop() {
        let id = match work {
            Work::Visit(id) => id,
            Work::Know(column, possible) => {
                path.narrowed.insert(column, possible);
                continue;
            }
        };
        let Step::Ask(question, next) = &mut graph.steps[id] else { continue };
        if let Question::Ranked { tests, .. } = question
            && let Some(first) = tests.first().filter(|first| path.always(&first.applies))
        {
            if first.says.negated {
                next.reverse();
            }
            *question = first.says.question.clone();
        }
        let Some(column) = column_of(question) else {
            waiting.extend(next.iter().map(|&next| Work::Visit(next)));
            continue;
        };

        let possible = path.possible(column);
        let mut open: Vec<_> = possible.divide(question).into_iter().zip(next.clone()).collect();
        open.retain(|(left, _)| !left.is_empty());
        if let [(_, only)] = open[..] {
            graph.steps[id] = graph.steps[only].clone();
            graph.weights[id] = graph.weights[only].clone();
            waiting.push(Work::Visit(id));
            continue;
        }
        if let Question::Levels { arms, .. } = question {
            arms.iter_mut().for_each(|arm| arm.retain(|&level| possible.admits(level)));
            arms.retain(|arm| !arm.is_empty());
            // If no value is left for the last branch, the last arm takes its place.
            arms.truncate(open.len() - 1);
            *next = open.iter().map(|branch| branch.1).collect();
        }
        waiting.push(Work::Know(column, possible.clone()));
        for (left, next) in open {
            waiting.extend([Work::Visit(next), Work::Know(column, left)]);
        }
    }
    graph
}
