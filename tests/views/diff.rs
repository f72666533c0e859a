use insta::assert_snapshot;
use serde_json::json;

use crate::common::Sandbox;
use crate::{penguins, table};

#[test]
fn a_deeper_tree() {
    let sandbox = penguins("[stop]\nmax_leaves = 3\n[[prune]]\nmethod = 'none'");
    let args = ["diff", "spec.toml", "spec.toml", "data.csv", "--set", "stop.max_leaves=4"];
    assert_snapshot!(sandbox.ok(&args));
}

#[test]
fn a_name_that_is_set_breaks_callers_however_it_is_spelt() {
    let sandbox = penguins("[stop]\nmax_depth = 1");
    for setting in ["emit.name=birds", "emit.name='birds'", "emit={ name = 'birds' }"] {
        let diff = sandbox.ok(&["diff", "spec.toml", "spec.toml", "--set", setting]);
        assert!(diff.contains("breaking: the module's name was `spec`, and is `birds`"), "{diff}");
    }
    sandbox.write("copy.toml", sandbox.read("spec.toml"));
    assert!(sandbox.ok(&["diff", "spec.toml", "copy.toml"]).contains("Nothing breaks callers"));
}

#[test]
fn json_has_a_changed_decision_and_what_it_does_to_precision_and_recall() {
    // One row in four is `yes` where x is 0, and three in four where it is 1.
    let rows = "0,no\n0,no\n0,no\n0,yes\n1,no\n1,yes\n1,yes\n1,yes\n";
    let spec = "target = 'y'\n[[prune]]\nmethod = 'none'\n[decision]\npositive = 'yes'";
    let sandbox = Sandbox::new(format!("x,y\n{rows}"), spec);
    let args = ["diff", "spec.toml", "spec.toml", "data.csv", "--set", "decision.threshold=0.25"];
    let diff = sandbox.json(&[&args[..], &["--json"]].concat());
    assert_eq!(diff["decision"]["new"]["threshold"], 0.25);
    assert_eq!(diff["metrics"]["given.recall"], json!({ "old": 0.75, "new": 1.0 }));
    assert_eq!(diff["metrics"]["train.precision['yes']"], json!({ "old": 0.75, "new": 0.5 }));
    assert_eq!(diff["rows"]["transitions"], json!([{ "old": "no", "new": "yes", "rows": 4 }]));
    let rule = "if x <= 0.5 then y = yes  (25.0%, 4 rows), was no";
    assert_eq!(diff["rules"]["changed"], json!([rule]));
    assert!(sandbox.ok(&args).contains("threshold   -    0.25"));
}

#[test]
fn a_model_and_its_own_file_do_not_differ() {
    let sandbox = penguins("");
    sandbox.ok(&["train", "spec.toml", "-o", "old.tree.json"]);
    let diff = sandbox.ok(&["diff", "old.tree.json", "spec.toml", "data.csv"]);
    for verdict in ["Nothing breaks", "0 removed, 0 added, 0 with", "No answer changes on 344 rows"]
    {
        assert!(diff.contains(verdict), "{diff}");
    }
}

#[test]
fn changes_that_break_callers_are_named_and_labels_are_matched_by_text() {
    let sandbox = Sandbox::new("k,n,old,y\nb,1,0,no\nc,1,0,yes\n", "target = 'y'");
    sandbox.ok(&["train", "spec.toml", "-o", "old.tree.json"]);
    sandbox.write("data.csv", "n,k,y\n1,a,maybe\n1,b,no\n1,c,yes\n");
    let settings = "float = 'f32'\n[data.columns]\nn = 'u8'\n[[prune]]\nmethod = 'none'";
    sandbox.write("spec.toml", format!("{}{settings}", sandbox.read("spec.toml")));
    sandbox.write("rows.csv", "k,n,old\nb,1,0\n");
    let diff = sandbox.ok(&["diff", "old.tree.json", "spec.toml", "rows.csv"]);
    assert!(diff.contains("No answer changes on 1 row."), "{diff}");
    assert_snapshot!(diff.split_once("\n\n").unwrap().0);
}

#[test]
fn all_lists_exactly_the_rows_whose_prediction_changes() {
    let sandbox = Sandbox::with_dataset(
        "concrete",
        "target = 'compressive_strength'\n[stop]\nmax_leaves = 4\n[[prune]]\nmethod = 'none'",
    );
    let more = ["data.csv", "--set", "stop.max_leaves=5"];
    let predict = |args: &[&str]| table(&sandbox.ok(&[&["predict", "spec.toml"], args].concat())).1;
    let pairs = (1..).zip(predict(&more[..1]).into_iter().zip(predict(&more)));
    let changed = pairs.filter(|(_, (old, new))| old != new);
    let mut expected: Vec<_> =
        changed.map(|(row, (old, new))| format!("{row} {} {}", old[0], new[0])).collect();

    let diff = sandbox.ok(&[&["diff", "--all", "spec.toml", "spec.toml"], &more[..]].concat());
    let lines = diff.rsplit_once("\n\n").unwrap().1.lines().skip(1);
    let mut listed: Vec<_> =
        lines.map(|line| line.split_whitespace().collect::<Vec<_>>().join(" ")).collect();
    expected.sort();
    listed.sort();
    assert!(expected.len() > 20);
    assert_eq!(listed, expected);
}
