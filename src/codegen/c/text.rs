//! Types, literals and comments, spelt as C.

use std::fmt::Write;

use crate::codegen::text::wrapped;
use crate::data::Integer;
use crate::model::printable;
use crate::support::Float;

/// The type of a number.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Type {
    Float(Float),
    Integer(Integer),
}

impl Type {
    pub const DOUBLE: Self = Self::Float(Float::F64);
    /// What a tree returns if its answers are whole numbers.
    pub const INDEX: Self = Self::Integer(Integer::U32);

    pub fn name(self) -> &'static str {
        match self {
            Self::Float(Float::F32) => "float",
            Self::Float(Float::F64) => "double",
            Self::Integer(integer) => integer_type(integer),
        }
    }

    /// The shortest literal that is exactly `value`, which must be finite.
    pub fn literal(self, value: f64) -> String {
        let Self::Float(float) = self else { return integer_literal(value as i128) };
        let digits = float.spell(value);
        let point = if digits.contains(['.', 'e']) { "" } else { ".0" };
        format!("{digits}{point}{}", if float == Float::F32 { "f" } else { "" })
    }

    /// An initialiser such as `{1.0, 2.5}`.
    pub fn list(self, values: &[f64]) -> String {
        let literals: Vec<_> = values.iter().map(|&value| self.literal(value)).collect();
        format!("{{{}}}", literals.join(", "))
    }
}

pub(super) fn integer_type(integer: Integer) -> &'static str {
    match integer {
        Integer::U8 => "uint8_t",
        Integer::U16 => "uint16_t",
        Integer::U32 => "uint32_t",
        Integer::U64 | Integer::Usize => "uint64_t",
        Integer::I8 => "int8_t",
        Integer::I16 => "int16_t",
        Integer::I32 => "int32_t",
        Integer::I64 => "int64_t",
    }
}

pub(super) fn integer_literal(value: i128) -> String {
    match i64::try_from(value) {
        // C would negate a literal that is one too large.
        Ok(i64::MIN) => "INT64_MIN".to_owned(),
        Ok(_) => value.to_string(),
        Err(_) => format!("{value}u"),
    }
}

/// An initialiser whose lines are wrapped.
pub(super) fn initialiser(items: impl IntoIterator<Item = impl ToString>) -> String {
    format!("{{{}}}", wrapped(items, 0))
}

/// The UTF-8 bytes of `text`, in ASCII. A question mark is escaped since two may start a trigraph.
pub(super) fn string_literal(text: &str) -> String {
    let mut literal = String::from('"');
    for byte in text.bytes() {
        match byte {
            b'"' | b'\\' | b'?' => literal.extend(['\\', byte.into()]),
            b' '..=b'~' => literal.push(byte.into()),
            _ => write!(literal, "\\{byte:03o}").expect("a string takes any text"),
        }
    }
    literal + "\""
}

/// A user's text for use inside a comment. A space parts the signs that could end the comment,
/// start another or make a trigraph.
pub(super) fn comment_text(text: &str) -> String {
    let mut safe = String::new();
    for c in printable(text).chars() {
        if matches!(
            (safe.chars().next_back(), c),
            (Some('*'), '/') | (Some('/'), '*') | (Some('?'), '?')
        ) {
            safe.push(' ');
        }
        safe.push(c);
    }
    safe
}

/// A loop that runs `statement` for each `k` below `count`.
pub(super) fn for_each(count: usize, statement: &str) -> String {
    format!("for (int k = 0; k < {count}; k++) {{\n    {statement}\n}}\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn literals_have_their_type() {
        assert_eq!(Type::Float(Float::F32).list(&[3.0, 0.1f32.into()]), "{3.0f, 0.1f}");
        assert_eq!(Type::DOUBLE.list(&[-0.0, 1e300]), "{-0.0, 1e300}");
        assert_eq!(integer_literal(u64::MAX.into()), "18446744073709551615u");
    }

    #[test]
    fn text_stays_text() {
        assert_eq!(string_literal("a\"\\\n??/é1"), r#""a\"\\\012\?\?/\303\2511""#);
        assert_eq!(comment_text("*/*\n???/"), r"* / *\n? ? ?/");
    }
}
