use crate::common::Sandbox;
use crate::{awkward_text, penguins};

#[test]
fn a_page_has_every_part_and_fetches_nothing() {
    let sandbox = penguins("test = 0.2\n[require]\nchecks = ['leaves < 99']");
    let page = sandbox.ok(&["report", "spec.toml"]);
    let parts = [
        "✓ holds",
        "class=\"treespec\"",
        "confusion matrix on the test rows",
        "class=\"ring\"",
        "loss added by shuffling",
        "Probability of Gentoo",
        "test = 0.2",
        "pub const fn predict(",
    ];
    for part in parts {
        assert!(page.contains(part), "{part}");
    }
    assert!(
        !["<script", "src=", "url(", "href=\"http", "NaN%"].iter().any(|bad| page.contains(bad))
    );
}

#[test]
fn a_model_file_lacks_only_the_shap_summary_until_it_is_given_rows() {
    let sandbox = penguins("");
    sandbox.ok(&["train", "spec.toml", "-o", "m.tree.json"]);
    let from_spec = sandbox.ok(&["report", "spec.toml"]);
    let with_rows = sandbox.ok(&["report", "m.tree.json", "data.csv"]);
    assert!(with_rows == from_spec.replace("from the training set", "from data.csv"));
    assert!(sandbox.ok(&["report", "m.tree.json"]).contains("no rows to explain"));
}

#[test]
fn curves_are_drawn_from_rows_that_have_the_target() {
    let sandbox = Sandbox::new("x,y\n0,0.5\n1,10.5\n", "target = 'y'\n[[prune]]\nmethod = 'none'");
    sandbox.write("rows.csv", "x,y\n0,10.5\n");
    // The one dot is at the right and the bottom, inside margins of 5%.
    let page = sandbox.ok(&["report", "spec.toml", "rows.csv"]);
    assert!(page.contains("Predicted against actual") && page.contains(r#"d="M95.5 95.5h0""#));
    sandbox.write("rows.csv", "x\n0\n");
    let page = sandbox.ok(&["report", "spec.toml", "rows.csv"]);
    assert!(page.contains("There are no curves") && page.contains("1 row from rows.csv"));
}

#[test]
fn a_failed_check_is_on_the_page_and_in_the_status() {
    let sandbox = penguins("[require]\nchecks = ['leaves < 2']");
    assert!(sandbox.fails(&["report", "spec.toml", "-o", "page.html"]).contains("leaves < 2"));
    assert!(sandbox.read("page.html").contains("✗ fails"));
}

#[test]
fn users_text_stays_text() {
    let page = awkward_text().ok(&["report", "spec.toml"]);
    assert!(page.contains("東京都"));
    assert!(
        !["<script", "<b>]]", "<i>名前", "<u>", "\u{1b}"]
            .iter()
            .any(|markup| page.contains(markup))
    );
}

#[test]
fn a_large_model_makes_a_small_page() {
    let rows: String =
        (0..3000u32).map(|i| format!("{},{},c{}\n", i % 53, i % 59, i * i % 401)).collect();
    let sandbox =
        Sandbox::new(format!("a,b,y\n{rows}"), "target = 'y'\n[[prune]]\nmethod = 'none'");
    sandbox.write("rows.csv", "a,b\n1,2\n");
    let page = sandbox.ok(&["report", "spec.toml", "rows.csv"]);
    assert!(page.contains("stops at depth") && page.len() < 1_000_000, "{}", page.len());
}
