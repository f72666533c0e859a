//! The ways in from a program: the macro, build scripts and the library.

pub(crate) mod cache;
pub(crate) mod cargo;
pub(crate) mod checked;
pub(crate) mod library;
pub(crate) mod load;
