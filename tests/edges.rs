//! Numbers and tables at the edge of what a tree can learn.

pub mod common;

use common::Sandbox;

fn unpruned(rows: &str, keys: &str) -> Sandbox {
    Sandbox::new(rows, &format!("target = 'y'\n{keys}\n[[prune]]\nmethod = 'none'"))
}

/// The leaves of the full tree, and its accuracy on its own rows.
fn fitted(rows: &str, keys: &str) -> (u64, f64) {
    let summary = unpruned(rows, keys).json(&["train", "spec.toml", "--json"]);
    (summary["leaves"].as_u64().unwrap(), summary["metrics"]["train"]["accuracy"].as_f64().unwrap())
}

#[test]
fn any_two_numbers_are_told_apart() {
    for (low, high) in [
        ("1.0000000000000002", "1.0000000000000004"),
        ("1e308", "1.7e308"),
        ("-1.7e308", "1.7e308"),
        ("1e-9", "2e-9"),
        ("0", "5e-324"),
        ("16777216", "16777217"),
    ] {
        assert_eq!(fitted(&format!("x,y\n{low},A\n{high},B\n"), ""), (2, 1.0), "{low}");
    }
}

#[test]
fn missing_values_alone_can_tell_classes_apart() {
    for rows in ["x,y\n,A\n,A\n5,B\n6,B\n", "x,y\n7,A\n7,A\n,B\n,B\n"] {
        assert_eq!(fitted(rows, ""), (2, 1.0), "{rows}");
    }
}

#[test]
fn a_threshold_goes_left_and_an_unforeseen_missing_value_with_most_rows() {
    let sandbox = unpruned("x,y\n1,A\n2,B\n3,B\n", "");
    sandbox.write("new.csv", "x,z\n1.5,0\n1.5000000000000002,0\n,0\n-inf,0\ninf,0\n");
    assert_eq!(sandbox.ok(&["predict", "spec.toml", "new.csv"]), "prediction\nA\nB\nB\nA\nB\n");
}

#[test]
fn xor_is_learnt_and_contradictions_end() {
    assert_eq!(fitted("a,b,c,y\n7,0,0,A\n7,0,1,B\n7,1,0,B\n7,1,1,A\n", ""), (4, 1.0));
    assert_eq!(fitted("x,y\n1,A\n1,B\n1,A\n1,B\n", ""), (1, 0.5));
    assert_eq!(fitted("x,y\n1,A\n", ""), (1, 1.0));
}

#[test]
fn many_levels_of_three_classes_need_no_exponential_search() {
    for levels in [33, 65, 1000] {
        let row =
            |row: usize| format!("level {},{}\n", row % levels, ["A", "B", "C"][row % levels % 3]);
        let rows: String = (0..levels * 3).map(row).collect();
        assert_eq!(
            fitted(&format!("x,y\n{rows}"), "[model]\ncategories = 'exact'"),
            (3, 1.0),
            "{levels}"
        );
    }
}

#[test]
fn a_tree_thousands_deep_overflows_no_stack() {
    let rows: String = (1..=2500).map(|x| format!("{x},{}\n", ["A", "B"][x % 2])).collect();
    let sandbox = unpruned(&format!("x,y\n{rows}"), "");
    sandbox.write_chain("deep.tree.json", 2499);
    assert!(sandbox.ok(&["compile", "deep.tree.json"]).contains("2499.5"));
    for format in ["text", "rules", "dot"] {
        assert!(sandbox.ok(&["show", "deep.tree.json", "--format", format]).contains("2499.5"));
    }
    let pruned = sandbox.json(&["train", "spec.toml", "--json", "--set", "prune.0.method=ebp"]);
    assert!(pruned["leaves"].as_u64().unwrap() < 2500);
}

#[cfg(unix)]
#[test]
fn an_interrupted_command_leaves_no_draft() {
    use std::io::Write;
    use std::process::{Command, Stdio};

    let sandbox = Sandbox::new("grams,kind\n8,a\n9,a\n150,b\n160,b\n", "target = 'kind'");
    let mut command = sandbox.command(&["predict", "spec.toml", "/dev/stdin", "-o", "out.csv"]);
    let mut child = command.stdin(Stdio::piped()).spawn().unwrap();
    // More than a pipe and the reader's buffers hold, so the answers have begun once it is written.
    let mut rows = child.stdin.take().unwrap();
    rows.write_all(format!("grams\n{}", format!("{:<999}\n", 9).repeat(20_000)).as_bytes())
        .unwrap();
    let files = || std::fs::read_dir(sandbox.path("")).unwrap().count();
    assert_eq!(files(), 3, "the spec, the data and the draft");
    Command::new("kill").args(["-INT", &child.id().to_string()]).status().unwrap();
    assert_eq!((child.wait().unwrap().code(), files()), (None, 2));
}
