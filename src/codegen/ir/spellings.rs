//! The texts that stand for a column's levels, by the rule of [`crate::data::LabelIndex`].

use std::collections::BTreeMap;

use crate::data::{ColumnId, Kind, Schema, loose_key};

const TRUTHS: [[&str; 6]; 2] =
    [["false", "f", "no", "n", "off", "0"], ["true", "t", "yes", "y", "on", "1"]];

/// What the tables give for a missing value.
pub(crate) const NO_LEVEL: i32 = -1;

/// Neither table has a text with a zero byte, which C and SQL cannot hold in a string.
pub(crate) struct Spellings {
    /// A trimmed text is looked up here first. It holds only the texts that need to be.
    pub exact: BTreeMap<String, i32>,
    /// Then its [`loose_key`] is looked up here.
    pub loose: BTreeMap<String, i32>,
    /// The level of any other text.
    pub unseen: i32,
}

impl Spellings {
    /// Of a category or a `bool`.
    pub fn of(schema: &Schema, column: ColumnId) -> Self {
        let unseen = schema.catch_all(column).map_or(NO_LEVEL, |level| level as i32);
        let (Kind::Category { levels, .. }, Some(index)) =
            (&schema.columns[column].kind, schema.label_index(column))
        else {
            let words =
                (0..).zip(TRUTHS).flat_map(|(level, words)| words.map(|it| (it.into(), level)));
            return Self { exact: BTreeMap::new(), loose: words.collect(), unseen };
        };
        let can_be_held = |(text, _): &(String, i32)| !text.contains('\0');
        let loose = index.loose.iter().map(|(key, &level)| (key.clone(), level as i32));
        let loose: BTreeMap<_, _> = loose.filter(can_be_held).collect();
        let texts = levels.iter().chain(&index.markers).map(|text| text.trim());
        let exact = texts
            .map(|text| (text.to_owned(), index.find(text).map_or(NO_LEVEL, |level| level as i32)));
        let is_needed =
            |(text, level): &(String, i32)| loose.get(&loose_key(text)).unwrap_or(&unseen) != level;
        Self { exact: exact.filter(can_be_held).filter(is_needed).collect(), loose, unseen }
    }
}
