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

#[test]
fn every_row_gets_a_line_even_if_it_is_empty_or_looks_like_totals() {
    let training = "x,y\n1,a\n2,b\n,c\n";
    assert_eq!(predict(training, "", "x\r\n1\r\n\r\n2\r\n\r\n").stdout, "prediction\na\nc\nb\nc\n");
    assert_eq!(predict(training, "", "x,z\n1,\n\n,\n").stdout, "prediction\na\nc\n");
    let sums = "x,z\n".to_owned() + &"1,p\n".repeat(6) + "6,Total\n";
    assert_eq!(predict(training, "", &sums).stdout, "prediction\na\na\na\na\na\na\nb\n");
}

#[test]
fn a_new_file_is_read_by_its_own_decimal_mark() {
    let answer = |rows| predict("x;z;y\n1,1;1;low\n1.200,5;1;high\n", "decimal = ','", rows);
    assert_eq!(answer("x,z\n1.125,1\n").stdout, "prediction\nlow\n");
    assert_eq!(answer("x;z\n1.125;0.5\n").stdout, "prediction\nlow\n");
    assert_eq!(answer("x;z\n1.125;1\n").stdout, "prediction\nhigh\n");
    assert_eq!(answer("x\tz\n1.125\t0,5\n").stdout, "prediction\nhigh\n");
    assert_mentions(&answer("x\tz\n1.125\t1\n").expect(1).stderr, &["rows.csv:2", "--decimal"]);
}

#[test]
fn a_new_file_is_read_by_its_own_encoding() {
    let sandbox = sandbox(b"x,y\nK\xf6ln,a\nBonn,b\nBonn,b\n", "encoding = 'windows-1252'");
    for rows in ["x\nKöln\n".as_bytes(), b"x\nK\xf6ln\n"] {
        sandbox.write("rows.csv", rows);
        let outcome = sandbox.run(&["predict", "spec.toml", "rows.csv"]);
        assert_eq!([outcome.stdout, outcome.stderr], ["prediction\na\n", ""]);
    }
}

#[test]
fn a_column_of_mostly_unseen_labels_is_refused_if_the_model_reads_it() {
    let training = "zip,other,y\n02134,p,a\n10001,p,b\n";
    let keys = "columns.zip = 'category'";
    let rows = |unseen: usize, seen: usize| {
        "zip,other,y\n".to_owned() + &"2134,q,a\n".repeat(unseen) + &"10001,q,b\n".repeat(seen)
    };
    assert_mentions(
        &predict(training, keys, &rows(11, 9)).expect(1).stderr,
        &["rows.csv:2", "`02134`"],
    );
    for (unseen, seen) in [(10, 10), (19, 0), (0, 30)] {
        predict(training, keys, &rows(unseen, seen)).expect(0);
    }
    let tested = sandbox(training, &format!("{keys}\ntest = 'test.csv'"));
    tested.write("test.csv", rows(11, 9));
    assert_mentions(&tested.fails(&["train", "spec.toml"]), &["test.csv:2", "did not see"]);

    let pooled = column((0..80).map(|row| format!("v{}", row.min(40) - row % 2 * (row / 41))));
    let new = "x\n".to_owned() + &"new\n".repeat(30);
    assert_eq!(predict(&pooled, "", &new).expect(0).stderr, "");
}

#[test]
fn a_file_without_a_header_is_read_by_the_names_in_the_spec() {
    let (training, keys) = ("1.5,p,a\n2.5,p,b\n3.5,q,b\n", "header = ['x', 'c', 'y']");
    assert_mentions(&refusal("1.5,7,a\n2.5,8,b\n", ""), &["no header line", "header = ["]);
    assert_mentions(&understood(training, keys), &["3 for training", "x number 1.5 to 3.5"]);
    assert_eq!(understood(format!("x,c,y\n{training}"), keys), understood(training, keys));
    assert_mentions(&understood("1,5;2,5;0,5\n", keys), &["x number only 1.5"]);
    assert_mentions(&refusal(training, "header = ['x', 'y']"), &["data.csv:1", "`header` has 2"]);
    for rows in ["1,p,?\n3,p,?\n", "1,p\n3,p\n", "c,x\np,1\np,3\n"] {
        assert_eq!(predict(training, keys, rows).stdout, "prediction\na\nb\n", "{rows}");
    }
    let sandbox = sandbox(training, keys);
    sandbox.write("rows.csv", "p;1\np;3\n");
    assert_eq!(
        sandbox.ok(&["predict", "spec.toml", "rows.csv", "--header", "c,x"]),
        "prediction\na\nb\n"
    );
}

#[test]
fn amounts_are_read_in_the_currency_of_the_training_file() {
    let training = "x,y\n\"$84,835.00\",a\n-$12.50,b\n";
    let keys = "decimal = '.'\ncolumns.x = 'number'";
    assert_mentions(&understood(training, keys), &["-12.5 to 84835"]);
    assert_eq!(predict(training, keys, "x,z\n\"$90,000.00\",\n3,\n").stdout, "prediction\na\nb\n");
    assert_mentions(&predict(training, keys, "x\n€5\n").expect(1).stderr, &["`€5`"]);
}
