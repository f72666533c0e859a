//! A plan and its rows become trees.

pub(crate) mod ensemble;
pub(crate) mod fit;
pub(crate) mod grow;
pub(crate) mod prune;
