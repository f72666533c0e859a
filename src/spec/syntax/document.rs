//! TOML as a tree of values in the order written, each with its place.

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use crate::data::{Placed, toml_key, toml_string};
use crate::support::error::{Diagnostic, Place, Source};

/// No key lies this deep, even inside `[tune]`.
pub(in crate::spec) const MAX_DEPTH: usize = 16;

#[derive(Clone, Debug)]
pub(in crate::spec) struct Node {
    pub value: Value,
    pub place: Place,
}

#[derive(Clone, Debug)]
pub(in crate::spec) enum Value {
    Text(String),
    Integer(i128),
    Float(f64),
    Flag(bool),
    Date,
    List(Vec<Node>),
    Table(Vec<Entry>),
    /// A value whose mistake has been reported.
    Invalid,
}

#[derive(Clone, Debug)]
pub(in crate::spec) struct Entry {
    pub key: Placed<String>,
    pub node: Node,
}

/// Tells a value from the others, and stays the same in its copies.
pub(in crate::spec) type Identity = (usize, usize);

impl Node {
    pub fn parse(source: &Source) -> Result<Self, Diagnostic> {
        let table =
            DeTable::parse(&source.text).map_err(|error| syntax_error(source, 0, &error))?;
        let root = Spanned::new(0..0, DeValue::Table(table.into_inner()));
        let place = Place::File(source.name.clone(), None);
        Ok(Self { place, ..Self::convert(&root, source, 0, 0)? })
    }

    /// `offset` is where in `source` the text that gave `value` starts.
    pub fn convert(
        value: &Spanned<DeValue>,
        source: &Source,
        offset: usize,
        depth: usize,
    ) -> Result<Self, Diagnostic> {
        let at = |span: std::ops::Range<usize>| source.at(offset + span.start..offset + span.end);
        let place = at(value.span());
        if depth > MAX_DEPTH {
            return Err(too_deep(place));
        }
        let convert = |inner| Self::convert(inner, source, offset, depth + 1);
        let value = match value.get_ref() {
            DeValue::String(text) => Value::Text(text.to_string()),
            // Every key's range refuses a number that is too long to hold.
            DeValue::Integer(whole) => Value::Integer(
                i128::from_str_radix(whole.as_str(), whole.radix()).unwrap_or(i128::MAX),
            ),
            DeValue::Float(number) => Value::Float(number.as_str().parse().unwrap_or(f64::NAN)),
            DeValue::Boolean(flag) => Value::Flag(*flag),
            DeValue::Datetime(_) => Value::Date,
            DeValue::Array(items) => {
                Value::List(items.iter().map(convert).collect::<Result<_, _>>()?)
            }
            DeValue::Table(table) => {
                let mut pairs: Vec<_> = table.iter().collect();
                pairs.sort_by_key(|(key, _)| key.span().start);
                let entries = pairs.into_iter().map(|(key, inner)| {
                    let key = Placed { value: key.get_ref().to_string(), place: at(key.span()) };
                    Ok(Entry { key, node: convert(inner)? })
                });
                Value::Table(entries.collect::<Result<_, Diagnostic>>()?)
            }
        };
        Ok(Self { value, place })
    }

    pub fn identity(&self) -> Identity {
        match &self.place {
            Place::Text(source, span) => (source.text.as_ptr().addr(), span.start),
            _ => (0, 0),
        }
    }

    /// As typed.
    pub fn spelling(&self) -> &str {
        match &self.place {
            Place::Text(source, span) => &source.text[span.clone()],
            _ => "",
        }
    }

    /// On one line, however it was typed.
    pub fn to_toml(&self) -> String {
        match &self.value {
            Value::Text(text) => toml_string(text),
            Value::List(items) => {
                format!("[{}]", items.iter().map(Self::to_toml).collect::<Vec<_>>().join(", "))
            }
            Value::Table(entries) => {
                let pair = |Entry { key: Placed { value: key, .. }, node }: &Entry| {
                    format!("{} = {}", toml_key(key), node.to_toml())
                };
                format!("{{ {} }}", entries.iter().map(pair).collect::<Vec<_>>().join(", "))
            }
            _ => self.spelling().to_owned(),
        }
    }

    pub fn entries(&self) -> &[Entry] {
        if let Value::Table(entries) = &self.value { entries } else { &[] }
    }

    pub fn items(&self) -> &[Self] {
        if let Value::List(items) = &self.value { items } else { &[] }
    }

    pub fn entry(&self, key: &str) -> Option<&Entry> {
        self.entries().iter().find(|entry| entry.key.value == key)
    }

    /// The value at a path of keys, such as `data.path`.
    pub fn get(&self, path: &str) -> Option<&Self> {
        path.split('.').try_fold(self, |table, key| Some(&table.entry(key)?.node))
    }

    pub fn text(&self) -> Option<&str> {
        if let Value::Text(text) = &self.value { Some(text) } else { None }
    }

    pub fn placed_text(&self) -> Option<Placed<String>> {
        Some(self.placed(self.text()?.to_owned()))
    }

    pub fn placed<T>(&self, value: T) -> Placed<T> {
        Placed { value, place: self.place.clone() }
    }

    pub fn number(&self) -> Option<f64> {
        match self.value {
            Value::Integer(whole) => Some(whole as f64),
            Value::Float(number) => Some(number),
            _ => None,
        }
    }

    pub fn whole<T: TryFrom<i128>>(&self) -> Option<T> {
        if let Value::Integer(whole) = self.value { whole.try_into().ok() } else { None }
    }

    pub fn flag(&self) -> Option<bool> {
        if let Value::Flag(flag) = self.value { Some(flag) } else { None }
    }

    pub fn error(&self, message: impl Into<String>) -> Diagnostic {
        Diagnostic::error(message).at(self.place.clone())
    }
}

impl Entry {
    /// An error that points at the key.
    pub fn error(&self, message: impl Into<String>) -> Diagnostic {
        Diagnostic::error(message).at(self.key.place.clone())
    }
}

pub(in crate::spec) fn too_deep(place: Place) -> Diagnostic {
    Diagnostic::error(format!("tables and lists nest deeper than the limit of {MAX_DEPTH}"))
        .at(place)
}

/// The parser's complaint, with the likely cause where its line shows one.
pub(in crate::spec) fn syntax_error(
    source: &Source,
    offset: usize,
    error: &toml::de::Error,
) -> Diagnostic {
    let message = error.message();
    let span = error.span().map(|span| offset + span.start..offset + span.end);
    let Some(span) = span.filter(|span| source.text.get(span.clone()).is_some()) else {
        let place = Place::File(source.name.clone(), None);
        return if message.contains("recurs") {
            too_deep(place)
        } else {
            Diagnostic::error(message).at(place)
        };
    };
    if message.contains("recurs") {
        return too_deep(source.at(span));
    }
    let start = source.text[..span.start].rfind('\n').map_or(0, |newline| newline + 1);
    let line = source.text[start..].lines().next().unwrap_or_default();
    let is_typographic = |c| "“”„‘’«»".contains(c);
    let is_odd_space =
        |c: char| !c.is_ascii() && c.is_whitespace() || "\u{200b}\u{feff}".contains(c);
    let code = line.split(" #").next().unwrap_or_default();
    let stray =
        code.char_indices().find(|&(_, c)| is_typographic(c) || is_odd_space(c) || c == '−');
    if let Some((at, c)) = stray {
        let (what, plain) = match c {
            '−' => ("a typographic minus", "a plain -"),
            _ if is_typographic(c) => ("a typographic quote", "a plain \""),
            _ => ("an unusual space", "a plain space"),
        };
        return Diagnostic::error(format!("{what} (U+{:04X}) is not valid TOML", u32::from(c)))
            .at(source.at(start + at..start + at + c.len_utf8()))
            .help(format!("type {plain} instead; word processors and web pages put these in"));
    }
    let typed = &source.text[span.clone()];
    let value = code.split_once('=').map_or("", |(_, value)| value.trim());
    let is_decimal_comma = value.contains(',') && value.replace(',', ".").parse::<f64>().is_ok();
    let remedy = if message.contains("duplicate") {
        format!("`{typed}` is given earlier: keep one. Only `[[prune]]` repeats, with two brackets")
    } else if message.contains("escape") || message.contains("unicode") {
        "a backslash starts an escape: write a path with `/`, or put it in 'single quotes'".into()
    } else if line.starts_with("```") {
        "this is a Markdown fence: remove the line".into()
    } else if is_decimal_comma {
        format!("write `{}`", value.replace(',', "."))
    } else if ["true", "false"].contains(&value.to_lowercase().as_str()) {
        format!("write `{}`", value.to_lowercase())
    } else if value.ends_with('%') {
        "write a share as a number, such as 0.2".into()
    } else if value.starts_with(char::is_alphabetic) {
        format!("text needs quotes: `\"{value}\"`")
    } else {
        "a spec is TOML: `[table]` lines, then `key = value` lines, with text in quotes".into()
    };
    Diagnostic::error(message).at(source.at(span)).help(remedy)
}
