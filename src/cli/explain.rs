//! `treespec explain`.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use super::input::ModelArg;
use super::sheet::SheetArgs;
use crate::data::{Dataset, Format, Input, RowBatch, Schema, stream_rows};
use crate::eval::explain::Explainer;
use crate::job::Purpose;
use crate::model::Model;
use crate::predict::Batch;
use crate::support::error::{Diagnostic, Result};

/// Prints each column's part in each row's answer (SHAP values), as CSV
///
/// `base` and the columns add up to the probability of the class, or to the predicted number. For
/// boosted classifiers they add up to the class's score, before it becomes a probability.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  treespec explain birds.toml new.csv --class Gentoo")]
pub(super) struct Args {
    #[command(flatten)]
    model: ModelArg,
    /// The class to explain [default: each row's prediction, named in a last column]
    #[arg(long, value_name = "LABEL", allow_hyphen_values = true)]
    class: Option<String>,
    /// Typical rows to count in each node, for an imported model whose file has no counts
    #[arg(long, value_name = "ROWS")]
    background: Option<PathBuf>,
    #[command(flatten)]
    sheet: SheetArgs,
}

pub(super) fn run(args: Args) -> Result<()> {
    let mut opened = args.model.open(Purpose::Use)?;
    if let Some(rows) = args.background {
        count_rows(&mut opened.model, &rows)?;
        opened.files.push(rows);
    }
    opened.model.predictor.expect_weights()?;
    let schema = &*opened.model.schema;
    let class = args.class.map(|label| find_class(schema, &label)).transpose()?;
    // Set if each row is explained for the class that it is given.
    let labels = schema.classes().filter(|_| class.is_none());
    let predictor = labels.map(|_| Batch::of(&opened.model));
    let explainer = Explainer::new(&opened.model);
    let bases = vec![OnceLock::new(); schema.width()];
    let width = schema.columns.len();

    let explain = |batch: &RowBatch| {
        let classes = match &predictor {
            Some(predictor) => {
                predictor.cells(batch.len, |row, column| batch.cells(row)(column)).classes
            }
            None => vec![class.unwrap_or(0); batch.len],
        };
        let rows: Vec<_> =
            (0..batch.len).flat_map(|row| (0..width).map(batch.cells(row))).collect();
        (explainer.explain(&rows, &classes), classes)
    };
    let headings = headings(schema, labels.map(|_| "prediction"));
    args.sheet.write(&opened, &headings, explain, |(values, classes), row, text| {
        let class = classes[row];
        text.number(*bases[class].get_or_init(|| explainer.base(class)));
        values[row * width..][..width].iter().for_each(|&value| text.number(value));
        if let Some(labels) = labels {
            text.text(&labels[class]);
        }
    })
}

fn count_rows(Model { schema, predictor, .. }: &mut Model, rows: &Path) -> Result<()> {
    if predictor.has_weights() {
        let error = Diagnostic::error("the model has node counts of its own");
        return Err(error.help("leave `--background` out").into());
    }
    let (is_read, mut sets) = (predictor.columns_read(schema), Vec::new());
    super::output::report(&stream_rows(
        &Input::file(rows),
        schema,
        &is_read,
        Format::default(),
        |batch| {
            sets.push(Dataset::new(Arc::clone(schema), batch.columns, vec![0.0; batch.len]));
            Ok(())
        },
    )?);
    predictor.count_rows(&Vec::from_iter(&sets));
    Ok(())
}

fn find_class(schema: &Schema, typed: &str) -> Result<usize> {
    let Some(labels) = schema.classes() else {
        let error = Diagnostic::error("the model predicts a number, and has no classes");
        return Err(error.help("leave `--class` out").into());
    };
    Ok(crate::data::find_class(labels, typed)?)
}

/// A column that is named as one of ours gains underscores until it is unique.
fn headings(schema: &Schema, last: Option<&str>) -> Vec<String> {
    let names = || schema.columns.iter().map(|column| column.name.clone());
    let unique = |mut name: String| {
        let clashes = name == "base" || Some(name.as_str()) == last;
        while clashes && names().any(|taken| taken == name) {
            name.push('_');
        }
        name
    };
    ["base".into()].into_iter().chain(names().map(unique)).chain(last.map(Into::into)).collect()
}
