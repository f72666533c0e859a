//! The two doors that open inside `cargo build`: [`build`], and the library's half of the macro.

use std::collections::BTreeMap;
use std::env;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use toml::de::DeTable;

use crate::codegen;
use crate::frontend::cache::Cache;
use crate::frontend::load::{self, Origin, Product};
use crate::job::Purpose;
use crate::model::Model;
use crate::plan::EmitOptions;
use crate::support::error::{Diagnostic, Error, Result};
use crate::support::{atomic, threads};
use crate::train::fit::Progress;

/// What `include_tree!` needs.
pub struct Expansion {
    /// The item `mod NAME { … }`.
    pub source: String,
    /// What was doubtful in the spec or the data.
    pub warnings: Vec<Diagnostic>,
    /// Every file that the source depends on.
    pub files: Vec<PathBuf>,
    name: String,
}

struct Module {
    name: String,
    source: String,
}

impl Product for Module {
    fn from_model(model: Model) -> Result<Self> {
        Ok(Self { source: codegen::module(&model)?, name: model.emit.name })
    }

    fn to_text(&self) -> Option<String> {
        Some(format!("{}\n{}", self.name, self.source))
    }

    fn from_text(text: &str) -> Option<Self> {
        let (name, source) = text.split_once('\n')?;
        Some(Self { name: name.to_owned(), source: source.to_owned() })
    }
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
    let expansion = expand(path.as_ref())?;
    let file = claim(Path::new(&out).join(format!("{}.rs", expansion.name)), &expansion.files[0])?;
    for file in &expansion.files {
        // A line break would end the instruction, and let the rest of the name pass for another.
        let name = file.to_string_lossy();
        println!("cargo::rerun-if-changed={}", name.lines().next().unwrap_or_default());
    }
    for warning in expansion.warnings.iter().map(Diagnostic::to_string) {
        for line in warning.strip_prefix("warning: ").unwrap_or(&warning).lines() {
            println!("cargo::warning={line}");
        }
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
pub fn expand(path: &Path) -> Result<Expansion, Error> {
    let path = in_crate(path);
    threads::scoped(None, || {
        let origin = Origin::read(&path, &[])?;
        let (Module { name, source }, warnings) =
            origin.make(Purpose::Emit, Cache::for_builds(), &Progress::default())?;
        Ok(Expansion { source, warnings, files: origin.files(), name })
    })
}

/// The name that the module would have had, as far as a file with mistakes tells.
pub fn intended_name(path: &Path) -> String {
    let in_toml = |text: &str| {
        let (spec, _mistakes) = DeTable::parse_recoverable(text);
        let name = spec.get_ref().get("emit")?.get_ref().get("name")?;
        name.get_ref().as_str().map(str::to_owned)
    };
    let given = load::read_spec(&in_crate(path)).ok().and_then(|text| in_toml(&text));
    given.filter(|name| EmitOptions::check_identifier(name).is_ok()).unwrap_or_else(|| {
        let file = path.file_name().unwrap_or_default().to_string_lossy();
        EmitOptions::named(file.split('.').next().unwrap_or_default()).name
    })
}

fn in_crate(path: &Path) -> PathBuf {
    let root = env::var_os("CARGO_MANIFEST_DIR").map(PathBuf::from);
    root.or_else(|| env::current_dir().ok()).unwrap_or_default().join(path)
}
