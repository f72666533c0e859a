//! The one way from a path to a model, which the macro, build scripts and the command line all
//! take. Printing warnings and tracking files are left to each of them.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::cache::{Cache, Entry, Key};
use super::checked::Checked;
use crate::import::{self, Imported, ModelFormat};
use crate::job::{self, Purpose, Trained};
use crate::model::{Model, file};
use crate::spec::{self, Spec};
use crate::support::error::{Diagnostic, Error, Place, Result, Source};
use crate::train::fit::Progress;

/// Past this many stored numbers, reading a model back takes about as long as training it.
const MOST_CACHED_OUTPUTS: usize = 500_000;

/// A spec or a model file, read but not yet trained.
pub(crate) struct Origin<'a> {
    path: &'a Path,
    /// Empty for another tool's model, which is read only when it is needed.
    text: Arc<str>,
    foreign: Option<ModelFormat>,
    overrides: &'a [String],
    /// None for a model file.
    pub spec: Option<Spec>,
}

/// A model, and all that its training had to say.
pub(crate) struct Outcome {
    pub model: Model,
    pub warnings: Vec<Diagnostic>,
    /// An error for each `[require]` check that does not hold.
    pub failures: Vec<Diagnostic>,
}

impl<'a> Origin<'a> {
    pub fn read(path: &'a Path, overrides: &'a [String]) -> Result<Self> {
        let is_named_json = path.extension().is_some_and(|end| end == "json");
        let foreign = ModelFormat::of_file(path);
        if foreign.is_some() && !overrides.is_empty() {
            // The overrides change the least spec that imports the file.
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            let text = format!("[import]\npath = {}\n", crate::data::toml_string(&name));
            let spec = Some(parse(&text, path, overrides)?);
            return Ok(Self { path, text: text.into(), foreign: None, overrides, spec });
        }
        let text = match foreign {
            Some(_) => "".into(),
            None if is_named_json || file::is_at(path) => read_model(path)?,
            None => read_spec(path)?,
        };
        // No TOML opens with a brace.
        let is_model = foreign.is_some() || is_named_json || text.starts_with('{');
        if is_model && !overrides.is_empty() {
            let error = Diagnostic::error("`--set` changes a spec, and this is a trained model");
            let place = Place::File(path.to_string_lossy().into(), None);
            return Err(error.at(place).help("name its spec instead").into());
        }
        let spec = if is_model { None } else { Some(parse(&text, path, overrides)?) };
        Ok(Self { path, text, foreign, overrides, spec })
    }

    /// Every file that the model depends on, the spec or model file first.
    pub fn files(&self) -> Vec<PathBuf> {
        let data = self.spec.iter().flat_map(Spec::data_files);
        std::iter::once(self.path.to_owned()).chain(data).collect()
    }

    /// Changes with every byte that was read, comments included.
    pub fn key(&self) -> Option<Key> {
        let unread = &self.files()[usize::from(self.foreign.is_none())..];
        Some(Key::of_files(unread)?.and(&(self.path, self.overrides)).and(&self.text))
    }

    /// Reads the model file, or trains the spec unless the cache has a model that means the same.
    pub fn load(
        &self,
        purpose: Purpose,
        cache: Option<&Cache>,
        progress: &Progress,
    ) -> Result<Outcome> {
        if let Some(format) = self.foreign {
            let Imported { model, warnings } = import::open(self.path, format)?;
            return Ok(Outcome { model, warnings, failures: Vec::new() });
        }
        let Some(spec) = &self.spec else {
            let model = file::from_json(&self.path.to_string_lossy(), &self.text)?;
            return Ok(Outcome { model, warnings: Vec::new(), failures: Vec::new() });
        };
        let key = || {
            let data = Key::of_files(&spec.data_files())?;
            Some(data.and(&(self.path, purpose)).and(&spec.meaning()))
        };
        // Importing is as quick as reading from the cache.
        let slot = cache.filter(|_| spec.import.is_none()).and_then(|cache| Some((cache, key()?)));
        let cached = slot.and_then(|(cache, key)| Outcome::of_entry(cache.get(key)?));
        let is_current = |Outcome { model, .. }: &Outcome| {
            model.record.spec_text == spec.text() && model.record.overrides == self.overrides
        };
        let cached = match cached {
            Some(outcome) if is_current(&outcome) => return Ok(outcome),
            other => other,
        };

        let checked = Checked::new(spec, None)?;
        let Trained { model, failures, warnings } = match cached {
            Some(outcome) => job::recheck(&checked.job, outcome.model)?,
            None => checked.model(purpose, progress)?,
        };
        let warnings = [checked.job.warnings, warnings].concat();
        let outcome = Outcome { model, warnings, failures };
        // If a file changed meanwhile, the model may come from either version of it.
        if let Some((cache, key)) = slot.filter(|(_, before)| key() == Some(*before))
            && let Some(entry) = outcome.to_entry()
        {
            cache.put(key, &entry);
        }
        Ok(outcome)
    }
}

impl Outcome {
    /// The model and the warnings, unless a check failed.
    #[cfg(feature = "cli")]
    pub fn passed(self) -> Result<(Model, Vec<Diagnostic>)> {
        enforce(&self.failures, &self.warnings)?;
        Ok((self.model, self.warnings))
    }

    fn of_entry(Entry { warnings, failures, text }: Entry) -> Option<Self> {
        Some(Self { model: file::from_json("cache", &text).ok()?, warnings, failures })
    }

    fn to_entry(&self) -> Option<Entry> {
        let outputs: usize =
            self.model.predictor.trees().map(|tree| tree.len() * tree.width()).sum();
        (outputs <= MOST_CACHED_OUTPUTS).then(|| Entry {
            warnings: self.warnings.clone(),
            failures: self.failures.clone(),
            text: file::to_json(&self.model),
        })
    }
}

/// Fails if any check did, with the warnings too: they may say why.
pub(crate) fn enforce(failures: &[Diagnostic], warnings: &[Diagnostic]) -> Result<()> {
    if failures.is_empty() { Ok(()) } else { Error::unless_empty([failures, warnings].concat()) }
}

pub(crate) fn parse(text: &str, path: &Path, overrides: &[String]) -> Result<Spec> {
    Spec::parse(text, &path.to_string_lossy(), path.parent().unwrap_or(path), overrides)
}

pub(crate) fn read_spec(path: &Path) -> Result<Arc<str>> {
    Ok(Source::read(path, "spec", spec::MAX_BYTES)?.text)
}

pub(crate) fn read_model(path: &Path) -> Result<Arc<str>> {
    Ok(Source::read(path, "model file", file::MAX_BYTES)?.text)
}

#[cfg(test)]
mod tests {
    use std::fs;
    use std::sync::atomic::Ordering;

    use super::*;

    #[test]
    fn only_a_change_of_meaning_retrains_and_the_result_is_that_of_training() {
        let folder = tempfile::tempdir().unwrap();
        let (path, rows) = (folder.path().join("iris.toml"), folder.path().join("iris.csv"));
        fs::copy("specs/data/iris.csv", &rows).unwrap();
        let cache = Cache::at(folder.path().join("cache")).unwrap();
        let retrains = |rest: &str| {
            fs::write(&path, format!("[data]\npath = 'iris.csv'\ntarget = 'species'\n{rest}"))
                .unwrap();
            let (origin, progress) = (Origin::read(&path, &[]).unwrap(), Progress::default());
            let ours = origin.load(Purpose::Emit, Some(&cache), &progress).unwrap();
            let fresh = origin.load(Purpose::Emit, None, &Progress::default()).unwrap();
            assert_eq!(file::to_json(&ours.model), file::to_json(&fresh.model), "{rest}");
            assert_eq!(format!("{:?}", ours.failures), format!("{:?}", fresh.failures));
            progress.grown.load(Ordering::Relaxed) > 0
        };
        let stop = "[stop]\nmax_depth = 2\nmin_samples_leaf = 3";
        assert!(retrains(stop));
        assert!(!retrains(stop));
        assert!(!retrains("# Why.\n[stop]\nmin_samples_leaf=3\nmax_depth=2"));
        assert!(!retrains(&format!("{stop}\n[emit]\nname = 'flowers'\nform = 'selects'")));
        assert!(!retrains(&format!("{stop}\n[require]\nchecks = ['leaves < 2']")));
        assert!(!retrains(stop));

        assert!(retrains(&format!(
            "validation = 0.3\n{stop}\n[require]\nchecks = ['validation.accuracy > 0.5']"
        )));
        assert!(retrains(&format!("{stop}\n[[prune]]\nmethod = 'none'")));
        assert!(retrains(&stop.replace('2', "1")));
        fs::write(&rows, fs::read_to_string(&rows).unwrap().replace("5.1,", "5.2,")).unwrap();
        assert!(retrains(stop));
    }
}
