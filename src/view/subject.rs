//! The tree that a view shows, and what every view says about its nodes.

use super::number::{counted, percent, short, significant};
use crate::data::Schema;
use crate::model::{
    Link, Missing, Model, NodeId, Predictor, Role, Split, Surrogate, Tree, printable,
};

/// A model's only tree, or one member of its ensemble.
#[derive(Clone, Copy)]
pub(crate) struct Subject<'a> {
    pub(super) schema: &'a Schema,
    pub(super) tree: &'a Tree,
    predictor: &'a Predictor,
    member: usize,
    /// Enough significant digits to tell the nodes' numbers apart.
    digits: usize,
}

/// What a node answers as a leaf.
pub(super) struct Answer {
    /// The class's label, or the number.
    pub text: String,
    pub class: Option<usize>,
    /// The probability of that class, or nothing for a number.
    pub probability: String,
}

impl Answer {
    /// Such as `Adelie (97.5%)`.
    pub fn in_full(self) -> String {
        if self.class.is_some() {
            format!("{} ({})", self.text, self.probability)
        } else {
            self.text
        }
    }
}

impl<'a> Subject<'a> {
    /// `member` counts from 0.
    pub fn new(model: &'a Model, member: usize) -> Self {
        let tree = &model.predictor.members[member].tree;
        let (least, greatest) = extent(tree.outputs().iter().copied());
        let offset = least.abs().max(greatest.abs()) / (greatest - least);
        let digits = if offset.is_finite() { 4 + (offset as u64).max(1).ilog10() } else { 4 };
        let digits = digits.min(17) as usize;
        Self { schema: &model.schema, tree, predictor: &model.predictor, member, digits }
    }

    fn role(self) -> Role {
        self.predictor.members[self.member].role
    }

    /// The labels, if nodes answer with a class. A boosted tree answers with a number.
    pub(super) fn classes(self) -> Option<&'a [String]> {
        self.schema.classes().filter(|_| !matches!(self.role(), Role::Score(_)))
    }

    /// Whether the tree's numbers are steps that add to those of other trees.
    fn adds_steps(self) -> bool {
        self.classes().is_none()
            && self.predictor.link != Link::Mean
            && self.predictor.only_tree().is_none()
    }

    /// An ensemble weighs costs once, after its members have answered.
    fn weighs_costs(self) -> bool {
        self.predictor.weighs_costs_last() && self.predictor.only_tree().is_some()
    }

    pub(super) fn answer(self, node: NodeId) -> Answer {
        let round = |&output: &f64| self.schema.float.round(output);
        let output: Vec<f64> = self.tree.output(node).iter().map(round).collect();
        let Some(classes) = self.classes() else {
            return Answer {
                text: self.number(output[0]),
                class: None,
                probability: String::new(),
            };
        };
        let class = if self.weighs_costs() {
            self.predictor.loss.decide(&output)
        } else {
            Role::ballot(&output)
        };
        let text = printable(&classes[class]).into_owned();
        Answer { text, class: Some(class), probability: percent(output[class]) }
    }

    pub(super) fn number(self, value: f64) -> String {
        let sign = if self.adds_steps() && value > 0.0 { "+" } else { "" };
        format!("{sign}{}", significant(value, self.digits))
    }

    /// What the answers are: the target, or a step in a score.
    pub(super) fn answer_name(self) -> String {
        if self.adds_steps() { "step".into() } else { printable(&self.schema.target.name).into() }
    }

    pub(super) fn column_name(self, column: usize) -> String {
        printable(&self.schema.columns[column].name).into_owned()
    }

    pub(super) fn rows(self, node: NodeId) -> String {
        counted(self.tree.stats(node).rows, "row", "rows")
    }

    /// Where a node's surrogates send a gap: a line for each, in the order that they are asked.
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
            let side = |branch: usize| {
                sides[branch ^ usize::from(surrogate.reversed)].wording(self.schema)
            };
            format!("1st branch if {}, 2nd if {}", side(0), side(1))
        };
        // Only two-way splits have surrogates.
        let last = if *otherwise == 0 { "1st branch" } else { "2nd branch" };
        let opening = format!("without {}:", self.column_name(*column));
        let openings = [opening.as_str()].into_iter().chain(std::iter::repeat("  else"));
        let clauses = ranked.iter().map(clause).chain([last.into()]);
        openings.zip(clauses).map(|(opening, clause)| format!("{opening} {clause}")).collect()
    }

    /// What a reader must know beyond the nodes, a sentence each.
    pub(super) fn notes(self) -> Vec<String> {
        let splits = || self.tree.nodes().iter().filter_map(|node| node.split.as_ref());
        let any_gap = |is: fn(&Missing) -> bool| splits().any(|split| is(&split.missing));
        let mut derived: Vec<_> = splits().map(|split| split.column).collect();
        derived.retain(|&column| self.schema.columns[column].formula.is_some());
        derived.sort_unstable();
        derived.dedup();
        let derived: Vec<_> = derived.into_iter().map(|column| self.column_name(column)).collect();
        let has_empty_leaf = self.tree.leaves().any(|leaf| self.tree.stats(leaf).weight == 0.0);
        let remarks = [
            (
                any_gap(|gap| matches!(gap, Missing::Blend(_))),
                "A value that is missing, or on no branch, goes down every branch in proportion to its rows.",
            ),
            (
                any_gap(|gap| matches!(gap, Missing::Surrogates { .. })),
                "A value that is missing, or on no branch, follows the split's surrogates.",
            ),
            (has_empty_leaf, "A leaf with 0 rows answers as the node above it does."),
            (
                self.weighs_costs(),
                "Each answer is the class of least expected cost, not always the likeliest.",
            ),
        ];
        let remarks = remarks.into_iter().filter(|remark| remark.0).map(|remark| remark.1.into());
        let derived = (!derived.is_empty())
            .then(|| format!("Derived from other columns: {}.", derived.join(", ")));
        self.membership()
            .into_iter()
            .chain(remarks)
            .chain(derived)
            .chain(self.adjustment())
            .collect()
    }

    fn adjustment(self) -> Option<String> {
        let float = self.schema.float;
        let mut pairs = self.tree.outputs().iter().zip(self.tree.estimates());
        let adjusted =
            pairs.any(|(&output, estimate)| float.round(output) != float.round(estimate));
        let answers = if self.classes().is_some() { "Probabilities" } else { "Values" };
        (adjusted && !self.adds_steps()).then(|| {
            format!("{answers} are shrunk or constrained, so they differ from a leaf's own rows.")
        })
    }

    /// The part that the tree plays in its ensemble.
    fn membership(self) -> Option<String> {
        if self.predictor.only_tree().is_some() {
            return None;
        }
        let class = |index: usize| self.schema.classes().map(|labels| printable(&labels[index]));
        let part = match (self.role(), self.predictor.link) {
            (Role::Vote(_), Link::Mean) => "it casts one vote".into(),
            (Role::Vote(weight), _) => format!("its vote weighs {}", short(weight)),
            (_, Link::Mean) => "the trees' answers are averaged".into(),
            (role, link) => {
                let slot = if let Role::Score(slot) = role { slot } else { 0 };
                let score = match (link, class(slot + usize::from(link == Link::Logistic))) {
                    (Link::Logistic, Some(label)) => format!("the log-odds of {label}"),
                    (_, Some(label)) => format!("the score of {label}"),
                    (_, None) => printable(&self.schema.target.name).into(),
                };
                format!(
                    "its steps add to {score}, from a start of {}",
                    short(self.predictor.base[slot])
                )
            }
        };
        Some(format!(
            "Tree {} of {}, counting from 0: {part}.",
            self.member,
            self.predictor.members.len()
        ))
    }
}

/// The least and the greatest of some numbers.
pub(super) fn extent(values: impl IntoIterator<Item = f64>) -> (f64, f64) {
    let widen = |(least, greatest): (f64, f64), value: f64| (least.min(value), greatest.max(value));
    values.into_iter().fold((f64::INFINITY, f64::NEG_INFINITY), widen)
}
