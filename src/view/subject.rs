//! The tree that a view shows, and what every view says about its nodes.

use super::number::{counted, percent, significant};
use crate::data::Schema;
use crate::model::{
    Arrival, Condition, Labels, Link, Missing, MissingValues, Model, NodeId, Predictor, Role,
    Split, Surrogate, Tree, Wording, printable,
};

/// A model's only tree, or one member of its ensemble.
#[derive(Clone, Copy)]
pub(crate) struct Subject<'a> {
    pub(super) schema: &'a Schema,
    pub(super) tree: &'a Tree,
    pub(super) predictor: &'a Predictor,
    pub(super) member: usize,
    pub(super) labels: Labels,
    /// Enough significant digits to tell the nodes' numbers apart.
    digits: usize,
}

/// What a node answers as a leaf.
#[derive(Default)]
pub(super) struct Answer {
    /// The class's label, or the number.
    pub text: String,
    pub class: Option<usize>,
    /// What [`Subject::figure_name`] names, for that class. It is empty for a number.
    pub figure: String,
}

impl Answer {
    /// Such as `Adelie (97.5%)`.
    pub fn in_full(self) -> String {
        if self.class.is_some() { format!("{} ({})", self.text, self.figure) } else { self.text }
    }
}

impl<'a> Subject<'a> {
    /// `member` counts from 0.
    pub fn new(model: &'a Model, member: usize) -> Self {
        let Model { schema, predictor, .. } = model;
        let tree = &predictor.members[member].tree;
        let subject = Self { schema, tree, predictor, member, labels: Labels::Few, digits: 4 };
        let (least, greatest) = subject.range();
        let offset = least.abs().max(greatest.abs()) / (greatest - least);
        let digits = if offset.is_finite() { 4 + (offset as u64).max(1).ilog10() } else { 4 };
        Self { digits: digits.min(17) as usize, ..subject }
    }

    /// Sets how much of a long set of labels is shown. The default is a few of them.
    pub fn with_labels(self, labels: Labels) -> Self {
        Self { labels, ..self }
    }

    /// Visits the nodes down to `max_depth`, in preorder.
    pub(super) fn walk(self, max_depth: Option<usize>, visit: impl FnMut(Arrival)) {
        self.tree.walk_paths(self.schema, MissingValues::OnTheirOwnBranch, max_depth, visit);
    }

    pub(super) fn wording(self, condition: &Condition) -> Wording {
        condition.wording_with(self.schema, self.labels)
    }

    /// The wording for a place that names the column already.
    pub(super) fn brief(self, condition: &Condition) -> Wording {
        condition.brief(self.schema, self.labels)
    }

    pub(super) fn role(self) -> Role {
        self.predictor.members[self.member].role
    }

    /// The labels, if nodes answer with a class. A boosted tree answers with a number.
    pub(super) fn classes(self) -> Option<&'a [String]> {
        self.schema.classes().filter(|_| !matches!(self.role(), Role::Score(_)))
    }

    /// Whether the tree's outputs are steps that add to those of other trees.
    pub(super) fn adds_steps(self) -> bool {
        !matches!(self.role(), Role::Vote(_))
            && self.predictor.link != Link::Mean
            && self.predictor.only_tree().is_none()
    }

    /// An imported tree may hold outputs for its leaves alone.
    fn has_output(self, node: NodeId) -> bool {
        self.tree.has_weights() || self.tree.is_leaf(node)
    }

    /// The least and the greatest of the nodes' outputs.
    pub(super) fn range(self) -> (f64, f64) {
        let nodes = (0..self.tree.len()).filter(|&node| self.has_output(node));
        extent(nodes.flat_map(|node| self.tree.output(node).into_owned()))
    }

    /// None for an inner node that has no output.
    pub(super) fn answer(self, node: NodeId) -> Option<Answer> {
        if !self.has_output(node) {
            return None;
        }
        let round = |&output: &f64| self.schema.float.round(output);
        let mut output: Vec<f64> = self.tree.output(node).iter().map(round).collect();
        let Some(classes) = self.classes() else {
            return Some(Answer { text: self.number(output[0]), ..Answer::default() });
        };
        // An ensemble applies its costs and its decision once, after its members have answered.
        let class = match self.predictor.only_tree() {
            Some(_) => self.predictor.conclude(&output.clone(), &mut output),
            None => Role::ballot(&output),
        };
        let figure =
            if self.adds_steps() { self.number(output[class]) } else { percent(output[class]) };
        Some(Answer { text: printable(&classes[class]).into_owned(), class: Some(class), figure })
    }

    pub(super) fn number(self, value: f64) -> String {
        let sign = if self.adds_steps() && value > 0.0 { "+" } else { "" };
        format!("{sign}{}", significant(value, self.digits))
    }

    /// What the answers are: the target, or a step in a score.
    pub(super) fn answer_name(self) -> String {
        match self.classes() {
            None if self.adds_steps() => "step".into(),
            _ => printable(&self.schema.target.name).into(),
        }
    }

    /// What the figure beside a class is. A number has none.
    pub(super) fn figure_name(self) -> Option<&'static str> {
        self.classes().map(|_| match (self.adds_steps(), self.schema.is_choice()) {
            (true, _) => "step",
            (_, true) => "score",
            _ => "probability",
        })
    }

    pub(super) fn column_name(self, column: usize) -> String {
        printable(&self.schema.columns[column].name).into_owned()
    }

    /// How many training rows reached a node. An imported model may not say.
    pub(super) fn row_count(self, node: NodeId) -> Option<f64> {
        self.tree.has_rows().then(|| self.tree.stats(node).rows)
    }

    /// Such as `40 rows`.
    pub(super) fn rows(self, node: NodeId) -> Option<String> {
        self.row_count(node).map(|rows| counted(rows, "row", "rows"))
    }

    /// Where a node's surrogates send a missing value: a line for each, in the order of their use.
    pub(super) fn surrogates(self, node: NodeId) -> Vec<String> {
        let Some(Split { column, missing: Missing::Surrogates { ranked, otherwise }, .. }) =
            self.tree.split(node)
        else {
            return Vec::new();
        };
        let clause = |surrogate: &Surrogate| {
            let (column, test) = (surrogate.column, surrogate.test.clone());
            let sides = Split { column, test, missing: Missing::Branch(0), branches: 2 }
                .conditions_where(self.schema, |_| false);
            let side =
                |branch: usize| self.wording(&sides[branch ^ usize::from(surrogate.reversed)]);
            format!("1st branch if {}, 2nd if {}", side(0), side(1))
        };
        // Only two-way splits have surrogates.
        let last = if *otherwise == 0 { "1st branch" } else { "2nd branch" };
        let opening = format!("without {}:", self.column_name(*column));
        let openings = [opening.as_str()].into_iter().chain(std::iter::repeat("  else"));
        let clauses = ranked.iter().map(clause).chain([last.into()]);
        openings.zip(clauses).map(|(opening, clause)| format!("{opening} {clause}")).collect()
    }
}

/// The least and the greatest of some numbers.
pub(super) fn extent(values: impl IntoIterator<Item = f64>) -> (f64, f64) {
    let widen = |(least, greatest): (f64, f64), value: f64| (least.min(value), greatest.max(value));
    values.into_iter().fold((f64::INFINITY, f64::NEG_INFINITY), widen)
}
