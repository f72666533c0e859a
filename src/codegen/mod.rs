//! A model becomes source code: `ir` says what to compute, and a back end spells it in its language.

mod ir;
mod rust;
#[cfg(test)]
mod tests;
mod text;

pub(crate) use rust::flash::flash_bound;
pub(crate) use rust::{body, module};
