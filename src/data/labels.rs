//! Finds the label that a text stands for. The trainer and the generated code share this rule.
//!
//! 1. White space around the text is ignored.
//! 2. A label that is spelt exactly so matches.
//! 3. Otherwise the text's [`loose_key`] is looked up in a table, which leaves out every key that
//!    two labels share.
//!
//! The key needs only ASCII operations, so that it fits `no_std` Rust, C and SQL. Accents and the
//! case of other scripts are covered by extra entries in the table.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use unicode_normalization::UnicodeNormalization;

use super::cells::markers::Markers;
use super::cells::text::tidy;
use crate::support::error::{Diagnostic, suggest};

/// A trimmed text in ASCII lower case, without a final `.0` or `.`.
pub(crate) fn loose_key(text: &str) -> String {
    text.strip_suffix(".0").or_else(|| text.strip_suffix('.')).unwrap_or(text).to_ascii_lowercase()
}

/// The labels of one category, indexed by their text.
pub(crate) struct LabelIndex {
    exact: FxHashMap<String, u32>,
    /// The level that each [`loose_key`] stands for.
    pub loose: BTreeMap<String, u32>,
    /// The texts that are missing values.
    pub markers: Vec<String>,
}

impl LabelIndex {
    /// A cell that is one of `markers` is missing, so it matches no label loosely.
    pub(super) fn new(labels: &[String], markers: Markers) -> Self {
        let mut levels = BTreeMap::new();
        for (label, level) in labels.iter().zip(0_u32..) {
            for spelling in spellings(&tidy(label)) {
                let shared = levels.entry(loose_key(&spelling)).or_insert(Some(level));
                *shared = shared.filter(|&other| other == level);
            }
        }
        for marker in markers.spellings().chain([""]) {
            levels.remove(&loose_key(marker));
        }
        let loose = levels.into_iter().filter_map(|(key, level)| Some((key, level?))).collect();
        let markers = markers.spellings().chain([""]).map(str::to_owned).collect();
        Self { loose, markers, ..Self::exact(labels) }
    }

    /// An index that matches no loose spelling.
    pub(super) fn exact(labels: &[String]) -> Self {
        let exact = labels.iter().map(|label| tidy(label).into_owned()).zip(0..).collect();
        Self { exact, loose: BTreeMap::new(), markers: Vec::new() }
    }

    /// The level that is spelt exactly as the trimmed `text`.
    pub fn exactly(&self, text: &str) -> Option<u32> {
        self.exact.get(text).copied()
    }

    /// The level that the trimmed `text` stands for.
    pub fn find(&self, text: &str) -> Option<u32> {
        self.exactly(text).or_else(|| self.loose.get(&loose_key(text)).copied())
    }
}

/// The position of the class that a user typed in a spec, on the command line or in a call.
pub(crate) fn find_class(classes: &[String], typed: &str) -> Result<usize, Diagnostic> {
    classes.iter().position(|class| tidy(class) == tidy(typed)).ok_or_else(|| {
        Diagnostic::error(format!("the target has no class `{typed}`"))
            .help(suggest(typed, classes.iter().map(String::as_str)))
    })
}

/// A label, and its other spellings that ASCII operations cannot reach.
fn spellings(label: &str) -> Vec<String> {
    if label.is_ascii() {
        return vec![label.into()];
    }
    let cases = [label.into(), label.to_lowercase(), label.to_uppercase()];
    cases.into_iter().flat_map(|text: String| [text.nfd().collect(), text]).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_loose_spelling_matches_only_when_one_label_has_it() {
        let labels = ["Pump", "Köln", "7", "ab", "AB", "na"].map(String::from);
        let index = LabelIndex::new(&labels, Markers::default());
        let texts = ["pump", "PUMP.", "KÖLN", "Ko\u{308}ln", "7.0", "70", "AB", "Ab", "NA", "na"];
        let expected = [0, 0, 1, 1, 2, -1, 4, -1, -1, 5].map(|level| u32::try_from(level).ok());
        assert_eq!(texts.map(|text| index.find(text)), expected);
    }
}
