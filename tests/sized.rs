//! `lookahead`, `backfitting` and `[budget]`, on tables whose best model is known.
#![cfg(feature = "cli")]

pub mod common;

use common::Sandbox;
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};
use serde_json::Value;

/// A CSV file with the columns `header`. `row` is given four uniform numbers from 0 to 1.
fn table(header: &str, rows: usize, seed: u64, row: impl Fn([f64; 4]) -> String) -> String {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    let mut draw = || [(); 4].map(|()| f64::from(rng.random_range(0..1000)) / 1000.0);
    (0..rows).fold(format!("{header}\n"), |text, _| text + &row(draw()) + "\n")
}

/// A sandbox whose `s.toml` trains on `rows` of these, and tests on 1,000 others.
fn sandbox(header: &str, rows: usize, row: impl Fn([f64; 4]) -> String, rest: &str) -> Sandbox {
    let sandbox = Sandbox::empty();
    sandbox.write("train.csv", table(header, rows, 1, &row));
    sandbox.write("test.csv", table(header, 1000, 2, &row));
    let target = if rest.starts_with("target") { "" } else { "target = 'y'" };
    sandbox.write(
        "s.toml",
        format!("[data]\npath = 'train.csv'\ntest = 'test.csv'\n{target}\n{rest}"),
    );
    sandbox
}

fn train(sandbox: &Sandbox, settings: &[&str]) -> Value {
    let settings = settings.iter().flat_map(|setting| ["--set", setting]);
    sandbox.json(&["train", "s.toml", "--json"].into_iter().chain(settings).collect::<Vec<_>>())
}

fn number(summary: &Value, path: &str) -> f64 {
    summary
        .pointer(path)
        .and_then(Value::as_f64)
        .unwrap_or_else(|| panic!("no {path} in {summary}"))
}

/// The last column of what `predict` prints for these rows.
fn predict(sandbox: &Sandbox, rows: &str) -> Vec<f64> {
    sandbox.write("rows.csv", rows);
    let output = sandbox.ok(&["predict", "s.toml", "rows.csv"]);
    output.lines().skip(1).map(|line| line.rsplit(',').next().unwrap().parse().unwrap()).collect()
}

const LOOKAHEAD: &str = "[model]\nalgorithm = 'lookahead'\n[stop]\nmax_leaves = 4";
const BACKFITTING: &str = "[ensemble]\nmethod = 'backfitting'\ntrees = 3\n[stop]\nmax_leaves = 2";

/// The class is an exclusive or, and a third column gives it away three times in four.
fn exclusive_or([a, b, hint, _]: [f64; 4]) -> String {
    let is_odd = (a < 0.5) != (b < 0.5);
    format!("{a},{b},{},{is_odd}", is_odd == (hint < 0.75))
}

/// A sum of three steps, which one tree needs eight leaves for.
fn steps([a, b, c, _]: [f64; 4]) -> String {
    format!(
        "{a},{b},{c},{}",
        0.5 + 4.0 * f64::from(a < 0.5) + 2.0 * f64::from(b < 0.3) + f64::from(c < 0.6)
    )
}

/// Eight classes, one for each corner of a cube.
fn corners([a, b, c, _]: [f64; 4]) -> String {
    format!("{a},{b},{c},{}/{}/{}", a < 0.5, b < 0.5, c < 0.5)
}

#[test]
fn lookahead_finds_the_tree_that_greedy_growing_misses() {
    let sandbox = sandbox("a,b,hint,y", 400, exclusive_or, LOOKAHEAD);
    let accuracy = |settings: &[&str]| number(&train(&sandbox, settings), "/metrics/test/accuracy");
    assert!(accuracy(&["model.algorithm=cart"]) < 0.85);
    assert!(accuracy(&["model.teacher=false"]) > 0.98);
    assert!(accuracy(&["model.teacher=false", "stop.max_leaves=99", "stop.max_depth=2"]) > 0.98);
}

#[test]
fn the_teacher_keeps_a_search_from_fitting_noise() {
    let noisy = |[a, b, c, noise]: [f64; 4]| format!("{a},{b},{c},{}", a + b + 1.5 * noise);
    let sandbox = sandbox("a,b,c,y", 200, noisy, LOOKAHEAD);
    let [taught, alone] = ["model.teacher=true", "model.teacher=false"].map(|teacher| {
        train(&sandbox, &[teacher, "stop.max_leaves=24", "prune=[{method='none'}]"])
    });
    assert!(number(&taught, "/metrics/test/r2") > number(&alone, "/metrics/test/r2") + 0.1);
    assert_eq!(number(&taught, "/leaves"), 24.0);
}

#[test]
fn nodes_count_only_real_rows_and_keep_the_least_size() {
    let sandbox = sandbox("a,b,c,y", 120, steps, LOOKAHEAD);
    let settings = ["stop.max_leaves=8", "stop.min_samples_leaf=41"];
    assert_eq!(number(&train(&sandbox, &settings), "/leaves"), 2.0);
    assert_eq!(number(&train(&sandbox, &["stop.min_samples_split=121"]), "/leaves"), 1.0);
    let shown = sandbox.ok(&["show", "s.toml", "--set", "stop.max_depth=0"]);
    assert!(shown.contains("120"), "{shown}");
}

#[test]
fn backfitting_gives_each_step_a_tree() {
    let sandbox = sandbox("a,b,c,y", 400, steps, BACKFITTING);
    let summary = train(&sandbox, &["ensemble.l2=0"]);
    assert_eq!(number(&summary, "/nodes"), 9.0);
    assert!(number(&summary, "/metrics/train/rmse") < 0.15);
    // The largest step has 4 of the variance of 5.08. Under a penalty of n rows, each half keeps a
    // third of its height, which explains 5/9 of that.
    let penalised = train(&sandbox, &["ensemble.l2=400", "ensemble.trees=1"]);
    assert!(
        (number(&penalised, "/metrics/train/r2") - 4.0 / 5.08 * 5.0 / 9.0).abs() < 0.04,
        "{penalised}"
    );
    assert!(number(&train(&sandbox, &[]), "/metrics/test/r2") > 0.98);
}

#[test]
fn vector_leaves_tell_eight_classes_apart_with_three_splits() {
    let sandbox = sandbox("a,b,c,y", 400, corners, BACKFITTING);
    let summary = train(&sandbox, &[]);
    assert_eq!(number(&summary, "/nodes"), 9.0);
    assert!(number(&summary, "/metrics/test/accuracy") > 0.97);
    sandbox.ok(&["train", "s.toml", "-o", "m.tree.json"]);
    let [saved, trained] =
        ["m.tree.json", "s.toml"].map(|it| sandbox.ok(&["predict", it, "test.csv"]));
    assert_eq!(saved, trained);
}

#[test]
fn both_learn_from_labels_and_missing_values() {
    let row = |[a, label, ..]: [f64; 4]| {
        let (label, cell) =
            ((label * 5.0) as usize, if a < 0.3 { String::new() } else { a.to_string() });
        format!("{cell},l{label},{}", 0.5 + f64::from(a < 0.3) + 2.0 * (label % 2) as f64)
    };
    for rest in [LOOKAHEAD, BACKFITTING] {
        let summary = train(&sandbox("a,label,y", 300, row, rest), &[]);
        assert!(number(&summary, "/metrics/test/r2") > 0.98, "{rest}: {summary}");
    }
}

#[test]
fn a_wide_category_gives_its_signal_and_not_its_noise() {
    let row = |[useful, useless, noise, _]: [f64; 4]| {
        let [useful, useless] = [(useful * 40.0) as usize, (useless * 100.0) as usize];
        format!("u{useful},n{useless},{}", (useful % 2) as f64 + 3.0 * noise)
    };
    for rest in [LOOKAHEAD, BACKFITTING] {
        // The best possible is a quarter.
        let summary = train(&sandbox("useful,useless,y", 1000, row, rest), &["stop.max_leaves=4"]);
        assert!(number(&summary, "/metrics/test/r2") > 0.17, "{rest}: {summary}");
    }
}

#[test]
fn weights_and_costs_move_the_answer() {
    // Below a half, three rows in ten are positive, and each of those weighs 5.
    let row = |[a, chance, ..]: [f64; 4]| {
        let is_positive = a < 0.5 && chance < 0.3;
        format!(
            "{a},{},{}",
            if is_positive { 5 } else { 1 },
            if is_positive { "yes" } else { "no" }
        )
    };
    for rest in [LOOKAHEAD, BACKFITTING] {
        let sandbox = sandbox("a,w,y", 300, row, rest);
        let recall = |settings: &[&str]| {
            number(&train(&sandbox, settings), "/metrics/test/classes/1/recall")
        };
        let unweighted = "data.ignore=['w']";
        assert!(recall(&[unweighted]) < 0.3, "{rest}");
        assert!(recall(&["data.weight=w"]) > 0.75, "{rest}");
        assert!(recall(&[unweighted, "model.class_weight={yes=5}"]) > 0.75, "{rest}");
        assert!(recall(&[unweighted, "model.cost={yes={no=5}}"]) > 0.75, "{rest}");
    }
}

#[test]
fn a_monotone_column_never_lowers_the_answer() {
    let wave = |[a, b, ..]: [f64; 4]| format!("{a},{b},{}", a + b * (12.0 * a).sin());
    let line = (0..100).fold("a,b\n".to_owned(), |text, a| text + &format!("0.{a:02},0.9\n"));
    for rest in ["model.algorithm = 'lookahead'", "ensemble.method = 'backfitting'"] {
        let sandbox = sandbox("a,b,y", 200, wave, "");
        let data = sandbox.read("s.toml");
        for (monotone, is_sorted) in [("", false), ("model.monotone.a = 'increasing'", true)] {
            sandbox.write("s.toml", format!("{rest}\n{monotone}\nstop.max_leaves = 8\n{data}"));
            let answers = predict(&sandbox, &line);
            assert_eq!(answers.is_sorted(), is_sorted, "{rest}");
            assert!(answers[99] > answers[0] || !is_sorted, "{rest}: {answers:?}");
        }
    }
}

#[test]
fn a_choice_is_searched_by_cost_and_not_by_the_cheapest_option() {
    // `risky` is usually the cheapest, but where a < 0.5 it is sometimes ruinous.
    let row = |[a, chance, ..]: [f64; 4]| {
        format!("{a},2,{}", if a < 0.5 && chance < 0.3 { 20 } else { 1 })
    };
    for rest in [LOOKAHEAD, "[budget]\nnodes = 3"] {
        let rest = format!("target = ['safe', 'risky']\ntask = 'choice'\n{rest}");
        let summary = train(&sandbox("a,safe,risky", 300, row, &rest), &[]);
        assert!(number(&summary, "/metrics/test/cost") < 1.7, "{rest}: {summary}");
    }
}

#[test]
fn a_budget_picks_the_kind_of_model_that_suits_the_table() {
    let sum = train(&sandbox("a,b,c,y", 300, steps, "[budget]\nnodes = 9"), &[]);
    assert_eq!((number(&sum, "/trees"), number(&sum, "/nodes")), (3.0, 9.0));
    let nested = |[a, b, c, _]: [f64; 4]| {
        format!("{a},{b},{c},{}", 0.5 + f64::from(a < 0.7 && b < 0.7 && c < 0.7))
    };
    let tree =
        train(&sandbox("a,b,c,y", 300, nested, "[budget]\nnodes = 7"), &["ensemble.method=none"]);
    assert!(number(&tree, "/metrics/test/r2") > 0.85, "{tree}");
    assert_eq!(tree["method"], "lookahead, squared_error");
}

#[test]
fn no_kind_of_model_passes_its_budget() {
    let sandbox = sandbox("a,b,c,y", 100, corners, "");
    let kinds = [
        "model.seed=1",
        "model.algorithm=cart",
        "model.algorithm=c45",
        "ensemble.method=random_forest",
        "ensemble.method=adaboost",
        "ensemble.method=backfitting",
    ];
    for kind in kinds {
        let by_nodes = train(&sandbox, &[kind, "budget.nodes=12"]);
        assert!(number(&by_nodes, "/nodes") <= 12.0, "{kind}");
        // A failed check fails the command.
        train(&sandbox, &[kind, "budget.comparisons=2", "require.checks=['comparisons <= 2']"]);
    }
    let cart =
        ["model.algorithm=cart", "budget.comparisons=2", "require.checks=['comparisons == 2']"];
    assert_eq!(number(&train(&sandbox, &cart), "/leaves"), 4.0);
}

#[test]
fn a_budget_of_flash_chooses_the_form_and_the_rounding() {
    let row =
        |[a, b, ..]: [f64; 4]| format!("{},{},{}", (a * 200.0) as u8, (b * 200.0) as u8, a * a + b);
    let sandbox =
        sandbox("a,b,y", 150, row, "columns = { a = 'u8', b = 'u8' }\n[budget]\nflash = 600");
    let summary = train(&sandbox, &["require.checks=['flash <= 600 and flash > 450']"]);
    assert_eq!(summary["budget"]["form"], "table");
    assert!(number(&summary, "/trees") > 1.0, "a sum suits this table: {summary}");
    assert!(number(&summary, "/metrics/test/r2") > 0.9, "{summary}");
    let refusal = sandbox.fails(&["train", "s.toml", "--set", "budget.flash=4"]);
    assert!(refusal.contains("no model fits `flash = 4`: the least possible is"), "{refusal}");
}

#[test]
fn a_budget_shows_quality_against_size() {
    let curve = |[a, b, ..]: [f64; 4]| format!("{a},{b},{}", a * a + b);
    let sandbox = sandbox("a,b,y", 300, curve, "[model]\nalgorithm = 'cart'\n[budget]\nnodes = 31");
    let budget = &train(&sandbox, &[])["budget"];
    let points = budget["points"].as_array().unwrap();
    let sizes: Vec<_> = points.iter().map(|point| number(point, "/size/nodes")).collect();
    assert_eq!(sizes[..4], [3.0, 7.0, 15.0, 31.0]);
    assert!(points.iter().map(|point| -number(point, "/scores/0")).is_sorted());
    assert_eq!((&budget["chosen"], &points[4]["is_over_budget"]), (&3.into(), &true.into()));
    assert!(sandbox.ok(&["train", "s.toml"]).contains("takes 31 of 31 nodes"));
    sandbox.ok(&["report", "s.toml", "-o", "report.html"]);
    assert!(sandbox.read("report.html").contains("Chosen (ringed): cart, squared_error, 31 nodes"));
}

#[test]
fn threads_and_the_order_of_rows_change_nothing() {
    for rest in [LOOKAHEAD, BACKFITTING, "[budget]\nnodes = 20"] {
        let sandbox = sandbox("a,b,c,y", 100, corners, rest);
        let model = |threads| {
            sandbox.ok(&["train", "s.toml", "--threads", threads, "-o", "m.tree.json"]);
            sandbox.read("m.tree.json")
        };
        let (first, text) = (model("1"), sandbox.read("train.csv"));
        let mut lines: Vec<_> = text.lines().collect();
        lines[1..].reverse();
        sandbox.write("train.csv", lines.join("\n"));
        assert!(first == model("3"), "{rest}");
    }
}

#[test]
fn what_cannot_be_honoured_is_refused_by_name() {
    let refusals = [
        ("model.algorithm = 'lookahead'", "`lookahead` needs a size"),
        ("model.teacher = false", "`teacher` is not used by `cart`"),
        (
            "model.algorithm = 'lookahead'\nstop = { max_depth = 2, min_gain = 0.1 }",
            "`stop.min_gain` is not used by `lookahead`",
        ),
        (
            "model.algorithm = 'lookahead'\nensemble.method = 'bagging'",
            "`lookahead` makes one tree",
        ),
        (
            "model.algorithm = 'c45'\nensemble.method = 'backfitting'",
            "`backfitting` cannot grow `c45` trees",
        ),
        (
            "model.missing = 'surrogate'\nensemble.method = 'backfitting'",
            "`model.missing` is not used by `backfitting`",
        ),
        (
            "prune = [{ method = 'reduced_error' }]\nensemble.method = 'backfitting'",
            "`prune` is not used by `backfitting`",
        ),
        ("budget = {}", "`[budget]` needs a limit"),
        ("budget.nodes = 0", "the least possible is 1"),
        ("budget.nodes = 5\nensemble.method = 'gradient_boosting'", "the least possible is 8"),
        (
            "budget.nodes = 5\nensemble = { method = 'bagging', trees = 9 }",
            "the least possible is 9",
        ),
        ("budget.nodes = 5\ntune.grid.model.seed = [1, 2]", "would both choose the model"),
        ("budget.comparisons = 5\nemit.form = 'selects'", "`budget.comparisons` cannot count"),
    ];
    let sandbox = sandbox("a,b,c,y", 60, corners, "");
    let data = sandbox.read("s.toml");
    for (keys, cause) in refusals {
        sandbox.write("s.toml", format!("{keys}\n{data}"));
        let message = sandbox.fails(&["train", "s.toml"]);
        assert!(message.contains(cause), "{keys}: {message}");
    }
}
