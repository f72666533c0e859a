//! The SPEC and MODEL arguments.

use std::path::{Path, PathBuf};

use super::{output, progress};
use crate::door::{self, Opened, Request};
use crate::error::Result;
use crate::spec::Job;
use crate::train::Purpose;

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

impl Overrides {
    /// Reads a model file or trains a spec, and prints the warnings.
    pub fn open(&self, path: &Path, purpose: Purpose) -> Result<Opened> {
        let request = Request { path, overrides: &self.settings, purpose };
        let opened = progress::watch(|progress| door::open(&request, progress))?;
        output::report(&opened.warnings);
        Ok(opened)
    }
}

impl SpecArg {
    /// Checks the spec against its data, and prints the warnings.
    pub fn job(&self) -> Result<Job> {
        let job = door::job(&self.path, &self.overrides.settings)?;
        output::report(&job.warnings);
        Ok(job)
    }
}

impl ModelArg {
    /// The model and, if it comes from a spec, the rows that it was trained and tested on.
    pub fn open_with_job(&self, purpose: Purpose) -> Result<(Opened, Option<Job>)> {
        let _ = purpose;
        todo!()
    }

    pub fn open(&self, purpose: Purpose) -> Result<Opened> {
        self.overrides.open(&self.path, purpose)
    }
}
