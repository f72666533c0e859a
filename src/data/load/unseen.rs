//! What is said of labels in new rows that training did not see.

use std::collections::BTreeMap;

use crate::data::cells::text::quoted;
use crate::data::infer::Unseen;
use crate::data::{ColumnId, Schema};
use crate::support::error::{Diagnostic, Error, Place, Result};

/// The columns in which most labels are unseen, each with its error. Such a column is spelt
/// another way than in training, which matters only if the model reads it.
#[derive(Clone, Default)]
pub(crate) struct UnseenColumns(Vec<(ColumnId, Diagnostic)>);

impl UnseenColumns {
    /// `is_read` says for each column whether the model reads it.
    pub fn refuse(&self, is_read: &[bool]) -> Result<()> {
        let read = self.0.iter().filter(|(column, _)| is_read[*column]);
        Error::unless_empty(read.map(|(_, error)| error.clone()).collect())
    }

    pub(super) fn extend(&mut self, other: Self) {
        self.0.extend(other.0);
    }
}

/// Gathers the unseen labels of one input.
#[derive(Default)]
pub(super) struct UnseenLabels {
    /// The first few, by column (none for the target) and by whether they matched loosely.
    examples: BTreeMap<(Option<ColumnId>, bool), Vec<String>>,
    pub columns: UnseenColumns,
}

impl UnseenLabels {
    pub fn add(&mut self, schema: &Schema, column: Option<ColumnId>, unseen: Unseen) {
        const MOST_LISTED: usize = 5;
        // Where training itself had labels that the model does not know, new ones are expected.
        let are_expected =
            column.is_some_and(|id| schema.is_pooled(id) || schema.catch_all(id).is_some());
        self.columns.0.extend(column.zip(unseen.refusal).filter(|_| !are_expected));
        for (label, matched) in
            unseen.labels.iter().filter(|(_, matched)| matched.is_some() || !are_expected)
        {
            let listed = self.examples.entry((column, matched.is_some())).or_default();
            let phrase = match matched {
                _ if listed.len() >= MOST_LISTED => "…".into(),
                Some(level) => format!("{} as {}", quoted(label), quoted(level)),
                None => quoted(label),
            };
            if !listed.contains(&phrase) {
                listed.push(phrase);
            }
        }
    }

    pub fn warnings(&self, schema: &Schema, place: &Place) -> Vec<Diagnostic> {
        let warn = |(&(column, is_matched), labels): (&(Option<ColumnId>, bool), &Vec<String>)| {
            let name = quoted(column.map_or(&schema.target.name, |id| &schema.columns[id].name));
            let labels = labels.join(", ");
            let message = match column {
                _ if is_matched => format!(
                    "column {name} spells labels differently from the training data: read {labels}"
                ),
                Some(_) => format!(
                    "column {name} has labels that training did not see, which are taken as missing values: {labels}"
                ),
                None => format!(
                    "the target {name} has classes that training did not see, which are never predicted: {labels}"
                ),
            };
            Diagnostic::warning(message).at(place.clone())
        };
        self.examples.iter().map(warn).collect()
    }
}
