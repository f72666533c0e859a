//! `treespec report`.

use std::path::{Path, PathBuf};

use super::input::{Inspected, ModelArg};
use super::output;
use super::show::Part;
use crate::data::{Format, Input, Schema, stream_rows};
use crate::job::Purpose;
use crate::spec::Job;
use crate::support::error::{Error, Result};
use crate::view::{Report, Sample};

/// Writes one self-contained HTML page about a model
///
/// If a `[require]` check fails, the page shows it and the status is 1.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  treespec report birds.toml -o birds.html")]
pub(super) struct Args {
    #[command(flatten)]
    model: ModelArg,
    /// Rows for the SHAP summary [default: a spec's test rows, or else its training rows]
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
    let sample = match &args.rows {
        Some(rows) => Some(sample_file(rows, &model.schema, args.format)?),
        None => job.as_ref().map(sample_job),
    };
    files.extend(args.rows);
    let report = Report::new(&model, subject, args.part.depth, sample.as_ref());
    output::write(args.output.as_deref(), &files, |out| writeln!(out, "{report}"))?;
    Error::unless_empty(failures)
}

fn sample_file(rows: &Path, schema: &Schema, format: Format) -> Result<Sample> {
    let name = rows.file_name().unwrap_or_default();
    let mut sample = Sample::of(name.to_string_lossy().into());
    let warnings = stream_rows(&Input::file(rows), schema, format, |batch| {
        sample.extend(&batch.columns, batch.len);
        Ok(())
    })?;
    output::report(&warnings);
    Ok(sample)
}

fn sample_job(job: &Job) -> Sample {
    let (source, data) =
        job.test.as_ref().map_or(("the training set", &job.train), |test| ("the test set", test));
    let mut sample = Sample::of(source.into());
    sample.extend(&data.columns, data.len());
    sample
}
