//! What Rust adds to the identifiers of columns and labels.

use crate::codegen::ir::{EnumNames, Names, Reserved};
use crate::model::Model;
use crate::plan::EmitOptions;
use crate::support::error::Result;

/// The module's own types and the prelude's, which a column's enum must not shadow.
const TAKEN_TYPES: &str = "AsMut AsRef AsyncFn AsyncFnMut AsyncFnOnce Blend Box Class Clone \
    Condition Copy Credits Debug Default Derived DerivedIntegers DoubleEndedIterator Drop Eq Err ExactSizeIterator Extend \
    Features Fn FnMut FnOnce From FromIterator Future Hash Into IntoFuture IntoIterator Iterator \
    LabelSet None Numbers Ok Option Ord Ordered PartialEq PartialOrd Result Rule Send Sized Some String Sync ToOwned \
    ToString TryFrom TryInto Unpin Values Vec";
/// An enum's constants, which a variant would hide.
const TAKEN_VARIANTS: &str = "ALL LABELS";

pub(crate) fn of(model: &Model) -> Result<Names> {
    let is_keyword = |name: &str| EmitOptions::check_identifier(name).is_err();
    let reserved = Reserved { is_keyword, types: TAKEN_TYPES, variants: TAKEN_VARIANTS };
    Names::new(&model.schema, &model.emit.rename, reserved)
}

impl EnumNames {
    /// A variant as Rust names it from outside its enum.
    pub(super) fn path(&self, index: usize) -> String {
        format!("{}::{}", self.name, self.variants[index])
    }
}
