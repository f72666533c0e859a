//! `treespec report`.

use std::path::{Path, PathBuf};

use super::input::{Inspected, ModelArg};
use super::output;
use super::show::Part;
use crate::data::{Dataset, Format, Input, read_labelled, stream_rows};
use crate::job::Purpose;
use crate::model::Model;
use crate::spec::Job;
use crate::support::error::{Diagnostic, Error, Result};
use crate::view::{ChartRows, Report, ShapRows};

const NO_ROWS: &str =
    "Curves need a file of rows with the target: `treespec report MODEL ROWS.csv`.";

/// Writes one self-contained HTML page about a model
///
/// If a `[require]` check fails, the page shows it and the status is 1.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  treespec report birds.toml -o birds.html")]
pub(super) struct Args {
    #[command(flatten)]
    model: ModelArg,
    /// Rows for the SHAP summary and the curves [default: a spec's test rows, or else its training rows]
    #[arg(value_name = "ROWS")]
    rows: Option<PathBuf>,
    /// The file to write [default: stdout]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    part: Part,
    #[command(flatten)]
    format: Format,
}

pub(super) fn run(args: Args) -> Result<()> {
    let Inspected { model, mut files, job, failures } = args.model.inspect(Purpose::Review)?;
    let subject = args.part.of(&model)?;
    let source =
        args.rows.as_deref().and_then(Path::file_name).unwrap_or_default().to_string_lossy();
    let from_file =
        args.rows.as_deref().map(|path| labelled_rows(path, &model, args.format.clone()));
    let labelled = match &from_file {
        Some(Ok(data)) => Ok(ChartRows { source: &source, data }),
        Some(Err(reason)) => Err(reason.as_str()),
        None => job.as_ref().and_then(own_rows).ok_or(NO_ROWS),
    };
    // SHAP values need no target.
    let sample = match (&labelled, &args.rows) {
        (Ok(rows), _) => Some(sample_of(rows)),
        (Err(_), Some(path)) => Some(sample_file(path, &source, &model, args.format)?),
        (Err(_), None) => None,
    };
    let report = Report::new(&model, subject, args.part.depth, sample.as_ref(), labelled);
    files.extend(args.rows.clone());
    output::write(args.output.as_deref(), &files, |out| writeln!(out, "{report}"))?;
    Error::unless_empty(failures)
}

/// A file's rows with their targets, or else a sentence that says why there are no curves.
fn labelled_rows(path: &Path, model: &Model, format: Format) -> Result<Dataset, String> {
    // If the target turns out to be absent, the rows must be read again, which a pipe does not allow.
    if !path.is_file() {
        return Err(NO_ROWS.to_owned());
    }
    let labelled = read_labelled(&Input::file(path), &model.schema, &model.columns_read(), format);
    let labelled = labelled.map_err(|error| {
        format!(
            "There are no curves: {}.",
            error.diagnostics().first().map_or("", Diagnostic::message)
        )
    })?;
    output::report(&labelled.warnings);
    Ok(labelled.data)
}

fn sample_file(path: &Path, source: &str, model: &Model, format: Format) -> Result<ShapRows> {
    let mut sample = ShapRows::of(source.into());
    let warnings =
        stream_rows(&Input::file(path), &model.schema, &model.columns_read(), format, |batch| {
            sample.extend(&batch.columns, batch.len);
            Ok(())
        })?;
    output::report(&warnings);
    Ok(sample)
}

fn own_rows(job: &Job) -> Option<ChartRows<'_>> {
    let test = job.test.as_ref().map(|data| ChartRows { source: "the test set", data });
    test.or(
        (job.train.len() > 0).then_some(ChartRows { source: "the training set", data: &job.train })
    )
}

fn sample_of(rows: &ChartRows) -> ShapRows {
    let mut sample = ShapRows::of(rows.source.into());
    sample.extend(&rows.data.columns, rows.data.len());
    sample
}
