//! Specs and model files, as users write, save and damage them.

#[path = "../common/mod.rs"]
pub mod common;

macro_rules! snapshot {
    ($text:expr) => {{
        let text = $text;
        insta::assert_snapshot!(text)
    }};
}

mod diagnostics;
mod imports;
mod keys;
mod limits;
mod model_file;
mod properties;
mod saved;
