//! Files that are damaged, or whose answers we cannot give, are refused with their cause.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use super::{CASES, folders, model_path};
use crate::import::{Imported, ModelFormat, import};
use crate::support::error::Result;

pub(super) fn imported(bytes: &[u8]) -> Result<Imported> {
    let path = Path::new("model");
    import(path, ModelFormat::of(path, bytes).expect("a known format"), bytes, &Default::default())
}

pub(super) fn file(case: &str) -> Vec<u8> {
    fs::read(model_path(&Path::new(CASES).join(case))).unwrap()
}

fn assert_refused(bytes: &[u8], cause: &str) {
    let error = imported(bytes).err().unwrap_or_else(|| panic!("not refused for: {cause}"));
    assert!(error.diagnostics()[0].message().contains(cause), "{error}\nlacks: {cause}");
}

#[test]
fn a_file_that_is_cut_short_is_refused() {
    for folder in folders() {
        let (path, bytes) = (model_path(&folder), fs::read(model_path(&folder)).unwrap());
        let format = ModelFormat::of(&path, &bytes).unwrap();
        // What follows LightGBM's trees and ONNX's graph is optional.
        let end =
            bytes.windows(12).position(|it| it == b"end of trees").unwrap_or(bytes.len() - 40);
        for cut in (0..end).step_by(end / 40) {
            let outcome = import(&path, format, &bytes[..cut], &Default::default());
            let message = outcome.err().expect("a refusal").to_string();
            assert!(message.contains("is damaged"), "{path:?} at {cut}: {message}");
        }
    }
}

#[test]
fn no_changed_byte_causes_a_panic() {
    for folder in folders() {
        let (path, bytes) = (model_path(&folder), fs::read(model_path(&folder)).unwrap());
        let format = ModelFormat::of(&path, &bytes).unwrap();
        for (count, at) in (0..bytes.len()).step_by(bytes.len() / 100).enumerate() {
            let mut changed = bytes.clone();
            changed[at] = b"09-\xff\x00"[count % 5];
            if let Ok(Imported { model, .. }) = import(&path, format, &changed, &Default::default())
            {
                model.predictor.predict(|_| 0.0, &mut vec![0.0; model.schema.width()]);
            }
        }
    }
}

#[test]
fn xgboost_edits() {
    let tree = |rest| format!("/gradient_booster/model/trees/0/{rest}");
    let parameter = |name| format!("/learner_model_param/{name}");
    let edits = [
        (tree("left_children/1"), json!(0), "in tree 0, node 0 is reached twice"),
        (tree("right_children/0"), json!(1), "node 1 is reached twice"),
        (tree("right_children/0"), json!(99), "`left_children` has no item 99"),
        (tree("split_indices/0"), json!(3), "tests feature 3"),
        (tree("split_conditions/6"), json!(null), "not a finite number"),
        (tree("tree_param/size_leaf_vector"), json!("4000000000"), "`base_weights` has no item"),
        (parameter("num_feature"), json!("4000000000"), "the limit is"),
        (parameter("num_class"), json!("4000000000"), "the limit is"),
        (parameter("num_target"), json!("2"), "`num_target`"),
        (parameter("base_score"), json!("[1,2]"), "`base_score`"),
        ("/gradient_booster/name".into(), json!("gblinear"), "`gblinear`"),
        ("/gradient_booster/model/tree_info/1".into(), json!(1), "a class that the model lacks"),
        ("/objective/name".into(), json!("reg:novel"), "`reg:novel`"),
        ("/feature_names/1".into(), json!("a"), "two columns share a name"),
    ];
    for (pointer, value, cause) in edits {
        let mut model: Value = serde_json::from_slice(&file("xgboost_regression")).unwrap();
        *model["learner"].pointer_mut(&pointer).unwrap() = value;
        assert_refused(model.to_string().as_bytes(), cause);
    }
}

#[test]
fn labels_that_xgboost_truncated() {
    let mut bytes = file("xgboost_labels_ubjson");
    let at = bytes.windows(5).position(|it| it == b"green").unwrap();
    bytes[at..at + 2].copy_from_slice("é".as_bytes());
    assert_refused(&bytes, "`colour` has non-ASCII labels");
}

#[test]
fn ubjson_that_claims_more_than_it_holds() {
    let huge = i64::MAX.to_be_bytes();
    assert_refused(&[&b"{i\x01a[$d#L"[..], &huge].concat(), "cut short");
    assert_refused(&[&b"{i\x01a[$Z#L"[..], &huge].concat(), "take no space");
    assert_refused(&[&b"{i\x01a"[..], &[b'['; 100_000]].concat(), "nested too deeply");
}

#[test]
fn lightgbm_edits() {
    let edits = [
        ("regression", "left_child=", "0 -1 -2", "in tree 0, node 0 is reached twice"),
        ("regression", "left_child=", "7 -1 -2", "a child that is absent"),
        ("regression", "num_leaves=", "4000000000", "`num_leaves`"),
        ("regression", "max_feature_idx=", "4000000000", "the limit is"),
        ("regression", "split_feature=", "9 9 9", "`feature_names` has no item 9"),
        ("regression", "leaf_value=", "1 2 x 4", "`leaf_value` cannot hold `x`"),
        ("regression", "is_linear=", "1", "linear leaves"),
        ("regression", "objective=", "custom", "`custom`"),
        ("regression", "tree_sizes=", "1 2 3", "some of its trees are absent"),
        ("regression", "end of parameters", "?", "cut short"),
        ("ordered", "pandas_categorical:", "[[\"S\"", "`pandas_categorical` is unreadable"),
        ("ordered", "feature_infos=", "[0:2] [0:2] [0:2] [0:2] -1:0 -1:0", "does not say which"),
    ];
    for (case, key, value, cause) in edits {
        let text = String::from_utf8(file(&format!("lightgbm_{case}"))).unwrap();
        let line = text.lines().find(|line| line.starts_with(key)).unwrap();
        assert_refused(text.replacen(line, &format!("{key}{value}"), 1).as_bytes(), cause);
    }
}

#[cfg(feature = "onnx")]
#[test]
fn onnx_edits() {
    // Each replacement has the length of what it replaces, so the file stays readable.
    let edits = [
        ("pipeline", "\"\x07Imputer", "\"\x07Softmax", "`Softmax`"),
        ("tree", "\"\x06ZipMap", "\"\x06Scaler", "`Scaler`"),
        (
            "tree",
            "\"\x16TreeEnsembleClassifier",
            "\"\x16SomeOtherKindOfModel22",
            "`SomeOtherKindOfModel22`",
        ),
        ("tree", "BRANCH_LEQ", "BRANCH_NEQ", "`BRANCH_NEQ`"),
        ("tree", "nodes_truenodeids@\x01", "nodes_truenodeids@\x00", "node 0 is reached twice"),
        ("boosted", "SOFTMAX", "PROBITS", "`PROBITS`"),
    ];
    for (case, old, new, cause) in edits {
        let mut bytes = file(&format!("onnx_{case}"));
        let at = bytes.windows(old.len()).position(|it| it == old.as_bytes()).expect(old);
        bytes[at..at + old.len()].copy_from_slice(new.as_bytes());
        assert_refused(&bytes, cause);
    }
}

#[cfg(not(feature = "onnx"))]
#[test]
fn a_reader_that_is_switched_off_is_named_with_its_feature() {
    assert_refused(&file("onnx_tree"), "`onnx` feature");
}

#[test]
fn files_that_are_mistaken_for_saved_models() {
    assert_refused(b"[\n  { \"nodeid\": 0, \"depth\": 0", "XGBoost's `dump_model`");
    assert_refused(b"booster[0]:\n0:[f0<1]", "XGBoost's `dump_model`");
    assert_refused(b"{\"name\": \"tree\", \"version\": \"v4\"", "LightGBM's `dump_model`");
    assert_refused(b"\x80\x04\x95", "pickle");
    for ours in ["[data]\npath = 'tree'", "tree = 1", "{\n  \"format\": \"treespec model\""] {
        assert_eq!(ModelFormat::of(Path::new("model.json"), ours.as_bytes()), None);
    }
}
