//! What a retrain changed. Columns and labels are matched by their text, never by position.
//!
//! Each section is first computed, which gives `--json`, and then put into words.

mod decision;
mod figures;
mod interface;
mod lines;
mod rows;
mod rules;

use serde::Serialize;

pub(crate) use rows::Answers;

use super::style::{DIM, join, paint, section};
use crate::model::{Labels, Model};

/// How long a list is, unless all of it is asked for.
const MOST_LISTED: usize = 20;
const LISTS_ALL: &str = "`--all` lists";

/// Every difference between two models.
#[derive(Serialize)]
pub(crate) struct Diff<'a> {
    interface: interface::Changes,
    /// None if both decide alike.
    decision: Option<decision::Change<'a>>,
    spec: lines::Changes,
    metrics: figures::Figures,
    trees: rules::Trees,
    /// Only two single trees have rules to compare.
    rules: Option<rules::Changes>,
    rows: Option<rows::Changes<'a>>,
}

impl<'a> Diff<'a> {
    /// `answers` are the old and the new model's, on the same rows.
    pub fn new(models: [&'a Model; 2], answers: Option<&'a [Answers; 2]>, labels: Labels) -> Self {
        let [old, new] = models;
        let on_rows = |side: usize| answers.and_then(|both| both[side].metrics.as_ref());
        Self {
            interface: interface::changes(old, new),
            decision: decision::change(old, new),
            spec: lines::of_specs(old, new),
            metrics: figures::compare([(old, on_rows(0)), (new, on_rows(1))]),
            trees: rules::Trees::compare(old, new),
            rules: rules::changes(old, new, labels),
            rows: answers.map(|[old, new]| rows::changes(old, new)),
        }
    }

    /// Long lists are cut short unless `all` is set.
    pub fn text(&self, all: bool) -> String {
        let most = if all { usize::MAX } else { MOST_LISTED };
        let rules = self.rules.as_ref().map_or_else(|| self.trees.text(), |rules| rules.text(most));
        let rows = match &self.rows {
            Some(rows) => rows.text(most),
            None => {
                paint(DIM, "Name a file of rows after the models to see which answers change.")
                    + "\n"
            }
        };
        join(vec![
            section("Interface", self.interface.text()),
            section("Decision", self.decision.iter().map(decision::Change::text).collect()),
            section("Spec", self.spec.text(most)),
            section("Size and metrics", self.metrics.text(all)),
            section("Rules", rules),
            section("Rows", rows),
        ])
    }
}
