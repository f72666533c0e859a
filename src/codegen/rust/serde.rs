//! `serde = true`: columns and labels keep their own spelling, and `null` is missing.

use super::scope::Module;
use super::text::{put, string_literal};
use crate::data::{ColumnId, Kind, loose_key};

const NUMBERS: &str = "\
/// A number whose NaN is `null`.
mod number_or_null {
    pub(super) fn serialize<S: ::serde::Serializer>(number: &$F, to: S) -> Result<S::Ok, S::Error> {
        if number.is_nan() { to.serialize_none() } else { to.serialize_some(number) }
    }

    pub(super) fn deserialize<'de, D: ::serde::Deserializer<'de>>(from: D) -> Result<$F, D::Error> {
        let number: Option<$F> = ::serde::Deserialize::deserialize(from)?;
        Ok(number.unwrap_or($F::NAN))
    }
}
";

const LABELS: &str = "\
/// Reads labels without an allocator.
mod labels {
    use ::core::fmt::{Display, Write};
    use ::serde::de::{Deserializer, Error, Visitor};

    /// Gives `None` for `null`, and for a label that its function does not know.
    pub(super) struct Label<T> {
        pub(super) find: fn(&str) -> Option<T>,
        /// Whether a label may come as a number or as `true` or `false`.
        pub(super) may_be_unquoted: bool,
    }

    impl<T> Label<T> {
        pub(super) fn read<'de, D: Deserializer<'de>>(self, from: D) -> Result<Option<T>, D::Error> {
            // A binary format may not say what type comes next.
            if self.may_be_unquoted && from.is_human_readable() { from.deserialize_any(self) } else { from.deserialize_str(self) }
        }

        fn spelt(self, value: impl Display) -> Option<T> {
            let mut text = Text([0; 32], 0);
            write!(text, \"{value}\").ok()?;
            (self.find)(::core::str::from_utf8(text.0.get(..text.1)?).ok()?)
        }
    }

    /// Bytes, and how many of them are in use.
    struct Text([u8; 32], usize);

    impl Write for Text {
        fn write_str(&mut self, more: &str) -> ::core::fmt::Result {
            let free = self.0.get_mut(self.1..self.1 + more.len()).ok_or(::core::fmt::Error)?;
            free.copy_from_slice(more.as_bytes());
            self.1 += more.len();
            Ok(())
        }
    }

    impl<'de, T> Visitor<'de> for Label<T> {
        type Value = Option<T>;

        fn expecting(&self, f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
            f.write_str(\"a label\")
        }

        fn visit_str<E: Error>(self, label: &str) -> Result<Option<T>, E> {
            Ok((self.find)(label))
        }

        fn visit_bool<E: Error>(self, truth: bool) -> Result<Option<T>, E> {
            Ok(self.spelt(truth))
        }

        fn visit_i64<E: Error>(self, number: i64) -> Result<Option<T>, E> {
            Ok(self.spelt(number))
        }

        fn visit_u64<E: Error>(self, number: u64) -> Result<Option<T>, E> {
            Ok(self.spelt(number))
        }

        fn visit_f64<E: Error>(self, number: f64) -> Result<Option<T>, E> {
            Ok(self.spelt(number))
        }

        fn visit_some<D: Deserializer<'de>>(self, from: D) -> Result<Option<T>, D::Error> {
            self.read(from)
        }

        fn visit_none<E: Error>(self) -> Result<Option<T>, E> {
            Ok(None)
        }

        fn visit_unit<E: Error>(self) -> Result<Option<T>, E> {
            Ok(None)
        }
    }
}
";

pub(super) fn struct_attributes(module: &Module) -> &'static str {
    match module.model.emit.serde {
        true => {
            "#[derive(::serde::Serialize, ::serde::Deserialize)]\n#[serde(deny_unknown_fields)]\n"
        }
        false => "",
    }
}

pub(super) fn field_attributes(module: &Module, id: ColumnId) -> String {
    if !module.model.emit.serde {
        return String::new();
    }
    let column = &module.schema.columns[id];
    let missing = match (&column.kind, &module.names.enums[id]) {
        (_, Some(names)) => format!(", deserialize_with = \"{}::deserialize_or_none\"", names.name),
        (Kind::Number, _) => {
            module.need(NUMBERS);
            ", with = \"number_or_null\"".to_owned()
        }
        _ => String::new(),
    };
    format!("    #[serde(rename = {}{missing})]\n", string_literal(&column.name))
}

pub(super) fn write_enum_impls(out: &mut String, module: &Module, name: &str, labels: &[String]) {
    if !module.model.emit.serde {
        return;
    }
    module.need(LABELS);
    let reader = format!(
        "labels::Label {{ find: Self::from_label, may_be_unquoted: {} }}",
        may_be_unquoted(labels)
    );
    // The classes are not a field of `Features`.
    if module.names.enums.iter().flatten().any(|names| names.name == name) {
        put!(out, "impl {name} {{
    fn deserialize_or_none<'de, D: ::serde::Deserializer<'de>>(from: D) -> Result<Option<Self>, D::Error> {{
        from.deserialize_option({reader})
    }}
}}
");
    }
    put!(
        out,
        "impl<'de> ::serde::Deserialize<'de> for {name} {{
    fn deserialize<D: ::serde::Deserializer<'de>>(from: D) -> Result<Self, D::Error> {{
        let known = {reader}.read(from)?;
        known.ok_or_else(|| ::serde::de::Error::custom(\"not a label of `{name}`\"))
    }}
}}

impl ::serde::Serialize for {name} {{
    fn serialize<S: ::serde::Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {{
        to.serialize_str(self.label())
    }}
}}
"
    );
}

/// Whether some label reads as a number or a truth value. A format that guesses types, as CSV does,
/// would turn `007` into 7, so such a label keeps its whole column to strings.
fn may_be_unquoted(labels: &[String]) -> bool {
    let respelt =
        |label: &String| match (label.parse::<bool>(), label.parse::<i128>(), label.parse::<f64>())
        {
            (Ok(truth), ..) => Some(truth.to_string()),
            (_, Ok(whole), _) => Some(whole.to_string()),
            (.., number) => Some(number.ok()?.to_string()),
        };
    let pairs: Vec<_> = labels.iter().filter_map(|label| Some((label, respelt(label)?))).collect();
    let survives =
        |(label, respelt): &(&String, String)| respelt.len() <= 19 && loose_key(label) == *respelt;
    !pairs.is_empty() && pairs.iter().all(survives)
}
