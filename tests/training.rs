//! `train` and `eval`: metrics, tuning, checks, costs, the cache and what is written where.

pub mod common;

use std::fs;
use std::process::Stdio;

use common::{Outcome, Sandbox, repository};
use serde_json::{Value, json};

const UNPRUNED: &str = "[[prune]]\nmethod = 'none'";

#[track_caller]
fn assert_near(actual: &Value, expected: f64) {
    assert!((actual.as_f64().unwrap() - expected).abs() < 1e-12, "{actual} is not {expected}");
}

fn shipped(name: &str) -> String {
    repository(&format!("specs/{name}.toml")).display().to_string()
}

/// Gives `b` a chance of 1/4 at x = 0, and 2/3 at x = 1.
fn two_leaves(rest: &str) -> Sandbox {
    let rows = "x,w,y\n0,3,a\n0,1,b\n1,1,a\n1,2,b\n";
    Sandbox::new(rows, &format!("target = 'y'\nfrequency = 'w'\n{rest}\n{UNPRUNED}"))
}

#[test]
fn classification_metrics_match_a_calculation_by_hand() {
    let sandbox = two_leaves("");
    let summary = sandbox.json(&["train", "spec.toml", "--json"]);
    let train = &summary["metrics"]["train"];
    assert_eq!(train["confusion"], json!([[3.0, 1.0], [1.0, 2.0]]));
    assert_near(&train["accuracy"], 5.0 / 7.0);
    let likelihood: f64 = 0.75f64.powi(3) * 0.25 * (1.0 / 3.0) * (2.0f64 / 3.0).powi(2);
    assert_near(&train["log_loss"], -likelihood.ln() / 7.0);
    // Of 12 pairs, 6 are in order and 5 are tied.
    assert_near(&train["auc"], 8.5 / 12.0);
    let gini = (4.0 * 3.0 / 8.0 + 3.0 * 4.0 / 9.0) / 7.0;
    assert_near(&train["leaf_impurity"], gini);
    assert_near(&train["brier"], gini);

    sandbox.write("new.csv", "y,x\na,0\nb,0\nb,1\nunheard of,1\n");
    let scored = sandbox.json(&["eval", "spec.toml", "new.csv", "--json"]);
    assert_near(&scored["accuracy"], 0.5);
    assert_eq!(
        scored["classes"][1],
        json!({ "label": "b", "precision": 0.5, "recall": 0.5, "f1": 0.5, "support": 2.0 })
    );
}

#[test]
fn regression_metrics_survive_a_large_offset() {
    let rows = "x,y\n0,1000000000.5\n0,1000000002.5\n1,1000000007.5\n1,1000000013.5\n";
    let sandbox = Sandbox::new(rows, &format!("target = 'y'\n{UNPRUNED}"));
    let metrics = sandbox.json(&["eval", "spec.toml", "data.csv", "--json"]);
    assert_near(&metrics["rmse"], 5f64.sqrt());
    assert_near(&metrics["mae"], 2.0);
    assert_near(&metrics["r2"], 1.0 - 20.0 / 101.0);
}

#[test]
fn costs_change_decisions_and_leave_probabilities_true() {
    let sandbox = two_leaves("[model]\ncost = { b = { a = 2.5 }, a = { b = 2 } }");
    let metrics = sandbox.json(&["eval", "spec.toml", "data.csv", "--json"]);
    assert_near(&metrics["cost"], 4.5 / 7.0);

    let train = |args: &[&str]| {
        sandbox.json(&[&["train", &shipped("loans_cost"), "--json"], args].concat())["metrics"]
            .take()
    };
    let (weighed, blind) = (train(&[]), train(&["--set", "model.cost.bad.good=1"]));
    let cost = |metrics: &Value| {
        let confusion = |actual: usize| metrics["test"]["confusion"][actual][1 - actual].as_f64();
        5.0 * confusion(0).unwrap() + confusion(1).unwrap()
    };
    assert!(cost(&weighed) < 0.9 * cost(&blind), "{weighed}\n{blind}");

    let rows = repository("specs/data/synthetic_loans.csv").display().to_string();
    let answers = sandbox.ok(&["predict", &shipped("loans_cost"), &rows, "--proba"]);
    let risks = answers.lines().skip(1).map(|line| line.split(',').nth(1).unwrap().parse::<f64>());
    let mean = risks.sum::<Result<f64, _>>().unwrap() / 1500.0;
    assert!((mean - 436.0 / 1500.0).abs() < 0.03, "{mean}");
}

#[test]
fn test_rows_influence_nothing() {
    let penguins = fs::read_to_string(repository("specs/data/penguins.csv")).unwrap();
    let lines: Vec<_> = penguins.lines().collect();
    let test = [&lines[..1], &lines[250..]].concat().join("\n");
    let other = test.replace("Adelie", "Emperor").replace("Dream", "Ross").replace(",1", ",91");
    for method in [
        "",
        "[[prune]]\nmethod = 'reduced_error'",
        "[model]\nalgorithm = 'c45'\nclass_weight = 'balanced'",
        "[tune]\ngrid = { 'stop.max_depth' = [1, 2, 4] }",
        "[ensemble]\nmethod = 'random_forest'\ntrees = 5",
        "[ensemble]\nmethod = 'gradient_boosting'\ntrees = 5",
    ] {
        let spec = format!("target = 'species'\ntest = 'test.csv'\n{method}");
        let sandbox = Sandbox::new(lines[..250].join("\n"), &spec);
        let [first, second] = [&test, &other].map(|test| {
            sandbox.write("test.csv", test);
            let source = sandbox.ok(&["compile", "spec.toml"]);
            let code = source.lines().filter(|line| !line.trim_start().starts_with("//"));
            code.collect::<Vec<_>>().join("\n")
        });
        assert_eq!(first, second, "{method}");
    }
}

#[test]
fn a_derived_column_is_learnt_from_and_computed_for_callers() {
    let sides = (1..=12).flat_map(|a| (1..=12).map(move |b| (a, b)));
    let rows: String =
        sides.map(|(a, b)| format!("{a},{b},{}\n", ["tall", "wide"][usize::from(a > b)])).collect();
    let spec =
        "target = 'shape'\n[data.derive]\nratio = 'a / b'\n[require]\nchecks = ['leaves == 2']";
    let sandbox = Sandbox::new(format!("a,b,shape\n{rows}"), spec);
    sandbox.write("new.csv", "b,a\n500,900\n0.9,0.5\n");
    assert_eq!(sandbox.ok(&["predict", "spec.toml", "new.csv"]), "prediction\nwide\ntall\n");
}

#[test]
fn tuning_trains_the_best_point_on_any_number_of_threads() {
    let tune = "[tune]\nmetric = 'accuracy'\ngrid = { 'stop.max_depth' = [0, 1, 3] }";
    let sandbox = Sandbox::with_dataset("iris", &format!("target = 'species'\n{UNPRUNED}\n{tune}"));
    let summary =
        sandbox.json(&["train", "spec.toml", "--json", "--threads", "1", "-o", "one.json"]);
    assert_eq!([&summary["tuning"]["chosen"], &summary["depth"]], [2, 3]);
    assert_near(&summary["tuning"]["points"][0]["score"], 1.0 / 3.0);
    sandbox.ok(&["train", "spec.toml", "--threads", "5", "-o", "five.json"]);
    assert_eq!(sandbox.read("one.json"), sandbox.read("five.json"));
}

#[test]
fn tuning_is_scored_on_rows_that_it_did_not_train_on() {
    let label = |x: u64| ["a", "b"][(x.pow(3) % 1009 % 2) as usize];
    let rows: String = (0..400).map(|x| format!("{x}.5,{}\n", label(x))).collect();
    let tune = "[tune]\nmetric = 'accuracy'\ngrid = { 'stop.min_samples_leaf' = [1] }";
    let sandbox =
        Sandbox::new(format!("x,y\n{rows}"), &format!("target = 'y'\n{UNPRUNED}\n{tune}"));
    let summary = sandbox.json(&["train", "spec.toml", "--json"]);
    assert_eq!(summary["metrics"]["train"]["accuracy"], 1.0);
    assert!(summary["tuning"]["points"][0]["score"].as_f64().unwrap() < 0.6);
}

/// The score of each point of `[tune]`, and which was chosen.
fn tuned(sandbox: &Sandbox, metric: &str, grid: &str) -> (Vec<f64>, usize) {
    let [metric, grid] = [format!("tune.metric=\"{metric}\""), format!("tune.grid={{ {grid} }}")];
    let tuning = &sandbox.json(&["train", "spec.toml", "--json", "--set", &metric, "--set", &grid])
        ["tuning"];
    let scores =
        tuning["points"].as_array().unwrap().iter().map(|point| point["score"].as_f64().unwrap());
    (scores.collect(), tuning["chosen"].as_u64().unwrap() as usize)
}

#[test]
fn tuning_chooses_the_best_point_by_every_metric() {
    // Each fold has 15 rows of the first kind and 5 of the second, which one split tells apart.
    let table = |[common, rare]: [&str; 2], rest: &str| {
        let rows = format!(
            "x,y\n{}{}",
            format!("0,{common}\n").repeat(75),
            format!("1,{rare}\n").repeat(25)
        );
        Sandbox::new(rows, &format!("target = 'y'\n{rest}\n{UNPRUNED}"))
    };
    let classes = table(["a", "b"], "[model]\ncost = { b = { a = 2 } }");
    let numbers = table(["0.5", "4.5"], "");
    let log_loss = -(0.75 * 0.75f64.ln() + 0.25 * 0.25f64.ln());
    for (sandbox, metric, of_a_leaf, of_a_split) in [
        (&classes, "accuracy", 0.75, 1.0),
        (&classes, "cost", 0.5, 0.0),
        (&classes, "precision", 0.375, 1.0),
        (&classes, "precision['b']", 0.0, 1.0),
        (&classes, "recall", 0.5, 1.0),
        (&classes, "f1['a']", 6.0 / 7.0, 1.0),
        (&classes, "auc", 0.5, 1.0),
        (&classes, "average_precision", 0.25, 1.0),
        (&classes, "log_loss", log_loss, 0.0),
        (&classes, "brier", 0.375, 0.0),
        (&numbers, "rmse", 3f64.sqrt(), 0.0),
        (&numbers, "mae", 1.5, 0.0),
        (&numbers, "r2", 0.0, 1.0),
    ] {
        let (scores, chosen) = tuned(sandbox, metric, "'stop.max_depth' = [0, 1]");
        let is_right = (scores[0] - of_a_leaf).abs() + (scores[1] - of_a_split).abs() < 1e-12;
        assert!(is_right && chosen == 1, "{metric}: chose {chosen} of {scores:?}");
    }
    // A weight of 3 makes a leaf say that half of its rows are `b`.
    let grid = "'model.class_weight.b' = [3, 1], 'stop.max_depth' = [0]";
    assert_eq!(tuned(&classes, "calibration_error", grid), (vec![0.25, 0.0], 1));
}

#[test]
fn one_mistyped_target_does_not_decide_tuning() {
    let target = |row: u32| f64::from(row % 8) + f64::from(row % 3) / 4.0 + 0.1;
    let row =
        |row: u32| format!("{},{}\n", row % 8, target(row) * if row == 7 { 1000.0 } else { 1.0 });
    let rows = format!("x,y\n{}", (0..200).map(row).collect::<String>());
    let sandbox = Sandbox::new(rows, &format!("target = 'y'\n{UNPRUNED}"));
    let (scores, chosen) = tuned(&sandbox, "r2", "'stop.max_depth' = [0, 4]");
    assert!(chosen == 1 && scores[1] > 0.9, "{scores:?}");
}

#[test]
fn each_set_shows_its_span_of_time() {
    let rows: String =
        (1..=20).rev().map(|day| format!("2021-03-{day:02},{},{}.5\n", day % 3, day % 4)).collect();
    let spec =
        "target = 'y'\ntime = 'day'\ntest = 0.2\nvalidation = 0.25\n[[prune]]\nmethod = 'rep'";
    let sets = &Sandbox::new(format!("day,x,y\n{rows}"), spec).json(&[
        "train",
        "spec.toml",
        "--json",
    ])["metrics"];
    let spans = ["train", "validation", "test"].map(|set| &sets[set]["time_span"]);
    let days =
        [["2021-03-01", "2021-03-12"], ["2021-03-13", "2021-03-16"], ["2021-03-17", "2021-03-20"]];
    assert_eq!(json!(spans), json!(days));
}

#[test]
fn a_constant_is_measured_beside_the_model() {
    // The training rows are 4/7 `a`, whatever the class weights.
    let sandbox = two_leaves("test = 'test.csv'\n[model]\nclass_weight = { b = 1.1 }");
    let train = |rows: &str| {
        sandbox.write("test.csv", format!("x,w,y\n{rows}"));
        (sandbox.json(&["train", "spec.toml", "--json"]), sandbox.ok(&["train", "spec.toml"]))
    };
    let (summary, text) = train("0,1,a\n1,1,b\n1,1,b\n1,1,b\n");
    let constant = &summary["metrics"]["constant"];
    assert_near(&constant["accuracy"], 0.25);
    assert_near(&constant["log_loss"], -((4.0f64 / 7.0).ln() + 3.0 * (3.0f64 / 7.0).ln()) / 4.0);
    assert_eq!(summary["no_better_than_constant"], json!([]));
    assert!(text.contains("constant") && !text.contains("no better"), "{text}");

    let (summary, text) = train("0,1,b\n1,1,a\n");
    assert_eq!(summary["no_better_than_constant"], json!(["accuracy", "log_loss"]));
    assert!(text.contains("does no better than a constant"), "{text}");
    assert!(sandbox.ok(&["report", "spec.toml"]).contains("does no better than a constant"));

    let (_, text) = train("0,1,a\n0,1,a\n");
    assert!(text.contains("accuracy is no better than a constant's"), "{text}");
}

#[test]
fn a_constant_regression_answers_the_weighted_mean() {
    let spec = "target = 'y'\nweight = 'w'\n[require]\nchecks = ['train.rmse < constant.rmse']";
    let sandbox = Sandbox::new("x,w,y\n0,3,0.5\n1,1,4.5\n", &format!("{spec}\n{UNPRUNED}"));
    let constant = &sandbox.json(&["train", "spec.toml", "--json"])["metrics"]["constant"];
    assert_near(&constant["rmse"], 3f64.sqrt());
    assert_near(&constant["mae"], 1.5);
    let leaf = sandbox.run(&["train", "spec.toml", "--set", "stop.max_depth=0"]).expect(1);
    assert!(leaf.stdout.contains("does no better than a constant"), "{}", leaf.stdout);
}

#[test]
fn a_check_of_recall_fails_without_rows_of_the_rare_class() {
    let sandbox = two_leaves("test = 'test.csv'\n[require]\nchecks = ['test.recall >= 0.99']");
    sandbox.write("test.csv", "x,w,y\n0,1,a\n0,2,a\n");
    assert!(sandbox.fails(&["compile", "spec.toml"]).contains("test.recall cannot be measured"));
}

#[test]
fn permutation_importance_is_steady_for_a_rare_class() {
    // At x = 0, a twentieth of the rows, 1 in 5 is rare, so no leaf ever answers it.
    let row = |i: u32| {
        format!("{},{},{}\n", i % 20, i % 7, ["common", "rare"][usize::from(i.is_multiple_of(100))])
    };
    let spec = format!("target = 'y'\ntest = 0.5\n[stop]\nmax_depth = 1\n{UNPRUNED}");
    let sandbox =
        Sandbox::new(format!("x,noise,y\n{}", (0..4000).map(row).collect::<String>()), &spec);
    // Shuffling adds four times the covariance of the probability and the class.
    let expected = 4.0 * (0.05 * 0.2 * 0.2 - 0.01 * 0.01);
    for seed in ["model.seed=1", "model.seed=2", "model.seed=3"] {
        let summary = sandbox.json(&["train", "spec.toml", "--json", "--set", seed]);
        let rise = summary["importance"][0]["permutation"].as_f64().unwrap();
        assert!((rise / expected - 1.0).abs() < 0.25, "{rise} is not near {expected}");
    }
}

#[test]
fn a_false_check_is_summed_up_and_writes_nothing() {
    let sandbox =
        two_leaves("[require]\nchecks = [\n  'leaves == 2',\n  'train.recall[\"a\"] > 0.8',\n]");
    sandbox.write("old", "intact");
    let trained = sandbox.run(&["train", "spec.toml", "-o", "old"]).expect(1);
    insta::assert_snapshot!("failed_check", trained.stdout + &trained.stderr);
    assert!(sandbox.fails(&["compile", "spec.toml", "-o", "old"]).contains("is 0.75"));
    assert_eq!(sandbox.read("old"), "intact");
}

#[test]
fn a_check_that_cannot_be_measured_fails_even_when_negated() {
    let sandbox = two_leaves("test = 'test.csv'\n[require]\nchecks = ['not (test.auc < 0.5)']");
    sandbox.write("test.csv", "x,w,y\n0,1,a\n");
    assert!(sandbox.fails(&["compile", "spec.toml"]).contains("test.auc cannot be measured"));
}

#[test]
fn summaries_read_well() {
    let sandbox = Sandbox::empty();
    for name in ["penguins", "wdbc_tune", "rentals_time"] {
        insta::assert_snapshot!(name, sandbox.ok(&["train", &shipped(name)]));
    }
    let rows = repository("specs/data/penguins.csv").display().to_string();
    insta::assert_snapshot!("eval", sandbox.ok(&["eval", &shipped("penguins"), &rows]));
}

#[test]
fn the_node_budget_stops_a_huge_forest_only_where_rust_is_wanted() {
    let forest = "target = 'diagnosis'\n[ensemble]\nmethod = 'bagging'\ntrees = 10000";
    let sandbox = Sandbox::with_dataset("wdbc", &format!("{forest}\n[emit]\nmax_nodes = 50"));
    assert!(sandbox.fails(&["compile", "spec.toml"]).contains("max_nodes"));
    let grid = "tune.grid={ 'stop.max_depth' = [8, 9] }";
    assert!(sandbox.fails(&["compile", "spec.toml", "--set", grid]).contains("max_nodes"));
    sandbox.ok(&["train", "spec.toml", "--set", "ensemble.trees=5"]);
}

#[test]
fn the_cache_is_used_until_an_input_changes() {
    let sandbox = two_leaves("test = 'test.csv'");
    sandbox.write("test.csv", "x,w,y\n0,1,kiwi\n");
    let compile = |cache: &str, args: &[&str]| {
        let mut command = sandbox.command(&[&["compile", "spec.toml"], args].concat());
        let ran = Outcome::of(command.env("TREESPEC_CACHE", sandbox.path(cache))).expect(0);
        (ran.stdout, ran.stderr)
    };
    let entries = || fs::read_dir(sandbox.path("cache/models")).unwrap().map(|e| e.unwrap().path());
    let first = compile("cache", &[]);
    assert!(first.1.contains("kiwi"), "{}", first.1);

    let entry = entries().next().unwrap();
    // A new entry would replace the file, and so part it from this second name.
    fs::hard_link(&entry, sandbox.path("alias")).unwrap();
    assert_eq!(compile("cache", &[]), first);
    sandbox.write("alias", "marked");
    assert_eq!(fs::read_to_string(&entry).unwrap(), "marked", "a hit replaces nothing");
    fs::write(&entry, "damaged").unwrap();
    assert_eq!(compile("cache", &[]), first);
    assert_eq!(compile("data.csv/unwritable", &[]), first);

    assert_ne!(compile("cache", &["--set", "stop.max_depth=0"]).0, first.0);
    sandbox.write("test.csv", "x,w,y\n0,1,a\n");
    assert_eq!(compile("cache", &[]).1, "");
    assert_eq!(entries().count(), 3);
}

#[test]
fn an_input_is_never_overwritten() {
    let sandbox = two_leaves("");
    let before = [sandbox.read("spec.toml"), sandbox.read("data.csv")];
    for command in ["train", "compile"] {
        for input in ["spec.toml", "./data.csv"] {
            assert!(sandbox.fails(&[command, "spec.toml", "-o", input]).contains("is an input"));
        }
    }
    assert_eq!([sandbox.read("spec.toml"), sandbox.read("data.csv")], before);
}

#[cfg(unix)]
#[test]
fn output_goes_through_links_and_to_devices() {
    let sandbox = two_leaves("");
    std::os::unix::fs::symlink("real.json", sandbox.path("link.json")).unwrap();
    sandbox.ok(&["train", "spec.toml", "-o", "link.json"]);
    assert!(sandbox.path("link.json").is_symlink());
    assert_eq!(sandbox.ok(&["train", "spec.toml", "-o", "/dev/stdout"]), sandbox.read("real.json"));
    assert!(sandbox.fails(&["train", "spec.toml", "-o", "absent/model.json"]).contains("absent"));
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let sandbox = two_leaves("");
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let mut command = sandbox.command(&["train", "spec.toml"]);
    assert_eq!(Outcome::of(command.stdout(Stdio::from(writer))).expect(0).stderr, "");
}

#[test]
fn a_wrong_call_differs_from_a_wrong_input() {
    let sandbox = two_leaves("");
    sandbox.run(&["train"]).expect(2);
    sandbox.run(&["train", "spec.toml", "--set", "no_value"]).expect(2);
    sandbox.run(&["train", "spec.toml", "--threads", "0"]).expect(2);
    assert!(sandbox.fails(&["train", "absent.toml"]).contains("absent.toml"));
    sandbox.ok(&["train", "spec.toml", "-o", "model.json"]);
    assert!(sandbox.fails(&["train", "model.json"]).contains("not a spec"));
    assert!(sandbox.fails(&["show", "model.json", "--set", "model.seed=1"]).contains("--set"));
}

#[test]
fn the_library_gives_what_the_command_line_gives() {
    let sandbox = Sandbox::empty();
    let spec = shipped("penguins_derive");
    let model = treespec::Spec::open(&spec).unwrap().train().unwrap().model;
    assert_eq!(model.to_rust().unwrap(), sandbox.ok(&["compile", &spec]));
    sandbox.ok(&["train", &spec, "-o", "by_command.json"]);
    model.save(sandbox.path("by_library.json")).unwrap();
    assert_eq!(sandbox.read("by_library.json"), sandbox.read("by_command.json"));
    assert_eq!(treespec::Model::open(sandbox.path("by_command.json")).unwrap(), model);

    let row = [1.0, 49.0, 18.9, 195.0, f64::NAN, 0.0];
    let many = model.predict_rows(&[row]).unwrap();
    assert_eq!(many.iter().collect::<Vec<_>>(), [model.predict_row(&row).unwrap()]);
    assert!(model.predict_row(&row[1..]).is_err() && model.predict_rows(&[[0.0]]).is_err());
}

#[test]
fn the_cache_of_a_user_is_private_and_optional() {
    let sandbox = two_leaves("");
    let compile = |home: Option<&str>, setting: &str| {
        let mut command = sandbox.command(&["compile", "spec.toml"]);
        command.env_clear().env("TREESPEC_CACHE", setting);
        Outcome::of(command.envs(home.map(|home| ("HOME", sandbox.path(home))))).expect(0);
    };
    compile(None, "");
    compile(Some("home"), "off");
    assert!(!sandbox.path("home").exists());
    compile(Some("home"), "");
    let models = sandbox.path("home/.cache/treespec/models");
    assert_eq!(fs::read_dir(&models).unwrap().count(), 1);
    #[cfg(unix)]
    assert_eq!(std::os::unix::fs::MetadataExt::mode(&models.metadata().unwrap()) & 0o777, 0o700);
}
