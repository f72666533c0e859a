//! From a range of a string's value to its spelling in the TOML.

use std::ops::Range;

use crate::support::error::Place;

/// The place of `range` in `value`, which the TOML string at `string` spells.
pub(super) fn locate(string: &Place, value: &str, range: Range<usize>) -> Place {
    let Place::Text(source, span) = string else { return string.clone() };
    let spelling = &source.text[span.clone()];
    let found = if spelling == value { Some(range) } else { in_string(spelling, value, range) };
    match found {
        Some(found) => source.at(span.start + found.start..span.start + found.end),
        None => string.clone(),
    }
}

fn in_string(spelling: &str, value: &str, range: Range<usize>) -> Option<Range<usize>> {
    let quote = ["\"\"\"", "'''", "\"", "'"].into_iter().find(|q| spelling.starts_with(q))?;
    let has_escapes = quote.starts_with('"');
    let body = &spelling[quote.len()..];
    let mut rest = body.strip_prefix("\r\n").or(body.strip_prefix('\n')).unwrap_or(body);
    let mut start = None;
    for (offset, character) in value[..range.end].char_indices() {
        // A backslash that ends a line swallows the white space after it.
        while let Some(after) = rest.strip_prefix('\\').filter(|_| has_escapes)
            && after.starts_with(|c: char| c.is_ascii_whitespace())
        {
            rest = after.trim_ascii_start();
        }
        if offset == range.start {
            start = Some(spelling.len() - rest.len());
        }
        let length = match rest.as_bytes() {
            [b'\\', b'x', ..] if has_escapes => 4,
            [b'\\', b'u', ..] if has_escapes => 6,
            [b'\\', b'U', ..] if has_escapes => 10,
            [b'\\', ..] if has_escapes => 2,
            [b'\r', b'\n', ..] if character == '\n' => 2,
            _ => character.len_utf8(),
        };
        rest = rest.get(length..)?;
    }
    let end = spelling.len() - rest.len();
    Some(start.unwrap_or(end)..end)
}
