//! A spec, its overrides and its rows.

use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::Model;
use crate::data::Table;
use crate::frontend::checked::Checked;
use crate::frontend::load;
use crate::job::Purpose;
use crate::support::error::{Diagnostic, Error};
use crate::train::fit::Progress;

/// What to train: the TOML of a spec, and any changes to it.
///
/// Nothing is checked until [`train`](Self::train).
#[derive(Clone, Debug)]
pub struct Spec {
    text: String,
    /// Names the spec in messages, and the model by default. Data paths start from its folder.
    path: PathBuf,
    overrides: Vec<String>,
    rows: Option<Arc<Table>>,
}

/// A model that has passed its spec's `[require]` checks.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Training {
    /// The model.
    pub model: Model,
    /// What was doubtful in the spec or the data. The library prints nothing itself.
    pub warnings: Vec<Diagnostic>,
}

impl Spec {
    /// Reads a spec. The paths in it are relative to its folder.
    ///
    /// # Errors
    /// If the file cannot be read as text.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        Ok(Self { path: path.into(), ..Self::from_toml(&*load::read_spec(path)?) })
    }

    /// Takes the text of a spec. The paths in it are relative to the working directory, and the
    /// model is named `model` unless `[emit] name` is set.
    pub fn from_toml(text: impl Into<String>) -> Self {
        Self { text: text.into(), path: "model.toml".into(), overrides: Vec::new(), rows: None }
    }

    /// Overrides a key, as `--set` does. The value is read as TOML, and a bare word as a string.
    ///
    /// ```
    /// let spec = treespec::Spec::open("specs/penguins.toml")?;
    /// let stump = spec.set("stop.max_depth", 1).set("model.criterion", "entropy").train()?.model;
    /// assert_eq!(stump.leaves(), 2);
    /// # Ok::<(), treespec::Error>(())
    /// ```
    #[must_use]
    pub fn set(mut self, key: &str, value: impl Display) -> Self {
        self.overrides.push(format!("{key}={value}"));
        self
    }

    /// Trains on columns in memory, which take the place of `data.path`.
    #[must_use]
    pub fn rows(self, table: impl Into<Arc<Table>>) -> Self {
        Self { rows: Some(table.into()), ..self }
    }

    /// Reads the data, then tunes, grows, prunes, measures and checks a model.
    ///
    /// It runs on the current [rayon](https://docs.rs/rayon) pool, and gives the same model on any
    /// number of threads. It uses no cache.
    ///
    /// # Errors
    /// For mistakes in the spec or the data, and for `[require]` checks that fail.
    pub fn train(&self) -> Result<Training, Error> {
        let spec = load::parse(&self.text, &self.path, &self.overrides)?;
        let checked = Checked::new(&spec, self.rows.clone())?;
        let (trained, job) = (checked.model(Purpose::Review, &Progress::default())?, checked.job);
        let warnings = [job.warnings, trained.warnings].concat();
        load::enforce(&trained.failures, &warnings)?;
        Ok(Training { model: Model::new(trained.model), warnings })
    }
}
