//! `[decision]` and `[require] baseline`: what is asked for must hold on rows that training never saw.

pub mod common;

use std::fmt::Write;

use common::{Outcome, Sandbox};
use serde_json::{Value, json};

const BOOSTING: &str =
    "[ensemble]\nmethod = 'gradient_boosting'\ntrees = 10\n[stop]\nmax_depth = 2";
const UNPRUNED: &str = "[[prune]]\nmethod = 'none'";

/// About one payment in ten is a fraud, the likelier the greater its `amount` and its `speed`.
fn payments(rows: usize, seed: u64) -> String {
    let mut state = seed;
    let mut uniform = move || {
        state =
            state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (state >> 40) as f64 / f64::from(1 << 24)
    };
    let mut text = "amount,speed,y\n".to_owned();
    for _ in 0..rows {
        let (amount, speed) = (uniform(), uniform());
        let is_fraud = uniform() < (amount * speed).powi(2);
        writeln!(text, "{amount:.4},{speed:.4},{}", if is_fraud { "fraud" } else { "ok" }).unwrap();
    }
    text
}

/// 2,000 training rows, and so many test rows that their figures are close to the truth.
fn with_payments(model: &str) -> Sandbox {
    let spec = format!("target = 'y'\ntest = 'new.csv'\n{model}\n[decision]\npositive = 'fraud'");
    let sandbox = Sandbox::new(payments(2_000, 1), &spec);
    sandbox.write("new.csv", payments(8_000, 2));
    sandbox
}

fn train(sandbox: &Sandbox, settings: &[&str]) -> Value {
    let settings = settings.iter().flat_map(|&setting| ["--set", setting]);
    sandbox.json(&["train", "spec.toml", "--json"].into_iter().chain(settings).collect::<Vec<_>>())
}

/// A figure of the test rows, or of their frauds.
fn on_test(summary: &Value, metric: &str) -> f64 {
    let test = &summary["metrics"]["test"];
    test.get(metric).unwrap_or(&test["classes"][0][metric]).as_f64().unwrap()
}

/// `fraud` has the probability 1/4 at x = 0, and 3/4 at x = 1.
fn two_leaves(rest: &str) -> Sandbox {
    let rows = "x,n,y\n0,30,ok\n0,10,fraud\n1,10,ok\n1,30,fraud\n";
    let sandbox = Sandbox::new(rows, &format!("target = 'y'\nfrequency = 'n'\n{rest}\n{UNPRUNED}"));
    sandbox.write("rows.csv", "x\n0\n1\n");
    sandbox
}

#[test]
fn a_probability_at_the_threshold_is_positive() {
    let answers = |decision: &str| {
        let sandbox = two_leaves(&format!("[decision]\n{decision}"));
        sandbox.ok(&["train", "spec.toml", "-o", "m.tree.json"]);
        sandbox.ok(&["predict", "m.tree.json", "rows.csv"]).replace("prediction\n", "")
    };
    assert_eq!(answers("positive = 'fraud'"), "ok\nfraud\n");
    assert_eq!(answers("positive = 'fraud'\nthreshold = 0.25"), "fraud\nfraud\n");
    assert_eq!(answers("positive = 'fraud'\nthreshold = 0.76"), "ok\nok\n");
    assert_eq!(answers("positive = 'ok'\nthreshold = 0.25"), "ok\nok\n");
}

#[test]
fn a_demand_holds_on_new_rows_without_being_overshot() {
    // An unpruned forest fits its own rows perfectly, so they could not tell its threshold.
    for model in ["", BOOSTING, "[ensemble]\nmethod = 'bagging'\ntrees = 10"] {
        let sandbox = with_payments(model);
        let recall = on_test(&train(&sandbox, &["decision.min_recall=0.6"]), "recall");
        assert!((0.58..0.78).contains(&recall), "{model}: recall is {recall}");
        let precision = on_test(&train(&sandbox, &["decision.min_precision=0.3"]), "precision");
        assert!((0.29..0.45).contains(&precision), "{model}: precision is {precision}");
    }
}

#[test]
fn a_demand_that_cannot_be_met_gives_the_best_that_can() {
    let sandbox = with_payments(BOOSTING);
    let error = sandbox.fails(&["train", "spec.toml", "--set", "decision.min_precision=0.99"]);
    let best = error.split("the best possible is ").nth(1).unwrap().split(',').next().unwrap();
    assert!((0.5..0.95).contains(&best.parse::<f64>().unwrap()), "{error}");
    let summary = train(&sandbox, &[&format!("decision.min_precision={best}")]);
    assert_eq!(summary["decision"]["held_out"]["rows"], 2_000);
}

#[test]
fn a_demand_that_only_a_constant_meets_is_pointed_out() {
    let sandbox = two_leaves("[decision]\npositive = 'fraud'\nmin_recall = 0.9");
    let warning = sandbox.run(&["compile", "spec.toml"]).expect(0).stderr;
    assert!(warning.contains("answers `fraud` for every row"), "{warning}");
    let modest = sandbox.run(&["compile", "spec.toml", "--set", "decision.min_recall=0.5"]);
    assert_eq!(modest.expect(0).stderr, "");
}

#[test]
fn a_forest_is_shrunk_if_it_would_otherwise_flag_every_row() {
    let sandbox = with_payments("[ensemble]\nmethod = 'bagging'\ntrees = 4");
    let shrunk = train(&sandbox, &["decision.min_recall=0.85"]);
    assert!(on_test(&shrunk, "recall") > 0.83 && on_test(&shrunk, "precision") > 0.15, "{shrunk}");
    let pinned = train(&sandbox, &["decision.min_recall=0.85", "prune.method=none"]);
    assert_eq!(pinned["decision"]["threshold"], 0.0);
    assert_eq!(train(&sandbox, &["decision.min_recall=0.3"])["pruning"], json!([]));
}

#[test]
fn held_out_predictions_respect_folds_groups_and_time() {
    // Each of 40 accounts has its own `x`, and is wholly fraud or not, in no order of `x`.
    let row = |i: u32| {
        let account = i / 6;
        format!(
            "{account},{}.5,{}\n",
            account * 17 % 40,
            ["ok", "fraud"][(account * 17 % 2) as usize]
        )
    };
    let rows = format!("account,x,y\n{}", (0..240).map(row).collect::<String>());
    let held_out = |data: &str| {
        let decision =
            "[decision]\npositive = 'fraud'\nthreshold = 0.5\ncalibrate = true\nfolds = 3";
        let sandbox = Sandbox::new(&rows, &format!("target = 'y'\n{data}\n{UNPRUNED}\n{decision}"));
        let summary = train(&sandbox, &[]);
        assert_eq!(summary["decision"]["held_out"]["folds"], 3);
        // Calibration has learnt that the tree knows nothing of a new account.
        assert!(summary["metrics"]["train"]["log_loss"].as_f64().unwrap() > 0.5, "{summary}");
        summary["decision"]["held_out"]["rows"].as_u64().unwrap()
    };
    // The earliest quarter of the rows has nothing before it to train on.
    assert_eq!([held_out("group = 'account'"), held_out("time = 'account'")], [240, 180]);
}

#[test]
fn calibration_undoes_class_weights_and_keeps_the_ranking() {
    let weighted = "[model]\nclass_weight = { fraud = 20 }";
    for ensemble in ["", BOOSTING, "[ensemble]\nmethod = 'adaboost'\ntrees = 10"] {
        let sandbox = with_payments(&format!("{weighted}\n{ensemble}"));
        let (raw, calibrated) =
            (train(&sandbox, &[]), train(&sandbox, &["decision.calibrate=true"]));
        let errors = [&raw, &calibrated].map(|summary| on_test(summary, "calibration_error"));
        assert!(errors[0] > 0.15 && errors[1] < 0.025, "{ensemble}: {errors:?}");
        for metric in ["auc", "average_precision"] {
            assert!(
                (on_test(&raw, metric) - on_test(&calibrated, metric)).abs() < 1e-9,
                "{metric}"
            );
        }
    }
}

#[test]
fn calibration_keeps_a_monotone_column() {
    let model = format!("[model]\nmonotone = {{ amount = 'decreasing' }}\n{BOOSTING}");
    let sandbox = with_payments(&model);
    let rows: String = (0..100).map(|step| format!("0.{step:02},0.9\n")).collect();
    sandbox.write("rows.csv", format!("amount,speed\n{rows}"));
    let answers = sandbox.ok(&[
        "predict",
        "spec.toml",
        "rows.csv",
        "--proba",
        "--set",
        "decision.calibrate=true",
    ]);
    let risks: Vec<f64> = answers
        .lines()
        .skip(1)
        .map(|line| line.split(',').nth(1).unwrap().parse().unwrap())
        .collect();
    assert!(risks.is_sorted() && risks[99] > risks[0] + 0.3, "{risks:?}");
}

#[test]
fn out_of_bag_rows_and_the_constant_follow_the_threshold() {
    let sandbox = two_leaves(
        "[ensemble]\nmethod = 'bagging'\ntrees = 30\n[decision]\npositive = 'ok'\nthreshold = 1e-9",
    );
    let metrics = &train(&sandbox, &[])["metrics"];
    assert_eq!(metrics["oob"]["confusion"], json!([[0.0, 40.0], [0.0, 40.0]]));
    assert_eq!(metrics["constant"]["confusion"], metrics["oob"]["confusion"]);
}

#[test]
fn tuning_scores_each_point_with_its_own_decision() {
    let tune = "[tune]\ngrid = { 'stop.max_depth' = [0, 1] }";
    let sandbox = two_leaves(&format!("[decision]\npositive = 'fraud'\nthreshold = 0.1\n{tune}"));
    assert_eq!(train(&sandbox, &[])["tuning"]["metric"], "average_precision");
    // Every row passes the threshold, so the points tie and the smaller wins.
    let tuning = &train(&sandbox, &["tune.metric=recall"])["tuning"];
    assert_eq!([&tuning["points"][1]["score"], &tuning["chosen"]], [&json!(1.0), &json!(0)]);

    let decision = "[decision]\npositive = 'fraud'\nmin_precision = 0.99";
    let error = two_leaves(&format!("{decision}\n{tune}\nmetric = 'recall'"))
        .fails(&["train", "spec.toml"]);
    assert!(error.contains("the best possible is"), "{error}");
}

#[test]
fn a_decision_without_a_meaning_is_refused_by_name() {
    for (decision, cause) in [
        ("threshold = 0.5", "needs the `positive` class"),
        ("positive = 'frod'", "no class `frod`"),
        ("positive = 'ok'\nthreshold = 0.5\nmin_recall = 0.9", "`min_recall` and `threshold`"),
        (
            "positive = 'ok'\nthreshold = 0.5\n[model]\ncost.ok.fraud = 2",
            "`threshold` and `model.cost`",
        ),
        ("positive = 'ok'\nfolds = 3", "`folds` is not used"),
    ] {
        let error = two_leaves(&format!("[decision]\n{decision}")).fails(&["train", "spec.toml"]);
        assert!(error.contains(cause), "{error}");
    }
    let refusal = |rows: &str, rest: &str| {
        let spec = format!("target = 'y'\n[decision]\npositive = 'a'\n{rest}");
        Sandbox::new(format!("x,y\n{rows}"), &spec).fails(&["train", "spec.toml"])
    };
    assert!(refusal("1,a\n2,b\n3,c\n", "").contains("needs two classes"));
    assert!(
        refusal("1,a\n2,b\n3,b\n", "calibrate = true").contains("at least 5 held-out rows of `a`")
    );
}

#[test]
fn the_summary_and_the_report_show_the_threshold() {
    let sandbox = two_leaves("[decision]\npositive = 'fraud'\nthreshold = 0.4");
    let sentence = "The answer is fraud when its probability is at least 0.4.";
    assert!(sandbox.ok(&["train", "spec.toml"]).contains(sentence));
    let page = sandbox.ok(&["report", "spec.toml"]);
    for part in
        [sentence, "ROC curve of fraud", "Precision-recall curve", "Reliability curve", "AUC 0.75"]
    {
        assert!(page.contains(part), "{part}");
    }
    // A quarter of the good rows and three quarters of the frauds, on axes with a margin of 5%.
    assert!(page.contains(r#"<circle class="ring" cx="27.3%" cy="27.3%""#));
}

/// The shipped model reads only `old`, orders its classes the other way round, and is right about
/// three of the four test rows.
fn with_baseline(rest: &str) -> Sandbox {
    let rows = "old,new,y\np,0,a\np,0,a\np,0,a\np,1,b\nq,1,b\nq,1,b\n";
    let require = "[require]\nbaseline = 'shipped.tree.json'\nchecks = ['test.accuracy >= baseline.accuracy']";
    let spec =
        format!("target = 'y'\ntest = 'test.csv'\nignore = ['old']\n{UNPRUNED}\n{require}\n{rest}");
    let sandbox = Sandbox::new(rows, &spec);
    sandbox.write("test.csv", "y,new,old\na,0.1,p\nb,0.9,p\nb,0.8,q\nb,0.7,q\n");
    let shipped =
        "[data]\npath = 'data.csv'\ntarget = 'y'\nfeatures = ['old']\ncolumns.y = ['b', 'a']";
    sandbox.write("shipped.toml", format!("{shipped}\n{UNPRUNED}"));
    sandbox.ok(&["train", "shipped.toml", "-o", "shipped.tree.json"]);
    sandbox
}

#[test]
fn the_baseline_is_scored_on_the_test_rows_by_its_own_columns() {
    let sandbox = with_baseline("[model]\ncost.b.a = 6");
    let baseline = &train(&sandbox, &[])["metrics"]["baseline"];
    assert_eq!(baseline["confusion"], json!([[1.0, 0.0], [1.0, 2.0]]));
    assert_eq!([&baseline["cost"], &baseline["brier"]], [1.5, (0.125 + 1.125) / 4.0]);
}

#[test]
fn a_worse_retrain_fails_and_a_better_one_replaces_the_baseline() {
    let sandbox = with_baseline("[decision]\npositive = 'a'");
    let shipped = sandbox.read("shipped.tree.json");
    let promote = ["train", "spec.toml", "-o", "shipped.tree.json"];
    let error = sandbox.fails(&[&promote[..], &["--set", "stop.max_depth=0"]].concat());
    assert!(error.contains("test.accuracy is 0.25, baseline.accuracy is 0.75"), "{error}");
    assert_eq!(sandbox.read("shipped.tree.json"), shipped);

    // The cache must notice that the baseline has changed.
    let compile = || {
        let check = "require.checks=['test.accuracy > baseline.accuracy']";
        let mut command = sandbox.command(&["compile", "spec.toml", "--set", check]);
        Outcome::of(command.env("TREESPEC_CACHE", sandbox.path("cache")))
    };
    compile().expect(0);
    sandbox.ok(&promote);
    assert!(compile().expect(1).stderr.contains("baseline.accuracy is 1"));
}

#[test]
fn a_baseline_that_cannot_be_compared_is_refused() {
    let sandbox = with_baseline("");
    let refusal = |setting| sandbox.fails(&["train", "spec.toml", "--set", setting]);
    assert!(refusal("require.baseline=absent.json").contains("absent.json"));
    sandbox.write("other.csv", "y,new\na,0.5\n");
    assert!(refusal("data.test=other.csv").contains("the baseline cannot read the test rows"));
    sandbox.write("other.csv", "old,new,y\np,0,a\nq,1,c\n");
    assert!(refusal("data.path=other.csv").contains("the baseline answers `b`"));
    for (require, cause) in [
        ("baseline = 'm.json'", "no test set"),
        ("checks = ['baseline.auc > 0']", "no shipped model"),
    ] {
        assert!(
            two_leaves(&format!("[require]\n{require}"))
                .fails(&["train", "spec.toml"])
                .contains(cause)
        );
    }
}

#[test]
fn a_baseline_that_has_seen_the_test_rows_is_pointed_out() {
    let sandbox = Sandbox::new(payments(800, 1), &format!("target = 'y'\ntest = 0.3\n{UNPRUNED}"));
    sandbox.ok(&["train", "spec.toml", "-o", "shipped.tree.json"]);
    // A longer run of the same payments.
    sandbox.write("data.csv", payments(1_000, 1));
    let error = |seed| {
        let require = "require={ baseline = 'shipped.tree.json', checks = ['leaves < 2'] }";
        sandbox.fails(&["train", "spec.toml", "--set", require, "--set", seed])
    };
    assert!(!error("model.seed=0").contains("trained on many"));
    assert!(error("model.seed=1").contains("trained on many"));
}
