//! Files and columns in memory become a typed [`Dataset`].

mod dataset;
mod folds;
mod schema;

pub(crate) use dataset::{Dataset, Draw, Rows, Truth};
pub(crate) use folds::{Fold, folds, hold_out};
pub(crate) use schema::{Column, ColumnId, Integer, Kind, Schema, Target, Task};
