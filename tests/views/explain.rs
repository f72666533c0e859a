use crate::common::Sandbox;
use crate::{penguins, table};

const EXPLAIN: [&str; 3] = ["explain", "spec.toml", "data.csv"];
const PREDICT: [&str; 4] = ["predict", "spec.toml", "data.csv", "--proba"];

fn sum(cells: &[String]) -> f64 {
    cells.iter().map(|cell| cell.parse::<f64>().unwrap()).sum()
}

fn sums(sandbox: &Sandbox, class: &str) -> Vec<f64> {
    let (_, rows) = table(&sandbox.ok(&[&EXPLAIN[..], &["--class", class]].concat()));
    rows.iter().map(|row| sum(row)).collect()
}

#[test]
fn values_sum_to_the_probability_of_the_predicted_class() {
    for kind in [
        "[data.derive]\nratio = 'bill_length_mm / bill_depth_mm'",
        "[model]\nalgorithm = 'c45'",
        "[model]\nalgorithm = 'chaid'",
        "[model]\nmissing = 'surrogate'",
        "[ensemble]\nmethod = 'random_forest'\ntrees = 5",
        "[model]\nalgorithm = 'c45'\n[ensemble]\nmethod = 'bagging'\ntrees = 5\nvote = 'majority'",
    ] {
        let sandbox = penguins(kind);
        let (_, explained) = table(&sandbox.ok(&EXPLAIN));
        let (header, predicted) = table(&sandbox.ok(&PREDICT));
        assert_eq!(explained.len(), 344);
        for (explained, predicted) in explained.iter().zip(predicted) {
            let (class, values) = explained.split_last().unwrap();
            let column = header.iter().position(|name| *name == format!("proba_{class}")).unwrap();
            assert_eq!(*class, predicted[0]);
            assert!((sum(values) - sum(&predicted[column..=column])).abs() < 1e-12, "{kind}");
        }
    }
}

#[test]
fn boosted_values_sum_to_scores_whose_softmax_is_the_probability() {
    for method in ["adaboost", "gradient_boosting"] {
        let sandbox = penguins(&format!("[ensemble]\nmethod = '{method}'\ntrees = 4"));
        let scores = ["Adelie", "Chinstrap", "Gentoo"].map(|class| sums(&sandbox, class));
        for (row, predicted) in table(&sandbox.ok(&PREDICT)).1.iter().enumerate() {
            let odds = scores.each_ref().map(|of_class| of_class[row].exp());
            let first = odds[0] / odds.iter().sum::<f64>();
            assert!((first - sum(&predicted[1..2])).abs() < 1e-12, "{method}");
        }
    }
}

#[test]
fn a_worked_example_with_an_unused_column_named_base() {
    let csv = "a,base,b,y\n0,7,0,0\n0,7,1,0\n1,7,0,0\n1,7,1,8\n";
    let sandbox =
        Sandbox::new(csv, "target = 'y'\ntask = 'regression'\n[[prune]]\nmethod = 'none'");
    let (header, rows) = table(&sandbox.ok(&EXPLAIN));
    assert_eq!(header, ["base", "a", "base_", "b"]);
    let expected = [
        [2.0, -1.0, 0.0, -1.0],
        [2.0, -3.0, 0.0, 1.0],
        [2.0, 1.0, 0.0, -3.0],
        [2.0, 3.0, 0.0, 3.0],
    ];
    assert_eq!(rows.len(), expected.len());
    for (cell, expected) in rows.concat().iter().zip(expected.concat()) {
        assert!((cell.parse::<f64>().unwrap() - expected).abs() < 1e-12, "{rows:?}");
    }
    assert!(sandbox.fails(&[&EXPLAIN[..], &["--class", "8"]].concat()).contains("has no classes"));
}

#[test]
fn threads_do_not_change_a_byte() {
    let sandbox = penguins("[ensemble]\nmethod = 'random_forest'\ntrees = 5");
    let on = |threads| sandbox.ok(&[&EXPLAIN[..], &["--threads", threads]].concat());
    assert_eq!(on("1"), on("3"));
}

#[test]
fn mistakes_are_named_and_spare_the_old_file() {
    let sandbox = penguins("");
    assert!(sandbox.fails(&[&EXPLAIN[..], &["--class", "gento"]].concat()).contains("`Gentoo`?"));
    sandbox.write("out.csv", "old");
    sandbox.write("bad.csv", sandbox.read("data.csv").replace("3750", "heavy"));
    assert!(sandbox.fails(&["explain", "spec.toml", "bad.csv", "-o", "out.csv"]).contains("heavy"));
    assert_eq!(sandbox.read("out.csv"), "old");
}

#[test]
fn importance_finds_the_one_column_that_matters() {
    let rows: String =
        (0..200).map(|i| format!("{},{},c{}\n", i * 7 % 13, i % 10, i % 10 / 5)).collect();
    let sandbox = Sandbox::new(format!("noise,x,y\n{rows}"), "target = 'y'\ntest = 0.5");
    let importance = &sandbox.json(&["train", "spec.toml", "--json"])["importance"];
    let of = |name: &str, measure: &str| {
        let column = importance.as_array().unwrap().iter().find(|column| column["feature"] == name);
        column.unwrap()[measure].as_f64().unwrap()
    };
    assert_eq!(
        [of("x", "impurity"), of("noise", "impurity"), of("noise", "permutation")],
        [1.0, 0.0, 0.0]
    );
    // Half of the shuffled rows are confidently wrong, which is a Brier score of 2.
    assert!((0.9..1.1).contains(&of("x", "permutation")), "{importance}");
}
