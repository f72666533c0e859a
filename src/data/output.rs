//! CSV output that is safe to open in a spreadsheet.

use csv::{QuoteStyle, Writer, WriterBuilder};
use rustc_hash::FxHashMap;

use super::Schema;
use crate::support::Float;

const IN_MEMORY: &str = "writing to memory cannot fail";

/// Lines of CSV, gathered in memory so that batches can be written in parallel.
pub(crate) struct CsvText {
    writer: Writer<Vec<u8>>,
    float: Float,
    raw: bool,
    /// The spelling of each number so far, by its bits: a tree gives the same few again and again.
    spellings: FxHashMap<u64, String>,
}

impl CsvText {
    /// For a model's answers under `headings`. With `raw`, text that a spreadsheet would run as a
    /// formula is left as it is.
    pub fn new(schema: &Schema, headings: &[String], raw: bool) -> Self {
        // Spreadsheets in some locales split on `;` and tabs.
        let mut texts = headings.iter().chain(schema.classes().unwrap_or_default());
        let quotes_all = texts.any(|text| text.contains([';', '\t']));
        let style = if quotes_all { QuoteStyle::NonNumeric } else { QuoteStyle::Necessary };
        let writer = WriterBuilder::new().quote_style(style).flexible(true).from_writer(Vec::new());
        Self { writer, float: schema.float, raw, spellings: FxHashMap::default() }
    }

    /// Adds a label or a heading.
    pub fn text(&mut self, text: &str) {
        let guarded = (!self.raw && looks_like_formula(text)).then(|| format!("'{text}"));
        self.writer.write_field(guarded.as_deref().unwrap_or(text)).expect(IN_MEMORY);
    }

    /// Adds a number at its shortest exact spelling.
    pub fn number(&mut self, value: f64) {
        let spelling =
            self.spellings.entry(value.to_bits()).or_insert_with(|| self.float.spell(value));
        self.writer.write_field(spelling).expect(IN_MEMORY);
    }

    pub fn end_row(&mut self) {
        self.writer.write_record(None::<&str>).expect(IN_MEMORY);
    }

    pub fn into_bytes(self) -> Vec<u8> {
        self.writer.into_inner().expect(IN_MEMORY)
    }
}

fn looks_like_formula(text: &str) -> bool {
    let is_number = || text.parse().is_ok_and(f64::is_finite);
    match text.trim_start_matches(' ').as_bytes() {
        [b'=' | b'@' | b'\t' | b'\r', ..] => true,
        [b'+' | b'-', _, ..] => !is_number(),
        _ => false,
    }
}
