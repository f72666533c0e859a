//! The splitters, which hold a tree's rows and divide them, and the order in which nodes split.

mod column_draw;
mod frontier;
mod histograms;
mod rows;
mod samples;

pub(crate) use self::column_draw::ColumnDraw;
pub(crate) use self::frontier::{Splitter, SubtreeRoot, grow_nodes};
pub(crate) use self::histograms::{CodeMatrix, Workspace};
pub(crate) use self::rows::{Searches, grow_by_rows};
pub(crate) use self::samples::partition;
