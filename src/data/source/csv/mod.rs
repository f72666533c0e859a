//! A CSV file becomes a header and blocks of cells.

mod layout;
mod reader;
mod records;

pub(in crate::data) use reader::{Block, Reader};
pub(in crate::data) use records::Span;
