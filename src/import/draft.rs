//! What a reader found in a file, and how that becomes a [`Model`].

use std::collections::BTreeSet;
use std::sync::Arc;

use super::refusal::{Outcome, Refusal, ensure};
use super::trees::Builder;
use crate::data::{Column, ColumnId, Kind, Placed, Schema, Target};
use crate::expr::Term;
use crate::model::{Invalid, Link, Model, Predictor, Record};
use crate::plan::{EmitOptions, ImportOptions, Loss};
use crate::support::Float;
use crate::support::error::Diagnostic;

/// A file declares these counts in a few bytes, so its size does not bound them.
pub(super) const MAX_FEATURES: usize = 1 << 20;
pub(super) const MAX_CLASSES: usize = 1 << 16;

pub(super) struct Draft {
    /// Such as "XGBoost 3.2.0, binary:logistic".
    pub origin: String,
    pub float: Float,
    pub features: Vec<Feature>,
    /// The columns after the features.
    pub derived: Vec<Derived>,
    pub classes: Option<Vec<String>>,
    pub base: Vec<f64>,
    pub scale: f64,
    pub link: Link,
    pub trees: Builder,
    pub warnings: Vec<Diagnostic>,
}

#[derive(Clone)]
pub(super) struct Feature {
    pub name: String,
    pub kind: Kind,
    /// Whether its last level stands for every label that it does not list.
    pub has_catch_all: bool,
}

/// A number that trees read in place of a feature.
pub(super) struct Derived {
    pub feature: ColumnId,
    /// Added to the feature's name.
    pub suffix: &'static str,
    pub formula: Term,
}

impl Feature {
    pub fn number(name: String) -> Self {
        Self { name, kind: Kind::Number, has_catch_all: false }
    }

    /// Numbers named `f0`, `f1` and so on.
    pub fn unnamed(count: usize) -> Outcome<Vec<Self>> {
        ensure!(count <= MAX_FEATURES, "it has {count} features, and the limit is {MAX_FEATURES}");
        Ok((0..count).map(|index| Self::number(format!("f{index}"))).collect())
    }

    /// Makes this a category, whose `labels` are in the order of their codes.
    pub fn label(&mut self, labels: Vec<String>, ordered: bool) -> Outcome<()> {
        // Cells are trimmed when they are read.
        let mut seen = BTreeSet::new();
        if let Some(label) = labels.iter().find(|label| !seen.insert(label.trim())) {
            return Err(Refusal::unsupported(
                format!("`{}` has two labels that both read `{}`", self.name, label.trim()),
                "treespec ignores the spaces around a label: merge the two, and train again",
            ));
        }
        self.kind = Kind::Category { levels: labels, ordered };
        Ok(())
    }
}

/// The labels `0`, `1` and so on.
pub(super) fn numbered(count: usize) -> Vec<String> {
    (0..count).map(|code| code.to_string()).collect()
}

impl Draft {
    pub fn rename(&mut self, options: &ImportOptions) -> Result<(), Diagnostic> {
        if let Some(given) = &options.features {
            expect_count(given, self.features.len())?;
            for (feature, name) in self.features.iter_mut().zip(&given.value) {
                feature.name.clone_from(name);
            }
        }
        if let Some(given) = &options.classes {
            // The file of a model that predicts a probability does not say that it is of a class.
            if self.classes.is_none() && self.link == Link::Sigmoid {
                (self.classes, self.link) = (Some(numbered(2)), Link::Logistic);
            }
            let Some(classes) = &mut self.classes else {
                let mistake = Diagnostic::error("the model predicts a number, and has no classes");
                return Err(mistake.at(given.place.clone()).help("remove `classes`"));
            };
            expect_count(given, classes.len())?;
            classes.clone_from(&given.value);
        }
        if let Some(target) = &options.target
            && self.features.iter().any(|feature| feature.name == target.value)
        {
            let mistake = Diagnostic::error("the target is one of the model's features");
            return Err(mistake.at(target.place.clone()).help("name the column that it predicts"));
        }
        Ok(())
    }

    pub fn into_model(self, options: &ImportOptions, emit: EmitOptions) -> Outcome<Model> {
        let Self { float, features, derived, classes, base, scale, link, trees, .. } = self;
        let mut reading = options.reading.clone();
        let mut columns = Vec::new();
        for Feature { name, kind, has_catch_all } in features {
            reading.catch_all.extend(has_catch_all.then(|| name.clone()));
            columns.push(Column { name, kind, formula: None, splittable: true });
        }
        let mut names: BTreeSet<_> = columns.iter().map(|column| column.name.clone()).collect();
        let mut unused_name = |mut name: String| {
            while !names.insert(name.clone()) {
                name.push('_');
            }
            name
        };
        for Derived { feature, suffix, formula } in derived {
            let name = unused_name(format!("{}{suffix}", columns[feature].name));
            columns.push(Column {
                name,
                kind: Kind::Number,
                formula: Some(formula),
                splittable: true,
            });
        }

        let record = Record {
            method: format!("imported from {}", self.origin),
            importance: trees.importance(&columns),
            ..Record::default()
        };
        let loss = if classes.is_some() { Loss::Misclassification } else { Loss::SquaredError };
        let predictor =
            Predictor { float, base, members: trees.members, scale, link, loss, decision: None };
        let name = options
            .target
            .as_ref()
            .map_or_else(|| unused_name("target".to_owned()), |it| it.value.clone());
        let schema = Schema { float, columns, target: Target { name, classes }, reading };
        Model::new(Arc::new(schema), predictor, emit, record)
            .map_err(|Invalid(cause)| Refusal::Damaged(cause))
    }
}

fn expect_count(names: &Placed<Vec<String>>, count: usize) -> Result<(), Diagnostic> {
    let given = names.value.len();
    if given == count {
        return Ok(());
    }
    Err(Diagnostic::error(format!("the list's length is {given}, but the model has {count}"))
        .at(names.place.clone())
        .help("give one name for each, in the order that the model was trained with"))
}
