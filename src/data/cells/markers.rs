//! The texts that stand for a missing value.

use super::number;
use super::text::{tidy, trim};

/// Among labels this may also be a real one, such as North America, so only its capitals match.
pub(in crate::data) const NA: &str = "NA";
/// These match in any letter case.
const USUAL: [&str; 6] = ["N/A", "#N/A", "<NA>", "NaN", "null", "?"];

/// A column's markers: those that the spec lists, or else the usual ones. An empty cell is always
/// a missing value.
#[derive(Clone, Copy, Debug, Default)]
pub(in crate::data) struct Markers<'a>(pub Option<&'a [String]>);

impl<'a> Markers<'a> {
    pub fn spellings(self) -> impl Iterator<Item = &'a str> {
        let usual = USUAL.into_iter().chain([NA]).filter(move |_| self.0.is_none());
        self.0.unwrap_or_default().iter().map(|marker| trim(marker)).chain(usual)
    }

    pub fn is_missing_label(self, text: &str) -> bool {
        match self.0 {
            Some(listed) => text.is_empty() || listed.iter().any(|marker| tidy(marker) == text),
            None => text == NA || can_only_be_missing(text),
        }
    }

    pub fn is_missing_number(self, text: &str) -> bool {
        self.is_missing_label(text) || self.0.is_none() && text.eq_ignore_ascii_case(NA)
    }

    /// The markers that are numbers, such as `-999`. They match however the number is spelt.
    pub fn numbers(self) -> Vec<f64> {
        let number = |text: &String| number::any(text).or_else(|| number::infinity(text));
        self.0.unwrap_or_default().iter().filter_map(number).collect()
    }
}

/// Whether nobody would use this text as a label.
pub(in crate::data) fn can_only_be_missing(text: &str) -> bool {
    text.is_empty() || USUAL.iter().any(|marker| marker.eq_ignore_ascii_case(text))
}
