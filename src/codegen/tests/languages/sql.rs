//! Runs the SQL of many models on real engines, through `tests/sql_engines.py`.

use std::fs;
use std::process::Command;

use serde_json::{Value, json};
use tempfile::TempDir;

use super::{expected, models_of_every_kind, raw_labels};
use crate::codegen::ir::{Inputs, Sums, View};
use crate::codegen::sql::{Dialect, select};
use crate::codegen::tests::{shapes, trained};
use crate::data::Kind;
use crate::model::Model;
use crate::model::samples::{self, probes};
use crate::support::Float;
use crate::{Spec, Table};

const MOST_ROWS: usize = 600;

/// A table to score, and what the trainer makes of each of its cells.
struct Case {
    model: Model,
    /// Text, or a number spelt as text so that JSON can hold an infinity.
    cells: Vec<Vec<Option<String>>>,
    inputs: Vec<Vec<f64>>,
}

impl Case {
    fn at_every_edge(model: Model) -> Self {
        let probes = probes(&model, 100);
        let step = probes.len().div_ceil(MOST_ROWS);
        let mut inputs: Vec<_> = probes.into_iter().step_by(step).collect();
        let mut cells = vec![Vec::new(); inputs.len()];
        for (id, column) in model.schema.inputs().iter().enumerate() {
            let raw = raw_labels(&model, id);
            for (at, (row, cells)) in inputs.iter_mut().zip(&mut cells).enumerate() {
                let cell = &mut row[id];
                cells.push(match &column.kind {
                    Kind::Category { .. } if at % 5 == 0 => {
                        let (text, level) = &raw[at / 5 % raw.len()];
                        *cell = level.map_or(f64::NAN, f64::from);
                        Some(text.clone())
                    }
                    Kind::Category { .. } | Kind::Bool => {
                        let level = model.schema.admit(id)(*cell);
                        (!level.is_nan()).then(|| column.kind.label(level as u32).to_owned())
                    }
                    _ if cell.is_nan() && at % 2 == 0 => None,
                    _ => {
                        // A table holds doubles, even those halfway between two singles.
                        if model.schema.float == Float::F32 && cell.abs() < 1e30 && at % 3 == 0 {
                            *cell = cell.midpoint((*cell as f32).next_up().into());
                        }
                        Some(format!("{cell:e}"))
                    }
                });
            }
        }
        Self { model, cells, inputs }
    }

    fn request(&self, dialect: Dialect) -> Value {
        let columns = self.model.schema.inputs().iter().map(|column| {
            let is_number = column.kind.level_count().is_none();
            json!({ "name": column.name, "is_number": is_number })
        });
        let sql = select(&self.model, dialect, "my rows").unwrap();
        json!({ "columns": Vec::from_iter(columns), "rows": self.cells, "sql": sql })
    }

    /// `rows` hold their number, the inputs, the prediction and the probabilities.
    fn check(&self, dialect: Dialect, names: &[String], rows: &[Vec<Value>]) -> Result<(), String> {
        let Model { schema, predictor, .. } = &self.model;
        let classes = schema.classes().unwrap_or_default();
        let given =
            ["row_number"].into_iter().chain(schema.inputs().iter().map(|it| it.name.as_str()));
        let added = classes.iter().map(|label| format!("proba_{label}"));
        let wanted: Vec<_> = given.chain(["prediction"]).map(str::to_owned).chain(added).collect();
        assert_eq!((names, rows.len()), (&wanted[..], self.inputs.len()));

        let is_single = schema.float == Float::F32;
        let blends = Sums::new(&Inputs::new(schema, predictor, View::Row), predictor).can_blend();
        let adds_otherwise = blends || is_single && dialect == Dialect::Sqlite;
        let tolerance = match (is_single, adds_otherwise) {
            (true, true) => 3e-4,
            (true, false) => 2e-7,
            _ => 1e-11,
        };
        for row in rows {
            let inputs = &self.inputs[row[0].as_u64().unwrap() as usize];
            let (wanted, answers) = (expected(&self.model, inputs), &row[1 + inputs.len()..]);
            let is_close = |(given, wanted): (&Value, &f64)| {
                let given: f64 = given.as_str().and_then(|it| it.parse().ok()).unwrap_or(f64::NAN);
                given == *wanted || (given - wanted).abs() <= tolerance * wanted.abs().max(1.0)
            };
            let is_tie = |class: usize| {
                (wanted[1 + class] - wanted[1 + wanted[0] as usize]).abs() <= tolerance
            };
            let has_class = match classes.iter().position(|label| answers[0] == *label) {
                Some(class) => class as f64 == wanted[0] || adds_otherwise && is_tie(class),
                None => classes.is_empty(),
            };
            if !(has_class && answers.iter().zip(&wanted).skip(classes.len().min(1)).all(is_close))
            {
                return Err(format!("{} for {wanted:?} on {inputs:?}", json!(answers)));
            }
        }
        Ok(())
    }
}

/// A tree of 2,000 leaves, and 100 trees of depth 6.
fn large_models() -> [Model; 2] {
    let noise =
        |factor: u64| (0..3_000).map(move |row: u64| (row * row * factor % 10_007) as f64 / 7.0);
    let rows =
        Table::new().numbers("a", noise(3)).numbers("b", noise(7_919)).numbers("y", noise(541));
    let spec = "data.target = 'y'\nstop.max_leaves = 2000\n[[prune]]\nmethod = 'none'";
    let tree = Spec::from_toml(spec).rows(rows).train().unwrap().model.inner;
    assert_eq!(tree.predictor.leaf_count(), 2_000);
    let boosting = "ensemble.method=gradient_boosting; ensemble.trees=100; stop.max_depth=6; stop.max_leaves=64";
    [tree, trained::train("synthetic_loans", "outcome", boosting)]
}

/// Names and labels that mean something in some dialect.
fn awkward() -> Model {
    let texts = [
        "it's", "a\"b`c", "\\", "x\ny", "-- a", "/*", "%s ?", ":a;", "select", "日本", "É", "é",
        "true",
    ];
    let labels = || texts.iter().map(|&text| text.to_owned());
    let levels: Vec<_> = labels().chain(["${x}".into(), "AB".into(), "ab".into()]).collect();
    let category = Kind::Category { levels, ordered: false };
    let columns = texts[..10].iter().map(|name| samples::column(name, category.clone())).collect();
    samples::random_tree(3, samples::schema(Float::F64, columns, Some(labels().take(10).collect())))
}

fn check_on(dialect: Dialect, engine: &str, models: Vec<Model>) {
    let cases: Vec<_> = models.into_iter().map(Case::at_every_edge).collect();
    let folder = TempDir::new().unwrap();
    let [requests, results] =
        ["requests.json", "results.json"].map(|name| folder.path().join(name));
    fs::write(
        &requests,
        Value::from_iter(cases.iter().map(|case| case.request(dialect))).to_string(),
    )
    .unwrap();
    let python = std::env::var("PYTHON").unwrap_or_else(|_| "python3".into());
    let status = Command::new(python)
        .args(["tests/sql_engines.py", engine])
        .args([&requests, &results])
        .status();
    assert!(status.unwrap().success());

    let results: Vec<(Vec<String>, Vec<Vec<Value>>)> =
        serde_json::from_slice(&fs::read(results).unwrap()).unwrap();
    assert_eq!(results.len(), cases.len());
    let faults =
        cases.iter().zip(results).enumerate().filter_map(|(number, (case, (names, rows)))| {
            case.check(dialect, &names, &rows)
                .err()
                .map(|fault| format!("model {number}: {fault}\n"))
        });
    let faults = String::from_iter(faults);
    assert!(faults.is_empty(), "{faults}");
}

/// Every `step`th of the ordinary models, and all of the extreme ones.
fn models(step: usize) -> Vec<Model> {
    let extreme = [awkward(), shapes::deep(1_000), shapes::levels(600)];
    models_of_every_kind().into_iter().step_by(step).chain(extreme).chain(large_models()).collect()
}

#[test]
#[ignore = "needs Python"]
fn on_sqlite() {
    check_on(Dialect::Sqlite, "sqlite", models(1));
}

#[test]
#[ignore = "needs Python with duckdb"]
fn on_duckdb() {
    check_on(Dialect::DuckDb, "duckdb", models(1));
}

#[test]
#[ignore = "needs PostgreSQL, and Python with psycopg"]
fn on_postgres() {
    check_on(Dialect::Postgres, "postgres", models(1));
}

#[test]
#[ignore = "needs Java, and Python with pyspark"]
fn on_spark() {
    check_on(Dialect::Spark, "spark", models(5));
}
