//! An enum for the classes and for each category, and how a text finds its variant.

use std::collections::BTreeMap;

use super::module::Module;
use super::serde;
use super::text::{array, code_span, put, string_literal};
use crate::codegen::ir::{EnumNames, NO_LEVEL, Spellings};
use crate::data::Kind;

/// Deriving `Debug` takes rustc memory in the square of the variants, so a larger enum shows its label.
const MOST_DERIVED_VARIANTS: usize = 1_000;

/// Follows [`Spellings`].
const FIND_LABEL: &str = r#"/// The number that a text has in one of two sorted tables: as it is, or else as its loose key.
#[inline]
fn find_label(text: &str, exact: &[(&str, i32)], loose: &[(&str, i32)]) -> Option<i32> {
    let text = text.trim_matches(|c: char| c.is_whitespace() || matches!(c, '\0' | '\u{200b}' | '\u{feff}'));
    let stem = text.strip_suffix(".0").or_else(|| text.strip_suffix('.')).unwrap_or(text);
    let key = || stem.bytes().map(|byte| byte.to_ascii_lowercase());
    let (_, number) = match exact.binary_search_by(|entry| entry.0.cmp(text)) {
        Ok(found) => exact.get(found)?,
        Err(_) => loose.get(loose.binary_search_by(|entry| entry.0.bytes().cmp(key())).ok()?)?,
    };
    Some(*number)
}
"#;

struct LabelEnum<'a> {
    names: &'a EnumNames,
    labels: &'a [String],
    spellings: Spellings,
}

pub(super) fn write_enums(out: &mut String, module: &Module) {
    let schema = module.schema;
    if let (Some(names), Some(labels)) = (&module.names.class, schema.classes()) {
        put!(out, "/// The classes of {}.", code_span(&schema.target.name));
        let exact = labels.iter().map(|label| label.trim().to_owned()).zip(0..).collect();
        let spellings = Spellings { exact, loose: BTreeMap::new(), unseen: NO_LEVEL };
        LabelEnum { names, labels, spellings }.write(out, module);
    }
    for (id, (column, names)) in schema.columns.iter().zip(&module.names.enums).enumerate() {
        if let (Some(names), Kind::Category { levels, .. }) = (names, &column.kind) {
            put!(out, "/// The levels of {}.", code_span(&column.name));
            LabelEnum { names, labels: levels, spellings: Spellings::of(schema, id) }
                .write(out, module);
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
        let Spellings { exact, loose, unseen } = &self.spellings;
        let [exact, loose] = [exact, loose].map(|table| {
            array(
                table.iter().map(|(text, level)| format!("({}, {level})", string_literal(text))),
                2,
            )
        });
        let leniency = match self.spellings.loose.is_empty() {
            true => "White space around it is ignored.",
            false => {
                "As in training, white space around it is\n    /// ignored, and so are its case and a final `.` or `.0` if only one label then fits."
            }
        };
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
        const EXACT: &[(&str, i32)] = &{exact};
        const LOOSE: &[(&str, i32)] = &{loose};
        let (all, index): (&[Self], _) = (&Self::ALL, find_label(label, EXACT, LOOSE).unwrap_or({unseen}));
        all.get(usize::try_from(index).ok()?).copied()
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
}
