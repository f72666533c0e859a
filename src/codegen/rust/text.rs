//! Literals, comments and lists, spelt as Rust.

use crate::model::printable;
use crate::support::Float;

/// The column that long lists wrap at.
const WIDTH: usize = 100;

/// Appends a formatted line to a `String`.
macro_rules! put {
    ($out:expr, $($format:tt)*) => {{
        $out.push_str(&format!($($format)*));
        $out.push('\n');
    }};
}
pub(crate) use put;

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
        gap if gap.is_nan() => "NAN",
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

pub(crate) fn indent(depth: usize) -> String {
    "    ".repeat(depth)
}

/// `[a, b]` if that is short, else with the items wrapped one level deeper than `depth`.
pub(crate) fn array<T: ToString>(items: impl IntoIterator<Item = T>, depth: usize) -> String {
    let items: Vec<_> = items.into_iter().map(|item| item.to_string()).collect();
    if items.iter().map(|item| item.len() + 2).sum::<usize>() <= WIDTH / 2 {
        return format!("[{}]", items.join(", "));
    }
    let margin = indent(depth + 1);
    let mut text = "[".to_owned();
    let mut column = WIDTH;
    for item in items {
        if column + item.len() + 2 > WIDTH {
            text.push('\n');
            text.push_str(&margin);
            column = margin.len();
        } else {
            text.push(' ');
        }
        text.push_str(&item);
        text.push(',');
        column += item.len() + 2;
    }
    format!("{text}\n{}]", indent(depth))
}

/// A constant that costs nothing unless it is used.
pub(crate) fn table<T: ToString>(name: &str, item_type: &str, items: &[T]) -> String {
    let literal = array(items.iter().map(T::to_string), 0);
    format!("const {name}: &[{item_type}; {}] = &{literal};\n", items.len())
}

/// `text` with each line that is not blank one level deeper.
pub(crate) fn indented(text: &str) -> String {
    let deeper =
        |line: &str| if line.is_empty() { "\n".to_owned() } else { format!("    {line}\n") };
    text.lines().map(deeper).collect()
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
