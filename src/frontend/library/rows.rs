//! Rows from a file or from memory.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::data::{Input, Table};

/// Rows for a model to answer: a [`Table`], or the path of a CSV file.
///
/// Columns are matched to the model's by name, and labels by their text. Share a table through an
/// [`Arc`] to use it twice without a copy.
#[derive(Clone, Debug)]
pub struct Rows(pub(super) Input);

impl From<Table> for Rows {
    fn from(table: Table) -> Self {
        Arc::new(table).into()
    }
}

impl From<Arc<Table>> for Rows {
    fn from(table: Arc<Table>) -> Self {
        Self(Input::Table(table))
    }
}

impl From<&Path> for Rows {
    fn from(path: &Path) -> Self {
        Self(Input::file(path))
    }
}

impl From<PathBuf> for Rows {
    fn from(path: PathBuf) -> Self {
        path.as_path().into()
    }
}

impl From<&str> for Rows {
    fn from(path: &str) -> Self {
        Path::new(path).into()
    }
}
