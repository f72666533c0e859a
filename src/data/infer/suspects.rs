//! Columns that identify rows rather than describe them. A tree that learns from one scores well
//! on its own data and badly on new rows, so each is refused unless the spec names it.

use rustc_hash::FxHashSet;

use super::profile::{declare_it, ignore_it};
use super::{ColumnProfile, Converter};
use crate::data::cells::date;
use crate::data::cells::text::{quoted, toml_string};
use crate::data::source::RowOrigin;
use crate::support::error::Diagnostic;

/// With fewer rows, the values can all differ by chance.
const FEWEST_ROWS: usize = 20;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(in crate::data) enum Suspect {
    Unnamed,
    /// Known by its values alone.
    RowCounter,
    /// Whole numbers under a name such as `id`, which nearly all differ.
    UniqueId,
    /// The same, with a few rows for each value.
    RepeatedId,
    UniqueText,
    /// With the first of them, and its row.
    Dates(String, usize),
}

/// Judges a column by its name and its texts.
pub(in crate::data) fn by_texts(profile: &ColumnProfile) -> Option<Suspect> {
    let ColumnProfile { raw, rows, texts, .. } = profile;
    if raw.name.is_empty() {
        return Some(Suspect::Unnamed);
    }
    let dates: Vec<_> = texts.iter().filter(|it| date::is_date(it.text)).collect();
    if dates.iter().map(|it| it.rows).sum::<usize>() * 2 > texts.iter().map(|it| it.rows).sum() {
        let first = dates.iter().min_by_key(|it| it.first_row)?;
        return Some(Suspect::Dates(first.text.into(), first.first_row));
    }
    let is_unique =
        is_nearly_all(texts.len(), *rows) && (is_named_as_id(raw.name) || *rows >= FEWEST_ROWS);
    (is_unique && !profile.holds_numbers()).then_some(Suspect::UniqueText)
}

/// Judges a column of numbers by its name and its values.
pub(in crate::data) fn by_numbers(
    converter: &Converter,
    name: &str,
    values: &[f64],
) -> Option<Suspect> {
    const FEWEST_IDS: usize = 10;
    if is_named_as_id(name) {
        let kept =
            || (0..values.len()).filter(|&row| converter.is_kept(row)).map(|row| values[row]);
        let ids: FxHashSet<_> = kept().filter(|id| id.fract() == 0.0).map(|id| id as i64).collect();
        let rows = kept().count();
        if is_nearly_all(ids.len(), rows) {
            return Some(Suspect::UniqueId);
        }
        let are_whole = !kept().any(|id| id.fract().abs() > 0.0);
        if are_whole && ids.len() >= FEWEST_IDS && ids.len() * 5 > rows {
            return Some(Suspect::RepeatedId);
        }
    }
    is_row_counter(values).then_some(Suspect::RowCounter)
}

/// Whole numbers that never repeat, although they lie so close together that measurements would.
/// The order of the rows does not matter, and a sample of a numbered file is still recognised.
fn is_row_counter(values: &[f64]) -> bool {
    const WIDEST_STEP: f64 = 4.0;
    let present = || values.iter().copied().filter(|value| !value.is_nan());
    let mut seen = FxHashSet::default();
    if !present().all(|value| value.fract() == 0.0 && seen.insert(value as i64)) {
        return false;
    }
    let count = seen.len() as f64;
    let range = present().fold(f64::MIN, f64::max) - present().fold(f64::MAX, f64::min);
    // Independent draws from that range would give about `count² / (2 range)` equal pairs.
    seen.len() >= FEWEST_ROWS
        && is_nearly_all(seen.len(), values.len())
        && range <= WIDEST_STEP * count
        && count * count >= 16.0 * range
}

fn is_nearly_all(count: usize, rows: usize) -> bool {
    rows > 2 && count * 10 >= rows * 9
}

fn is_named_as_id(name: &str) -> bool {
    use heck::ToSnakeCase;
    let words = name.to_snake_case();
    matches!(
        words.as_str(),
        "" | "id" | "index" | "idx" | "row" | "rowid" | "rownames" | "row_names" | "row_number"
    ) || words.ends_with("_id")
        || words.starts_with("id_")
        || words.starts_with("unnamed_")
        || words.starts_with("index_level_")
}

impl Suspect {
    pub fn refuse(&self, name: &str, origin: &RowOrigin) -> Diagnostic {
        let (column, text) = (quoted(name), toml_string(name));
        let (problem, remedy) = match self {
            Self::Unnamed => {
                let error = origin.error("a column has values but no name").help(ignore_it(name));
                return error.help("to learn from it anyway, give it a name");
            }
            Self::RowCounter | Self::UniqueId => (
                origin.error(format!("column {column} looks like a row number or an id")),
                ignore_it(name),
            ),
            Self::RepeatedId => (
                origin.error(format!("column {column} looks like an id with a few rows each")),
                format!(
                    "keep the rows of each id together in hold-outs and folds with `group = {text}`"
                ),
            ),
            Self::UniqueText => (
                origin.error(format!(
                    "column {column} has different text on nearly every row, like an id"
                )),
                ignore_it(name),
            ),
            Self::Dates(date, row) => (
                origin.error_in(*row, |row| {
                    format!("column {column} holds dates, such as {} on {row}", quoted(date))
                }),
                format!("{}, or order the rows by it with `time = {text}`", ignore_it(name)),
            ),
        };
        let kind =
            if matches!(self, Self::UniqueText | Self::Dates(..)) { "category" } else { "number" };
        problem.help(remedy).help(format!("to learn from it anyway, {}", declare_it(name, kind)))
    }
}
