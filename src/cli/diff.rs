//! `treespec diff`.

use std::path::{Path, PathBuf};

use super::input::{Inspected, Overrides};
use super::output;
use crate::data::{Format, Input, stream_rows};
use crate::job::Purpose;
use crate::model::Model;
use crate::predict::Batch;
use crate::support::error::{Error, Result};
use crate::view::diff::{Decisions, diff};

/// Shows what a retrain changed: the interface, metrics, rules and answers
///
/// `--set` applies to NEW alone, so one spec named twice shows what a setting does.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  treespec diff birds.tree.json birds.toml birds.csv")]
pub(super) struct Args {
    /// The model as it was: a spec, or a model file written by `train -o`
    old: PathBuf,
    /// The model as it is now
    new: PathBuf,
    /// Rows on which to compare the answers
    #[arg(value_name = "ROWS")]
    rows: Option<PathBuf>,
    /// Lists every rule and row that changed, not only the first few
    #[arg(long)]
    all: bool,
    #[command(flatten)]
    overrides: Overrides,
    #[command(flatten)]
    format: Format,
}

pub(super) fn run(args: Args) -> Result<()> {
    let old = Overrides { settings: Vec::new() }.inspect(&args.old, Purpose::Use)?.model;
    let Inspected { model: new, failures, .. } = args.overrides.inspect(&args.new, Purpose::Use)?;
    let decisions = match &args.rows {
        Some(rows) => Some([decide(&old, rows, &args.format)?, decide(&new, rows, &args.format)?]),
        None => None,
    };
    output::print_styled(&diff(&old, &new, decisions.as_ref(), args.all))?;
    Error::unless_empty(failures)
}

/// Each model reads the file for itself, since their columns and levels may differ.
fn decide<'a>(model: &'a Model, rows: &Path, format: &Format) -> Result<Decisions<'a>> {
    let (schema, mut answers) = (&*model.schema, Vec::new());
    let predictor = Batch::of(model);
    let warnings = stream_rows(&Input::file(rows), schema, format.clone(), |batch| {
        let answered = predictor.cells(batch.len, |row, column| batch.columns[column][row]);
        match schema.classes() {
            Some(_) => answers.extend(answered.classes.iter().map(|&class| class as f64)),
            None => answers.extend(answered.outputs),
        }
        Ok(())
    })?;
    output::report(&warnings);
    Ok(Decisions { schema, answers })
}
