//! The one way from a path to a model, which the macro, build scripts and the command line all
//! take. Printing warnings and tracking files are left to each of them.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::frontend::cache::{Cache, Entry, Key};
use crate::job::{Purpose, train};
use crate::model::{Model, file};
use crate::spec::{self, Spec};
use crate::support::error::{Diagnostic, Error, Place, Result, Source};
use crate::train::fit::Progress;

/// A spec or a model file, read but not yet trained.
pub(crate) struct Origin<'a> {
    path: &'a Path,
    text: Arc<str>,
    overrides: &'a [String],
    /// None for a model file.
    pub spec: Option<Spec>,
}

/// What is wanted of a model, in a form that the cache can keep.
pub(crate) trait Product: Sized {
    fn from_model(model: Model) -> Result<Self>;
    /// None if storing it would not save time.
    fn to_text(&self) -> Option<String>;
    fn from_text(text: &str) -> Option<Self>;
}

impl<'a> Origin<'a> {
    pub fn read(path: &'a Path, overrides: &'a [String]) -> Result<Self> {
        // No TOML opens with a brace.
        let is_model =
            path.extension().is_some_and(|end| end == "json") || opens_with_a_brace(path);
        let text = if is_model { read_model(path)? } else { read_spec(path)? };
        let is_model = is_model || text.starts_with('{');
        if is_model && !overrides.is_empty() {
            let error = Diagnostic::error("`--set` changes a spec, and this is a trained model");
            let place = Place::File(path.to_string_lossy().into(), None);
            return Err(error.at(place).help("name its spec instead").into());
        }
        let spec = if is_model { None } else { Some(parse(&text, path, overrides)?) };
        Ok(Self { path, text, overrides, spec })
    }

    /// Every file that the model depends on, the spec or model file first.
    pub fn files(&self) -> Vec<PathBuf> {
        let data = self.spec.iter().flat_map(Spec::data_files);
        std::iter::once(self.path.to_owned()).chain(data).collect()
    }

    /// Trains or reads the model, unless the cache has what came of that. Failed checks are cached
    /// too, since an editor expands a macro again and again.
    pub fn make<T: Product>(
        &self,
        purpose: Purpose,
        cache: Option<Cache>,
        progress: &Progress,
    ) -> Result<(T, Vec<Diagnostic>)> {
        let settings = (std::any::type_name::<T>(), purpose, self.path, self.overrides);
        let key = || Key::of(&settings, &self.text, &self.files()[1..]);
        let slot = cache.and_then(|cache| Some((cache, key()?)));
        if let Some(entry) = slot.as_ref().and_then(|(cache, key)| cache.get(*key)) {
            enforce(&entry.failures, &entry.warnings)?;
            if let Some(product) = T::from_text(&entry.text) {
                return Ok((product, entry.warnings));
            }
        }

        let (model, warnings, failures) = match &self.spec {
            Some(spec) => {
                let job = spec.check()?;
                let trained = train(&job, purpose, progress)?;
                (trained.model, job.warnings, trained.failures)
            }
            None => (file::from_json(&self.path.to_string_lossy(), &self.text)?, vec![], vec![]),
        };
        let product = match enforce(&failures, &warnings) {
            Ok(()) => Ok(T::from_model(model)?),
            Err(failed) => Err(failed),
        };
        // If a file changed meanwhile, the model may come from either version of it.
        if let Some((cache, key)) = slot.filter(|(_, before)| key() == Some(*before))
            && let Some(text) = product.as_ref().map_or(Some(String::new()), T::to_text)
        {
            cache.put(key, &Entry { warnings: warnings.clone(), failures, text });
        }
        Ok((product?, warnings))
    }
}

impl Product for Model {
    fn from_model(model: Model) -> Result<Self> {
        Ok(model)
    }

    fn to_text(&self) -> Option<String> {
        const MOST_OUTPUTS: usize = 500_000;
        let outputs: usize = self.predictor.trees().map(|tree| tree.outputs().len()).sum();
        (outputs <= MOST_OUTPUTS).then(|| file::to_json(self))
    }

    fn from_text(text: &str) -> Option<Self> {
        file::from_json("cache", text).ok()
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

/// Looks only into a regular file, since a pipe can be read but once.
fn opens_with_a_brace(path: &Path) -> bool {
    let mut first = [0];
    path.is_file()
        && File::open(path).and_then(|mut file| file.read_exact(&mut first)).is_ok()
        && first == *b"{"
}
