//! Labels and names: when two are the same, how they sort, and how they are quoted.

use std::borrow::Cow;

use toml_writer::{ToTomlKey, ToTomlValue, TomlKeyBuilder, TomlStringBuilder};
use unicode_normalization::{UnicodeNormalization, is_nfc};

use super::number;

/// Without the spaces, padding and invisible marks around it.
pub(in crate::data) fn trim(text: &str) -> &str {
    text.trim_matches(|c: char| c.is_whitespace() || matches!(c, '\0' | '\u{200b}' | '\u{feff}'))
}

/// The one spelling of a label or a name: trimmed, with composed accents, plain spaces and `\n` line ends.
pub(in crate::data) fn tidy(text: &str) -> Cow<'_, str> {
    let text = trim(text);
    if (text.is_ascii() || is_nfc(text)) && !text.contains(['\r', '\u{a0}']) {
        return text.into();
    }
    text.replace("\r\n", "\n").replace('\r', "\n").replace('\u{a0}', " ").nfc().collect()
}

/// What is left of a label without its case, its width, and a final full stop or `.0`.
pub(in crate::data) fn fold(label: &str) -> String {
    let narrow: Cow<str> = if label.is_ascii() { label.into() } else { label.nfkc().collect() };
    let mut folded = narrow.to_lowercase();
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
    TomlStringBuilder::new(text).as_basic().to_toml_value()
}

/// As a TOML key.
pub(crate) fn toml_key(name: &str) -> String {
    let key = TomlKeyBuilder::new(name);
    key.as_unquoted().unwrap_or_else(|| key.as_basic()).to_toml_key()
}
