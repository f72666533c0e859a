//! A model becomes source code: `ir` says what to compute, and a back end spells it in its language.

#[cfg(feature = "c-and-sql")]
pub(crate) mod c;
mod ir;
mod rust;
#[cfg(feature = "c-and-sql")]
pub(crate) mod sql;
#[cfg(test)]
mod tests;
mod text;

pub(crate) use rust::flash::flash_bound;
pub(crate) use rust::{body, module};
