//! Views made of text. They carry ANSI styles, which `anstream` strips unless it writes to a
//! terminal.

mod decision_table;
mod grid;
pub(crate) mod rules;
pub(crate) mod screen;
pub(crate) mod style;
pub(crate) mod text;

pub(crate) use decision_table::decision_table;
pub(crate) use grid::Grid;
