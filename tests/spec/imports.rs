//! Other tools' models, through the command line and the library. src/import tests their answers.

use std::fs;

use serde_json::Value;
use treespec::{Model, Spec, Table};

use crate::common::{Sandbox, repository};

/// One split of `x` at 1. Its leaves' log-odds are those of 1/4 and 3/4.
const STUMP: &str = "tree\nnum_tree_per_iteration=1\nmax_feature_idx=0\nobjective=binary sigmoid:1\n\
    feature_names=x\nfeature_infos=[0:2]\n\nTree=0\nnum_leaves=2\nsplit_feature=0\nthreshold=1\n\
    decision_type=8\nleft_child=-1\nright_child=-2\n\
    leaf_value=-1.0986122886681098 1.0986122886681098\n\nend of trees\n";

/// The stump answers three of these four correctly.
const ROWS: &str = "size,y,w\n0,no,1\n0.5,no,1\n2,yes,1\n0.7,yes,5\n";
const NAMED: &str = "classes = ['no', 'yes']\nfeatures = ['size']\n";
const DATA: &str = "[data]\npath = 'rows.csv'\ntarget = 'y'\n";

fn sandbox(rest: &str) -> Sandbox {
    let sandbox = Sandbox::empty();
    sandbox.write("stump.txt", STUMP);
    sandbox.write("rows.csv", ROWS);
    sandbox.write("spec.toml", format!("[import]\npath = 'stump.txt'\n{rest}"));
    sandbox
}

fn metrics(rest: &str) -> Value {
    sandbox(&format!("{NAMED}{DATA}{rest}")).json(&["train", "spec.toml", "--json"])["metrics"]
        .take()
}

#[test]
fn a_spec_names_the_features_and_the_classes() {
    let predicted = sandbox(NAMED).ok(&["predict", "spec.toml", "rows.csv"]);
    assert_eq!(predicted, "prediction\nno\nno\nyes\nno\n");
}

#[test]
fn overrides_stand_in_for_a_spec() {
    let settings = ["data.target=y", "import.features=['size']", "import.classes=['no', 'yes']"];
    let mut command = vec!["eval", "stump.txt", "rows.csv", "--json"];
    command.extend(settings.iter().flat_map(|setting| ["--set", setting]));
    assert_eq!(sandbox("").json(&command)["accuracy"], 0.75);
    let refusal = sandbox("").fails(&["compile", "stump.txt", "--set", "emit.max_nodes=2"]);
    assert!(refusal.contains("the model has 3 nodes"), "{refusal}");
}

#[test]
fn a_marker_of_the_spec_is_a_missing_value() {
    let sandbox = sandbox(&format!("{NAMED}[data]\nmissing = ['0.5']"));
    assert_eq!(sandbox.ok(&["predict", "spec.toml", "rows.csv"]), "prediction\nno\nyes\nyes\nno\n");
}

#[test]
fn the_rows_of_a_spec_are_its_test_set() {
    let plain = metrics("");
    assert_eq!(plain["test"]["accuracy"], 0.75);
    assert!(plain.get("train").is_none() && plain.get("validation").is_none());
    assert_eq!(metrics("weight = 'w'")["test"]["accuracy"], 0.375);
    let halves = metrics("test = 0.5");
    assert_eq!([&halves["validation"]["rows"], &halves["test"]["rows"]], [2, 2]);
    assert_eq!(metrics("[decision]\npositive = 'yes'\nthreshold = 0.2")["test"]["accuracy"], 0.5);
}

#[test]
fn checks_decide_whether_an_imported_model_compiles() {
    let with = |check| sandbox(&format!("{NAMED}{DATA}[require]\nchecks = ['{check}']"));
    with("test.accuracy >= 0.75 and leaves == 2").ok(&["compile", "spec.toml"]);
    let refusal = with("test.accuracy > 0.75").fails(&["compile", "spec.toml"]);
    assert!(refusal.contains("test.accuracy is 0.75"), "{refusal}");
}

#[test]
fn what_means_nothing_beside_an_import_is_refused() {
    let cases = [
        ("[stop]\nmax_depth = 2".to_owned(), "`stop` is for training"),
        (format!("{DATA}ignore = ['w']"), "`ignore` is not used with `[import]`"),
        ("classes = ['a', 'b', 'c']".to_owned(), "length is 3, but the model has 2"),
        ("features = ['a', 'b']".to_owned(), "length is 2, but the model has 1"),
        ("classes = ['a', 'a']".to_owned(), "listed twice"),
        (format!("features = ['size']\n{DATA}"), "no row has one of the model's classes"),
        (format!("features = ['y']\n{DATA}"), "the target is one of the model's features"),
        ("[require]\nchecks = ['test.auc > 0']".to_owned(), "no rows to measure `test.auc` on"),
        (format!("{DATA}[require]\nchecks = ['train.auc > 0']"), "no rows to measure `train.auc`"),
    ];
    for (rest, cause) in cases {
        let refusal = sandbox(&rest).fails(&["check", "spec.toml"]);
        assert!(refusal.contains(cause), "{refusal}");
    }
}

#[test]
fn shap_values_ask_for_rows_where_the_file_has_no_counts() {
    let unscored = sandbox(NAMED);
    assert!(unscored.fails(&["explain", "spec.toml", "rows.csv"]).contains("--background"));
    let explain = ["explain", "spec.toml", "rows.csv", "--class", "yes"];
    let explained = unscored.ok(&[&explain[..], &["--background", "rows.csv"]].concat());
    assert_eq!(explained, sandbox(&format!("{NAMED}{DATA}")).ok(&explain));

    // Three rows have the log-odds -ln 3, and one has ln 3.
    let first =
        explained.lines().nth(1).unwrap().split(',').map(|cell| cell.parse::<f64>().unwrap());
    let errors: Vec<_> = first.map(|value| (value + 3_f64.ln() / 2.0).abs()).collect();
    assert!(errors.len() == 2 && errors.iter().all(|&error| error < 1e-15), "{explained}");
}

#[test]
fn every_command_takes_every_format() {
    let files = [
        "xgboost_labels_ubjson/model.ubj",
        "xgboost_codes/model.json",
        "lightgbm_forest/model.txt",
        "onnx_forest/model.onnx",
        "onnx_pipeline/model.onnx",
    ];
    for file in files {
        let (sandbox, path) = (Sandbox::empty(), repository(&format!("tests/imports/{file}")));
        // The format is known by the contents, whatever the name.
        sandbox.write("saved", fs::read(&path).unwrap());
        sandbox.write("rows.csv", fs::read(path.with_file_name("rows.csv")).unwrap());
        sandbox.write("saved.toml", "import.path = 'saved'");
        sandbox.ok(&["train", "saved.toml", "-o", "saved.tree.json"]);
        sandbox.ok(&["check", "saved.toml"]);
        let predicted = sandbox.ok(&["predict", "saved", "rows.csv"]);
        assert_eq!(predicted, sandbox.ok(&["predict", "saved.tree.json", "rows.csv"]));
        assert!(sandbox.ok(&["compile", "saved"]).contains("imported from"));
        sandbox.ok(&["diff", "saved", "saved.tree.json"]);
        for view in [&["show", "saved"][..], &["report", "saved", "rows.csv"]] {
            // The report quotes generated code, which names NaN in comments and as a marker.
            let shown = sandbox.ok(view);
            let is_code = |line: &str| line.contains("// ") || line.contains("&#34;NaN&#34;");
            let nan = shown.lines().find(|line| line.contains("NaN") && !is_code(line));
            assert_eq!(nan, None, "{file}: {view:?}");
        }
    }
}

#[test]
fn the_library_imports_a_path_bytes_and_a_spec() {
    let sandbox = sandbox(&format!("{NAMED}[data]\ntarget = 'y'"));
    for model in [Model::open(sandbox.path("stump.txt")), Model::from_bytes(STUMP.as_bytes())] {
        assert_eq!(model.unwrap().predict_row(&[2.0]).unwrap().label(), Some("1"));
    }
    let rows = Table::new().numbers("size", [0.0, 2.0]).labels("y", ["no", "no"]);
    let model = Spec::open(sandbox.path("spec.toml")).unwrap().rows(rows).train().unwrap().model;
    assert_eq!(model.metrics().test.as_ref().unwrap().accuracy, Some(0.5));
}

#[test]
fn a_huge_file_is_refused_unread() {
    let sandbox = sandbox("");
    let file = fs::File::options().write(true).open(sandbox.path("stump.txt")).unwrap();
    file.set_len(2 << 30).unwrap();
    assert!(sandbox.fails(&["compile", "stump.txt"]).contains("larger than the limit of 1024 MiB"));
}
