//! The two ways in from `cargo build`: [`build`], and the library's half of the macro.

mod advice;

use std::collections::BTreeMap;
use std::env;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use toml::de::DeTable;

use super::cache::{Cache, Entry};
use super::load::{self, Origin, Outcome};
use crate::codegen;
use crate::job::Purpose;
use crate::plan::EmitOptions;
use crate::support::error::{Diagnostic, Error, Result};
use crate::support::{atomic, threads};
use crate::train::fit::Progress;

/// What `include_tree!` needs.
pub struct Expansion {
    /// The item `mod NAME { … }`.
    pub source: String,
    /// Every file that the source depends on.
    pub files: Vec<PathBuf>,
    name: String,
}

/// From a build script, trains a spec or reads a model file, and writes `$OUT_DIR/NAME.rs`.
///
/// The path is relative to the crate's `Cargo.toml`. `NAME` is `[emit] name`, or else the file's
/// name up to its first dot. Cargo is told to run the script again when the spec or its data
/// changes, and is handed any warnings.
///
/// ```no_run
/// // build.rs
/// fn main() -> Result<(), treespec::Error> {
///     treespec::build("specs/penguins.toml")
/// }
/// ```
///
/// In the crate, `include!(concat!(env!("OUT_DIR"), "/penguins.rs"));` then declares
/// `pub mod penguins`. Call this once for each model.
///
/// # Errors
/// For mistakes in the spec or the data, for `[require]` checks that fail, and outside a build
/// script. Returned from `main`, the error shows the line at fault.
pub fn build(path: impl AsRef<Path>) -> Result<(), Error> {
    let out = env::var_os("OUT_DIR").ok_or_else(|| {
        Diagnostic::error("`treespec::build` needs the `OUT_DIR` that Cargo gives a build script")
            .help("elsewhere, use `Spec::train` and `Model::to_rust`")
    })?;
    let (path, out) = (path.as_ref(), Path::new(&out));
    let warn = |warning: &Diagnostic| {
        let text = warning.to_string();
        for line in text.strip_prefix("warning: ").unwrap_or(&text).lines() {
            println!("cargo::warning={line}");
        }
    };
    let jobs = env::var("NUM_JOBS").ok().and_then(|jobs| jobs.parse().ok());
    let expansion = threads::scoped(jobs, || module(path, Some(out), &warn))?;
    let file = claim(out.join(format!("{}.rs", expansion.name)), &expansion.files[0])?;
    for file in &expansion.files {
        // A line break would end the instruction, and let the rest of the name pass for another.
        let name = file.to_string_lossy();
        println!("cargo::rerun-if-changed={}", name.lines().next().unwrap_or_default());
    }
    atomic::write(&file, |out| out.write_all(expansion.source.as_bytes()))
}

/// Refuses to let two specs of one build script write the same file.
fn claim(file: PathBuf, spec: &Path) -> Result<PathBuf, Diagnostic> {
    static CLAIMS: Mutex<BTreeMap<PathBuf, PathBuf>> = Mutex::new(BTreeMap::new());
    let mut claims = CLAIMS.lock().unwrap_or_else(PoisonError::into_inner);
    let first = claims.entry(file.clone()).or_insert_with(|| spec.to_owned());
    if first == spec {
        return Ok(file);
    }
    let message = format!("`{}` and `{}` name the same module", first.display(), spec.display());
    Err(Diagnostic::error(message).help("set `[emit] name` in one of them"))
}

/// The module for a spec or a model file, whose path is relative to the crate being built.
pub fn expand(path: &Path, warn: &(dyn Fn(&Diagnostic) + Sync)) -> Result<Expansion, Error> {
    threads::scoped(None, || module(path, target_folder().as_deref(), warn))
}

/// A folder of the running build. Cargo tells rustc and rustdoc where dependencies are built. An
/// editor expands macros without either, and uses the folder that treespec was built in.
fn target_folder() -> Option<PathBuf> {
    let dependencies =
        env::args_os().find_map(|flag| Some(flag.to_str()?.strip_prefix("dependency=")?.into()));
    dependencies.or_else(|| Some(env!("OUT_DIR").into())).filter(|it: &PathBuf| it.is_dir())
}

/// The source is cached as well as the model, and so are failed checks, since an editor expands a
/// macro again and again.
fn module(
    path: &Path,
    target_folder: Option<&Path>,
    warn: &(dyn Fn(&Diagnostic) + Sync),
) -> Result<Expansion> {
    let root = crate_root();
    let path = root.join(path);
    let origin = Origin::read(&path, &[])?;
    let cache = Cache::for_builds(target_folder);
    let slot = cache.as_ref().and_then(|cache| Some((cache, origin.key()?)));
    let entry = match slot.and_then(|(cache, key)| cache.get(key)) {
        Some(entry) => entry,
        None => {
            let entry = advice::warn_if_slow(warn, || generate(&origin, cache.as_ref()))?;
            // If a file changed meanwhile, the source may come from either version of it.
            if let Some((cache, key)) = slot.filter(|(_, before)| origin.key() == Some(*before)) {
                cache.put(key, &entry);
            }
            entry
        }
    };
    load::enforce(&entry.failures, &entry.warnings)?;
    let files = origin.files();
    entry.warnings.iter().chain(&advice::outside_the_package(&root, &files)).for_each(warn);
    let (name, source) = entry.text.split_once('\n').unwrap_or_default();
    Ok(Expansion { source: source.to_owned(), files, name: name.to_owned() })
}

/// The entry's text is the module's name, and on the following lines its source.
fn generate(origin: &Origin, cache: Option<&Cache>) -> Result<Entry> {
    let Outcome { model, warnings, failures } =
        origin.load(Purpose::Emit, cache, &Progress::default())?;
    let source = if failures.is_empty() { codegen::module(&model)? } else { String::new() };
    Ok(Entry { warnings, failures, text: format!("{}\n{source}", model.emit.name) })
}

/// The name that the module would have had, as far as a file with mistakes tells.
pub fn intended_name(path: &Path) -> String {
    let in_toml = |text: &str| {
        let (spec, _mistakes) = DeTable::parse_recoverable(text);
        let name = spec.get_ref().get("emit")?.get_ref().get("name")?;
        name.get_ref().as_str().map(str::to_owned)
    };
    let given = load::read_spec(&crate_root().join(path)).ok().and_then(|text| in_toml(&text));
    given.filter(|name| EmitOptions::check_identifier(name).is_ok()).unwrap_or_else(|| {
        let file = path.file_name().unwrap_or_default().to_string_lossy();
        EmitOptions::named(file.split('.').next().unwrap_or_default()).name
    })
}

fn crate_root() -> PathBuf {
    let root = env::var_os("CARGO_MANIFEST_DIR").map(PathBuf::from);
    root.or_else(|| env::current_dir().ok()).unwrap_or_default()
}
