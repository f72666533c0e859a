//! The tree as a rule per leaf.

use super::style::{DIM, of_class, paint};
use super::text;
use crate::model::NodeId;
use crate::view::outline::folded;
use crate::view::subject::Answer;
use crate::view::{Subject, paths};

/// What leads to a leaf. No row meets two rules of one tree.
pub(in crate::view) struct Rule {
    pub node: NodeId,
    /// One per column, worded.
    pub conditions: Vec<String>,
    pub answer: Answer,
}

pub(in crate::view) fn of(subject: Subject, max_depth: Option<usize>) -> Vec<Rule> {
    let mut rules = Vec::new();
    paths::walk(subject, max_depth, |arrival| {
        if arrival.is_end {
            let conditions = arrival.path.iter().map(|step| step.wording(subject.schema)).collect();
            rules.push(Rule {
                node: arrival.node,
                conditions,
                answer: subject.answer(arrival.node),
            });
        }
    });
    rules
}

impl Rule {
    /// Such as `if (x <= 3 or missing) and y = a then class = b  (97.5%, 40 rows)`.
    pub fn line(&self, subject: Subject) -> String {
        let bracket = |condition: &String| match self.conditions.len() {
            2.. if condition.ends_with(" or missing") => format!("({condition})"),
            _ => condition.clone(),
        };
        let conditions: Vec<_> = self.conditions.iter().map(bracket).collect();
        let premise = match conditions.as_slice() {
            [] => "always".into(),
            _ => format!("if {} then", conditions.join(" and ")),
        };
        let Answer { text, class, probability } = &self.answer;
        let merged = folded(subject.tree, self.node).map(|leaves| format!("in place of {leaves}"));
        let facts = [class.map(|_| probability.clone()), Some(subject.rows(self.node)), merged];
        let facts: Vec<_> = facts.into_iter().flatten().collect();
        format!(
            "{premise} {} = {}  {}",
            subject.answer_name(),
            paint(of_class(*class), text),
            paint(DIM, format_args!("({})", facts.join(", ")))
        )
    }
}

/// A line per rule, and the tree's notes.
pub(crate) fn list(subject: Subject, max_depth: Option<usize>) -> String {
    let lines = of(subject, max_depth).into_iter().map(|rule| rule.line(subject) + "\n");
    lines.chain([text::notes(subject)]).collect()
}
