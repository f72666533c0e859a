//! `treespec eval`.

use std::path::PathBuf;

use super::input::ModelArg;
use super::output;
use crate::data::{Format, Input, read_labelled};
use crate::eval::metrics::measure;
use crate::job::Purpose;
use crate::predict::Batch;
use crate::support::error::Result;
use crate::view::summary;

/// Scores a model on labelled rows: metrics and the confusion matrix
#[derive(clap::Args)]
#[command(after_help = "Example:\n  treespec eval birds.tree.json this_year.csv")]
pub(super) struct Args {
    #[command(flatten)]
    model: ModelArg,
    /// A CSV file with the model's columns and its target
    #[arg(value_name = "ROWS")]
    rows: PathBuf,
    /// Prints the metrics as one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    format: Format,
}

pub(super) fn run(args: Args) -> Result<()> {
    let model = args.model.open(Purpose::Use)?.model;
    let labelled =
        read_labelled(&Input::file(&args.rows), &model.schema, &model.columns_read(), args.format)?;
    output::report(&labelled.warnings);
    let metrics = measure(&Batch::of(&model), &labelled.data);
    if args.json {
        return output::print_json(&metrics);
    }
    output::print_styled(&summary::of_scoring(&metrics, labelled.dropped))
}
