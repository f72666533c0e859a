//! Files and columns in memory become a typed [`Dataset`].
//!
//! `source` reads cells, `infer` gives each column a type, `load` puts the rows together as a spec
//! asks, and `sampling` draws hold-outs, folds and bootstraps from them.

mod cells;
mod dataset;
mod infer;
mod labels;
mod limits;
mod load;
mod outliers;
#[cfg(feature = "cli")]
mod output;
mod reading;
mod request;
mod sampling;
mod schema;
mod source;
#[cfg(test)]
mod tests;

pub(crate) use cells::text::{toml_key, toml_string};
pub(crate) use dataset::{Dataset, Draw, Rows, Truth};
pub(crate) use labels::{LabelIndex, find_class, loose_key};
pub(crate) use load::{
    Dropped, Loaded, TestSource, UnseenColumns, load, read_labelled, stream_rows,
};
#[cfg(feature = "cli")]
pub(crate) use load::{RowBatch, Survey, survey};
pub(crate) use outliers::UsualRange;
#[cfg(feature = "cli")]
pub(crate) use output::CsvText;
pub(crate) use reading::{Choice, Format, Reading};
pub(crate) use request::{Declared, DeclaredKind, HeldOut, Placed, Request};
pub(crate) use sampling::{Bootstrap, Fold, Folds, hold_out};
pub(crate) use schema::{Column, ColumnId, Integer, Kind, Schema, Target, Task};
pub use source::Table;
pub(crate) use source::{Input, find_column};
