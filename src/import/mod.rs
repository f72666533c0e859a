//! Models that XGBoost, LightGBM and ONNX saved become ordinary models, with the same answers.
//!
//! Each format's reader fills in a [`Draft`], and builds its trees with a [`trees::Builder`].
//! Whatever a reader does not know to be reproducible, it refuses by name.

mod codes;
mod draft;
mod format;
mod lightgbm;
#[cfg(feature = "onnx")]
mod onnx;
mod refusal;
#[cfg(test)]
pub(crate) mod tests;
mod trees;
mod xgboost;

use std::path::Path;

use draft::Draft;
pub(crate) use format::ModelFormat;
use refusal::Refusal;

use crate::model::Model;
use crate::plan::{EmitOptions, ImportOptions, ImportPlan};
use crate::support::error::{Diagnostic, Place, Result, read_bytes};

const MAX_BYTES: usize = 1 << 30;

pub(crate) struct Imported {
    pub model: Model,
    pub warnings: Vec<Diagnostic>,
}

/// Imports the file that a spec's `[import]` names.
pub(crate) fn open_planned(ImportPlan { path, options }: &ImportPlan) -> Result<Imported> {
    let bytes = read_bytes(&path.value, "model file", MAX_BYTES)?;
    let format = ModelFormat::of(&path.value, &bytes).ok_or_else(|| {
        Diagnostic::error("this is not an XGBoost, LightGBM or ONNX model")
            .at(path.place.clone())
            .help("save one with `save_model`, or with `skl2onnx.to_onnx`")
            .help("a treespec model file needs no spec: give its path in place of the spec's")
    })?;
    import(&path.value, format, &bytes, options)
}

/// Imports a file that was given in place of a spec.
pub(crate) fn open(path: &Path, format: ModelFormat) -> Result<Imported> {
    import(path, format, &read_bytes(path, "model file", MAX_BYTES)?, &ImportOptions::default())
}

/// Imports the contents of a file. Messages call it `path`, and the module is named after it.
pub(crate) fn import(
    path: &Path,
    format: ModelFormat,
    bytes: &[u8],
    options: &ImportOptions,
) -> Result<Imported> {
    let place = Place::File(path.to_string_lossy().into(), None);
    let refuse = |refusal: Refusal| refusal.diagnostic(format).at(place.clone());
    let mut draft = read(format, bytes).map_err(refuse)?;
    draft.rename(options)?;
    let warnings = draft.warnings.drain(..).map(|warning| warning.at(place.clone())).collect();
    let file_name = path.file_name().unwrap_or_default().to_string_lossy();
    let emit = EmitOptions::named(file_name.split('.').next().unwrap_or_default());
    Ok(Imported { model: draft.into_model(options, emit).map_err(refuse)?, warnings })
}

fn read(format: ModelFormat, bytes: &[u8]) -> Result<Draft, Refusal> {
    match format {
        ModelFormat::XgboostJson => xgboost::from_json(bytes),
        ModelFormat::XgboostUbjson => xgboost::from_ubjson(bytes),
        ModelFormat::Lightgbm => lightgbm::read(bytes),
        #[cfg(feature = "onnx")]
        ModelFormat::Onnx => onnx::read(bytes),
        #[cfg(not(feature = "onnx"))]
        ModelFormat::Onnx => Err(Refusal::unsupported(
            "this is an ONNX model, and treespec was built without its `onnx` feature",
            "add `features = [\"onnx\"]` to the dependency on `treespec` or `treespec-macros`",
        )),
        ModelFormat::Unreadable { what, remedy } => {
            Err(Refusal::unsupported(format!("this is {what}, which treespec cannot read"), remedy))
        }
    }
}
