//! An enum for the classes and for each category, and how a text finds its variant.

use std::collections::BTreeMap;

use super::module::Module;
use super::serde;
use super::text::{array, code_span, put, string_literal};
use crate::codegen::ir::EnumNames;
use crate::data::{Kind, loose_key};

/// Deriving `Debug` takes rustc memory in the square of the variants, so a larger enum shows its label.
const MOST_DERIVED_VARIANTS: usize = 1_000;

/// The rule of [`crate::data::LabelIndex`]. A label's own key leads to that label or to none, so
/// looking the key up first changes no result, and only labels without a key need a second table.
const FIND_LABEL: &str = r#"/// The index of the label that a text stands for. Both tables are sorted by their texts.
fn find_label(text: &str, by_key: &[(&str, u32)], exact: &[(&str, u32)]) -> Option<usize> {
    let text = text.trim_matches(|c: char| c.is_whitespace() || matches!(c, '\0' | '\u{200b}' | '\u{feff}'));
    let stem = text.strip_suffix(".0").or_else(|| text.strip_suffix('.')).unwrap_or(text);
    let key = || stem.bytes().map(|byte| byte.to_ascii_lowercase());
    let (_, index) = match by_key.binary_search_by(|entry| entry.0.bytes().cmp(key())) {
        Ok(found) => by_key.get(found)?,
        Err(_) => exact.get(exact.binary_search_by(|entry| entry.0.cmp(text)).ok()?)?,
    };
    Some(*index as usize)
}
"#;

struct LabelEnum<'a> {
    names: &'a EnumNames,
    labels: &'a [String],
    /// The level of each loose key.
    by_key: BTreeMap<String, u32>,
    /// If an unseen label has a level: that level, and the texts that are missing all the same.
    catch_all: Option<(u32, Vec<String>)>,
}

pub(super) fn write_enums(out: &mut String, module: &Module) {
    let schema = module.schema;
    if let (Some(names), Some(labels)) = (&module.names.class, schema.classes()) {
        put!(out, "/// The classes of {}.", code_span(&schema.target.name));
        LabelEnum { names, labels, by_key: BTreeMap::new(), catch_all: None }.write(out, module);
    }
    for (id, (column, names)) in schema.columns.iter().zip(&module.names.enums).enumerate() {
        if let (Some(names), Kind::Category { levels, .. }, Some(index)) =
            (names, &column.kind, schema.label_index(id))
        {
            put!(out, "/// The levels of {}.", code_span(&column.name));
            let catch_all = schema.catch_all(id).map(|level| (level, index.markers));
            LabelEnum { names, labels: levels, by_key: index.loose, catch_all }.write(out, module);
        }
    }
}

impl LabelEnum<'_> {
    fn write(&self, out: &mut String, module: &Module) {
        let (Self { names, labels, .. }, name, count) = (self, &self.names.name, self.labels.len());
        let derives_debug = count <= MOST_DERIVED_VARIANTS;
        let debug = if derives_debug { " Debug," } else { "" };
        put!(
            out,
            "#[derive(Clone, Copy,{debug} PartialEq, Eq, PartialOrd, Ord, Hash)]\npub enum {name} {{"
        );
        for (variant, label) in names.variants.iter().zip(*labels) {
            put!(out, "    /// Spelt {}.\n    {variant},", code_span(label));
        }
        // With `Self::X`, rustc would try each variant in turn to find `X`.
        let all = array((0..count).map(|index| names.path(index)), 1);
        let spelt = array(labels.iter().map(|label| string_literal(label)), 1);
        let (by_key, exact) = self.search_tables();
        let leniency = match self.by_key.is_empty() {
            true => "White space around it is ignored.",
            false => {
                "As in training, white space around it is\n    /// ignored, and so are its case and a final `.` or `.0` if only one label then fits."
            }
        };
        let unseen = self
            .catch_all
            .as_ref()
            .map_or("?".to_owned(), |(level, _)| format!(".unwrap_or({level})"));
        module.need(FIND_LABEL);
        module.keep(&format!("({name}::ALL, {name}::label, {name}::from_label)"));
        put!(
            out,
            "}}

impl {name} {{
    /// Every value, in the order of [`Self::index`].
    pub const ALL: [Self; {count}] = {all};

    const LABELS: &'static [&'static str; {count}] = &{spelt};

    /// The text that stands for it in the data.
    #[inline]
    #[must_use]
    pub const fn label(self) -> &'static str {{
        Self::LABELS[self.index()]
    }}

    /// The value that a text stands for. {leniency}
    #[inline]
    #[must_use]
    pub fn from_label(label: &str) -> Option<Self> {{
        const BY_KEY: &[(&str, u32)] = &{by_key};
        const EXACT: &[(&str, u32)] = &{exact};
        let all: &[Self] = &Self::ALL;
        all.get(find_label(label, BY_KEY, EXACT){unseen}).copied()
    }}

    /// Its position in [`Self::ALL`].
    #[inline]
    #[must_use]
    pub const fn index(self) -> usize {{
        self as usize
    }}
}}
"
        );
        for form in ["Display"].into_iter().chain((!derives_debug).then_some("Debug")) {
            put!(
                out,
                "impl ::core::fmt::{form} for {name} {{
    #[inline]
    fn fmt(&self, f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {{
        f.pad(self.label())
    }}
}}
"
            );
        }
        serde::write_enum_impls(out, module, name, labels);
    }

    /// The two tables that `find_label` takes.
    fn search_tables(&self) -> (String, String) {
        let trimmed = self.labels.iter().map(|label| label.trim().to_owned()).zip(0..);
        let keyless =
            trimmed.filter(|(label, level)| self.by_key.get(&loose_key(label)) != Some(level));
        let spell = |table: &BTreeMap<String, u32>| {
            array(
                table.iter().map(|(text, level)| format!("({}, {level})", string_literal(text))),
                2,
            )
        };
        // An index past the last level gives `None`.
        let markers = self.catch_all.iter().flat_map(|(_, markers)| markers.iter().cloned());
        let exact = markers.map(|marker| (marker, self.labels.len() as u32)).chain(keyless);
        (spell(&self.by_key), spell(&exact.collect()))
    }
}
