//! Rows that a trained model is given.

use std::io::Read;
use std::process::Stdio;

use super::common::Outcome;
use super::*;

fn predict(csv: &str, keys: &str, rows: &str) -> Outcome {
    let sandbox = sandbox(csv, keys);
    sandbox.write("rows.csv", rows);
    sandbox.ok(&["train", "spec.toml", "-o", "model.tree.json"]);
    sandbox.run(&["predict", "model.tree.json", "rows.csv"])
}

#[test]
fn columns_and_labels_are_matched_by_text() {
    let training = "n,c,y\n1,p,a\n1,q,b\n1,r,c\n1,r,c\n";
    let outcome =
        predict(training, "", "Other;C;N\n;q;1\nx;new;1\n;P;1\n;;\n;p;inf\n;;\n").expect(0);
    assert_eq!(outcome.stdout, "prediction\nb\nc\na\nc\na\nc\n");
    assert_mentions(&outcome.stderr, &["did not see", "`new`", "`P` as `p`"]);
}

#[test]
fn an_absent_column_or_a_dirty_cell_is_an_error() {
    for (rows, expected) in [
        ("colour,mas,size\nred,1,1\n", ["lack the column `mass`", "`mas`"]),
        ("colour,mass,size\nred,1,1\nred,heavy,1\n", ["rows.csv:3", "`heavy`"]),
    ] {
        let outcome = predict(CLEAN, "", rows).expect(1);
        assert_mentions(&outcome.stderr, &expected);
        assert_eq!(outcome.stdout, "");
    }
    let outcome = predict("Sc.Max,Sc.max,y\n1,5,a\n", "", "Sc.max\n1\n").expect(1);
    assert_mentions(&outcome.stderr, &["lack the column `Sc.Max`"]);
}

#[test]
fn a_model_file_remembers_which_cells_are_missing() {
    let outcome = predict(
        &column(["-", "1", "-999", "2"]),
        "missing = [\"-\", \"-999\"]",
        "x\n-\n-998\n-999\n",
    );
    assert_eq!(outcome.expect(0).stdout, "prediction\na\nb\na\n");
}

#[test]
fn a_test_file_changes_nothing_in_the_model() {
    let model = |test: &str| {
        let sandbox = sandbox("c,w,y\np,0.1,a\nq,0.3,b\n", "weight = \"w\"\ntest = \"test.csv\"");
        sandbox.write("test.csv", test);
        let accuracy =
            sandbox.json(&["train", "spec.toml", "--json", "-o", "m.tree.json"])["metrics"]["test"]
                ["accuracy"]
                .as_f64();
        let model: serde_json::Value = serde_json::from_str(&sandbox.read("m.tree.json")).unwrap();
        (accuracy, [model["schema"].clone(), model["members"].clone()])
    };
    let (usual, strange) = (model("c,w,y\np,1,a\n"), model("y,w,c\nb,30,q\nnew,10,other\n"));
    assert_eq!((usual.0, strange.0), (Some(1.0), Some(0.75)));
    assert!(usual.1.iter().all(|part| !part.is_null()));
    assert_eq!(usual.1, strange.1);
}

#[test]
fn a_label_that_a_spreadsheet_would_run_is_guarded() {
    let sandbox = sandbox("x,y\n1,=1+1\n2,@x\n3,-1\n4,+\n5,\"-a,\"\"b\"\n", "");
    let predict =
        |flags: &[&str]| sandbox.ok(&[&["predict", "spec.toml", "data.csv"], flags].concat());
    assert_eq!(predict(&[]), "prediction\n'=1+1\n'@x\n-1\n+\n\"'-a,\"\"b\"\n");
    assert_eq!(predict(&["--raw"]), "prediction\n=1+1\n@x\n-1\n+\n\"-a,\"\"b\"\n");
}

#[test]
fn a_long_file_gets_a_line_per_row_and_a_closed_pipe_ends_it_quietly() {
    let sandbox = sandbox(column([1, 2]), "");
    sandbox.write("rows.csv", "x\n".to_owned() + &"1\n2\n".repeat(150_000));
    let args = ["predict", "spec.toml", "rows.csv"];
    assert!(sandbox.ok(&args) == "prediction\n".to_owned() + &"a\nb\n".repeat(150_000));
    let mut child =
        sandbox.command(&args).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    child.stdout.take().unwrap().read_exact(&mut [0; 8]).unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
}
