//! Warnings about how a crate is set up, rather than about its spec or its data.

use std::path::{Component, Path, PathBuf};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;
use std::{fs, thread};

use toml::de::DeTable;

use crate::support::error::{Diagnostic, Place};

const PATIENCE: Duration = Duration::from_secs(1);

/// The manifest's lines that make training fast. docs/shipping.md shows the same.
const OPTIMISING_PROFILE: &str = "\
[profile.dev.build-override]
opt-level = 1

[profile.release.build-override]
opt-level = 1";

/// Runs `job`. If treespec was built without optimisation, `warn` hears the cure after a second,
/// while the user is still waiting.
pub(super) fn warn_if_slow<T>(warn: &(dyn Fn(&Diagnostic) + Sync), job: impl FnOnce() -> T) -> T {
    if cfg!(optimised) {
        return job();
    }
    thread::scope(|scope| {
        let (_dropped_when_done, done) = mpsc::channel::<()>();
        scope.spawn(move || {
            if done.recv_timeout(PATIENCE) == Err(RecvTimeoutError::Timeout) {
                let cause = "training is slow, because Cargo built treespec without optimisation";
                let cure =
                    format!("add this to the workspace's Cargo.toml:\n\n{OPTIMISING_PROFILE}");
                warn(&Diagnostic::warning(cause).help(cure));
            }
        });
        job()
    })
}

/// Names the first of `files` that `cargo package` would leave out of the crate at `root`.
pub(super) fn outside_the_package(root: &Path, files: &[PathBuf]) -> Option<Diagnostic> {
    let folder = without_parents(root);
    let file = files.iter().find(|file| !without_parents(file).starts_with(&folder))?;
    let warning = Diagnostic::warning(
        "this file is outside the crate, so the packaged crate will lack it and fail to build",
    );
    is_publishable(root).then(|| {
        warning
            .at(Place::File(file.to_string_lossy().into(), None))
            .help("move it into the crate")
            .help("or commit the model, from `treespec train SPEC -o NAME.tree.json`")
            .help("or commit the code, from `treespec compile SPEC -o src/NAME.rs`")
            .help("a crate that is never packaged can say so, with `publish = false`")
    })
}

/// Resolves `..` but not links, since a package holds a copy of whatever a link points to.
fn without_parents(path: &Path) -> PathBuf {
    let mut resolved = PathBuf::new();
    for component in path.components() {
        if component != Component::ParentDir || !resolved.pop() {
            resolved.push(component);
        }
    }
    resolved
}

fn is_publishable(root: &Path) -> bool {
    let publish = || {
        let text = fs::read_to_string(root.join("Cargo.toml")).ok()?;
        let manifest = DeTable::parse(&text).ok()?;
        manifest.get_ref().get("package")?.get_ref().get("publish")?.get_ref().as_bool()
    };
    publish().unwrap_or(true)
}

#[cfg(test)]
mod tests {
    use std::sync::Mutex;

    use super::*;

    #[test]
    fn the_manual_shows_the_cure_that_is_printed() {
        let manual = include_str!("../../../docs/shipping.md").replace("\r\n", "\n");
        assert!(manual.contains(OPTIMISING_PROFILE));
    }

    #[test]
    fn only_a_slow_unoptimised_job_is_told_the_cure() {
        let heard = Mutex::new(Vec::new());
        let warn = |warning: &Diagnostic| heard.lock().unwrap().push(warning.to_string());
        warn_if_slow(&warn, || {});
        assert!(heard.lock().unwrap().is_empty());
        warn_if_slow(&warn, || thread::sleep(2 * PATIENCE));
        let cures = heard.lock().unwrap().iter().filter(|text| text.contains("opt-level")).count();
        assert_eq!(cures, usize::from(!cfg!(optimised)));
    }

    #[test]
    fn a_file_outside_a_publishable_crate_is_named() {
        let folder = tempfile::tempdir().unwrap();
        let root = folder.path();
        let warning = |file| outside_the_package(root, &[root.join("a.toml"), root.join(file)]);
        assert!(warning("specs/../data/rows.csv").is_none());
        assert!(warning("specs/../../rows.csv").unwrap().to_string().contains("rows.csv"));
        fs::write(root.join("Cargo.toml"), "package.publish = false").unwrap();
        assert!(warning("specs/../../rows.csv").is_none());
    }
}
