//! A model as people read it: in a terminal, as a picture, as a report, or beside another model.

// What all views share.
mod notes;
pub(crate) mod number;
mod outline;
mod subject;
mod wrap;

// The views. Each imports only those above it.
mod picture;

mod terminal;

mod budget;
mod tables;

pub(crate) mod summary;

mod remarks;
mod report;

pub(crate) mod diff;

pub(crate) use picture::{dot, svg};
pub(crate) use report::{ChartRows, Report, ShapRows};
pub(crate) use subject::Subject;
pub(crate) use terminal::{Grid, decision_table, rules, screen, style, text};
