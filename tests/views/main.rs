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
fn completions_know_the_commands_and_formats() {
    let script = Sandbox::empty().ok(&["completions", "bash"]);
    assert!(script.contains("explain") && script.contains("text rules table dot svg"));
}
