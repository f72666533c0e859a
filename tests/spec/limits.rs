//! Past a limit, a spec is refused by name, in little memory and before any data is read.
#![cfg(target_os = "linux")]

use std::process::Command;

use crate::common::{Outcome, Sandbox};

#[track_caller]
fn assert_refused(sandbox: &Sandbox, file: &str, limit: &str) {
    // Two gibibytes, and five seconds of CPU for an unoptimised build.
    let script = r#"ulimit -v 2097152 && ulimit -t 5 && exec "$0" compile "$1" --threads 2"#;
    let mut command = Command::new("sh");
    command.args(["-c", script, env!("CARGO_BIN_EXE_treespec")]).arg(sandbox.path(file));
    let printed = Outcome::of(command.env("TREESPEC_CACHE", "off")).expect(1).stderr;
    assert!(printed.contains(limit) && printed.len() < 10_000, "{printed:.2000}");
}

#[test]
fn each_limit_of_a_spec_is_named() {
    let ten = "[1, 2, 3, 4, 5, 6, 7, 8, 9, 10]";
    let grid =
        |keys, values| String::from_iter((0..keys).map(|k| format!("'prune.{k}.m' = {values}\n")));
    let nested =
        |open: &str, inner, close: &str, depth| open.repeat(depth) + inner + &close.repeat(depth);
    let dotted = format!("{{ {}a = ", "a.".repeat(70));
    for (rest, limit) in [
        (format!("# {}", "x".repeat(5 << 20)), "limit of 4 MiB"),
        (format!("ignore = {}", nested("[", "", "]", 50_000)), "limit of 16"),
        (format!("ignore = {}", nested(&dotted, "1", "}", 70)), "limit of 16"),
        (format!("{}a = 1", "a.".repeat(50_000)), "limit of 16"),
        (format!("filter = '{}'", nested("(", "x", ")", 50_000)), "limit of 32"),
        (format!("filter = '{}x'", "-".repeat(50_000)), "limit of 256 operations"),
        (format!("filter = 'x{}'", "+x".repeat(30_000)), "limit of 256 operations"),
        (format!("filter = 'x in [{}]'", "1,".repeat(50_000)), "limit of 65536 bytes"),
        (format!("[tune.grid]\n{}", grid(9, ten)), "limit of 10000"),
        (format!("[tune.grid]\n{}", grid(1_000, "[1]")), "limit of 64 keys"),
        (
            format!("ignore = ['{}']\n[tune.grid]\n{}", "x".repeat(9_000), grid(4, ten)),
            "limit of 64 MiB",
        ),
        ("[tune]\nfolds = 1_000_000_000".into(), "limit of 1000"),
        ("[ensemble]\nmethod = 'bagging'\ntrees = 1e9".into(), "limit of 100000"),
        ("[[prune]]\nmethod = 'pep'\n".repeat(1_000), "limit of 32"),
        ("[[prune]]\nmethod = 'ccp'\n".repeat(4), "limit of 2000 folds"),
    ] {
        assert_refused(&Sandbox::new("", &format!("target = 'y'\n{rest}")), "spec.toml", limit);
    }
}

#[test]
fn a_huge_file_is_not_read() {
    let sandbox = Sandbox::empty();
    for (name, limit) in [("spec.toml", "limit of 4 MiB"), ("a.tree.json", "limit of 4000 MiB")] {
        // A sparse file, which takes no room on the disk.
        std::fs::File::create(sandbox.path(name)).unwrap().set_len(5 << 30).unwrap();
        assert_refused(&sandbox, name, limit);
    }
}

#[test]
fn a_deep_model_file_is_refused() {
    let sandbox = Sandbox::empty();
    sandbox.write("a.tree.json", r#"{"schema":"#.repeat(50_000));
    assert_refused(&sandbox, "a.tree.json", "damaged");
    let steps = r#",{"unary":"abs"}"#.repeat(50_000);
    sandbox.write(
        "a.tree.json",
        format!(r#"{{"schema":{{"columns":[{{"formula":[{{"column":0}}{steps}]"#),
    );
    assert_refused(&sandbox, "a.tree.json", "deeper than the limit");
}
