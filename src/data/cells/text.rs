//! Labels and names: when two are the same, how they sort, and which are gaps.

use std::borrow::Cow;

use unicode_normalization::{UnicodeNormalization, is_nfc};

use super::number;

const USUAL_GAPS: [&str; 5] = ["NA", "N/A", "NaN", "null", "?"];

/// The cells of a column that hold no value. An empty cell never does.
#[derive(Clone, Copy, Debug, Default)]
pub(in crate::data) struct Gaps<'a>(pub Option<&'a [String]>);

impl<'a> Gaps<'a> {
    pub fn spellings(self) -> impl Iterator<Item = &'a str> {
        let usual = USUAL_GAPS.into_iter().filter(move |_| self.0.is_none());
        self.0.unwrap_or_default().iter().map(|marker| trim(marker)).chain(usual)
    }

    pub fn among_labels(self, text: &str) -> bool {
        text.is_empty()
            || match self.0 {
                Some(given) => given.iter().any(|gap| tidy(gap) == text),
                None => USUAL_GAPS.contains(&text),
            }
    }

    /// Beside numbers, `nan` or `NULL` can mean nothing else.
    pub fn among_numbers(self, text: &str) -> bool {
        self.among_labels(text)
            || self.0.is_none() && USUAL_GAPS.iter().any(|gap| gap.eq_ignore_ascii_case(text))
    }

    /// Gaps such as `-999`, which match however the number is spelt.
    pub fn numbers(self) -> Vec<f64> {
        let number = |text: &String| number::any(text).or_else(|| number::infinity(text));
        self.0.unwrap_or_default().iter().filter_map(number).collect()
    }
}

/// Without the spaces, padding and invisible marks around it.
pub(in crate::data) fn trim(text: &str) -> &str {
    text.trim_matches(|c: char| c.is_whitespace() || matches!(c, '\0' | '\u{200b}' | '\u{feff}'))
}

/// The one spelling of a label or a name: trimmed, with composed accents, plain spaces and `\n` line ends.
pub(in crate::data) fn tidy(text: &str) -> Cow<'_, str> {
    let text = trim(text);
    if is_nfc(text) && !text.contains(['\r', '\u{a0}']) {
        return text.into();
    }
    text.replace("\r\n", "\n").replace('\r', "\n").replace('\u{a0}', " ").nfc().collect()
}

/// What is left of a label without its case, its width, and a final full stop or `.0`.
pub(in crate::data) fn fold(label: &str) -> String {
    let mut folded = label.nfkc().collect::<String>().to_lowercase();
    let bare = if number::any(&folded).is_some() { folded.trim_end_matches('0') } else { &folded };
    if let Some(stem) = bare.strip_suffix('.').filter(|stem| !stem.is_empty()) {
        folded.truncate(stem.len());
    }
    folded
}

/// By value if all are numbers, else by bytes.
pub(in crate::data) fn sort(labels: &mut [String]) {
    labels.sort_unstable();
    if labels.iter().all(|label| number::any(label).is_some()) {
        let value = |label: &str| number::any(label).unwrap_or_default();
        labels.sort_by(|a, b| value(a).total_cmp(&value(b)));
    }
}

pub(in crate::data) fn truth(text: &str) -> Option<bool> {
    match fold(text).as_str() {
        "true" | "t" | "yes" | "y" | "on" | "1" => Some(true),
        "false" | "f" | "no" | "n" | "off" | "0" => Some(false),
        _ => None,
    }
}

/// In back-quotes, on one line and short enough for a message.
pub(in crate::data) fn quoted(text: &str) -> String {
    const MOST_SHOWN: usize = 60;
    let mut shown = String::from('`');
    for c in text.chars().take(MOST_SHOWN) {
        if c.is_control() { shown.extend(c.escape_default()) } else { shown.push(c) }
    }
    shown + if text.chars().nth(MOST_SHOWN).is_some() { "…`" } else { "`" }
}

/// As a TOML string, for a remedy or a spec.
pub(crate) fn toml_string(text: &str) -> String {
    let mut spelt = String::from('"');
    for c in text.chars() {
        match c {
            '"' | '\\' => spelt.extend(['\\', c]),
            _ if c.is_control() => spelt += &format!("\\u{:04X}", u32::from(c)),
            _ => spelt.push(c),
        }
    }
    spelt + "\""
}

/// As a TOML key.
pub(crate) fn toml_key(name: &str) -> String {
    let is_bare = |c: char| c.is_ascii_alphanumeric() || c == '_' || c == '-';
    if !name.is_empty() && name.chars().all(is_bare) { name.into() } else { toml_string(name) }
}
