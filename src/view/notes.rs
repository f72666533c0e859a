//! What a reader of a tree must know beyond its nodes.

use super::Subject;
use super::number::short;
use crate::model::{Link, Missing, Role, Split, printable};

impl Subject<'_> {
    /// A sentence for each fact.
    pub(super) fn notes(self) -> Vec<String> {
        let tree = self.tree;
        let any_split = |is: fn(&Missing) -> bool| self.splits().any(|split| is(&split.missing));
        let remarks = [
            (
                any_split(|missing| matches!(missing, Missing::Blend(_))),
                "A value that is missing, or on no branch, goes down every branch in proportion to its rows.",
            ),
            (
                any_split(|missing| matches!(missing, Missing::Surrogates { .. })),
                "A value that is missing, or on no branch, follows the split's surrogates.",
            ),
            (
                !self.adds_steps()
                    && tree.has_rows()
                    && tree.leaves().any(|leaf| tree.stats(leaf).weight == 0.0),
                "A leaf with 0 rows answers as the node above it does.",
            ),
            (
                self.predictor.weighs_costs_last() && self.predictor.only_tree().is_some(),
                "Each answer is the class of least expected cost, not always the likeliest.",
            ),
            (
                self.schema.is_choice(),
                "The scores of a leaf's options add up to 100%, and a cheaper option has a higher one.",
            ),
            (!tree.has_rows(), "The model does not record how many rows reached each node."),
        ];
        let remarks = remarks.into_iter().filter(|remark| remark.0).map(|remark| remark.1.into());
        let later = [self.decision(), self.derived_columns(), self.adjustment()];
        self.membership().into_iter().chain(remarks).chain(later.into_iter().flatten()).collect()
    }

    fn splits(&self) -> impl Iterator<Item = &Split> {
        self.tree.nodes().iter().filter_map(|node| node.split.as_ref())
    }

    /// An ensemble's members know nothing of the decision, which follows their sum.
    fn decision(self) -> Option<String> {
        self.predictor.only_tree()?;
        let decision = self.predictor.decision.as_ref()?;
        let positive = printable(&self.schema.classes()?[decision.positive]);
        let calibrated =
            decision.calibration.as_ref().map(|_| "Probabilities are calibrated.".into());
        let threshold = decision.threshold.map(|threshold| {
            let threshold = self.schema.float.spell(threshold);
            format!("The answer is {positive} where its probability is at least {threshold}.")
        });
        calibrated.into_iter().chain(threshold).reduce(|first, second| format!("{first} {second}"))
    }

    fn derived_columns(self) -> Option<String> {
        let mut derived: Vec<_> = self.splits().map(|split| split.column).collect();
        derived.retain(|&column| self.schema.columns[column].formula.is_some());
        derived.sort_unstable();
        derived.dedup();
        let names: Vec<_> = derived.into_iter().map(|column| self.column_name(column)).collect();
        (!names.is_empty()).then(|| format!("Derived from other columns: {}.", names.join(", ")))
    }

    fn adjustment(self) -> Option<String> {
        if self.adds_steps() || !self.tree.has_weights() {
            return None;
        }
        let float = self.schema.float;
        let outputs = self.tree.outputs();
        let mut pairs = outputs.iter().zip(self.tree.estimates());
        let answers = match self.classes() {
            Some(_) if self.schema.is_choice() => "Scores",
            Some(_) => "Probabilities",
            None => "Values",
        };
        // Shrinking and constraining leave no common step among the leaves.
        let how = if self.predictor.grid().is_some() { "rounded" } else { "shrunk or constrained" };
        pairs
            .any(|(&output, estimate)| float.round(output) != float.round(estimate))
            .then(|| format!("{answers} are {how}, so they differ from a leaf's own rows."))
    }

    /// The part that the tree plays in its ensemble.
    fn membership(self) -> Option<String> {
        if self.predictor.only_tree().is_some() {
            return None;
        }
        let part = match (self.role(), self.predictor.link) {
            (Role::Vote(_), Link::Mean) => "it casts one vote".into(),
            (Role::Vote(weight), _) => format!("its vote weighs {}", short(weight)),
            (_, Link::Mean) => "the trees' answers are averaged".into(),
            (Role::Answer, _) if self.classes().is_some() => {
                "each leaf adds a step to every class's score, and the greatest is shown".into()
            }
            (role, _) => {
                let slot = if let Role::Score(slot) = role { slot } else { 0 };
                let start = short(self.predictor.base[slot]);
                format!("its steps add to {}, from a start of {start}", self.score_name(slot))
            }
        };
        let trees = self.predictor.members.len();
        Some(format!("Tree {} of {trees}, counting from 0: {part}.", self.member))
    }

    /// What one of an ensemble's sums stands for.
    fn score_name(self, slot: usize) -> String {
        let link = self.predictor.link;
        let name = match self.schema.classes() {
            Some(labels) => &labels[slot + usize::from(link.boundary().is_some())],
            None => &self.schema.target.name,
        };
        let name = printable(name);
        match link {
            _ if self.predictor.scale != 1.0 => format!("the score of {name}"),
            Link::Identity if self.schema.classes().is_none() => name.into(),
            Link::Logistic | Link::Sigmoid => format!("the log-odds of {name}"),
            Link::Probability => format!("the probability of {name}"),
            Link::Exp => format!("the logarithm of {name}"),
            _ => format!("the score of {name}"),
        }
    }
}
