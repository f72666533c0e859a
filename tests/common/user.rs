//! Cargo, run on crates that use treespec as a user's would.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::repository;

/// A folder under the target folder, emptied.
pub fn scratch(name: &str) -> PathBuf {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    if folder.exists() {
        fs::remove_dir_all(&folder).unwrap();
    }
    fs::create_dir_all(&folder).unwrap();
    folder
}

/// Gives a workspace the versions that this one is tested with.
pub fn pin_versions(workspace: &Path) {
    fs::copy(repository("Cargo.lock"), workspace.join("Cargo.lock")).unwrap();
}

/// A manifest's dependency on the library.
pub fn library() -> String {
    format!("treespec = {{ path = {:?}, default-features = false }}", repository(""))
}

/// A manifest's dependency on the macro.
pub fn macros() -> String {
    format!("treespec-macros = {{ path = {:?} }}", repository("macros"))
}

/// The target folder that all such crates share, so that treespec is built for them once.
pub fn target() -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join("users")
}

/// Cargo, set to run in `folder`.
pub fn cargo(folder: &Path, args: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO"));
    command.args(args).current_dir(folder).env("CARGO_TARGET_DIR", target());
    // Without debug information, build scripts, macros and programs share their dependencies.
    command.env("CARGO_PROFILE_DEV_DEBUG", "false").env("CARGO_TERM_COLOR", "never");
    command.env_remove("TREESPEC_CACHE");
    command
}
