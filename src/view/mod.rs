//! A model as people read it. Text for terminals carries ANSI styles, which `anstream` strips
//! where they do not belong.

mod colour;
mod dot;
mod grid;
mod mix;
pub(crate) mod number;
mod outline;
mod paths;
pub(crate) mod rules;
pub(crate) mod style;
mod subject;
mod svg;
mod table;
pub(crate) mod text;
mod wrap;

pub(crate) use dot::dot;
pub(crate) use grid::Grid;
pub(crate) use subject::Subject;
pub(crate) use svg::svg;
pub(crate) use table::table;
