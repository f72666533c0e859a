//! The rare labels of a wide category reach no artifact.

use super::*;

/// `shop0` to `shop9` have six rows each, and forty addresses have two each.
fn addresses() -> String {
    let shops = (0..60).map(|row| format!("shop{}", row % 10));
    column(shops.chain((0..80).map(|row| format!("person{}@example.com", row / 2))))
}

/// How many of the addresses are in the generated code, the model file and the output of `init`.
fn leaks(keys: &str) -> [usize; 3] {
    let sandbox = sandbox(addresses(), keys);
    sandbox.ok(&["train", "spec.toml", "-o", "m.tree.json"]);
    let init = sandbox.ok(&["init", "data.csv", "--target", "y"]);
    [sandbox.ok(&["compile", "spec.toml"]), sandbox.read("m.tree.json"), init]
        .map(|text| (0..40).filter(|n| text.contains(&format!("person{n}@"))).count())
}

#[test]
fn rare_labels_are_left_out_unless_the_spec_lists_them() {
    assert_eq!(leaks(""), [0, 0, 0]);
    assert_eq!(leaks("test = 0.2\ncolumns.x = 'category'"), [0, 0, 0]);
    assert_eq!(leaks("derive.one = \"x == 'person7@example.com'\""), [1, 1, 0]);
    let shops = (0..10).map(|n| format!("'shop{n}',"));
    let all: String = shops.chain((0..40).map(|n| format!("'person{n}@example.com',"))).collect();
    assert_eq!(leaks(&format!("columns.x.labels = [{all}]")), [40, 40, 0]);
}

#[test]
fn only_training_rows_count_and_only_in_a_wide_category() {
    let kept = |labels: usize, keys: &str| {
        let sandbox = sandbox(column((0..labels * 3).map(|row| format!("v{}_", row / 3))), keys);
        let code = sandbox.ok(&["compile", "spec.toml"]);
        (0..labels).filter(|n| code.contains(&format!("\"v{n}_\""))).count()
    };
    assert_eq!([kept(33, ""), kept(32, "test = 0.3")], [33, 32]);
    assert!(kept(33, "test = 0.3") < 25);
}
