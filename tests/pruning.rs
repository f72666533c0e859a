//! Pruning and `compare`, through the command line.
#![cfg(feature = "cli")]

pub mod common;

use common::Sandbox;

const METHODS: [&str; 10] =
    ["ccp", "rep", "pep", "mep", "cvp", "ebp", "global", "opp", "hs", "lbs"];

fn leaves(sandbox: &Sandbox, method: &str) -> u64 {
    let steps = format!("prune=[{{ method = \"{method}\" }}]");
    sandbox.json(&["train", "spec.toml", "--json", "--set", &steps])["leaves"].as_u64().unwrap()
}

#[test]
fn tiny_tables_give_a_tree_under_every_method() {
    for (rows, most) in [("1,a\n", 1), ("1,a\n2,a\n3,a\n", 1), ("1,a\n2,b\n", 2)] {
        let sandbox = Sandbox::new(format!("x,y\n{rows}"), "target = \"y\"");
        for method in METHODS {
            assert!((1..=most).contains(&leaves(&sandbox, method)), "{method} on {rows:?}");
        }
    }
}

#[test]
fn every_pruner_removes_most_of_a_tree_that_fits_noise() {
    let label =
        |x: u32| if (x < 200) != (x.wrapping_mul(2_654_435_761) >> 28 == 0) { "a" } else { "b" };
    let rows: String = (0..400).map(|x| format!("{x},{}\n", label(x))).collect();
    let sandbox = Sandbox::new(format!("x,y\n{rows}"), "target = \"y\"");
    let grown = leaves(&sandbox, "none");
    for method in ["ccp", "rep", "pep", "mep", "cvp", "ebp", "opp"] {
        assert!((2..grown / 4).contains(&leaves(&sandbox, method)), "{method}");
    }
}

#[test]
fn compare_prints_every_method() {
    let sandbox = Sandbox::with_dataset("penguins", "target = \"species\"");
    insta::assert_snapshot!(sandbox.ok(&["compare", "spec.toml", "--folds", "3"]));
}

#[test]
fn compare_leaves_out_what_cannot_prune_numbers_and_adds_the_specs_pipeline() {
    let spec = "target = \"petal_width\"\n[[prune]]\nmethod = \"optimal\"\nmax_leaves = 3";
    let sandbox = Sandbox::with_dataset("iris", spec);
    let table = sandbox.json(&["compare", "spec.toml", "--folds", "2", "--repeats", "2", "--json"]);
    let methods = table["methods"].as_array().unwrap();
    assert_eq!(table["measure"], "rmse");
    assert!(
        methods.iter().all(|row| row["method"] != "pessimistic" && row["r2"].as_f64() > Some(0.8))
    );
    let own = methods.last().unwrap();
    assert_eq!((&own["in_spec"], &own["leaves"]), (&true.into(), &3.0.into()));
}

#[test]
fn compare_refuses_rows_that_cannot_be_folded() {
    let sandbox = Sandbox::new("x,y\n1,a\n", "target = \"y\"");
    assert!(sandbox.fails(&["compare", "spec.toml"]).contains("cannot be split into folds"));
    sandbox.run(&["compare", "spec.toml", "--folds", "1"]).expect(2);
}
