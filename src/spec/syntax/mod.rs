//! A spec as it is written: its TOML, its keys and their shapes, and `--set` overrides.

pub(super) mod document;
pub(super) mod keys;
pub(super) mod section;
pub(super) mod setting;
pub(super) mod shape;
pub(super) mod words;
