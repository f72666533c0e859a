//! Drawings of a tree: an SVG picture, and input for Graphviz.

pub(super) mod colour;
mod dot;
mod mix;
mod svg;

pub(crate) use dot::dot;
pub(crate) use svg::svg;
