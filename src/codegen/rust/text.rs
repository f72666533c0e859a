//! Literals, comments and lists, spelt as Rust.

use crate::codegen::text::wrapped;
pub(crate) use crate::codegen::text::{indent, indented, put};
use crate::model::printable;
use crate::support::Float;

pub(crate) fn float_type(float: Float) -> &'static str {
    match float {
        Float::F32 => "f32",
        Float::F64 => "f64",
    }
}

/// The shortest literal that is exactly `value` in this precision.
pub(crate) fn float_literal(float: Float, value: f64) -> String {
    let name = match float.round(value) {
        f64::INFINITY => "INFINITY",
        f64::NEG_INFINITY => "NEG_INFINITY",
        missing if missing.is_nan() => "NAN",
        _ => {
            let digits = float.spell(value);
            return if digits.contains(['.', 'e']) { digits } else { digits + ".0" };
        }
    };
    format!("{}::{name}", float_type(float))
}

pub(crate) fn float_array(float: Float, values: &[f64]) -> String {
    let literals: Vec<_> = values.iter().map(|&value| float_literal(float, value)).collect();
    format!("[{}]", literals.join(", "))
}

pub(crate) fn string_literal(text: &str) -> String {
    format!("\"{}\"", printable(&text.replace('\\', "\\\\").replace('"', "\\\"")))
}

/// A user's text for a doc comment, where it can start no link, tag or doc test.
pub(crate) fn code_span(text: &str) -> String {
    match text.trim() {
        "" => format!("`{}`", string_literal(text)),
        _ => format!("`{}`", printable(text).replace('`', "\\u{60}")),
    }
}

/// An array literal, wrapped one level deeper than `depth` if it is long.
pub(crate) fn array<T: ToString>(items: impl IntoIterator<Item = T>, depth: usize) -> String {
    format!("[{}]", wrapped(items, depth))
}

/// A constant that costs nothing unless it is used.
pub(crate) fn table<T: ToString>(name: &str, item_type: &str, items: &[T]) -> String {
    let literal = array(items.iter().map(T::to_string), 0);
    format!("const {name}: &[{item_type}; {}] = &{literal};\n", items.len())
}

/// A byte string, broken into lines. rustc reads one far faster than an array of numbers.
pub(crate) fn byte_string(bytes: &[u8]) -> String {
    let spell = |&byte: &u8| match byte {
        0 => r"\0".to_owned(),
        // A space at the start of a continued line would be skipped.
        b' ' => r"\x20".to_owned(),
        _ => byte.escape_ascii().to_string(),
    };
    let lines: Vec<String> =
        bytes.chunks(24).map(|line| line.iter().map(spell).collect()).collect();
    match &lines[..] {
        [] | [_] => format!("b\"{}\"", lines.concat()),
        _ => format!("b\"\\\n    {}\"", lines.join("\\\n    ")),
    }
}

/// A constant of bytes.
pub(crate) fn byte_table(name: &str, bytes: &[u8]) -> String {
    format!("const {name}: &[u8; {}] = {};\n", bytes.len(), byte_string(bytes))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn floats_are_shortest_and_typed_as_floats() {
        assert_eq!(float_literal(Float::F64, 3.0), "3.0");
        assert_eq!(float_literal(Float::F32, 0.1f32.into()), "0.1");
        assert_eq!(float_literal(Float::F64, -1e300), "-1e300");
        assert_eq!(float_literal(Float::F32, -1e300), "f32::NEG_INFINITY");
    }

    #[test]
    fn text_stays_text() {
        assert_eq!(string_literal("a\"\\\n\u{202e}é"), r#""a\"\\\n\u{202e}é""#);
        assert_eq!(code_span("```\n[x]"), r"`\u{60}\u{60}\u{60}\n[x]`");
        assert_eq!(code_span(""), "`\"\"`");
    }
}
