//! A spec and its data are checked into a [`Job`].

mod job;

use std::path::{Path, PathBuf};
use std::sync::Arc;

pub(crate) use job::*;

use crate::data::Table;
use crate::error::Result;

/// A spec in which nothing is wrong, as far as can be told without its data.
pub(crate) struct Spec {}

impl Spec {
    pub fn read(_path: &Path, _overrides: &[String]) -> Result<Self> {
        todo!()
    }

    pub fn parse(_text: &str, _name: &str, _base: &Path, _overrides: &[String]) -> Result<Self> {
        todo!()
    }

    pub fn text(&self) -> &str {
        todo!()
    }

    pub fn data_files(&self) -> Vec<PathBuf> {
        todo!()
    }

    pub fn check(&self) -> Result<Job> {
        todo!()
    }

    pub fn check_table(&self, _rows: Arc<Table>) -> Result<Job> {
        todo!()
    }
}
