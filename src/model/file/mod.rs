//! The `*.tree.json` file, which docs/model-file.md describes. Every version that was ever written
//! must stay readable: tests/spec/models holds samples of each.

mod layout;
pub(super) mod number;
mod stored;

use std::fs::File;
use std::io::Read;
use std::path::Path;

use serde::Deserialize;
use serde_json::error::Category;
use xxhash_rust::xxh3::xxh3_64;

use super::Model;
use crate::support::error::{Diagnostic, Place, Result, Source};
use stored::Stored;

pub(crate) const MAX_BYTES: usize = 4_000 << 20;
const FORMAT: &str = "treespec model";
const VERSION: u64 = 2;
/// The last key. It covers all of the text before it.
const CHECKSUM_KEY: &str = ",\n  \"checksum\": ";
const REMEDY: &str = "restore the file, or write it again with `treespec train SPEC -o FILE`";

/// Whether a regular file opens with a brace, as no spec does. A pipe can be read but once.
pub(crate) fn is_at(path: &Path) -> bool {
    let mut first = [0];
    path.is_file()
        && File::open(path).and_then(|mut file| file.read_exact(&mut first)).is_ok()
        && first == *b"{"
}

pub(crate) fn to_json(model: &Model) -> String {
    let mut text = unsealed(model, VERSION);
    text += &format!("{CHECKSUM_KEY}\"{}\"\n}}\n", checksum(&text));
    text
}

/// The text up to the checksum.
fn unsealed(model: &Model, version: u64) -> String {
    let mut text = layout::to_string(&Stored::of(model, version));
    text.truncate(text.len() - "\n}".len());
    text
}

fn checksum(text: &str) -> String {
    format!("{:016x}", xxh3_64(text.as_bytes()))
}

/// Messages call the file `name`.
pub(crate) fn from_json(name: &str, text: &str) -> Result<Model> {
    Source::check_size(name, "model file", text.len(), MAX_BYTES)?;
    let text = text.trim_start_matches('\u{feff}');
    let place = |line| Place::File(name.into(), line);
    let stored: Stored = serde_json::from_str(text).map_err(|error| match other_format(text) {
        Some(mistake) => mistake.at(place(None)),
        None => unreadable(text, &error).at(place(Some(error.line()))),
    })?;
    Ok(open(stored, text).map_err(|mistake| mistake.at(place(None)))?)
}

fn open(mut stored: Stored, text: &str) -> Result<Model, Diagnostic> {
    check_version(Some(&stored.format), Some(stored.version))?;
    let (sealed, version) = (stored.checksum.take(), stored.version);
    let model = stored.into_model().map_err(|cause| damaged(&cause))?;
    // A formatter or Git's line ends change the text but not the model, and are no edit.
    let matches = |sum: &str| {
        text.rsplit_once(CHECKSUM_KEY).is_some_and(|(before, _)| checksum(before) == sum)
            || checksum(&unsealed(&model, version)) == sum
    };
    if sealed.is_some_and(|sum| !matches(&sum)) {
        let mistake = Diagnostic::error("the model file was edited after training")
            .help(REMEDY)
            .help("to keep the edit, remove the `checksum` key; the recorded metrics may then be wrong");
        return Err(mistake);
    }
    Ok(model)
}

fn check_version(format: Option<&str>, version: Option<u64>) -> Result<(), Diagnostic> {
    let mistake = match (format, version) {
        (Some(FORMAT), Some(1..=VERSION)) => return Ok(()),
        (Some(FORMAT), Some(newer)) if newer > VERSION => Diagnostic::error(format!(
            "the model file has format version {newer}, which is newer than this treespec"
        ))
        .help(format!("upgrade treespec: this one reads up to version {VERSION}")),
        (Some(FORMAT), _) => damaged("it has no known `version`"),
        _ => Diagnostic::error("this is not a treespec model file")
            .help("`treespec train SPEC -o NAME.tree.json` writes one")
            .help("XGBoost's and LightGBM's `save_model` and ONNX files can be used as they are"),
    };
    Err(mistake)
}

/// Says so if the text is JSON, but not of a model in a known version.
fn other_format(text: &str) -> Option<Diagnostic> {
    /// What every version has.
    #[derive(Deserialize)]
    struct Header {
        format: Option<String>,
        version: Option<u64>,
    }
    let header: Header = serde_json::from_str(text).ok()?;
    check_version(header.format.as_deref(), header.version).err()
}

fn unreadable(text: &str, error: &serde_json::Error) -> Diagnostic {
    let line = text.lines().nth(error.line().saturating_sub(1)).unwrap_or_default();
    match error.classify() {
        Category::Eof if text.trim().is_empty() => damaged("it is empty"),
        Category::Eof => damaged("it is cut short"),
        _ if line.starts_with("<<<<<<<") => damaged("it has a merge conflict"),
        _ if line.starts_with("version https://git-lfs") => {
            Diagnostic::error("the model file is only a Git LFS pointer").help("run `git lfs pull`")
        }
        _ => damaged(&error.to_string()),
    }
}

fn damaged(cause: &str) -> Diagnostic {
    Diagnostic::error(format!("the model file is damaged: {cause}")).help(REMEDY)
}
