//! A model becomes Rust source.

use crate::error::Result;
use crate::model::Model;

/// The text of a module file.
pub(crate) fn body(_model: &Model) -> Result<String> {
    todo!()
}

/// The same module as an item, `VISIBILITY mod NAME { … }`.
pub(crate) fn module(_model: &Model) -> Result<String> {
    todo!()
}
