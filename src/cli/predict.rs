//! `treespec predict`.

use std::io::{self, Write};
use std::path::PathBuf;

use rayon::prelude::*;

use super::input::ModelArg;
use super::output;
use crate::data::{CsvText, Format, Input, Schema, stream_rows};
use crate::error::{Diagnostic, Error, Result};
use crate::model::batch::{Answers, Batch};
use crate::train::Purpose;

/// Predicts each row of a CSV file, as CSV
#[derive(clap::Args)]
#[command(after_help = "Example:\n  treespec predict specs/penguins.toml new.csv --proba")]
pub(super) struct Args {
    #[command(flatten)]
    model: ModelArg,
    /// A CSV file with the model's input columns, in any order
    #[arg(value_name = "ROWS")]
    rows: PathBuf,
    /// Adds a column `proba_<label>` with the probability of each class
    #[arg(long)]
    proba: bool,
    /// Writes labels as they are, even those that a spreadsheet would run as formulas
    #[arg(long)]
    raw: bool,
    /// Writes to this file instead of the standard output
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    format: Format,
}

pub(super) fn run(args: Args) -> Result<()> {
    let mut opened = args.model.open(Purpose::Use)?;
    let model = &opened.model;
    if args.proba && model.schema.classes().is_none() {
        return Err(Diagnostic::error("a regression model has no probabilities")
            .help("remove `--proba`")
            .into());
    }
    opened.files.push(args.rows.clone());
    let batch = Batch::new(&model.schema, &model.predictor);
    let mut read = Ok(Vec::new());
    let written = output::write(args.output.as_deref(), &opened.files, |out| {
        // The header waits for the first rows, so that a file that cannot be read prints nothing.
        let mut header = args.header(&model.schema);
        let mut written = Ok(());
        read = stream_rows(&Input::file(&args.rows), &model.schema, args.format.clone(), |rows| {
            let answers = batch.cells(rows.len, |row, column| rows.columns[column][row]);
            written = out
                .write_all(&std::mem::take(&mut header))
                .and_then(|()| args.write(&model.schema, &answers, out));
            written
                .as_ref()
                .copied()
                .map_err(|cause| Error::from(Diagnostic::error(cause.to_string())))
        });
        match (written, &read) {
            (Ok(()), Ok(_)) => out.write_all(&header),
            // This only keeps `-o` from replacing its file.
            (Ok(()), Err(_)) => Err(io::ErrorKind::InvalidData.into()),
            (Err(cause), _) => {
                read = Ok(Vec::new());
                Err(cause)
            }
        }
    });
    output::report(&read?);
    written
}

impl Args {
    fn header(&self, schema: &Schema) -> Vec<u8> {
        let mut text = CsvText::new(schema.float, self.raw);
        text.text("prediction");
        for label in schema.classes().filter(|_| self.proba).unwrap_or_default() {
            text.text(&format!("proba_{label}"));
        }
        text.end_row();
        text.into_bytes()
    }

    fn write(&self, schema: &Schema, answers: &Answers, out: &mut dyn Write) -> io::Result<()> {
        const ROWS_PER_TASK: usize = 4096;
        let lines = |(classes, outputs): (&[usize], &[f64])| {
            let mut text = CsvText::new(schema.float, self.raw);
            for (&class, output) in classes.iter().zip(outputs.chunks(schema.width())) {
                if let Some(labels) = schema.classes() {
                    text.text(&labels[class]);
                }
                if self.proba || schema.classes().is_none() {
                    output.iter().for_each(|&number| text.number(number));
                }
                text.end_row();
            }
            text.into_bytes()
        };
        let tasks = answers
            .classes
            .par_chunks(ROWS_PER_TASK)
            .zip(answers.outputs.par_chunks(ROWS_PER_TASK * schema.width()));
        tasks.map(lines).collect::<Vec<_>>().iter().try_for_each(|bytes| out.write_all(bytes))
    }
}
