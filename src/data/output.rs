//! CSV output that is safe to open in a spreadsheet.

use std::collections::hash_map::Entry;
use std::ops::Range;

use rustc_hash::FxHashMap;

use crate::support::Float;

/// Lines of CSV, gathered in memory so that batches can be written in parallel.
pub(crate) struct CsvText {
    bytes: Vec<u8>,
    float: Float,
    raw: bool,
    row_is_open: bool,
    /// Where a number is already spelt, by its bits: a tree gives the same few again and again.
    spelt: FxHashMap<u64, Range<usize>>,
}

impl CsvText {
    /// With `raw`, text that a spreadsheet would run as a formula is left as it is.
    pub fn new(float: Float, raw: bool) -> Self {
        Self { bytes: Vec::new(), float, raw, row_is_open: false, spelt: FxHashMap::default() }
    }

    /// Adds a label or a heading.
    pub fn text(&mut self, text: &str) {
        self.start_cell();
        let guard = if !self.raw && looks_like_formula(text) { "'" } else { "" };
        // Spreadsheets in some locales split on `;` and tabs.
        if text.is_empty() || text.contains([',', '"', '\n', '\r', ';', '\t']) {
            self.bytes.extend(format!("\"{guard}{}\"", text.replace('"', "\"\"")).bytes());
        } else {
            self.bytes.extend_from_slice(guard.as_bytes());
            self.bytes.extend_from_slice(text.as_bytes());
        }
    }

    /// Adds a number at its shortest exact spelling.
    pub fn number(&mut self, value: f64) {
        self.start_cell();
        let start = self.bytes.len();
        match self.spelt.entry(value.to_bits()) {
            Entry::Occupied(earlier) => self.bytes.extend_from_within(earlier.get().clone()),
            Entry::Vacant(new) => {
                self.bytes.extend_from_slice(self.float.spell(value).as_bytes());
                new.insert(start..self.bytes.len());
            }
        }
    }

    pub fn end_row(&mut self) {
        self.bytes.push(b'\n');
        self.row_is_open = false;
    }

    pub fn into_bytes(self) -> Vec<u8> {
        self.bytes
    }

    fn start_cell(&mut self) {
        if std::mem::replace(&mut self.row_is_open, true) {
            self.bytes.push(b',');
        }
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
