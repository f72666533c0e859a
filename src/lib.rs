//! Trains and prunes a decision tree from a TOML spec and compiles it to branch-only Rust.

// The stages, in the order that data flows. Each imports only those above it.
mod error;

mod atomic;

mod threads;

mod expr;

mod data;

mod plan;

mod spec;

mod model;

mod grow;

mod prune;

mod ensemble;

mod fit;

mod eval;

mod train;

mod emit;

mod door;

#[cfg(feature = "cli")]
mod view;

#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;

pub use error::{Diagnostic, Error};
pub use model::Model;
