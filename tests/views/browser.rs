//! Needs `chromium` on the path: `cargo test --test views -- --ignored`.
#![cfg(unix)]

use std::os::unix::fs::MetadataExt;
use std::process::Command;

use crate::common::{Outcome, Sandbox};
use crate::{awkward_text, penguins};

const QUIET_AND_HEADLESS: [&str; 7] = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
];

/// What a page writes to the console in a window `width` wide.
fn console(sandbox: &Sandbox, page: &str, width: u32) -> Vec<String> {
    let profile = tempfile::tempdir().unwrap();
    let is_root = profile.path().metadata().unwrap().uid() == 0;
    let mut chromium = Command::new("chromium");
    chromium
        .args(QUIET_AND_HEADLESS)
        // Chromium does not start as root with its sandbox on.
        .args(is_root.then_some("--no-sandbox"))
        .args(["--enable-logging=stderr", "--dump-dom", &format!("--window-size={width},900")])
        .arg(format!("--user-data-dir={}", profile.path().display()))
        .arg(sandbox.path(page));
    let outcome = Outcome::of(&mut chromium).expect(0);
    assert!(outcome.stdout.contains("Generated code"), "the page did not load");
    outcome.stderr.lines().filter(|line| line.contains(":CONSOLE")).map(Into::into).collect()
}

#[test]
#[ignore = "needs Chromium"]
fn reports_load_without_errors_and_no_label_is_clipped_or_covered() {
    let concrete = Sandbox::with_dataset("concrete", "target = 'compressive_strength'\ntest = 0.2");
    let forest = penguins("[ensemble]\nmethod = 'random_forest'\ntrees = 10");
    for sandbox in [concrete, forest, awkward_text()] {
        sandbox.ok(&["report", "spec.toml", "-o", "page.html"]);
        assert_eq!(console(&sandbox, "page.html", 1300), [""; 0]);

        // The page forbids scripts, so the copy that measures it must not.
        let copy = sandbox.read("page.html").replace("Content-Security-Policy", "unused");
        sandbox.write(
            "measured.html",
            format!("{copy}<script>{}</script>", include_str!("measure.js")),
        );
        for width in [500, 1300] {
            let lines = console(&sandbox, "measured.html", width);
            assert!(matches!(&lines[..], [only] if only.contains("measured\"")), "{lines:#?}");
        }
    }
}
