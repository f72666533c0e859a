//! Model files stay readable, and damaged ones are refused.
//!
//! The files in `models/` were written by the release of their format version. Never rewrite one.

use std::fs;

use serde_json::{Value, json};
use treespec::Model;

use crate::common::{Sandbox, repository};

/// Each sample's name and text.
pub fn samples() -> Vec<(String, String)> {
    let folder = fs::read_dir(repository("tests/spec/models")).unwrap();
    let mut names: Vec<_> =
        folder.map(|file| file.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    let names = names.iter().filter_map(|name| name.strip_suffix(".tree.json"));
    names.map(|name| (name.to_owned(), sample(name))).collect()
}

fn sample(name: &str) -> String {
    let path = repository(&format!("tests/spec/models/{name}.tree.json"));
    fs::read_to_string(path).unwrap().replace("\r\n", "\n")
}

/// Whether two files differ only in their versions, and so in their checksums.
fn hold_the_same_model(one: &str, other: &str) -> bool {
    let is_kept =
        |line: &&str| !["  \"version\"", "  \"checksum\""].iter().any(|key| line.starts_with(key));
    one.lines().filter(is_kept).eq(other.lines().filter(is_kept))
}

pub fn unsealed(text: &str) -> Value {
    let mut file: Value = serde_json::from_str(text).unwrap();
    file.as_object_mut().unwrap().remove("checksum");
    file
}

#[test]
fn every_sample_opens_and_answers_as_it_did() {
    let rows = repository("tests/spec/models/rows.csv");
    let mut answers = String::new();
    for (name, text) in samples() {
        let model = Model::from_json(&text).unwrap();
        assert!(hold_the_same_model(&model.to_json(), &text), "{name}");
        model.to_rust().unwrap();
        answers += &format!("{name} {:?}\n", model.predict(&*rows).unwrap().outputs());
    }
    snapshot!(answers);
}

#[test]
fn the_samples_cover_the_format() {
    let all: String = samples().into_iter().map(|(_, text)| text).collect();
    let words = "at_most cuts groups branch surrogates blend output weight formula integer bool \
                 answer vote score identity mean logistic softmax cost f32 tuning selection reading \
                 scale decision calibration budget choice catch_all probability exp signed_square";
    for word in words.split(' ') {
        assert!(all.contains(&format!("\"{word}\"")), "{word}");
    }
}

#[test]
fn a_file_compiles_as_its_spec_does() {
    let sandbox = Sandbox::with_dataset("penguins", "target = 'species'\ntest = 0.2");
    sandbox.ok(&["train", "spec.toml", "-o", "other.tree.json"]);
    assert_eq!(sandbox.ok(&["compile", "other.tree.json"]), sandbox.ok(&["compile", "spec.toml"]));
}

#[test]
fn reformatting_is_no_edit() {
    for (name, text) in samples() {
        let sorted = serde_json::from_str::<Value>(&text).unwrap();
        for saved in [text.replace('\n', "\r\n"), format!("\u{feff}{text}"), format!("{sorted:#}")]
        {
            assert!(
                hold_the_same_model(&Model::from_json(&saved).unwrap().to_json(), &text),
                "{name}"
            );
        }
    }
}

#[test]
fn statistics_need_not_be_finite() {
    let mut file = unsealed(&sample("v1-cart"));
    file["version"] = json!(2);
    file["members"][0]["nodes"][0]["error"] = json!("inf");
    file["record"]["metrics"]["train"]["log_loss"] = json!("nan");
    file["record"]["pruning"][0]["selection"]["candidates"][0]["parameter"] = json!("-inf");
    assert_eq!(unsealed(&Model::from_json(&file.to_string()).unwrap().to_json()), file);
}

#[test]
fn absurd_weights_overflow_nothing() {
    for (_, text) in samples().into_iter().filter(|(name, _)| name.starts_with("v1")) {
        let mut file = unsealed(&text);
        file["members"][0]["nodes"][1]["weight"] = json!(1e308);
        let code = Model::from_json(&file.to_string()).unwrap().to_rust().unwrap();
        assert!(code.contains("fn predict_batch"));
    }
}

#[test]
fn a_file_cut_anywhere_is_refused() {
    let text = sample("v1-cart");
    for (end, _) in text.trim_end().char_indices().skip(1).step_by(7) {
        let error = Model::from_json(&text[..end]).unwrap_err();
        assert!(error.to_string().contains("cut short"), "{error}");
    }
}

#[test]
fn files_that_are_not_models() {
    let text = sample("v1-cart");
    let cases = [
        String::new(),
        "{}".to_owned(),
        "version https://git-lfs.github.com/spec/v1".to_owned(),
        text.replace("\"version\": 1", "\"version\": 3, \"novel\": 1"),
        text.replace("  \"link\"", "<<<<<<< HEAD\n  \"link\""),
        text.replace("Gentoo", "Emperor"),
    ];
    let refusals = cases.map(|text| Model::from_json(&text).unwrap_err().to_string());
    snapshot!(refusals.join("\n\n"));
}

#[test]
fn edits_that_would_give_wrong_code() {
    let split = |key| format!("/members/0/nodes/0/split/{key}");
    let groups = |levels| json!({ "groups": { "levels": levels, "other": null } });
    let on_island =
        |test| json!({ "column": 0, "test": test, "gap": { "branch": 0 }, "branches": 2 });
    let edits = [
        ("/emit/name".into(), json!("a {} fn b")),
        ("/emit/visibility".into(), json!("fn a() {}")),
        ("/emit/rename".into(), json!({ "Dream": "A, B" })),
        ("/schema/target/classes/1".into(), json!("Adelie")),
        ("/schema/float".into(), json!("f16")),
        ("/base".into(), json!([0])),
        ("/link".into(), json!("logistic")),
        ("/loss".into(), json!({ "cost": [[0]] })),
        ("/members".into(), json!([])),
        ("/members/0/nodes".into(), json!([])),
        ("/members/0/nodes/0/totals".into(), json!([1])),
        ("/members/0/nodes/0/rows".into(), json!(-1)),
        ("/members/0/nodes/0/split".into(), json!(null)),
        ("/members/0/nodes/0/split".into(), on_island(json!({ "at_most": 1 }))),
        ("/members/0/nodes/0/split".into(), on_island(groups(json!([[9, 0]])))),
        ("/members/0/nodes/0/split".into(), on_island(groups(json!([[1, 0], [0, 1]])))),
        ("/members/0/nodes/0/split".into(), on_island(groups(json!([[0, 2]])))),
        (split("branches"), json!(4_000_000_000_u32)),
        (split("column"), json!(99)),
        (split("test"), json!({ "cuts": [2, 1] })),
        (split("gap"), json!({ "branch": 2 })),
        (split("gap"), json!({ "blend": [0.5, 0.9] })),
        ("/record/pruning/0/selection/chosen".into(), json!(999)),
    ];
    let refusal = |(pointer, value): (String, Value)| {
        let mut file = unsealed(&sample("v1-cart"));
        let edit = format!("{pointer} = {value}");
        *file.pointer_mut(&pointer).expect(&edit) = value;
        let error = Model::from_json(&file.to_string()).expect_err(&edit);
        format!("{edit}\n  {}", error.diagnostics()[0].message())
    };
    snapshot!(edits.map(refusal).join("\n"));
}
