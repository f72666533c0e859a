//! The `[import]` table.

use std::path::PathBuf;

use crate::data::{Placed, Reading};

#[derive(Clone, Debug)]
pub(crate) struct ImportPlan {
    pub path: Placed<PathBuf>,
    pub options: ImportOptions,
}

/// What a spec adds to a model's file.
#[derive(Clone, Debug, Default)]
pub(crate) struct ImportOptions {
    pub features: Option<Placed<Vec<String>>>,
    pub classes: Option<Placed<Vec<String>>>,
    pub target: Option<Placed<String>>,
    /// How rows are read, and which values are missing.
    pub reading: Reading,
}
