//! Commands that answer each row of a file with a line of CSV.

use std::io;
use std::path::PathBuf;

use rayon::prelude::*;

use super::input::Opened;
use super::output;
use crate::data::{CsvText, Format, Input, RowBatch, stream_rows};
use crate::support::error::{Diagnostic, Result};

/// How many lines one thread spells at a time.
const ROWS_PER_TEXT: usize = 1024;

#[derive(clap::Args)]
pub(super) struct SheetArgs {
    /// A CSV or Parquet file with the model's input columns in any order, or `-` for stdin
    #[arg(value_name = "ROWS")]
    rows: PathBuf,
    /// Writes labels as they are, even those that a spreadsheet would run as formulas
    #[arg(long)]
    raw: bool,
    /// The file to write [default: stdout]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    format: Format,
}

impl SheetArgs {
    /// Streams the rows. `answer` works on a batch, then `spell` adds the cells of one of its rows.
    pub fn write<T: Sync>(
        self,
        opened: &Opened,
        headings: &[String],
        answer: impl Fn(&RowBatch) -> T,
        spell: impl Fn(&T, usize, &mut CsvText) + Sync,
    ) -> Result<()> {
        let schema = &opened.model.schema;
        let new_text = || CsvText::new(schema, headings, self.raw);
        let lines = |batch: &RowBatch| -> Vec<_> {
            let answers = answer(batch);
            let part = |first: usize| {
                let mut text = new_text();
                for row in (first..batch.len).take(ROWS_PER_TEXT) {
                    spell(&answers, row, &mut text);
                    text.end_row();
                }
                text.into_bytes()
            };
            (0..batch.len).into_par_iter().step_by(ROWS_PER_TEXT).map(part).collect()
        };
        let mut header = new_text();
        headings.iter().for_each(|heading| header.text(heading));
        header.end_row();

        let inputs = [&opened.files[..], std::slice::from_ref(&self.rows)].concat();
        let mut read = Ok(Vec::new());
        let written = output::write(self.output.as_deref(), &inputs, |out| {
            // The header waits for the first rows, so that a file that cannot be read prints nothing.
            let mut header = header.into_bytes();
            let mut written = Ok(());
            let is_read = opened.model.columns_read();
            let streamed =
                stream_rows(&Input::streamed(&self.rows), schema, &is_read, self.format, |batch| {
                    let mut texts = [std::mem::take(&mut header)].into_iter().chain(lines(&batch));
                    written = texts.try_for_each(|text| out.write_all(&text));
                    written
                        .as_ref()
                        .copied()
                        .map_err(|cause| Diagnostic::error(cause.to_string()).into())
                });
            written?;
            read = streamed;
            // This error only keeps `-o` from replacing its file: the reader's is the one shown.
            if read.is_ok() {
                out.write_all(&header)
            } else {
                Err(io::ErrorKind::InvalidData.into())
            }
        });
        output::report(&read?);
        written
    }
}
