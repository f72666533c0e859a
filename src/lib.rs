//! Trains and prunes a decision tree from a TOML spec and compiles it to branch-only Rust.
//!
//! To put a model in a program, call [`build`] from `build.rs`, or use `include_tree!` from the
//! `treespec-macros` crate, or run `treespec compile`. All three give the same module, which needs
//! nothing from this crate.
//!
//! The rest of this library does at run time what the command line does. A [`Spec`] trains a
//! [`Model`], which predicts, explains, saves itself and becomes Rust:
//!
//! ```
//! use treespec::{Model, Spec};
//!
//! let model = Spec::open("specs/penguins.toml")?.set("stop.max_depth", 4).train()?.model;
//! let test = model.metrics().test.as_ref().expect("the spec holds out test rows");
//! assert!(test.accuracy > Some(0.9));
//!
//! let reopened = Model::from_json(&model.to_json())?;
//! assert_eq!(reopened.to_rust()?, model.to_rust()?);
//! # Ok::<(), treespec::Error>(())
//! ```
//!
//! A [`Table`] of columns in memory can stand wherever a CSV file does:
//!
//! ```
//! use treespec::{Spec, Table};
//!
//! let fruit = Table::new()
//!     .numbers("grams", [8.0, 9.5, 11.0, 140.0, 155.0, 170.0])
//!     .labels("kind", ["cherry", "cherry", "cherry", "apple", "apple", "apple"]);
//! let model = Spec::from_toml("data.target = 'kind'").rows(fruit).train()?.model;
//!
//! assert_eq!(model.predict_row(&[150.0])?.label(), Some("apple"));
//! let predictions = model.predict(Table::new().numbers("grams", [7.0, 200.0]))?;
//! let labels: Vec<_> = predictions.iter().filter_map(|row| row.label()).collect();
//! assert_eq!(labels, ["cherry", "apple"]);
//! # Ok::<(), treespec::Error>(())
//! ```
//!
//! The default `cli` feature builds the `treespec` command. A library or a build script should
//! turn it off with `default-features = false`.

// The stages, in the order that data flows. Each imports only those above it.
mod support;

mod expr;

mod data;

mod plan;

mod spec;

mod model;

mod predict;

mod train;

mod eval;

mod import;

mod codegen;

mod job;

mod frontend;

#[cfg(feature = "cli")]
mod view;

#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;

#[cfg(feature = "c-and-sql")]
pub use codegen::sql::Dialect;
pub use data::Table;
pub use frontend::cargo::build;
#[doc(hidden)]
pub use frontend::cargo::{Expansion, expand, intended_name};
pub use frontend::library::{
    Evaluation, Explanations, Model, Prediction, Predictions, Rows, Spec, Training,
};
pub use model::{ClassMetrics, Importance, MetricSets, Metrics};
pub use support::error::{Diagnostic, Error};
