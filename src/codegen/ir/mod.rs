//! What generated code computes, in no particular language.

pub(crate) mod graph;
pub(crate) mod lower;
