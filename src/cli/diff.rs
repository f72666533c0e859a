//! `treespec diff`.

use std::path::{Path, PathBuf};

use super::input::{Inspected, Overrides};
use super::output;
use crate::data::{Format, Input, read_labelled, stream_rows};
use crate::eval::metrics::measure;
use crate::job::Purpose;
use crate::model::{Labels, Model};
use crate::predict::Batch;
use crate::support::error::{Error, Result};
use crate::view::diff::{Answers, Diff};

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
    /// Rows on which to compare the answers and, if they have the target, the metrics
    #[arg(value_name = "ROWS")]
    rows: Option<PathBuf>,
    /// Lists every rule, label, metric and row that changed, not only the first few
    #[arg(long)]
    all: bool,
    /// Prints the differences as one JSON object, with every list whole
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    overrides: Overrides,
    #[command(flatten)]
    format: Format,
}

pub(super) fn run(args: Args) -> Result<()> {
    let old = Overrides { settings: Vec::new() }.inspect(&args.old, Purpose::Use)?.model;
    let Inspected { model: new, failures, .. } = args.overrides.inspect(&args.new, Purpose::Use)?;
    let answers = match &args.rows {
        Some(rows) => Some([answer(&old, rows, &args.format)?, answer(&new, rows, &args.format)?]),
        None => None,
    };
    let labels = if args.all || args.json { Labels::All } else { Labels::Few };
    let diff = Diff::new([&old, &new], answers.as_ref(), labels);
    if args.json {
        output::print_json(&diff)?;
    } else {
        output::print_styled(&diff.text(args.all))?;
    }
    Error::unless_empty(failures)
}

/// Each model reads the file for itself, since their columns and levels may differ.
fn answer<'a>(model: &'a Model, rows: &Path, format: &Format) -> Result<Answers<'a>> {
    let (schema, mut values) = (&*model.schema, Vec::new());
    let predictor = Batch::of(model);
    let warnings =
        stream_rows(&Input::file(rows), schema, &model.columns_read(), format.clone(), |batch| {
            let answered = predictor.cells(batch.len, |row, column| batch.columns[column][row]);
            match schema.classes() {
                Some(_) => values.extend(answered.classes.iter().map(|&class| class as f64)),
                None => values.extend(answered.outputs),
            }
            Ok(())
        })?;
    output::report(&warnings);
    // The rows need not have the target. Any other fault in them has been reported by now.
    let labelled =
        read_labelled(&Input::file(rows), &model.schema, &model.columns_read(), format.clone())
            .ok();
    let metrics = labelled.map(|labelled| measure(&predictor, &labelled.data));
    Ok(Answers { schema, values, metrics })
}
