//! Files and columns in memory become a typed [`Dataset`].

mod bootstrap;
mod cells;
mod convert;
mod csv;
mod dataset;
mod fault;
mod folds;
mod format;
mod formulas;
mod header;
mod infer;
mod labels;
mod limits;
mod load;
mod origin;
#[cfg(feature = "cli")]
mod output;
mod pooling;
mod raw;
mod request;
mod roles;
mod rows;
mod schema;
mod selection;
mod sheet;
mod shuffle;
#[cfg(feature = "cli")]
mod survey;
mod table;
mod target;
#[cfg(test)]
mod tests;
mod totals;
mod weights;

pub(crate) use bootstrap::Bootstrap;
pub(crate) use dataset::{Dataset, Draw, Rows, Truth};
pub(crate) use folds::{Fold, Folds, hold_out};
pub(crate) use format::{Format, Reading};
pub(crate) use header::find_column;
pub(crate) use labels::LabelIndex;
pub(crate) use load::load;
#[cfg(feature = "cli")]
pub(crate) use output::CsvText;
pub(crate) use request::{
    Declared, DeclaredKind, Dropped, HeldOut, Input, Loaded, Placed, Request,
};
#[cfg(feature = "cli")]
pub(crate) use rows::RowBatch;
pub(crate) use rows::{read_labelled, stream_rows};
pub(crate) use schema::{Column, ColumnId, Integer, Kind, Schema, Target, Task};
pub use table::Table;
#[cfg(feature = "cli")]
pub(crate) use {
    cells::text::{toml_key, toml_string},
    survey::{Survey, survey},
};
