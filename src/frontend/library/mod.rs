//! The library: the same steps as the command line's, on files or on columns in memory.

mod answers;
mod model;
mod rows;
mod spec;

pub use answers::{Evaluation, Explanations, Prediction, Predictions};
pub use model::Model;
pub use rows::Rows;
pub use spec::{Spec, Training};
