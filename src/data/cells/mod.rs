//! What the text of one cell means.

pub(super) mod date;
pub(super) mod number;
pub(super) mod short;
pub(super) mod text;

/// The text of a cell, wherever it is kept.
pub(super) trait Spelt: AsRef<str> {
    /// The cell in a form that is quicker to read, if it has one.
    fn short(&self) -> Option<short::Short<'_>> {
        None
    }
}

impl Spelt for &String {}

impl Spelt for std::borrow::Cow<'_, str> {}
