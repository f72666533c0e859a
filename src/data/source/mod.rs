//! Reads the cells of a file or a table into columns whose types are not yet known.
//!
//! Each kind of input is a [`block::RowSource`], which hands out blocks of rows. A [`InputReader`]
//! gathers the wanted columns of those blocks into [`RawColumn`]s.

mod block;
mod column;
mod csv;
mod decimal;
mod header;
mod input;
mod memory;
mod origin;
#[cfg(feature = "parquet")]
mod parquet;
mod reader;
mod recent;

pub(super) use column::{Cell, ColumnRequest, RawColumn, ReadAs};
pub(crate) use header::find_column;
pub(super) use header::{ColumnNames, NO_HEADER_REMEDY};
pub(super) use input::FileDialect;
pub(crate) use input::Input;
pub use memory::Table;
pub(super) use origin::RowOrigin;
pub(super) use reader::{InputReader, RawBatch, too_many_levels};
