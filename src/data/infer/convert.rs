//! A raw column becomes the values of a known type. Training rows and new rows both come this way.

use super::bad_cell::BadCell;
use crate::data::cells::number;
use crate::data::cells::text::{self, quoted};
use crate::data::limits::{MAX_FREQUENCY, MAX_WEIGHT};
use crate::data::sampling::keys::hash_text;
use crate::data::source::{Cell, RawColumn, ReadAs, RowOrigin};
use crate::data::{Integer, Kind, LabelIndex};
use crate::support::Float;
use crate::support::error::Diagnostic;

type Result<T> = std::result::Result<T, Diagnostic>;

/// A cell's value, with NaN for a missing one, or why it has none.
pub(super) type CellValue<'a> = std::result::Result<f64, BadCell<'a>>;

/// Whether a row is used, or why not.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::data) enum RowStatus {
    Kept,
    /// Its cells are not even checked.
    Filtered,
    WithoutTarget,
    ZeroWeight,
}

/// Converts the columns of one input.
#[derive(Clone, Copy)]
pub(in crate::data) struct Converter<'a> {
    pub origin: &'a RowOrigin,
    pub statuses: &'a [RowStatus],
    pub float: Float,
    /// Whether a model learns from the cells, so that an infinity or an unknown label is an error.
    pub is_training: bool,
}

/// The labels in a column of new rows that are not, as spelt, the model's.
#[derive(Default)]
pub(in crate::data) struct Unseen {
    /// Each, and the label that it was loosely matched to.
    pub labels: Vec<(String, Option<String>)>,
    /// Set if so many cells match no label that the column must be spelt another way.
    pub refusal: Option<Diagnostic>,
}

impl Kind {
    /// How to read a column that is known to have this type.
    pub(in crate::data) fn read_as(&self) -> ReadAs {
        match self {
            Self::Number => ReadAs::Numbers,
            Self::Integer(_) => ReadAs::Integers,
            Self::Bool | Self::Category { .. } => ReadAs::Labels,
        }
    }
}

impl Converter<'_> {
    /// How many of the first rows show whether a column's labels are mostly unseen.
    pub const UNSEEN_SAMPLE: usize = 1_000;

    pub fn is_kept(&self, row: usize) -> bool {
        self.statuses[row] == RowStatus::Kept
    }

    pub fn convert(&self, raw: RawColumn, kind: &Kind) -> Result<(Vec<f64>, Unseen)> {
        let name = raw.name;
        let values = match kind {
            Kind::Number => self.numbers(raw),
            Kind::Integer(integer) => self.integers(raw, *integer),
            Kind::Bool => self.all_present(name, self.bools(raw)?, "a bool"),
            Kind::Category { levels, .. } => return self.levels(raw, levels, f64::NAN),
        };
        Ok((values?, Unseen::default()))
    }

    pub fn numbers(&self, mut raw: RawColumn) -> Result<Vec<f64>> {
        if self.is_training && self.float == Float::F32 {
            self.refuse_merged(&raw)?;
        }
        if self.float == Float::F64
            && self.is_training
            && let Some(values) = plain_values(&raw)
        {
            // No branch, since spellings and numbers can alternate at random.
            for cell in &mut raw.cells {
                let spelt = values[if cell.is_nan() { Cell::spelling(*cell) } else { 0 }];
                *cell = std::hint::select_unpredictable(cell.is_nan(), spelt, *cell) + 0.0;
            }
            return Ok(raw.cells);
        }
        self.checked_numbers(raw, |value| match self.float.round(value) {
            rounded if !self.is_training => Ok(rounded),
            rounded if rounded.is_infinite() => Err(BadCell::Infinite),
            // Adding 0 turns -0 into 0, which sorting must not tell apart.
            rounded => Ok(rounded + 0.0),
        })
    }

    /// Fails if rounding to the float would leave fewer than half of the different values.
    fn refuse_merged(&self, raw: &RawColumn) -> Result<()> {
        const SAMPLED: usize = 2_000;
        const FEWEST_VALUES: usize = 10;
        let rows = (0..raw.cells.len()).step_by(raw.cells.len().div_ceil(SAMPLED).max(1));
        let mut values: Vec<_> =
            rows.filter(|&row| self.is_kept(row)).filter_map(|row| raw.number_at(row)).collect();
        values.sort_unstable_by(f64::total_cmp);
        // Values such as 0.3 and 0.30000000000000004 were never meant to differ.
        values.dedup_by(|a, b| (*a - *b).abs() <= 1e-14 * a.abs());
        let before = values.len();
        values.dedup_by(|a, b| a.abs() <= f32::MAX.into() && *a as f32 == *b as f32);
        if before < FEWEST_VALUES || values.len() * 2 >= before {
            return Ok(());
        }
        let message = format!(
            "`f32` is too coarse for column {}: {before} of its values round to only {}",
            quoted(raw.name),
            values.len()
        );
        Err(self
            .origin
            .error(message)
            .help("set `float = \"f64\"`, or subtract an offset in the file"))
    }

    pub fn weights(&self, raw: RawColumn) -> Result<Vec<f64>> {
        let name = raw.name;
        let weights = self.in_f64().checked_numbers(raw, |weight| match weight {
            _ if weight < 0.0 => Err(BadCell::Negative),
            _ if weight.is_infinite() => Err(BadCell::Infinite),
            _ if weight > MAX_WEIGHT => Err(BadCell::Beyond(MAX_WEIGHT)),
            _ => Ok(weight),
        })?;
        self.all_present(name, weights, "a weight")
    }

    pub fn frequencies(&self, raw: RawColumn) -> Result<Vec<f64>> {
        let name = raw.name;
        let counts = self.in_f64().checked_numbers(raw, |count| match count {
            _ if count < 0.0 || count.fract() > 0.0 => Err(BadCell::NotCount),
            _ if count > MAX_FREQUENCY => Err(BadCell::Beyond(MAX_FREQUENCY)),
            _ => Ok(count),
        })?;
        self.all_present(name, counts, "a frequency")
    }

    /// A hash of each cell of a column of labels. The rows without a group form one.
    pub fn groups(&self, raw: &RawColumn) -> Vec<u64> {
        let hash = |label: &String| match raw.markers.is_missing_label(label) {
            true => 0,
            // Whole numbers gain this ending when they pass through a column of floats.
            false => hash_text(label.strip_suffix(".0").unwrap_or(label)),
        };
        let hashes: Vec<_> = raw.spellings.iter().map(hash).collect();
        raw.text_cells().map(|at| hashes[at.unwrap_or(0)]).collect()
    }

    /// For columns that are no part of the model.
    pub fn in_f64(&self) -> Self {
        Self { float: Float::F64, ..*self }
    }

    /// Fails if a row that is kept has a missing value, where `what` is needed.
    pub fn all_present(
        &self,
        name: &str,
        values: Vec<f64>,
        what: &'static str,
    ) -> Result<Vec<f64>> {
        match (0..values.len()).find(|&row| values[row].is_nan() && self.is_kept(row)) {
            Some(row) => Err(self.refuse_missing(name, row, what)),
            None => Ok(values),
        }
    }

    /// `check` is given every cell as a number, with a missing value as NaN.
    fn checked_numbers<'c>(
        &self,
        raw: RawColumn,
        check: impl Fn(f64) -> CellValue<'c>,
    ) -> Result<Vec<f64>> {
        let markers: Vec<_> =
            raw.markers.numbers().iter().map(|&it| self.float.round(it)).collect();
        let check = |value| {
            let is_marker = !markers.is_empty() && markers.contains(&self.float.round(value));
            check(if is_marker { f64::NAN } else { value })
        };
        let is_inexact = |text: &str, value| {
            raw.read_as == ReadAs::Integers
                && text.parse().is_ok_and(|exact: i128| exact != value as i128)
        };
        let of_text = |text: &String| match raw.value_of(text).or_else(|| number::infinity(text)) {
            _ if raw.markers.is_missing_number(text) => check(f64::NAN),
            Some(value) if is_inexact(text, value) => Err(BadCell::Inexact),
            Some(value) => check(value),
            // Indicator columns that a model knows as 0 and 1 are often saved as words.
            None if !self.is_training && text.eq_ignore_ascii_case("true") => check(1.0),
            None if !self.is_training && text.eq_ignore_ascii_case("false") => check(0.0),
            None => Err(BadCell::NotNumber),
        };
        let texts: Vec<_> = raw.spellings.iter().map(of_text).collect();
        self.resolve(raw, &texts, check)
    }

    fn integers(&self, raw: RawColumn, integer: Integer) -> Result<Vec<f64>> {
        let (name, (least, greatest)) = (raw.name, integer.bounds());
        let values = self.checked_numbers(raw, |value| match value as i128 {
            _ if value.is_nan() => Ok(value),
            whole if whole as f64 != value || whole < least || whole > greatest => {
                Err(BadCell::NotInteger(integer))
            }
            _ if self.float.round(value) != value => Err(BadCell::Inexact),
            _ => Ok(value + 0.0),
        });
        self.all_present(name, values?, "an integer")
    }

    /// 0, 1 or a missing value.
    pub fn bools(&self, raw: RawColumn) -> Result<Vec<f64>> {
        let of_text = |text: &String| match text::truth(text) {
            _ if raw.markers.is_missing_number(text) => Ok(f64::NAN),
            truth => truth.map(f64::from).ok_or(BadCell::NotBool),
        };
        let texts: Vec<_> = raw.spellings.iter().map(of_text).collect();
        self.resolve(raw, &texts, |_| Err(BadCell::NotBool))
    }

    /// As [`Self::levels`], but the classes `false` and `true` have their other spellings too.
    pub fn classes(&self, mut raw: RawColumn, classes: &[String]) -> Result<(Vec<f64>, Unseen)> {
        if classes == ["false", "true"] {
            for spelling in &mut raw.spellings {
                *spelling =
                    text::truth(spelling).map_or(spelling.clone(), |truth| truth.to_string());
            }
        }
        let (values, mut unseen) = self.levels(raw, classes, f64::NAN)?;
        let remedy = "an imported model's classes are named by `classes` in `[import]`";
        unseen.refusal.take().map_or(Ok((values, unseen)), |refusal| Err(refusal.help(remedy)))
    }

    /// Each cell's position among `levels`. A label that is none of them becomes `unseen_value`.
    pub fn levels(
        &self,
        raw: RawColumn,
        levels: &[String],
        unseen_value: f64,
    ) -> Result<(Vec<f64>, Unseen)> {
        // In training the labels must match exactly, and the index of loose spellings is not needed.
        let index = if self.is_training {
            LabelIndex::exact(levels)
        } else {
            LabelIndex::new(levels, raw.markers)
        };
        let (mut unseen, mut is_unseen) = (Unseen::default(), vec![false; raw.spellings.len()]);
        let of_text = |(at, label): (usize, &String)| match index.exactly(label) {
            Some(level) => Ok(f64::from(level)),
            None if raw.markers.is_missing_label(label) => Ok(f64::NAN),
            None if self.is_training => Err(BadCell::NotLevel(levels)),
            None => {
                let level = index.find(label);
                is_unseen[at] = level.is_none();
                unseen
                    .labels
                    .push((label.clone(), level.map(|level| levels[level as usize].clone())));
                Ok(level.map_or(unseen_value, f64::from))
            }
        };
        let texts: Vec<_> = raw.spellings.iter().enumerate().map(of_text).collect();
        unseen.refusal = self.mostly_unseen(&raw, &is_unseen, levels);
        Ok((self.resolve(raw, &texts, |_| Err(BadCell::NotLevel(levels)))?, unseen))
    }

    fn mostly_unseen(
        &self,
        raw: &RawColumn,
        is_unseen: &[bool],
        levels: &[String],
    ) -> Option<Diagnostic> {
        const FEWEST_FILLED: usize = 20;
        let cells = raw.text_cells().enumerate().filter(|&(row, _)| self.is_kept(row));
        let filled: Vec<_> = (cells.take(Self::UNSEEN_SAMPLE))
            .filter_map(|(row, at)| Some((row, at?)))
            .filter(|&(_, at)| !raw.markers.is_missing_label(&raw.spellings[at]))
            .collect();
        let unseen: Vec<_> = filled.iter().filter(|&&(_, at)| is_unseen[at]).collect();
        let &&(row, at) = unseen
            .first()
            .filter(|_| filled.len() >= FEWEST_FILLED && unseen.len() * 2 > filled.len())?;
        Some(self.refuse(raw.name, row, &raw.spellings[at], BadCell::MostlyUnseen(levels)))
    }

    /// Replaces each cell by its value, given that of each spelling.
    pub(super) fn resolve<'c>(
        &self,
        raw: RawColumn,
        texts: &[CellValue<'c>],
        number: impl Fn(f64) -> CellValue<'c>,
    ) -> Result<Vec<f64>> {
        let mut cells = raw.cells;
        // With only labels, all of them good, there is nothing to look out for.
        if raw.read_as == ReadAs::Labels
            && let Ok(values) = texts.iter().copied().collect::<std::result::Result<Vec<_>, _>>()
        {
            cells.iter_mut().for_each(|cell| *cell = values[Cell::spelling(*cell)]);
            return Ok(cells);
        }
        for (row, cell) in cells.iter_mut().enumerate() {
            let value = match Cell::of(*cell) {
                Cell::Number(value) => number(value),
                Cell::Text(at) => texts[at],
            };
            *cell = match value {
                Ok(value) => value,
                Err(_) if self.statuses[row] == RowStatus::Filtered => f64::NAN,
                Err(BadCell::NotLevel(_)) if !self.is_kept(row) => f64::NAN,
                Err(problem) => {
                    let spelling = match Cell::of(*cell) {
                        Cell::Number(value) => Float::F64.spell(value),
                        Cell::Text(at) => raw.spellings[at].clone(),
                    };
                    return Err(self.refuse(raw.name, row, &spelling, problem));
                }
            };
        }
        Ok(cells)
    }
}

/// The value of each spelling, if all are finite numbers or missing and no number is a marker.
fn plain_values(raw: &RawColumn) -> Option<Vec<f64>> {
    let value = |text: &String| {
        if raw.markers.is_missing_number(text) { Some(f64::NAN) } else { raw.value_of(text) }
    };
    raw.markers.numbers().is_empty().then(|| raw.spellings.iter().map(value).collect())?
}
