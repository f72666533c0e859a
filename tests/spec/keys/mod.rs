//! Each key has its effect: a test here fails if the key is ignored or inverted. The expected
//! values are worked out by hand, from rows few enough to follow.

mod data;
mod emit;
mod ensemble;
mod model;
mod prune;
mod stop;

use serde_json::Value;
use treespec::{Error, Model, Spec};

use crate::common::{Sandbox, repository};

/// The mean is 6.5, and the squared error 262. The best split, at 45, leaves the means 1 and 12
/// and the errors 4 and 16. One more split on each side leaves no error.
const STEPS: &str = "x,y\n10,0\n19,0\n31,2\n40,2\n50,10\n59,10\n71,14\n80,14\n";
const REGRESSION: &str = "data.task = 'regression'";
const UNPRUNED: &str = "prune.method = 'none'";

/// Trains on the column `y` of `data.csv`. Each setting is a line of TOML.
fn try_in(sandbox: &Sandbox, settings: &[&str]) -> Result<Model, Error> {
    let spec = format!("data.path = 'data.csv'\ndata.target = 'y'\n{}", settings.join("\n"));
    sandbox.write("spec.toml", spec);
    Ok(Spec::open(sandbox.path("spec.toml"))?.train()?.model)
}

fn try_train(csv: impl AsRef<[u8]>, settings: &[&str]) -> Result<Model, Error> {
    try_in(&Sandbox::new(csv, ""), settings)
}

#[track_caller]
fn train(csv: impl AsRef<[u8]>, settings: &[&str]) -> Model {
    try_train(csv, settings).unwrap()
}

/// The number, or the probability of the last class.
fn output(model: &Model, row: &[f64]) -> f64 {
    *model.predict_rows(&[row]).unwrap().outputs().last().unwrap()
}

/// What a model of [`STEPS`] answers on each of the four steps.
#[track_caller]
fn on_steps(settings: &[&str]) -> [f64; 4] {
    let model = train(STEPS, &[&[REGRESSION], settings].concat());
    [10.0, 40.0, 50.0, 80.0].map(|x| output(&model, &[x]))
}

/// Rows of `x` and `y`, each written so many times.
fn counted(rows: &[(&str, usize)]) -> String {
    let lines = rows.iter().map(|(row, count)| format!("{row}\n").repeat(*count));
    format!("x,y\n{}", lines.collect::<String>())
}

/// Two classes that follow `signal` four times in five, and a column that says nothing of them.
fn noisy_classes() -> String {
    let row = |i: usize| {
        let (signal, noise) = (i * 37 % 101, i * 53 % 89);
        format!(
            "{signal},{noise},{}\n",
            if (signal > 50) != i.is_multiple_of(5) { "yes" } else { "no" }
        )
    };
    format!("signal,noise,y\n{}", (0..200).map(row).collect::<String>())
}

/// One of the example datasets, with its target renamed to `y`.
fn dataset(name: &str, target: &str) -> String {
    let path = repository(&format!("specs/data/{name}.csv"));
    std::fs::read_to_string(path).unwrap().replacen(target, "y", 1)
}

fn stored(model: &Model) -> Value {
    serde_json::from_str(&model.to_json()).unwrap()
}

#[track_caller]
fn assert_close(actual: f64, expected: f64) {
    assert!((actual - expected).abs() < 1e-9, "{actual} is not {expected}");
}
