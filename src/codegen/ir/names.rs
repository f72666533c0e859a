//! Identifiers for columns and labels: ASCII, distinct, and the same in whatever order the texts
//! come.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet};

use heck::{ToSnakeCase, ToUpperCamelCase};

use crate::data::{Kind, Schema};
use crate::model::printable;
use crate::support::error::{Diagnostic, Result};

/// The identifiers that a back end cannot give to a user's text.
#[derive(Clone, Copy)]
pub(crate) struct Reserved {
    pub is_keyword: fn(&str) -> bool,
    /// Names that a category's enum must not have, with spaces between them.
    pub types: &'static str,
    /// The same for a label's variant.
    pub variants: &'static str,
}

pub(crate) struct Names {
    /// For each column, its field in the struct of inputs or in that of derived columns.
    pub fields: Vec<String>,
    /// For each column, its enum if it is an input that has one.
    pub enums: Vec<Option<EnumNames>>,
    pub class: Option<EnumNames>,
}

pub(crate) struct EnumNames {
    pub name: String,
    pub variants: Vec<String>,
}

#[derive(Clone, Copy)]
enum Usage {
    Field,
    Type,
    Variant,
}

/// Makes the identifiers of one usage.
#[derive(Clone, Copy)]
struct Namer {
    usage: Usage,
    reserved: Reserved,
}

impl Names {
    pub fn new(
        schema: &Schema,
        rename: &BTreeMap<String, String>,
        reserved: Reserved,
    ) -> Result<Self> {
        let namer = |usage| Namer { usage, reserved };
        let (inputs, derived) = schema.columns.split_at(schema.inputs().len());
        let mut fields = Vec::new();
        for columns in [inputs, derived] {
            fields.extend(namer(Usage::Field).assign(columns.iter().map(|c| &c.name), rename)?);
        }
        let with_variants = |name, labels: &[String]| -> Result<_> {
            Ok(EnumNames { name, variants: namer(Usage::Variant).assign(labels, rename)? })
        };
        let categories = inputs.iter().enumerate().filter_map(|(id, column)| match &column.kind {
            Kind::Category { levels, .. } => Some((id, &column.name, levels)),
            _ => None,
        });
        let types =
            namer(Usage::Type).assign(categories.clone().map(|category| category.1), rename)?;
        let mut enums: Vec<_> = schema.columns.iter().map(|_| None).collect();
        for ((id, _, levels), name) in categories.zip(types) {
            enums[id] = Some(with_variants(name, levels)?);
        }
        let class = schema.classes().map(|labels| with_variants("Class".to_owned(), labels));
        Ok(Self { fields, enums, class: class.transpose()? })
    }
}

impl Namer {
    /// An identifier for each text. Renamed texts choose first, then those that are identifiers
    /// already. Where the rest clash they spell out their punctuation, and then take numbers.
    fn assign<'a>(
        self,
        texts: impl IntoIterator<Item = &'a String>,
        rename: &BTreeMap<String, String>,
    ) -> Result<Vec<String>> {
        let texts: Vec<_> = texts.into_iter().collect();
        let mut owners: BTreeMap<String, &String> = BTreeMap::new();
        for (text, given) in texts.iter().filter_map(|&text| Some((text, rename.get(text)?))) {
            let name = self.unreserved(self.recased(given));
            if let Some(other) = owners.insert(name.clone(), text) {
                let (other, text) = (printable(other), printable(text));
                let message = format!("`emit.rename` names both `{other}` and `{text}` `{name}`");
                return Err(Diagnostic::error(message).help("give each its own name").into());
            }
        }

        let mut left: BTreeSet<_> =
            texts.iter().copied().filter(|t| !rename.contains_key(*t)).collect();
        for punctuation in [Punctuation::Dropped, Punctuation::Spelt] {
            let mut claims: BTreeMap<_, Vec<_>> = BTreeMap::new();
            for &text in &left {
                claims.entry(self.identifier(text, punctuation)).or_default().push(text);
            }
            for (name, rivals) in claims {
                let plain = |text: &&&String| text.chars().all(|c| c.is_ascii_alphanumeric());
                let owner = match rivals[..] {
                    [ref only] => Some(only),
                    _ => rivals
                        .iter()
                        .find(|text| ***text == name)
                        .or_else(|| rivals.iter().find(plain)),
                };
                if let Some(&owner) = owner.filter(|_| !owners.contains_key(&name)) {
                    left.remove(owner);
                    owners.insert(name, owner);
                }
            }
        }
        let mut numbers = BTreeMap::new();
        for text in left {
            let stem = self.identifier(text, Punctuation::Dropped);
            if let Entry::Vacant(free) = owners.entry(stem.clone()) {
                free.insert(text);
                continue;
            }
            let number = numbers.entry(stem.clone()).or_insert(2);
            while owners.contains_key(&self.numbered(&stem, *number)) {
                *number += 1;
            }
            owners.insert(self.numbered(&stem, *number), text);
        }
        let names: BTreeMap<_, _> = owners.into_iter().map(|(name, text)| (text, name)).collect();
        Ok(texts.iter().map(|text| names[text].clone()).collect())
    }

    fn identifier(self, text: &str, punctuation: Punctuation) -> String {
        let mut words = words(text, punctuation).to_snake_case();
        if words.is_empty() {
            words = self::words(text, Punctuation::Spelt).to_snake_case();
        }
        if words.is_empty() {
            words = "blank".to_owned();
        } else if words.starts_with(|c: char| c.is_ascii_digit()) {
            words.insert(0, 'n');
        }
        self.unreserved(match self.usage {
            Usage::Field => words,
            Usage::Type | Usage::Variant => camel_case(&words),
        })
    }

    /// A name from `emit.rename`, as given if it has the case that its usage needs.
    fn recased(self, given: &str) -> String {
        let is_camel = given.starts_with(char::is_uppercase) && !given.contains('_');
        match self.usage {
            Usage::Field if !given.contains(char::is_uppercase) && !given.contains("__") => {
                given.into()
            }
            Usage::Type | Usage::Variant if is_camel => given.into(),
            _ => self.identifier(given, Punctuation::Dropped),
        }
    }

    fn unreserved(self, name: String) -> String {
        let (taken, suffix) = match self.usage {
            Usage::Field => ("", "_"),
            Usage::Type => (self.reserved.types, "Level"),
            Usage::Variant => (self.reserved.variants, "_"),
        };
        let is_free = !(self.reserved.is_keyword)(&name)
            && taken.split_whitespace().all(|taken| taken != name);
        if is_free { name } else { name + suffix }
    }

    fn numbered(self, stem: &str, number: usize) -> String {
        let stem = stem.trim_end_matches('_');
        let is_joined =
            !matches!(self.usage, Usage::Field) && !stem.ends_with(|c: char| c.is_ascii_digit());
        format!("{stem}{}{number}", if is_joined { "" } else { "_" })
    }
}

/// Keeps an underscore between digits, so that `1 5` and `15` differ.
fn camel_case(snake: &str) -> String {
    let mut name = String::new();
    for word in snake.split('_') {
        let is_digit = |c: char| c.is_ascii_digit();
        if name.ends_with(is_digit) && word.starts_with(is_digit) {
            name.push('_');
        }
        name.push_str(&word.to_upper_camel_case());
    }
    name
}

#[derive(Clone, Copy, PartialEq)]
enum Punctuation {
    Dropped,
    Spelt,
}

/// `text` in ASCII, with words for the signs that carry meaning.
fn words(text: &str, punctuation: Punctuation) -> String {
    let ascii = match deunicode::deunicode_with_tofu(text, " ") {
        untranslated if untranslated.trim().is_empty() && !text.is_ascii() => {
            text.chars().map(|c| format!("u{:x} ", u32::from(c))).collect()
        }
        ascii => ascii,
    };
    let ascii = ascii.replace("<=", " at most ").replace(">=", " at least ").replace("!=", " not ");
    let bytes = ascii.as_bytes();
    let mut words = String::new();
    for (at, &byte) in bytes.iter().enumerate() {
        let before = at.checked_sub(1).map_or(b' ', |before| bytes[before]);
        let after = bytes.get(at + 1).copied().unwrap_or(b' ');
        let word = match byte {
            b'<' => "under",
            b'>' => "over",
            b'+' => "plus",
            b'%' => "percent",
            b'&' => "and",
            b'.' if after.is_ascii_digit() && !before.is_ascii_alphabetic() => "point",
            b'-' if after.is_ascii_digit() && !before.is_ascii_alphanumeric() => "minus",
            b'-' if at + 1 == bytes.len() => "minus",
            _ if punctuation == Punctuation::Spelt => sign_name(byte),
            _ => "",
        };
        if word.is_empty() {
            words.push(char::from(byte));
        } else {
            words.extend([" ", word, " "]);
        }
    }
    words
}

fn sign_name(sign: u8) -> &'static str {
    const SIGNS: &[u8] = b" !\"#$'()*,-./:;=?@[\\]^_`{|}~";
    const NAMES: &str = "space bang quote hash dollar prime open close star comma dash dot slash \
        colon semicolon equals question at bracket backslash unbracket caret underscore tick brace \
        bar unbrace tilde";
    SIGNS.iter().zip(NAMES.split(' ')).find(|pair| *pair.0 == sign).map_or("", |pair| pair.1)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::plan::EmitOptions;

    fn namer(usage: Usage) -> Namer {
        let is_keyword = |name: &str| EmitOptions::check_identifier(name).is_err();
        Namer { usage, reserved: Reserved { is_keyword, types: "Class Option", variants: "" } }
    }

    fn assign(usage: Usage, texts: &[&str]) -> Vec<String> {
        let texts: Vec<_> = texts.iter().map(|&text| text.to_owned()).collect();
        namer(usage).assign(&texts, &BTreeMap::new()).unwrap()
    }

    #[test]
    fn labels_keep_their_meaning() {
        let labels =
            ["<=50K", ">50K", "+1", "-1", "007", "1.5", "10-14", "A-", "A", "?", "Self", ""];
        let names =
            "AtMost50k Over50k Plus1 Minus1 N007 N1Point5 N10_14 AMinus A Question Self_ Blank";
        assert_eq!(assign(Usage::Variant, &labels).join(" "), names);
        assert_eq!(
            assign(Usage::Variant, &["male", "Male", "male."]),
            ["Male2", "Male", "MaleDot"]
        );
    }

    #[test]
    fn columns_avoid_keywords_the_prelude_and_each_other() {
        let columns = ["type", "Self", "2nd", "a b", "a_b", "dose_µg", "Sc.Max", "Sc.max"];
        let names = "type_ self_ n2nd a_space_b a_b dose_ug sc_max sc_max_2";
        assert_eq!(assign(Usage::Field, &columns).join(" "), names);
        assert_eq!(assign(Usage::Type, &["class", "option"]), ["ClassLevel", "OptionLevel"]);
    }

    #[test]
    fn a_renamed_text_chooses_first_and_two_cannot_share_a_name() {
        let texts = ["<=50K".to_owned(), "low".to_owned()];
        let mut rename = BTreeMap::from([("<=50K".to_owned(), "Low".to_owned())]);
        assert_eq!(namer(Usage::Variant).assign(&texts, &rename).unwrap(), ["Low", "Low2"]);
        rename.insert("low".to_owned(), "low".to_owned());
        let error = namer(Usage::Variant).assign(&texts, &rename).unwrap_err().to_string();
        assert!(error.contains("names both `<=50K` and `low` `Low`"), "{error}");
    }

    proptest! {
        #![proptest_config(crate::model::samples::seeded(64))]

        #[test]
        fn any_texts_get_distinct_identifiers_in_any_order(
            texts in prop::collection::btree_set("[aAb12_ .<-]{0,4}|\\PC{1,3}", 1..40)
        ) {
            let mut texts: Vec<_> = texts.iter().map(String::as_str).collect();
            for usage in [Usage::Field, Usage::Type, Usage::Variant] {
                let mut names = assign(usage, &texts);
                prop_assert!(names.iter().all(|name| EmitOptions::check_identifier(name).is_ok()));
                prop_assert_eq!(BTreeSet::from_iter(&names).len(), texts.len());
                texts.reverse();
                names.reverse();
                prop_assert_eq!(assign(usage, &texts), names);
            }
        }
    }
}
