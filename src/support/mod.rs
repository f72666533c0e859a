//! What every stage needs, and nothing that is particular to trees.

pub(crate) mod atomic;
pub(crate) mod error;
mod float;
pub(crate) mod threads;

pub(crate) use float::Float;
