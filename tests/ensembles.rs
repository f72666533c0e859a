//! Forests and boosting, as a user meets them.

pub mod common;

use common::Sandbox;
use serde_json::Value;

const METHODS: [&str; 4] = ["bagging", "random_forest", "adaboost", "gradient_boosting"];

fn ensemble(dataset: &str, data: &str, method: &str, rest: &str) -> Sandbox {
    Sandbox::with_dataset(dataset, &format!("{data}\n[ensemble]\nmethod = '{method}'\n{rest}"))
}

fn summary(sandbox: &Sandbox, settings: &[&str]) -> Value {
    let overrides = settings.iter().flat_map(|setting| ["--set", setting]);
    let args: Vec<_> = ["train", "spec.toml", "--json"].into_iter().chain(overrides).collect();
    sandbox.json(&args)
}

fn metric(summary: &Value, set: &str, name: &str) -> f64 {
    summary["metrics"][set][name].as_f64().unwrap()
}

#[test]
fn the_thread_count_changes_no_byte() {
    for (method, rest) in [
        ("bagging", "[model]\nalgorithm = 'c45'"),
        ("random_forest", "[[prune]]\nmethod = 'hs'"),
        ("adaboost", "[model]\nalgorithm = 'c50'"),
        ("gradient_boosting", "subsample = 0.7\nmax_features = 3"),
        ("gradient_boosting", "[model]\nmax_bins = 16"),
    ] {
        let rest = format!("trees = 6\n{rest}");
        let sandbox = ensemble("penguins", "target = 'species'", method, &rest);
        let [one, two, five] = ["1", "2", "5"].map(|threads| {
            let run =
                |command| sandbox.ok(&[command, "spec.toml", "-o", "-", "--threads", threads]);
            run("train") + &run("compile")
        });
        assert!(one == two && one == five, "{method}");
    }
}

#[test]
fn every_method_beats_one_of_its_trees_on_new_rows() {
    for method in METHODS {
        let data = "target = 'activity'\ngroup = 'subject'\ntest = 0.3";
        let sandbox = ensemble("synthetic_activity", data, method, "");
        let [one, many] = ["ensemble.trees=1", "ensemble.trees=25"]
            .map(|trees| metric(&summary(&sandbox, &[trees]), "test", "brier"));
        assert!(many < one, "{method}: {many} against {one}");
    }
}

#[test]
fn out_of_bag_scores_are_those_of_new_rows() {
    let data = "target = 'outcome'\ntest = 0.4";
    let forest = summary(&ensemble("synthetic_loans", data, "random_forest", "trees = 40"), &[]);
    let [train, oob, test] = ["train", "oob", "test"].map(|set| metric(&forest, set, "accuracy"));
    assert!(train > 0.98 && (oob - test).abs() < 0.05, "{train}, {oob}, {test}");
}

#[test]
fn a_majority_vote_gives_shares_of_the_trees() {
    let rest = "trees = 4\nvote = 'majority'\n[stop]\nmax_depth = 1";
    let sandbox = ensemble("iris", "target = 'species'", "random_forest", rest);
    let answers = sandbox.ok(&["predict", "spec.toml", "data.csv", "--proba"]);
    let shares = answers.lines().skip(1).flat_map(|line| line.split(',').skip(1));
    let quarters: Vec<_> = shares.map(|share| share.parse::<f64>().unwrap() * 4.0).collect();
    assert!(quarters.len() == 450 && quarters.iter().all(|votes| votes.fract() == 0.0));
}

#[test]
fn early_stopping_keeps_the_best_round() {
    let data = "target = 'outcome'\nvalidation = 0.3";
    let rest = "trees = 200\nearly_stopping = 5";
    let sandbox = ensemble("synthetic_loans", data, "gradient_boosting", rest);
    let stopped = summary(&sandbox, &[]);
    let rounds = stopped["trees"].as_u64().unwrap();
    assert!((2..100).contains(&rounds), "{rounds}");

    let shorter = summary(&sandbox, &[&format!("ensemble.trees={}", rounds - 1)]);
    let loss = |summary| metric(summary, "validation", "log_loss");
    assert!(loss(&stopped) < loss(&shorter));
}

#[test]
fn costs_move_an_ensembles_decisions() {
    for method in METHODS {
        let rest = "trees = 15\n[stop]\nmax_depth = 3";
        let sandbox = ensemble("synthetic_loans", "target = 'outcome'", method, rest);
        let [blind, weighed] = ["model.cost.bad.good=1", "model.cost.bad.good=5"].map(|cost| {
            summary(&sandbox, &[cost])["metrics"]["train"]["classes"][0]["recall"].as_f64().unwrap()
        });
        assert!(weighed > blind + 0.2, "{method}: {weighed} against {blind}");
    }
}

#[test]
fn pruning_applies_to_every_member() {
    for method in METHODS {
        let rest = "trees = 5\n[stop]\nmax_depth = 5\n[[prune]]\nmethod = 'opp'\nmax_leaves = 3";
        let pruned = summary(&ensemble("synthetic_loans", "target = 'outcome'", method, rest), &[]);
        assert!(
            (5..=15).contains(&pruned["leaves"].as_u64().unwrap()),
            "{method}: {}",
            pruned["leaves"]
        );
        assert!(pruned["pruning"][0]["leaves_before"].as_u64().unwrap() > 50, "{method}");
    }
}

/// 300 labels with four rows each, and a target that they decide for no reason.
fn lookup_table() -> Sandbox {
    let row = |row: usize| {
        format!("k{},{},{}\n", row % 300, row as f64 / 7.0 % 1.7, row % 300 * 7919 % 1009)
    };
    let rows: String = (0..1200).map(row).collect();
    Sandbox::new(format!("key,x,y\n{rows}"), "target = 'y'\n[[prune]]\nmethod = 'none'")
}

#[test]
fn exact_categories_learn_a_lookup_table_whole() {
    let sandbox = lookup_table();
    let error = |settings| metric(&summary(&sandbox, settings), "train", "rmse");
    assert_eq!(error(&["model.categories=exact"]), 0.0);
    assert!(error(&[]) > 0.0);
    let args =
        ["train", "spec.toml", "--set", "model.categories=exact", "--set", "model.algorithm=ctree"];
    assert!(sandbox.fails(&args).contains("categories"));
}

#[test]
fn boosted_trees_have_31_leaves_unless_the_spec_sizes_them() {
    let sandbox =
        ensemble("concrete", "target = 'compressive_strength'", "gradient_boosting", "trees = 1");
    let leaves = |settings| summary(&sandbox, settings)["leaves"].as_u64().unwrap();
    assert_eq!(leaves(&[]), 31);
    assert_eq!(leaves(&["stop.max_leaves=40"]), 40);
    assert!(leaves(&["stop.max_depth=9"]) > 31);
}

#[test]
fn boosting_bins_a_large_table_unless_asked_to_be_exact() {
    // 10,001 values and a step just after the fourth, which lies inside the first of 255 bins.
    let rows: String = (0..10_001).map(|x| format!("{x}.5,{}\n", u8::from(x < 4))).collect();
    let rest = "target = 'y'\ntask = 'regression'\n[stop]\nmax_depth = 1\nmin_samples_leaf = 1\n\
        [ensemble]\nmethod = 'gradient_boosting'\ntrees = 1\nlearning_rate = 1\nl2 = 0\nsubsample = 1";
    let sandbox = Sandbox::new(format!("x,y\n{rows}"), rest);
    let r2 = |settings| metric(&summary(&sandbox, settings), "train", "r2");
    assert!((r2(&[]) - 0.1).abs() < 0.01);
    assert!(r2(&["model.max_bins=exact"]) > 0.999);
    let chaid = "target = 'species'\n[model]\nalgorithm = 'chaid'\nmax_bins = 'exact'";
    assert!(
        Sandbox::with_dataset("iris", chaid).fails(&["train", "spec.toml"]).contains("always bins")
    );
}
