//! What people read: `show`, `explain`, `diff` and `report`.

#[path = "../common/mod.rs"]
pub mod common;

mod browser;
mod diff;
mod explain;
mod report;
mod show;

use common::Sandbox;

/// Penguins, which have categories and missing values. `rest` goes on from inside `[data]`.
fn penguins(rest: &str) -> Sandbox {
    Sandbox::with_dataset("penguins", &format!("target = 'species'\n{rest}"))
}

/// Names and labels that are long, not Latin, or syntax in some output.
fn awkward_text() -> Sandbox {
    let long = "W".repeat(300);
    let levels = [
        "</svg><script>alert(1)</script>",
        r#"a \""b"" &amp; \N"#,
        "東京都の企鵝たち",
        "x\u{1b}[2Jy",
        &long,
    ];
    let classes = ["<b>]]>&", "பென்குயின் 🐧", "بطريق كبير", "=1+1", "one\ntwo"];
    let rows = (0..50).map(|row| format!("\"{}\",\"{}\"\n", levels[row % 5], classes[row % 5]));
    let csv = format!("<i>名前</i>,<u>y\n{}", rows.collect::<String>());
    Sandbox::new(csv, "target = '<u>y' # </pre><script>\ntest = 0.2\n[model]\nalgorithm = 'id3'")
}

/// The header and the rows of some CSV.
fn table(csv: &str) -> (Vec<String>, Vec<Vec<String>>) {
    let mut reader = csv::ReaderBuilder::new().has_headers(false).from_reader(csv.as_bytes());
    let mut rows = reader.deserialize().map(Result::unwrap);
    (rows.next().unwrap(), rows.collect())
}

#[test]
fn compile_takes_its_language_from_the_file_and_its_options_only_for_sql() {
    let sandbox = penguins("[stop]\nmax_depth = 1");
    sandbox.ok(&["compile", "spec.toml", "-o", "m.h"]);
    assert!(sandbox.read("m.h").contains("int spec_predict_row(const double *x)"));
    assert_eq!(sandbox.read("m.h"), sandbox.ok(&["compile", "spec.toml", "--language", "c"]));
    let sql = ["compile", "spec.toml", "-o", "m.sql", "--dialect", "spark", "--table", "a.b"];
    sandbox.ok(&sql);
    assert!(sandbox.read("m.sql").contains("FROM `a`.`b`"));
    assert!(sandbox.fails(&sql[..4]).contains("needs `--dialect`"));
    assert!(sandbox.fails(&sql[..6]).contains("needs `--table`"));
    assert!(sandbox.fails(&["compile", "spec.toml", "--table", "a"]).contains("only for SQL"));
}

#[test]
fn completions_know_the_commands_and_formats() {
    let script = Sandbox::empty().ok(&["completions", "bash"]);
    assert!(script.contains("explain") && script.contains("text rules table dot svg"));
}
