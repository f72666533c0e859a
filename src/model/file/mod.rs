//! The `*.tree.json` file.

use super::Model;
use crate::error::Result;

pub(crate) fn to_json(_model: &Model) -> String {
    todo!()
}

pub(crate) fn from_json(_name: &str, _text: &str) -> Result<Model> {
    todo!()
}
