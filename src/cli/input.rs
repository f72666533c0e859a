//! The SPEC and MODEL arguments.

use std::path::{Path, PathBuf};

use super::{output, progress};
use crate::frontend::cache::Cache;
use crate::frontend::checked::Checked;
use crate::frontend::load::Origin;
use crate::job::{Purpose, Trained};
use crate::model::Model;
use crate::spec::Job;
use crate::support::error::{Diagnostic, Result};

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
    /// A spec, a model file written by `train -o`, or an XGBoost, LightGBM or ONNX file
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

/// A model that may have failed its checks.
pub(super) struct Inspected {
    pub model: Model,
    pub files: Vec<PathBuf>,
    /// If it comes from a spec, the rows that it was trained and tested on.
    pub job: Option<Job>,
    /// The caller ends with these, once it has shown what it can.
    pub failures: Vec<Diagnostic>,
}

impl Overrides {
    /// Reads a model file or trains a spec, and prints the warnings.
    pub fn open(&self, path: &Path, purpose: Purpose) -> Result<Opened> {
        open(&Origin::read(path, &self.settings)?, purpose)
    }

    /// As [`Self::open`], for commands that help to find out why a check fails.
    pub fn inspect(&self, path: &Path, purpose: Purpose) -> Result<Inspected> {
        let origin = Origin::read(path, &self.settings)?;
        let Some(spec) = &origin.spec else {
            let Opened { model, files } = open(&origin, purpose)?;
            return Ok(Inspected { model, files, job: None, failures: Vec::new() });
        };
        let checked = Checked::new(spec, None)?;
        output::report(&checked.job.warnings);
        let Trained { model, failures, warnings } =
            progress::watch(|progress| checked.model(purpose, progress))?;
        output::report(&warnings);
        Ok(Inspected { model, files: origin.files(), job: Some(checked.job), failures })
    }
}

fn open(origin: &Origin, purpose: Purpose) -> Result<Opened> {
    let cache = origin.spec.as_ref().and_then(|_| Cache::for_user());
    let (model, warnings) =
        progress::watch(|progress| origin.load(purpose, cache.as_ref(), progress))?.passed()?;
    output::report(&warnings);
    Ok(Opened { model, files: origin.files() })
}

impl SpecArg {
    /// Checks the spec against its data, and prints the warnings.
    pub fn check(&self) -> Result<Checked> {
        let spec = Origin::read(&self.path, &self.overrides.settings)?.spec.ok_or_else(|| {
            let message = format!("`{}` is a trained model, not a spec", self.path.display());
            Diagnostic::error(message).help("`show`, `eval` and `report` describe a trained model")
        })?;
        let checked = Checked::new(&spec, None)?;
        output::report(&checked.job.warnings);
        Ok(checked)
    }
}

impl ModelArg {
    pub fn open(&self, purpose: Purpose) -> Result<Opened> {
        self.overrides.open(&self.path, purpose)
    }

    pub fn inspect(&self, purpose: Purpose) -> Result<Inspected> {
        self.overrides.inspect(&self.path, purpose)
    }
}
