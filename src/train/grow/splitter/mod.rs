//! The splitters, which hold a tree's rows and divide them, and the order in which nodes split.

mod column_draw;
mod frontier;
mod halve;
mod histograms;
mod lineage;
mod rows;
mod samples;

pub(crate) use self::column_draw::ColumnDraw;
use self::frontier::Splitter;
pub(crate) use self::histograms::{CodeMatrix, HistogramGrower, Workspace};
pub(crate) use self::rows::{Searches, grow_by_rows};
use self::samples::partition;
