//! A model as people read it. Text for terminals carries ANSI styles, which `anstream` strips
//! where they do not belong.

mod colour;
pub(crate) mod diff;
mod dot;
mod grid;
mod mix;
pub(crate) mod number;
mod outline;
mod paths;
mod report;
pub(crate) mod rules;
pub(crate) mod style;
mod subject;
pub(crate) mod summary;
mod svg;
mod table;
mod tables;
pub(crate) mod text;
mod wrap;

pub(crate) use dot::dot;
pub(crate) use grid::Grid;
pub(crate) use report::{Report, Sample};
pub(crate) use subject::Subject;
pub(crate) use svg::svg;
pub(crate) use table::table;
