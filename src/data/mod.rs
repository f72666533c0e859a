//! Files and columns in memory become a typed [`Dataset`].

mod dataset;
mod folds;
mod format;
mod load;
#[cfg(feature = "cli")]
mod output;
mod request;
mod rows;
mod schema;
mod table;

pub(crate) use dataset::{Dataset, Draw, Rows, Truth};
pub(crate) use folds::{Bag, Bootstrap, Fold, folds, hold_out};
pub(crate) use format::{Format, Reading};
pub(crate) use load::load;
#[cfg(feature = "cli")]
pub(crate) use output::CsvText;
pub(crate) use request::{
    Declared, DeclaredKind, Dropped, HeldOut, Input, Loaded, Placed, Request,
};
pub(crate) use rows::{Labelled, RowBatch, read_labelled, stream_rows};
pub(crate) use schema::{Column, ColumnId, Integer, Kind, Schema, Target, Task};
pub use table::Table;
