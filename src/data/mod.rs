//! Files and columns in memory become a typed [`Dataset`].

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

pub(crate) use dataset::{Dataset, Draw, Rows, Truth};
pub(crate) use labels::LabelIndex;
#[cfg(feature = "cli")]
pub(crate) use load::new_rows::RowBatch;
pub(crate) use load::new_rows::{read_labelled, stream_rows};
pub(crate) use load::training::load;
pub(crate) use outliers::UsualRange;
#[cfg(feature = "cli")]
pub(crate) use output::CsvText;
pub(crate) use reading::{Format, Reading};
pub(crate) use request::{
    Declared, DeclaredKind, Dropped, HeldOut, Input, Loaded, Placed, Request,
};
pub(crate) use sampling::bootstrap::Bootstrap;
pub(crate) use sampling::folds::{Fold, Folds, hold_out};
pub(crate) use schema::{Column, ColumnId, Integer, Kind, Schema, Target, Task};
pub(crate) use source::header::find_column;
pub use source::memory::Table;
#[cfg(feature = "cli")]
pub(crate) use {
    cells::text::{toml_key, toml_string},
    load::survey::{Survey, survey},
};
