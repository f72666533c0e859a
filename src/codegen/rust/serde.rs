//! `serde = true`: columns and labels keep their own spelling, and `null` is missing.

use super::scope::Module;
use super::text::{put, string_literal};
use crate::data::{ColumnId, Kind};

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
    use ::serde::de::{Deserializer, Error, Visitor};

    /// Gives `None` for `null`, and for a label that its function does not know.
    pub(super) struct Label<T>(pub(super) fn(&str) -> Option<T>);

    impl<'de, T> Visitor<'de> for Label<T> {
        type Value = Option<T>;

        fn expecting(&self, f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
            f.write_str(\"a label, as a string\")
        }

        fn visit_str<E: Error>(self, label: &str) -> Result<Option<T>, E> {
            Ok(self.0(label))
        }

        fn visit_some<D: Deserializer<'de>>(self, from: D) -> Result<Option<T>, D::Error> {
            from.deserialize_str(self)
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

pub(super) fn write_enum_impls(out: &mut String, module: &Module, name: &str) {
    if !module.model.emit.serde {
        return;
    }
    module.need(LABELS);
    put!(
        out,
        "impl {name} {{
    fn deserialize_or_none<'de, D: ::serde::Deserializer<'de>>(from: D) -> Result<Option<Self>, D::Error> {{
        from.deserialize_option(labels::Label(Self::from_label))
    }}
}}

impl<'de> ::serde::Deserialize<'de> for {name} {{
    fn deserialize<D: ::serde::Deserializer<'de>>(from: D) -> Result<Self, D::Error> {{
        let known = from.deserialize_str(labels::Label(Self::from_label))?;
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
