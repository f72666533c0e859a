//! The one way from a path to a model, which the macro, `build` and the command line all take.

use std::path::{Path, PathBuf};

use crate::error::{Diagnostic, Result};
use crate::fit::Progress;
use crate::model::Model;
use crate::spec::Job;
use crate::train::Purpose;

pub(crate) struct Request<'a> {
    /// A spec or a model file.
    pub path: &'a Path,
    pub overrides: &'a [String],
    pub purpose: Purpose,
}

pub(crate) struct Opened {
    pub model: Model,
    pub warnings: Vec<Diagnostic>,
    /// Every file read, the spec or model file first.
    pub files: Vec<PathBuf>,
}

pub(crate) fn open(_request: &Request, _progress: &Progress) -> Result<Opened> {
    todo!()
}

pub(crate) fn job(_path: &Path, _overrides: &[String]) -> Result<Job> {
    todo!()
}
