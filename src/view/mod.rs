//! A model as people read it. Text for terminals carries ANSI styles, which `anstream` strips
//! where they do not belong.

mod grid;
pub(crate) mod number;
mod outline;
mod paths;
pub(crate) mod style;
mod subject;
pub(crate) mod text;

pub(crate) use grid::Grid;
pub(crate) use subject::Subject;
