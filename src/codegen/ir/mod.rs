//! What generated code computes, in no particular language. A back end only spells it.
//!
//! A row enters as [`Inputs`]. Each tree becomes a [`Lookup`]: a graph of questions that ends in
//! numbered answers. [`Sums`] says what each answer adds to the scores, and a [`Conclusion`] takes
//! the scores to probabilities and to a class or a number.

mod about;
mod conclusion;
mod expr;
pub(crate) mod graph;
mod inputs;
pub(crate) mod integers;
mod level_set;
mod lookup;
pub(crate) mod lower;
mod names;
mod packed;
mod paths;
#[cfg(feature = "c-and-sql")]
mod settled;
mod spellings;
mod sums;
mod whole;
mod whole_formulas;

pub(crate) use about::{check_form, check_size, metric_lines, model_id};
pub(crate) use conclusion::{Conclusion, Formula, Stage, Verdict};
pub(crate) use expr::{Expr, Precedence};
pub(crate) use inputs::{Inputs, Storage, View};
pub(crate) use level_set::level_bits;
pub(crate) use lookup::{DistinctRows, Lookup};
pub(crate) use names::{EnumNames, Names, Reserved};
pub(crate) use packed::{BITS_PER_READ, BitField, BitTable, Packed, TableCell};
pub(crate) use paths::{PathCredits, credited_for};
#[cfg(feature = "c-and-sql")]
pub(crate) use settled::SettledTree;
pub(crate) use spellings::{NO_LEVEL, Spellings};
pub(crate) use sums::{Addend, Adds, Sums};
pub(crate) use whole::{Certainty, Whole, WholeVerdict};
