//! Opens an input as the kind of source that its first bytes show it to be.

use std::fs::File;
use std::io::{self, Cursor, Read};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use super::block::RowSource;
use super::csv::CsvSource;
use super::memory::{Table, TableSource};
use crate::data::Format;
use crate::support::error::{Diagnostic, Place};

const STDIN_PATH: &str = "-";

/// Where rows come from.
#[derive(Clone, Debug)]
pub(crate) enum Input {
    File {
        path: PathBuf,
        /// Where it was named.
        place: Place,
    },
    /// The standard input. Unless it `is_streamed`, it is kept in memory to be read again.
    Stdin {
        is_streamed: bool,
    },
    Table(Arc<Table>),
}

/// What is known in advance of how a file is written.
#[derive(Clone, Debug, Default)]
pub(in crate::data) struct FileDialect {
    /// What the user says of this very file.
    pub given: Format,
    /// For new rows, how the training file was written. The file's own contents go first.
    pub remembered: Option<Format>,
}

/// An input whose header has been read.
pub(super) struct OpenedInput {
    pub source: Box<dyn RowSource>,
    pub names: Vec<String>,
    /// Of a text file.
    pub delimiter: Option<char>,
    pub header_line: Option<usize>,
}

pub(super) type Bytes = Box<dyn Read + Send>;

impl Input {
    /// A file named on the command line or by a caller; `-` is the standard input.
    pub fn file(path: &Path) -> Self {
        Self::named(path, Path::new(""), Place::Nowhere)
    }

    /// The same for rows that are read only once.
    #[cfg(feature = "cli")]
    pub fn streamed(path: &Path) -> Self {
        match Self::file(path) {
            Self::Stdin { .. } => Self::Stdin { is_streamed: true },
            file => file,
        }
    }

    /// A file that a spec in the folder `base` names.
    pub fn named(path: &Path, base: &Path, place: Place) -> Self {
        if path == Path::new(STDIN_PATH) {
            return Self::Stdin { is_streamed: false };
        }
        Self::File { path: base.join(path), place }
    }

    /// None for columns in memory.
    pub fn path(&self) -> Option<PathBuf> {
        match self {
            Self::File { path, .. } => Some(path.clone()),
            Self::Stdin { .. } => Some(STDIN_PATH.into()),
            Self::Table(_) => None,
        }
    }

    /// The input as messages name it.
    pub(in crate::data) fn name(&self) -> Option<Arc<str>> {
        match self {
            Self::Stdin { .. } => Some("<stdin>".into()),
            _ => Some(self.path()?.to_string_lossy().into()),
        }
    }

    /// Where the user named it.
    pub(in crate::data) fn place(&self) -> Place {
        if let Self::File { place, .. } = self { place.clone() } else { Place::Nowhere }
    }

    /// `expected` are names that the header should have.
    pub(super) fn open(
        &self,
        dialect: &FileDialect,
        expected: &[&str],
    ) -> Result<OpenedInput, Diagnostic> {
        let name = self.name().unwrap_or_default();
        let failed = |cause| unreadable(&name, &cause).at(self.place());
        let (mut bytes, file): (Bytes, _) = match self {
            Self::Table(table) => {
                refuse_text_keys(dialect, "columns in memory")?;
                return TableSource::open(table).map(OpenedInput::typed);
            }
            Self::Stdin { is_streamed: true } => (Box::new(io::stdin()), None),
            Self::Stdin { .. } => (Box::new(kept_stdin().map_err(failed)?), None),
            Self::File { path, .. } => {
                let file = Arc::new(File::open(path).map_err(failed)?);
                let size = file.metadata().ok().filter(|it| it.is_file()).map(|it| it.len());
                (Box::new(Arc::clone(&file)), size.map(|size| (file, size)))
            }
        };
        let mut start = Vec::new();
        bytes.by_ref().take(64).read_to_end(&mut start).map_err(failed)?;
        let bytes: Bytes = Box::new(Cursor::new(start.clone()).chain(bytes));
        match start[..] {
            // A page header follows the magic number, which tells it from a column named `PAR1`.
            [b'P', b'A', b'R', b'1', 0x15, ..] => {
                refuse_text_keys(dialect, "a Parquet file")?;
                open_parquet(&name, bytes, file.map(|(file, _)| file))
            }
            [0x1f, 0x8b, ..] => {
                CsvSource::open(&name, gunzip(&name, bytes)?, None, dialect, expected)
            }
            _ => CsvSource::open(&name, bytes, file.map(|(_, size)| size), dialect, expected),
        }
    }
}

impl OpenedInput {
    fn typed((source, names): (impl RowSource + 'static, Vec<String>)) -> Self {
        Self { source: Box::new(source), names, delimiter: None, header_line: None }
    }
}

fn kept_stdin() -> io::Result<&'static [u8]> {
    static KEPT: OnceLock<io::Result<Vec<u8>>> = OnceLock::new();
    let kept = KEPT.get_or_init(|| {
        let mut bytes = Vec::new();
        io::stdin().read_to_end(&mut bytes).map(|_| bytes)
    });
    kept.as_deref().map_err(|cause| io::Error::other(cause.to_string()))
}

/// `decimal` is not among these, since it applies to numbers in a column of text.
fn refuse_text_keys(dialect: &FileDialect, what: &str) -> Result<(), Diagnostic> {
    let key = match dialect.given {
        Format { header: Some(_), .. } => "header",
        Format { delimiter: Some(_), .. } => "delimiter",
        Format { encoding: Some(_), .. } => "encoding",
        _ => return Ok(()),
    };
    Err(Diagnostic::error(format!("`{key}` is for CSV files, not for {what}")).help("remove it"))
}

#[cfg(feature = "parquet")]
fn open_parquet(
    name: &Arc<str>,
    bytes: Bytes,
    file: Option<Arc<File>>,
) -> Result<OpenedInput, Diagnostic> {
    super::parquet::ParquetSource::open(name, bytes, file).map(OpenedInput::typed)
}

#[cfg(not(feature = "parquet"))]
fn open_parquet(
    name: &Arc<str>,
    _: Bytes,
    _: Option<Arc<File>>,
) -> Result<OpenedInput, Diagnostic> {
    Err(switched_off(name, "a Parquet file", "parquet"))
}

#[cfg(feature = "gzip")]
fn gunzip(_: &Arc<str>, bytes: Bytes) -> Result<Bytes, Diagnostic> {
    Ok(Box::new(flate2::read::MultiGzDecoder::new(bytes)))
}

#[cfg(not(feature = "gzip"))]
fn gunzip(name: &Arc<str>, _: Bytes) -> Result<Bytes, Diagnostic> {
    Err(switched_off(name, "compressed with gzip", "gzip"))
}

#[cfg(not(all(feature = "parquet", feature = "gzip")))]
fn switched_off(name: &Arc<str>, what: &str, feature: &str) -> Diagnostic {
    Diagnostic::error(format!("`{name}` is {what}, which needs the cargo feature `{feature}`"))
        .help(format!(
            "add `features = [\"{feature}\"]` to `treespec-macros` or `treespec` in Cargo.toml"
        ))
}

pub(super) fn unreadable(name: &str, cause: &dyn std::fmt::Display) -> Diagnostic {
    if !name.contains(char::is_control) {
        return Diagnostic::error(format!("cannot read `{name}`: {cause}"));
    }
    Diagnostic::error(format!("cannot read `{}`: {cause}", name.escape_debug())).help(
        "between double quotes, a backslash starts an escape such as `\\t`: \
         write the path with `/`, or put it in single quotes",
    )
}
