//! The keys of `[import]`.

use super::{LABELS, key};
use crate::spec::syntax::shape::Key;
use crate::spec::syntax::shape::Shape::Text;

pub(super) const IMPORT: &[Key] = &[
    key("path", Text, "The XGBoost, LightGBM or ONNX file, relative to the spec.").required(),
    key("classes", LABELS, "A name for each class, in order. Default: the file's, or 0, 1, …"),
    key("features", LABELS, "A name for each input, in order. Default: the file's, or f0, f1, …"),
];
