//! Awkward files give the same model as clean ones, or an error that names the cause.

mod columns;
mod commands;
#[path = "../common/mod.rs"]
pub mod common;
mod files;
mod honest_scores;
mod new_rows;
mod pooling;
mod sources;
mod targets;
mod weights;

use common::Sandbox;

const CLEAN: &str = "\
colour,mass,size,y
red,1.5,10,a
café,2.25,1200,b
red,,30,a
café,4.5,45,b
red,0.5,2500,b
,3.5,60,a
";

/// Keys for a spec whose tree fits its rows exactly.
fn unpruned(keys: &str) -> String {
    format!("target = \"y\"\n{keys}\n[[prune]]\nmethod = \"none\"")
}

fn sandbox(csv: impl AsRef<[u8]>, keys: &str) -> Sandbox {
    Sandbox::new(csv, &unpruned(keys))
}

/// What `check` prints, with single spaces.
#[track_caller]
fn understood(csv: impl AsRef<[u8]>, keys: &str) -> String {
    let printed = sandbox(csv, keys).ok(&["check", "spec.toml"]);
    printed
        .lines()
        .map(|line| line.split_whitespace().collect::<Vec<_>>().join(" ") + "\n")
        .collect()
}

#[track_caller]
fn refusal(csv: impl AsRef<[u8]>, keys: &str) -> String {
    sandbox(csv, keys).fails(&["check", "spec.toml"])
}

#[track_caller]
fn assert_mentions(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "no {part:?} in:\n{text}");
    }
}

/// A file whose column `x` has these cells, and whose classes alternate.
fn column(cells: impl IntoIterator<Item: std::fmt::Display>) -> String {
    let rows = cells.into_iter().zip(["a", "b"].iter().cycle());
    "x,y\n".to_owned() + &rows.map(|(cell, class)| format!("{cell},{class}\n")).collect::<String>()
}
