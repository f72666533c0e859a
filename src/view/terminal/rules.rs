//! The tree as a rule for each leaf.

use super::style::{DIM, of_class, paint};
use super::text;
use crate::model::{Condition, NodeId};
use crate::view::Subject;
use crate::view::outline::folded;
use crate::view::subject::Answer;

/// The conditions that lead to a leaf. No row meets two rules of one tree.
pub(in crate::view) struct Rule {
    pub node: NodeId,
    /// One for each column.
    pub conditions: Vec<Condition>,
    pub answer: Option<Answer>,
}

pub(in crate::view) fn of(subject: Subject, max_depth: Option<usize>) -> Vec<Rule> {
    let mut rules = Vec::new();
    subject.walk(max_depth, |arrival| {
        if arrival.is_end {
            let (node, conditions) = (arrival.node, arrival.path.to_vec());
            rules.push(Rule { node, conditions, answer: subject.answer(node) });
        }
    });
    rules
}

impl Rule {
    /// Such as `if (x <= 3 or missing) and y = a then class = b  (97.5%, 40 rows)`.
    pub fn line(&self, subject: Subject) -> String {
        let clause = |condition| match subject.wording(condition) {
            either if either.or_missing && self.conditions.len() > 1 => format!("({either})"),
            wording => wording.to_string(),
        };
        let clauses: Vec<_> = self.conditions.iter().map(clause).collect();
        let premise = match clauses.as_slice() {
            [] => "always".into(),
            _ => format!("if {} then", clauses.join(" and ")),
        };
        let (answer, figure) = match &self.answer {
            Some(Answer { text, class, figure }) => {
                (paint(of_class(*class), text), class.map(|_| figure.clone()))
            }
            None => ("…".into(), None),
        };
        let merged = folded(subject.tree, self.node).map(|leaves| format!("in place of {leaves}"));
        let facts: Vec<_> =
            [figure, subject.rows(self.node), merged].into_iter().flatten().collect();
        let line = format!("{premise} {} = {answer}", subject.answer_name());
        if facts.is_empty() {
            return line;
        }
        format!("{line}  {}", paint(DIM, format_args!("({})", facts.join(", "))))
    }
}

/// A line for each rule, and the tree's notes.
pub(crate) fn list(subject: Subject, max_depth: Option<usize>) -> String {
    let lines = of(subject, max_depth).into_iter().map(|rule| rule.line(subject) + "\n");
    lines.chain([text::notes(subject)]).collect()
}
