//! The keys of `[budget]`.

use super::{at_least, key};
use crate::spec::syntax::shape::Key;

pub(super) const BUDGET: &[Key] = &[
    key("nodes", at_least(0), "The most splits and leaves, in all the trees together."),
    key("comparisons", at_least(0), "The most tests that one prediction may make."),
    key("flash", at_least(0), "The most bytes that the generated `predict` takes on a Cortex-M0."),
];
