//! The SPEC and MODEL arguments.

use std::path::{Path, PathBuf};

use super::{output, progress};
use crate::cache::Cache;
use crate::door::Origin;
use crate::error::{Diagnostic, Error, Result};
use crate::model::Model;
use crate::spec::Job;
use crate::train::{Purpose, train};

#[derive(clap::Args)]
pub(super) struct Overrides {
    /// Overrides a key of the spec, as in `--set stop.max_depth=4`; may be repeated
    #[arg(long = "set", value_name = "KEY=VALUE", value_parser = key_and_value)]
    pub settings: Vec<String>,
}

#[derive(clap::Args)]
pub(super) struct SpecArg {
    /// The spec, a TOML file
    #[arg(value_name = "SPEC")]
    pub path: PathBuf,
    #[command(flatten)]
    pub overrides: Overrides,
}

#[derive(clap::Args)]
pub(super) struct ModelArg {
    /// A spec, or a model file written by `train -o`
    #[arg(value_name = "MODEL")]
    pub path: PathBuf,
    #[command(flatten)]
    pub overrides: Overrides,
}

fn key_and_value(setting: &str) -> Result<String, &'static str> {
    if setting.contains('=') { Ok(setting.to_owned()) } else { Err("expected KEY=VALUE") }
}

/// A model, and every file that it came from.
pub(super) struct Opened {
    pub model: Model,
    pub files: Vec<PathBuf>,
}

impl Overrides {
    /// Reads a model file or trains a spec, and prints the warnings.
    pub fn open(&self, path: &Path, purpose: Purpose) -> Result<Opened> {
        open(&Origin::read(path, &self.settings)?, purpose)
    }
}

fn open(origin: &Origin, purpose: Purpose) -> Result<Opened> {
    let cache = origin.spec.as_ref().and_then(|_| Cache::for_user());
    let (model, warnings) = progress::watch(|progress| origin.make(purpose, cache, progress))?;
    output::report(&warnings);
    Ok(Opened { model, files: origin.files() })
}

impl SpecArg {
    /// Checks the spec against its data, and prints the warnings.
    pub fn job(&self) -> Result<Job> {
        let spec = Origin::read(&self.path, &self.overrides.settings)?.spec.ok_or_else(|| {
            let message = format!("`{}` is a trained model, not a spec", self.path.display());
            Diagnostic::error(message).help("`show`, `eval` and `report` describe a trained model")
        })?;
        let job = spec.check()?;
        output::report(&job.warnings);
        Ok(job)
    }
}

impl ModelArg {
    pub fn open(&self, purpose: Purpose) -> Result<Opened> {
        self.overrides.open(&self.path, purpose)
    }

    /// The model and, if it comes from a spec, the rows that it was trained and tested on.
    pub fn open_with_job(&self, purpose: Purpose) -> Result<(Opened, Option<Job>)> {
        let origin = Origin::read(&self.path, &self.overrides.settings)?;
        let Some(spec) = &origin.spec else { return Ok((open(&origin, purpose)?, None)) };
        let job = spec.check()?;
        output::report(&job.warnings);
        let trained = progress::watch(|progress| train(&job, purpose, progress))?;
        Error::unless_empty(trained.failures)?;
        Ok((Opened { model: trained.model, files: origin.files() }, Some(job)))
    }
}
