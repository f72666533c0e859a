//! Decides a column's type from its cells.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;

use super::{Converter, RowStatus, totals};
use crate::data::cells::markers::NA;
use crate::data::cells::number;
use crate::data::cells::text::{self, quoted, toml_key, toml_string};
use crate::data::limits::{MAX_LABEL_BYTES, MAX_LEVELS};
use crate::data::source::{Cell, RawColumn, ReadAs, RowOrigin, too_many_levels};
use crate::data::{DeclaredKind, Kind};
use crate::support::error::{Diagnostic, listed};

type Result<T> = std::result::Result<T, Diagnostic>;

/// How often each text of a column occurs in the rows that are kept.
pub(in crate::data) struct ColumnProfile<'a> {
    pub(super) raw: &'a RawColumn<'a>,
    pub(super) origin: &'a RowOrigin,
    /// The rows that are kept.
    pub(super) rows: usize,
    /// Each text that is not a missing value. A column that was read as numbers has none.
    pub(super) texts: Vec<TextCount<'a>>,
}

#[derive(Clone, Copy)]
pub(super) struct TextCount<'a> {
    pub text: &'a str,
    pub rows: usize,
    pub first_row: usize,
}

impl<'a> ColumnProfile<'a> {
    pub fn new(converter: &Converter<'a>, raw: &'a RawColumn<'a>) -> Self {
        let mut profile = Self { raw, origin: converter.origin, rows: 0, texts: Vec::new() };
        if raw.read_as != ReadAs::Labels {
            return profile;
        }
        let mut texts: Vec<_> =
            raw.spellings.iter().map(|text| TextCount { text, rows: 0, first_row: 0 }).collect();
        for (row, (&cell, &status)) in raw.cells.iter().zip(converter.statuses).enumerate().rev() {
            if status == RowStatus::Kept {
                let count = &mut texts[Cell::spelling(cell)];
                (count.rows, count.first_row) = (count.rows + 1, row);
            }
        }
        profile.rows = texts.iter().map(|count| count.rows).sum();
        // Where empty cells mark the missing values, `NA` may well be a label.
        let keeps_na = texts[0].rows > 0 && raw.markers.0.is_none();
        let is_label = |text| !raw.markers.is_missing_label(text) || keeps_na && text == NA;
        texts.retain(|count| count.rows > 0 && is_label(count.text));
        Self { texts, ..profile }
    }

    /// The column's type. Warnings are added to `warnings`.
    pub fn kind(
        &self,
        declared: Option<&DeclaredKind>,
        warnings: &mut Vec<Diagnostic>,
    ) -> Result<Kind> {
        Ok(match declared {
            Some(DeclaredKind::Number) => Kind::Number,
            Some(DeclaredKind::Integer(integer)) => Kind::Integer(*integer),
            Some(DeclaredKind::Bool) => Kind::Bool,
            Some(DeclaredKind::Labels { labels, ordered }) => {
                Kind::Category { levels: labels.clone(), ordered: *ordered }
            }
            None if self.holds_numbers() => Kind::Number,
            Some(DeclaredKind::Category) | None => Kind::Category {
                levels: self.checked_labels(declared.is_some(), warnings)?,
                ordered: false,
            },
        })
    }

    /// Whether the column is meant as numbers, however many of its cells are not.
    pub fn holds_numbers(&self) -> bool {
        // Fewer values with a unit, such as "36 months" and "60 months", lose nothing as labels.
        const FEWEST_MEASURES: usize = 4;
        const NUMBERS_PER_PLACEHOLDER: usize = 10;
        let values = || self.texts.iter().filter(|it| !self.raw.markers.is_missing_number(it.text));
        let mut per_unit = FxHashMap::default();
        for unit in values().filter_map(|it| number::unit(it.text)) {
            *per_unit.entry(unit).or_insert(0) += 1;
        }
        let is_measure = |text| {
            !per_unit.is_empty()
                && number::unit(text).is_some_and(|unit| per_unit[unit] >= FEWEST_MEASURES)
        };
        let (numbers, words): (Vec<_>, Vec<_>) =
            values().partition(|it| number::resembles(it.text) || is_measure(it.text));
        let rows = |texts: &[&TextCount]| texts.iter().map(|it| it.rows).sum::<usize>();
        (rows(&numbers) > rows(&words) || numbers.len() >= NUMBERS_PER_PLACEHOLDER * words.len())
            && !self.is_open_ended_count(&numbers, &words)
    }

    /// Whether a few whole numbers stand beside a common word, as in `2`, `4`, `more`. A mistake
    /// is rarer than that, and a placeholder such as `-` or `#REF!` starts with a sign.
    fn is_open_ended_count(&self, numbers: &[&TextCount], words: &[&TextCount]) -> bool {
        const MOST_NUMBERS: usize = 10;
        const LEAST_SHARE: f64 = 0.05;
        let is_common_word = |it: &&TextCount| {
            it.rows > 1
                && it.rows as f64 >= LEAST_SHARE * self.rows as f64
                && it.text.starts_with(|c: char| c.is_alphanumeric() || "<>≤≥".contains(c))
        };
        numbers.len() <= MOST_NUMBERS
            && numbers.iter().all(|it| number::plain_integer(it.text).is_some())
            && !words.is_empty()
            && words.iter().all(is_common_word)
    }

    /// The labels in use, sorted.
    pub fn labels(&self) -> Vec<String> {
        let mut labels: Vec<_> = self.texts.iter().map(|it| it.text.to_owned()).collect();
        text::sort(&mut labels);
        labels
    }

    /// The same, checked against the limits and, unless the column `is_declared`, for mistakes.
    pub(super) fn checked_labels(
        &self,
        is_declared: bool,
        warnings: &mut Vec<Diagnostic>,
    ) -> Result<Vec<String>> {
        let (name, key) = (quoted(self.raw.name), toml_key(self.raw.name));
        if self.texts.len() > MAX_LEVELS {
            return Err(too_many_levels(self.raw.name, self.origin));
        }
        if let Some(long) = self.texts.iter().find(|it| it.text.len() > MAX_LABEL_BYTES) {
            let message = |row: &str| {
                format!(
                    "the label in column {name} on {row} is longer than the limit of {MAX_LABEL_BYTES} bytes"
                )
            };
            return Err(self
                .origin
                .error_in(long.first_row, message)
                .help(ignore_it(self.raw.name)));
        }
        if !is_declared {
            self.refuse_totals_label()?;
            self.refuse_near_equal_labels()?;
        }
        if let Some(na) = self.texts.iter().find(|it| self.raw.markers.is_missing_label(it.text)) {
            let message =
                format!("column {name} has both empty cells and `{NA}`, which is taken as a label");
            let remedy = format!(
                "say which cells are missing under `[data.columns]`: \
                 `{key} = {{ missing = [\"\"] }}` or `{key} = {{ missing = [\"\", \"{NA}\"] }}`"
            );
            warnings.push(
                Diagnostic::warning(message).at(self.origin.place_of(na.first_row)).help(remedy),
            );
        }
        Ok(self.labels())
    }

    fn refuse_totals_label(&self) -> Result<()> {
        let Some(total) = self.texts.iter().find(|it| it.rows == 1 && totals::is_word(it.text))
        else {
            return Ok(());
        };
        let (name, label) = (quoted(self.raw.name), quoted(total.text));
        let message = |row: &str| {
            format!("{row} looks like a row of totals: column {name} has {label} only there")
        };
        Err((self.origin.error_in(total.first_row, message)).help(totals::REMEDY).help(format!(
            "if it is a label like the others, {}",
            declare_it(self.raw.name, "category")
        )))
    }

    fn refuse_near_equal_labels(&self) -> Result<()> {
        let mut alike: FxHashMap<_, Vec<_>> = FxHashMap::default();
        self.texts.iter().for_each(|it| alike.entry(text::fold(it.text)).or_default().push(it));
        let clashes = alike.values().filter(|spellings| spellings.len() > 1);
        let spellings =
            clashes.flat_map(|spellings| spellings.iter().map(move |it| (it, spellings)));
        let Some((rarest, spellings)) =
            spellings.min_by_key(|(it, _)| (it.rows, Reverse(it.first_row)))
        else {
            return Ok(());
        };
        let (name, labels) = (quoted(self.raw.name), listed(spellings.iter().map(|it| it.text)));
        let message = |row: &str| {
            format!(
                "column {name} has labels that differ only in case, width or a final full stop: {labels} (see {row})"
            )
        };
        let remedy = format!(
            "spell them alike or, if they really differ, {}",
            declare_it(self.raw.name, "category")
        );
        Err(self.origin.error_in(rarest.first_row, message).help(remedy))
    }
}

pub(super) fn ignore_it(name: &str) -> String {
    format!("leave it out with `ignore = [{}]`", toml_string(name))
}

pub(super) fn declare_it(name: &str, kind: &str) -> String {
    format!("add `{} = \"{kind}\"` to `[data.columns]`", toml_key(name))
}
