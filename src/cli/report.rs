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
use crate::view::{Labelled, Report, Sample};

const NO_ROWS: &str = "Curves need rows with the target: `treespec report MODEL ROWS.csv`.";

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
    let own = job.as_ref().and_then(own_rows).filter(|_| args.rows.is_none());
    let (sample, from_file) = match &args.rows {
        Some(path) => {
            read_rows(path, &model, args.format).map(|(sample, data)| (Some(sample), data))?
        }
        None => (own.as_ref().map(sample_of), Err(NO_ROWS.to_owned())),
    };
    let source = args.rows.as_deref().map(file_name).unwrap_or_default();
    let labelled = match (own, &from_file) {
        (Some(own), _) => Ok(own),
        (None, Ok(data)) => Ok(Labelled { source: &source, data }),
        (None, Err(reason)) => Err(reason.as_str()),
    };
    files.extend(args.rows);
    let report = Report::new(&model, subject, args.part.depth, sample.as_ref(), labelled);
    output::write(args.output.as_deref(), &files, |out| writeln!(out, "{report}"))?;
    Error::unless_empty(failures)
}

/// A sample of a file's rows, and all of them if they have the target, or else why they cannot be
/// scored. SHAP values need no target.
fn read_rows(
    path: &Path,
    model: &Model,
    format: Format,
) -> Result<(Sample, Result<Dataset, String>)> {
    let (input, source) = (Input::file(path), file_name(path));
    let (schema, mut sample) = (&model.schema, Sample::of(source.clone()));
    let warnings = stream_rows(&input, schema, &model.columns_read(), format.clone(), |batch| {
        sample.extend(&batch.columns, batch.len);
        Ok(())
    })?;
    output::report(&warnings);
    let data = read_labelled(&input, schema, &model.columns_read(), format)
        .map(|labelled| labelled.data)
        .map_err(|error| {
            let cause = error.diagnostics().first().map_or("", Diagnostic::message);
            format!("No curves are drawn for {source}: {cause}.")
        });
    Ok((sample, data))
}

fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into()
}

fn own_rows(job: &Job) -> Option<Labelled<'_>> {
    let test = job.test.as_ref().map(|data| Labelled { source: "the test set", data });
    test.or(
        (job.train.len() > 0).then_some(Labelled { source: "the training set", data: &job.train })
    )
}

fn sample_of(rows: &Labelled) -> Sample {
    let mut sample = Sample::of(rows.source.into());
    sample.extend(&rows.data.columns, rows.data.len());
    sample
}
