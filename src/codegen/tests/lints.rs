//! The generated code is silent under every tool that a user's build runs.

use std::fs;

use super::compiled::{modules, silently};
use super::shapes;
use crate::model::samples;

const ROOT: &str =
    "//! Models.\n#![no_std]\n#![forbid(unsafe_code, unused)]\n#![deny(warnings, missing_docs)]\n";

#[test]
fn rustc_clippy_rustdoc_and_rustfmt_have_nothing_to_say() {
    let mut models: Vec<_> = (0..10).map(samples::random).collect();
    models.extend([shapes::awkward(), shapes::one_leaf(), shapes::no_columns(), shapes::stumps(3)]);
    models.extend((4..8).map(samples::random_extended).chain((0..6).map(samples::random_firmware)));
    models.iter_mut().step_by(3).for_each(|model| model.emit.contributions = true);
    let (folder, declarations) = modules(&models);
    let folder = folder.path();
    // Blank lines keep rustfmt from sorting the declarations.
    let declarations: Vec<_> = declarations.lines().collect();
    fs::write(folder.join("lib.rs"), format!("{ROOT}\n{}\n", declarations.join("\n\n"))).unwrap();

    // A program that calls nothing has no dead code either.
    let private = declarations.concat().replace("pub ", "");
    fs::write(folder.join("private.rs"), format!("{ROOT}{private}")).unwrap();
    silently("rustc", folder, "private.rs --edition 2024 --crate-type lib --emit metadata");

    for edition in [2021, 2024] {
        let library = format!("lib.rs --edition {edition} --crate-type lib --emit metadata");
        silently(
            "clippy-driver",
            folder,
            &format!("{library} -D clippy::pedantic -D rust-2018-idioms"),
        );
    }
    silently("rustfmt", folder, "--check --edition 2024 lib.rs");
    silently("rustdoc", folder, "--edition 2024 lib.rs");
    // The awkward model's texts hold a doc test that panics.
    silently("rustdoc", folder, "--edition 2024 --test lib.rs");
}
