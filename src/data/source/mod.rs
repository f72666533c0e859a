//! Reads the cells of a file or a table.

pub(super) mod column;
pub(super) mod csv;
pub(super) mod header;
pub(super) mod memory;
pub(super) mod origin;
pub(super) mod reader;
