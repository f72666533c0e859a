//! The expression language of `data.filter`, `[data.derive]` and `[require]`.

mod float;
mod term;

pub use float::Float;
pub(crate) use term::{Binary, Term, Unary};
