//! Missing targets, derived targets, and the costs of a choice.

use super::*;

fn targets(cells: &[&str]) -> String {
    "x,y\n".to_owned() + &cells.iter().map(|cell| format!("1,{cell}\n")).collect::<String>()
}

#[test]
fn the_usual_markers_are_missing_targets_in_any_case() {
    let words = targets(&["a", "b", "NULL", "nan", "#N/A", "n/a", "?", ""]);
    assert_mentions(&understood(words, ""), &["2 for training", "6 without a target"]);
    let numbers = targets(&["0.0", "1.0", "nan", "NA", "na"]);
    assert_mentions(&understood(numbers, "task = 'classification'"), &["3 without a target"]);
}

#[test]
fn a_marker_that_may_be_a_class_needs_the_targets_own_missing() {
    for (cells, keys, marker) in [
        (["EU", "NA", "EU"], "", "NA"),
        (["1", "0", "1"], "task = 'classification'\nmissing = ['0']", "0"),
    ] {
        assert_mentions(
            &refusal(targets(&cells), keys),
            &["data.csv:3", "y = { missing = [\"\"] }"],
        );
        let own = |list: &str| {
            understood(targets(&cells), &format!("{keys}\ncolumns.y.missing = [{list}]"))
        };
        assert_mentions(&own("''"), &["Rows dropped: none", &format!("{marker} 1 33.3%")]);
        assert_mentions(&own(&format!("'{marker}'")), &["1 without a target"]);
    }
}

#[test]
fn a_marker_among_the_quantities_needs_the_targets_own_missing() {
    let file = targets(&["1.5", "0", "-999", "3.5"]);
    assert_mentions(&refusal(&file, "missing = ['0', '-999']"), &["data.csv:3", "a quantity"]);
    assert_mentions(&understood(targets(&["1.5", "-999"]), "missing = ['-999']"), &["1 without"]);
    assert_mentions(&understood(&file, "columns.y.missing = ['0', '-999']"), &["2 without"]);
}

#[test]
fn quantities_with_words_are_never_taken_for_classes() {
    let file = |cell: fn(usize) -> String| {
        "x,y\n".to_owned() + &(0..40).map(|row| format!("1,{}\n", cell(row))).collect::<String>()
    };
    let prices = file(|row| format!("USD {}.50", row % 5));
    assert_mentions(&refusal(&prices, ""), &["data.csv:2", "y = \"number\""]);
    assert_mentions(&understood(&prices, "columns.y = 'number'"), &["0.5 to 4.5"]);
    assert_mentions(
        &refusal(file(|row| format!("about {row}")), ""),
        &["40 classes", "one row only"],
    );
}

#[test]
fn a_column_that_f32_would_flatten_is_refused() {
    let file = |offset: f64| {
        "x,y\n".to_owned()
            + &(0..40).map(|row| format!("1,{}\n", offset + f64::from(row))).collect::<String>()
    };
    assert_mentions(&refusal(file(1.7e9), "float = 'f32'"), &["column `y`", "float = \"f64\""]);
    assert_mentions(&understood(file(1e5), "float = 'f32'"), &["100000 to 100039"]);
}

#[test]
fn the_target_can_be_derived_and_eval_derives_it_again() {
    let file = "x,price,kind,y\n1,2,p,0\n2,8,q,0\n3,32,r,0\n4,,r,0\n";
    let run = |formula: &str, rest: &str| {
        let keys = format!(
            "target = 'goal'\nderive.goal = \"{formula}\"\n{rest}\n[[prune]]\nmethod = 'none'"
        );
        let sandbox = Sandbox::new(file, &keys);
        sandbox.write("new.csv", "x,price,kind,y\n1,4,s,0\n3,32,s,0\n");
        (sandbox.run(&["train", "spec.toml", "-o", "m.tree.json"]), sandbox)
    };
    let (_, logs) = run("log2(price)", "task = 'regression'\nignore = ['kind']");
    assert_eq!(logs.ok(&["predict", "m.tree.json", "new.csv"]), "prediction\n1\n5\n");
    assert_eq!(logs.json(&["eval", "m.tree.json", "new.csv", "--json"])["mae"], 0.5);
    assert!(!logs.ok(&["compile", "m.tree.json"]).contains("pub price"));

    let (_, flags) = run("kind == 'p'", "features = ['x']");
    assert_eq!(flags.ok(&["predict", "m.tree.json", "new.csv"]), "prediction\ntrue\nfalse\n");
    assert_eq!(flags.json(&["eval", "m.tree.json", "new.csv", "--json"])["accuracy"], 0.5);

    let (leak, _) = run("price > 5", "features = ['x', 'price']");
    assert_mentions(&leak.expect(1).stderr, &["the model would be given", "`price`"]);
}

#[test]
fn a_choice_reads_a_cost_for_each_option() {
    let check = |keys: &str| {
        let outcome =
            Sandbox::new("x,slow,fast\n1,5,2\n2,3,\n3,4,4\n", keys).run(&["check", "spec.toml"]);
        (outcome.stdout + &outcome.stderr).split_whitespace().collect::<Vec<_>>().join(" ")
    };
    let choice = "task = 'choice'\ntarget = ['slow', 'fast']";
    assert_mentions(&check(choice), &["data.csv:3", "missing_cost"]);
    assert_mentions(&check(&format!("{choice}\nmissing_cost = 9")), &["slow 2 66.7% fast 1"]);
    assert_mentions(&check(&format!("{choice}\nmissing_cost = 1")), &["slow 1 33.3% fast 2"]);
    for (keys, expected) in [
        ("target = ['slow', 'fast']", "only for `task = \"choice\"`"),
        ("task = 'choice'\ntarget = 'slow'", "two or more cost columns"),
        ("task = 'choice'\ntarget = ['slow', 'slow']", "named twice"),
        ("target = 'slow'\nmissing_cost = 1", "`missing_cost` is only for"),
    ] {
        assert_mentions(&check(keys), &[expected]);
    }
}
