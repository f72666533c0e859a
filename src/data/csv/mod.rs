//! A CSV file becomes a header and blocks of cells.

mod layout;
mod reader;
mod records;

pub(super) use reader::{Block, Reader};
pub(super) use records::Span;
