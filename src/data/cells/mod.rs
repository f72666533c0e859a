//! What the text of one cell means.

pub(super) mod date;
pub(super) mod markers;
pub(super) mod number;
pub(super) mod text;
