//! Files as other versions and editors write them.

use serde_json::{Value, json};

use super::damaged::{file, imported};
use crate::model::Model;

fn model(text: &str) -> Model {
    imported(text.as_bytes()).unwrap().model
}

fn text(case: &str) -> String {
    String::from_utf8(file(case)).unwrap()
}

#[test]
fn line_ends_a_bom_and_reformatting_change_nothing() {
    let lightgbm = text("lightgbm_ordered");
    assert!(model(&format!("\u{feff}{}", lightgbm.replace('\n', "\r\n"))) == model(&lightgbm));
    let xgboost = text("xgboost_regression");
    let pretty = format!("\u{feff}{:#}", serde_json::from_str::<Value>(&xgboost).unwrap());
    assert!(model(&pretty) == model(&xgboost));
}

#[test]
fn early_versions_of_xgboost() {
    let current = text("xgboost_regression");
    let mut early: Value = serde_json::from_str(&current).unwrap();
    let base = &mut early["learner"]["learner_model_param"]["base_score"];
    *base = json!(base.as_str().unwrap().trim_matches(['[', ']']));
    let forest = early["learner"]["gradient_booster"]["model"].as_object_mut().unwrap();
    forest.retain(|key, _| !["cats", "iteration_indptr"].contains(&key.as_str()));
    for tree in forest["trees"].as_array_mut().unwrap() {
        let flags = tree["default_left"].as_array_mut().unwrap();
        flags.iter_mut().for_each(|flag| *flag = json!(*flag == 1));
        tree["base_weights"][0] = json!("bare");
    }
    assert!(model(&early.to_string().replace("\"bare\"", "NaN")) == model(&current));
}

#[test]
fn a_name_that_reads_as_a_number_stays_as_it_is() {
    let renamed = text("xgboost_regression").replace("[\"a\",", "[\"\\\"NaN Infinity\",");
    assert_eq!(model(&renamed).schema.columns[0].name, "\"NaN Infinity");
}

#[test]
fn early_stopping_is_followed_and_reported() {
    let stopped = imported(&file("xgboost_stopped_forest")).unwrap();
    assert_eq!(stopped.model.predictor.members.len(), 6);
    assert!(stopped.warnings[0].message().contains("first 6 of the file's 12 trees"));
}
