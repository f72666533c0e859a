//! `treespec predict`.

use super::input::ModelArg;
use super::sheet::SheetArgs;
use crate::job::Purpose;
use crate::predict::Batch;
use crate::support::error::{Diagnostic, Result};

/// Predicts each row of a data file, as CSV
#[derive(clap::Args)]
#[command(after_help = "Example:\n  treespec predict birds.toml new.csv --proba")]
pub(super) struct Args {
    #[command(flatten)]
    model: ModelArg,
    /// Adds a column `proba_<label>` with the probability of each class
    #[arg(long)]
    proba: bool,
    #[command(flatten)]
    sheet: SheetArgs,
}

pub(super) fn run(args: Args) -> Result<()> {
    let opened = args.model.open(Purpose::Use)?;
    let (schema, classes) = (&opened.model.schema, opened.model.schema.classes());
    let mut headings = vec!["prediction".to_owned()];
    if args.proba {
        let refuse = || {
            Diagnostic::error("a regression model has no probabilities").help("remove `--proba`")
        };
        headings.extend(classes.ok_or_else(refuse)?.iter().map(|label| format!("proba_{label}")));
    }
    let batch = Batch::of(&opened.model);
    args.sheet.write(
        &opened,
        &headings,
        |rows| batch.cells(rows.len, |row, column| rows.columns[column][row]),
        |answers, row, text| {
            if let Some(labels) = classes {
                text.text(&labels[answers.classes[row]]);
            }
            if args.proba || classes.is_none() {
                let outputs = &answers.outputs[row * schema.width()..][..schema.width()];
                outputs.iter().for_each(|&number| text.number(number));
            }
        },
    )
}
