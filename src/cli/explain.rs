//! `treespec explain`.

use std::io;
use std::path::PathBuf;
use std::sync::OnceLock;

use rayon::prelude::*;
use unicode_normalization::UnicodeNormalization;

use super::input::{ModelArg, Opened};
use super::output;
use crate::data::{CsvText, Format, Input, RowBatch, Schema, stream_rows};
use crate::error::{Diagnostic, Result, suggest};
use crate::eval::explain::Explainer;
use crate::model::batch::Batch;
use crate::train::Purpose;

/// How many rows one thread spells at a time.
const ROWS_PER_TEXT: usize = 256;

/// Prints each column's part in each row's answer (SHAP values), as CSV
///
/// `base` and the columns add up to the probability of the class, or to the predicted number. For
/// boosted classifiers they add up to the class's score, before it becomes a probability.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  treespec explain birds.toml new.csv --class Gentoo")]
pub(super) struct Args {
    #[command(flatten)]
    model: ModelArg,
    /// The rows to explain; columns are matched by name
    #[arg(value_name = "ROWS.csv")]
    rows: PathBuf,
    /// The class to explain [default: each row's prediction, named in a last column]
    #[arg(long, value_name = "LABEL", allow_hyphen_values = true)]
    class: Option<String>,
    /// Leaves text as it is even where a spreadsheet would run it as a formula
    #[arg(long)]
    raw: bool,
    /// The file to write [default: stdout]
    #[arg(short, long, value_name = "FILE.csv")]
    output: Option<PathBuf>,
    #[command(flatten)]
    format: Format,
}

pub(super) fn run(args: Args) -> Result<()> {
    let Opened { model, mut files } = args.model.open(Purpose::Use)?;
    files.push(args.rows.clone());
    let schema = &*model.schema;
    let explainer = Explainer::new(&model);
    let class = match (&args.class, schema.classes()) {
        (None, Some(_)) => Class::Predicted(Batch::new(schema, &model.predictor)),
        (None, None) => Class::Fixed(0),
        (Some(label), _) => Class::Fixed(find_class(schema, label)?),
    };
    let bases = vec![OnceLock::new(); schema.width()];
    let sheet = Sheet { schema, explainer, class, bases, raw: args.raw };

    let mut streamed = Ok(Vec::new());
    let written = output::write(args.output.as_deref(), &files, |out| {
        let mut header = sheet.header();
        let mut written = Ok(());
        streamed = stream_rows(&Input::file(&args.rows), schema, args.format, |batch| {
            let mut texts = [std::mem::take(&mut header)].into_iter().chain(sheet.lines(&batch));
            written = texts.try_for_each(|text| out.write_all(&text));
            if written.is_ok() { Ok(()) } else { Err(Diagnostic::error("stopped").into()) }
        });
        if written.is_err() {
            streamed = Ok(Vec::new());
        }
        written?;
        if streamed.is_ok() { out.write_all(&header) } else { Err(io::ErrorKind::Other.into()) }
    });
    output::report(&streamed?);
    written
}

fn find_class(schema: &Schema, typed: &str) -> Result<usize> {
    let Some(labels) = schema.classes() else {
        let error = Diagnostic::error("the model predicts a number, and has no classes");
        return Err(error.help("leave `--class` out").into());
    };
    labels.iter().position(|label| label.nfc().eq(typed.nfc())).ok_or_else(|| {
        Diagnostic::error(format!("the model has no class `{typed}`"))
            .help(suggest(typed, labels.iter().map(String::as_str)))
            .into()
    })
}

enum Class<'a> {
    Fixed(usize),
    Predicted(Batch<'a>),
}

struct Sheet<'a> {
    schema: &'a Schema,
    explainer: Explainer<'a>,
    class: Class<'a>,
    /// By class, worked out when first needed.
    bases: Vec<OnceLock<f64>>,
    raw: bool,
}

impl Sheet<'_> {
    /// The labels, if each row names its class.
    fn labels(&self) -> Option<&[String]> {
        self.schema.classes().filter(|_| matches!(self.class, Class::Predicted(_)))
    }

    /// A column that shares a name with one of ours gains underscores until it is unique.
    fn header(&self) -> Vec<u8> {
        let last = self.labels().map(|_| "prediction");
        let is_ours = |name: &str| name == "base" || Some(name) == last;
        let is_theirs = |name: &str| self.schema.columns.iter().any(|column| column.name == name);
        let mut text = CsvText::new(self.schema.float, self.raw);
        text.text("base");
        for column in &self.schema.columns {
            let mut name = column.name.clone();
            while is_ours(&column.name) && is_theirs(&name) {
                name.push('_');
            }
            text.text(&name);
        }
        last.into_iter().for_each(|name| text.text(name));
        text.end_row();
        text.into_bytes()
    }

    fn lines(&self, batch: &RowBatch) -> Vec<Vec<u8>> {
        let cell = |row: usize, column: usize| batch.columns[column][row];
        let classes = match &self.class {
            Class::Fixed(class) => vec![*class; batch.len],
            Class::Predicted(predictor) => predictor.cells(batch.len, cell).classes,
        };
        let width = batch.columns.len();
        let rows: Vec<_> =
            (0..batch.len).flat_map(|row| (0..width).map(batch.cells(row))).collect();
        let values = self.explainer.explain(&rows, &classes);
        let spell = |part: usize| {
            let mut text = CsvText::new(self.schema.float, self.raw);
            for row in (part * ROWS_PER_TEXT..batch.len).take(ROWS_PER_TEXT) {
                let class = classes[row];
                text.number(*self.bases[class].get_or_init(|| self.explainer.base(class)));
                values[row * width..][..width].iter().for_each(|&value| text.number(value));
                self.labels().into_iter().for_each(|labels| text.text(&labels[class]));
                text.end_row();
            }
            text.into_bytes()
        };
        (0..batch.len.div_ceil(ROWS_PER_TEXT)).into_par_iter().map(spell).collect()
    }
}
