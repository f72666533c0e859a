//! C and SQL give the trainer's answers. These tests need compilers and database engines, so
//! `cargo test` leaves them out unless it is given `--ignored`.

mod c;
mod sql;

use super::{shapes, trained};
use crate::data::{ColumnId, Kind};
use crate::model::{Model, samples};

/// Trained and random models with every kind of column, split, ensemble, link and form.
fn models_of_every_kind() -> Vec<Model> {
    let mut models = trained::combinations();
    let vector_leaves = "ensemble.method=backfitting; ensemble.trees=3";
    models.push(trained::train("iris", "species", vector_leaves));
    models.extend((0..18).map(samples::random));
    models.extend((0..10).map(samples::random_extended));
    models.extend((0..40).map(samples::random_firmware));
    models.extend(crate::import::tests::cases().into_iter().map(|case| case.model));
    models.extend([shapes::one_leaf(), shapes::no_columns(), shapes::stumps(450)]);
    models
}

/// The class's index or the number, then the probabilities.
fn expected(model: &Model, inputs: &[f64]) -> Vec<f64> {
    let (mut row, mut output) = (Vec::new(), vec![0.0; model.schema.width()]);
    model.schema.complete_row(inputs, &mut row);
    let class = model.predictor.predict(|column| row[column], &mut output);
    model.schema.classes().map(|_| class as f64).into_iter().chain(output).collect()
}

/// Texts that a file might hold for a category, each with the level that the trainer gives it.
fn raw_labels(model: &Model, column: ColumnId) -> Vec<(String, Option<u32>)> {
    let (Kind::Category { levels, .. }, Some(index)) =
        (&model.schema.columns[column].kind, model.schema.label_index(column))
    else {
        return Vec::new();
    };
    let spellings = levels.iter().flat_map(|label| {
        [
            label.clone(),
            label.to_uppercase(),
            format!("{label}.0"),
            format!("{label}.."),
            format!("x{label}"),
        ]
    });
    let level = |text: &str| index.find(text.trim()).or(model.schema.catch_all(column));
    let padded = |text: String| (format!("\u{feff} {text}\u{a0}\t"), level(&text));
    let missing = [(" ".to_owned(), index.find(""))];
    spellings.map(padded).chain(missing).collect()
}
