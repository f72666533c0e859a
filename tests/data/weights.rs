//! `weight` is relative, and `frequency` counts rows.

use super::*;

/// The predictions of a default tree for the rows that `line` spells, given a row's `x` and class.
fn predictions(keys: &str, line: impl Fn(usize, usize, &str) -> String) -> String {
    let class = |row: usize| if row * 7 % 11 + row % 20 > 14 { "a" } else { "b" };
    let rows: String = (0..60).map(|row| line(row, row % 20, class(row))).collect();
    let sandbox = Sandbox::new(format!("x,w,y\n{rows}"), &format!("target = 'y'\n{keys}"));
    sandbox.write("rows.csv", "x\n0\n5\n8\n11\n14\n19\n");
    sandbox.ok(&["predict", "spec.toml", "rows.csv", "--proba"])
}

#[test]
fn scaling_the_weights_changes_nothing() {
    for rest in ["", "model.algorithm = 'c45'", "stop.min_samples_leaf = 9"] {
        let (table, key) = rest.split_once('.').unwrap_or(("stop", ""));
        let scaled = |scale: f64| {
            predictions(&format!("weight = 'w'\n[{table}]\n{key}"), |row, x, class| {
                format!("{x},{},{class}\n", (0.7 + (row % 7) as f64 / 3.0) * scale)
            })
        };
        assert_eq!([scaled(1e-3), scaled(977.1)], [scaled(1.0), scaled(1.0)], "{rest}");
    }
}

#[test]
fn size_limits_count_frequencies_but_not_weights() {
    let leaves = |key: &str| {
        let keys = format!("{key} = 'w'\n[stop]\nmin_samples_leaf = 5");
        let sandbox = sandbox("x,w,y\n1,50,a\n2,70,b\n", &keys);
        sandbox.json(&["train", "spec.toml", "--json"])["leaves"].clone()
    };
    assert_eq!([leaves("weight"), leaves("frequency")], [1, 2]);
}

#[test]
fn counted_rows_give_the_model_of_the_rows_written_out() {
    let counted = predictions("frequency = 'w'\ntest = 0.2", |row, x, class| {
        format!("{x},{},{class}\n", row % 4)
    });
    let repeated = predictions("ignore = ['w']\ntest = 0.2", |row, x, class| {
        format!("{x},1,{class}\n").repeat(row % 4)
    });
    assert_eq!(counted, repeated);
    assert_mentions(&refusal("x,w,y\n1,0.5,a\n", "frequency = 'w'"), &["data.csv:2", "`weight`"]);
}
