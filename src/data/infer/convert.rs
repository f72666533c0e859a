//! A raw column becomes the values of a known type. Training rows and new rows both come this way.

use crate::data::cells::date::{self, Order};
use crate::data::cells::number;
use crate::data::cells::text::{self, Gaps, quoted};
use crate::data::infer::bad_cell::Fault;
use crate::data::limits::{MAX_FREQUENCY, MAX_TARGET, MAX_WEIGHT};
use crate::data::source::column::{Cell, Mode, RawColumn};
use crate::data::source::origin::Origin;
use crate::data::{Integer, Kind};
use crate::support::Float;
use crate::support::error::Diagnostic;

type Result<T> = std::result::Result<T, Diagnostic>;

/// What becomes of a row.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::data) enum Fate {
    Kept,
    /// Its cells are not even checked.
    Filtered,
    WithoutTarget,
    ZeroWeight,
}

/// One column of an input, and all that its cells are judged by.
#[derive(Clone, Copy)]
pub(in crate::data) struct Field<'a> {
    pub name: &'a str,
    pub gaps: Gaps<'a>,
    pub float: Float,
    pub origin: &'a Origin,
    pub fates: &'a [Fate],
    /// Whether a model learns from the cells, so that an infinity or an unknown label is a fault.
    pub is_training: bool,
}

/// A label of new rows that is not, as spelt, one of the model's.
pub(in crate::data) struct Stranger {
    pub label: String,
    /// The level that it is but for case, width or a full stop.
    pub taken_for: Option<String>,
}

type Verdict<'a> = std::result::Result<f64, Fault<'a>>;

impl Kind {
    /// How to read a column that is known to have this type.
    pub(in crate::data) fn mode(&self) -> Mode {
        match self {
            Self::Number => Mode::Numbers,
            Self::Integer(_) => Mode::Integers,
            Self::Bool | Self::Category { .. } => Mode::Labels,
        }
    }
}

impl Field<'_> {
    pub fn convert(&self, raw: RawColumn, kind: &Kind) -> Result<(Vec<f64>, Vec<Stranger>)> {
        let values = match kind {
            Kind::Number => self.numbers(raw),
            Kind::Integer(integer) => self.integers(raw, *integer),
            Kind::Bool => self.without_gaps(self.bools_or_gaps(raw)?, "a bool"),
            Kind::Category { levels, .. } => return self.levels(raw, levels),
        };
        Ok((values?, Vec::new()))
    }

    pub fn numbers(&self, raw: RawColumn) -> Result<Vec<f64>> {
        let is_plain =
            raw.spellings.len() == 1 && self.float == Float::F64 && self.gaps.numbers().is_empty();
        let has_negative_zero = || {
            raw.cells.iter().fold(false, |has, cell| has | (cell.to_bits() == (-0.0_f64).to_bits()))
        };
        if is_plain && !(self.is_training && has_negative_zero()) {
            return Ok(raw.cells);
        }
        self.checked_numbers(raw, |value| match self.float.round(value) {
            rounded if !self.is_training => Ok(rounded),
            rounded if rounded.is_infinite() => Err(Fault::Infinite),
            // Sorting must not tell the two zeros apart.
            rounded => Ok(rounded + 0.0),
        })
    }

    pub fn weights(&self, raw: RawColumn) -> Result<Vec<f64>> {
        let weights = self.checked_numbers(raw, |weight| match weight {
            _ if weight < 0.0 => Err(Fault::Negative),
            _ if weight.is_infinite() => Err(Fault::Infinite),
            _ if weight > MAX_WEIGHT => Err(Fault::Beyond(MAX_WEIGHT)),
            _ => Ok(weight),
        })?;
        self.without_gaps(weights, "a weight")
    }

    pub fn frequencies(&self, raw: RawColumn) -> Result<Vec<f64>> {
        let counts = self.checked_numbers(raw, |count| match count {
            _ if count < 0.0 || count.fract() > 0.0 => Err(Fault::NotCount),
            _ if count > MAX_FREQUENCY => Err(Fault::Beyond(MAX_FREQUENCY)),
            _ => Ok(count),
        })?;
        self.without_gaps(counts, "a frequency")
    }

    /// Refuses numeric targets whose squares a float cannot hold.
    pub fn check_scale(&self, targets: &[f64]) -> Result<()> {
        let kept = (0..targets.len()).filter(|&row| self.fates[row] == Fate::Kept);
        let Some(row) = kept.max_by(|&a, &b| targets[a].abs().total_cmp(&targets[b].abs())) else {
            return Ok(());
        };
        let limit = match targets[row].abs() {
            largest if largest > MAX_TARGET => MAX_TARGET,
            largest if largest > 0.0 && largest < MAX_TARGET.recip() => MAX_TARGET.recip(),
            _ => return Ok(()),
        };
        Err(self.refuse(row, &Float::F64.spell(targets[row]), Fault::Beyond(limit)))
    }

    /// A hash of each cell. A row without a group is in one with the other such rows.
    pub fn groups(&self, raw: &RawColumn) -> Vec<u64> {
        let hash = |label: &String| {
            if self.gaps.among_labels(label) {
                0
            } else {
                crate::data::sampling::shuffle::hash_text(&text::fold(label))
            }
        };
        let hashes: Vec<_> = raw.spellings.iter().map(hash).collect();
        let group = |&cell| match Cell::of(cell) {
            Cell::Text(at) => hashes[at],
            Cell::Number(value) => value.to_bits(),
        };
        raw.cells.iter().map(group).collect()
    }

    /// Numbers, or dates as seconds.
    pub fn times(&self, raw: RawColumn) -> Result<Vec<f64>> {
        let read = |order| -> Vec<Verdict> {
            let month = |text: &str| {
                (text.len() == 7).then(|| date::seconds(&format!("{text}-01"), order))?
            };
            let time = |text: &String| match date::seconds(text, order).or_else(|| month(text)) {
                Some(seconds) => Ok(seconds),
                None if self.gaps.among_numbers(text) => Ok(f64::NAN),
                None => Err(Fault::NotTime),
            };
            raw.spellings.iter().map(time).collect()
        };
        let (day_first, month_first) = (read(Order::DayFirst), read(Order::MonthFirst));
        let dates =
            |times: &[Verdict]| times.iter().flatten().filter(|time| !time.is_nan()).count();
        let (by_day, by_month) = (dates(&day_first), dates(&month_first));
        if by_day == by_month && chronology(&day_first) != chronology(&month_first) {
            let differs = |&at: &usize| {
                day_first[at].ok().map(f64::to_bits) != month_first[at].ok().map(f64::to_bits)
            };
            let example = quoted(&raw.spellings[(0..day_first.len()).find(differs).unwrap_or(0)]);
            let message = format!(
                "the dates in column {}, such as {example}, could have the day or the month first",
                quoted(self.name)
            );
            return Err(self
                .origin
                .error(message)
                .help("write them with the year first, as in 2024-01-31"));
        }
        let times = match by_day.max(by_month) {
            0 if raw.mode != Mode::Labels => Field { float: Float::F64, ..*self }.numbers(raw),
            _ => self.resolve(
                raw,
                if by_day >= by_month { &day_first } else { &month_first },
                |_| Err(Fault::NotTime),
            ),
        };
        self.without_gaps(times?, "a time")
    }

    fn without_gaps(&self, values: Vec<f64>, what: &'static str) -> Result<Vec<f64>> {
        match values
            .iter()
            .zip(self.fates)
            .position(|(value, &fate)| value.is_nan() && fate == Fate::Kept)
        {
            Some(row) => Err(self.refuse(row, "", Fault::Missing(what))),
            None => Ok(values),
        }
    }

    /// `check` is given every cell as a number, with a gap as NaN.
    fn checked_numbers<'f>(
        &self,
        raw: RawColumn,
        check: impl Fn(f64) -> Verdict<'f>,
    ) -> Result<Vec<f64>> {
        let gaps: Vec<_> = self.gaps.numbers().iter().map(|&gap| self.float.round(gap)).collect();
        let check =
            |value| check(if gaps.contains(&self.float.round(value)) { f64::NAN } else { value });
        let of_text = |text: &String| match raw.value_of(text).or_else(|| number::infinity(text)) {
            _ if self.gaps.among_numbers(text) => check(f64::NAN),
            Some(value)
                if raw.mode == Mode::Integers
                    && text.parse().is_ok_and(|exact: i128| exact != value as i128) =>
            {
                Err(Fault::Inexact)
            }
            Some(value) => check(value),
            None => Err(Fault::NotNumber),
        };
        let texts: Vec<_> = raw.spellings.iter().map(of_text).collect();
        self.resolve(raw, &texts, check)
    }

    fn integers(&self, raw: RawColumn, integer: Integer) -> Result<Vec<f64>> {
        let (least, greatest) = integer.bounds();
        let values = self.checked_numbers(raw, |value| match value as i128 {
            _ if value.is_nan() => Ok(value),
            whole if whole as f64 != value || whole < least || whole > greatest => {
                Err(Fault::NotInteger(integer))
            }
            _ if self.float.round(value) != value => Err(Fault::Inexact),
            _ => Ok(value + 0.0),
        });
        self.without_gaps(values?, "an integer")
    }

    pub fn bools_or_gaps(&self, raw: RawColumn) -> Result<Vec<f64>> {
        let of_text = |text: &String| match text::truth(text) {
            _ if self.gaps.among_numbers(text) => Ok(f64::NAN),
            truth => truth.map(f64::from).ok_or(Fault::NotBool),
        };
        let texts: Vec<_> = raw.spellings.iter().map(of_text).collect();
        self.resolve(raw, &texts, |_| Err(Fault::NotBool))
    }

    /// As [`Self::levels`], but a target that was declared as a bool has its other spellings too.
    pub fn classes(
        &self,
        mut raw: RawColumn,
        classes: &[String],
    ) -> Result<(Vec<f64>, Vec<Stranger>)> {
        if classes == ["false", "true"] {
            for spelling in &mut raw.spellings {
                *spelling =
                    text::truth(spelling).map_or(spelling.clone(), |truth| truth.to_string());
            }
        }
        self.levels(raw, classes)
    }

    /// Each cell's position among `levels`; NaN for a gap or a label that is new.
    fn levels(&self, raw: RawColumn, levels: &[String]) -> Result<(Vec<f64>, Vec<Stranger>)> {
        let index = crate::data::LabelIndex::new(levels, self.gaps);
        let mut strangers = Vec::new();
        let of_text = |label: &String| {
            if let Some(level) = index.exactly(label) {
                return Ok(f64::from(level));
            }
            if self.gaps.among_labels(label) {
                return Ok(f64::NAN);
            }
            if self.is_training {
                return Err(Fault::NotLevel(levels));
            }
            let level = index.find(label).map(|level| level as usize);
            strangers.push(Stranger {
                label: label.clone(),
                taken_for: level.map(|level| levels[level].clone()),
            });
            Ok(level.map_or(f64::NAN, |level| level as f64))
        };
        let texts: Vec<_> = raw.spellings.iter().map(of_text).collect();
        Ok((self.resolve(raw, &texts, |_| Err(Fault::NotLevel(levels)))?, strangers))
    }

    /// Replaces each cell by its value, given that of each spelling.
    fn resolve<'f>(
        &self,
        raw: RawColumn,
        texts: &[Verdict<'f>],
        number: impl Fn(f64) -> Verdict<'f>,
    ) -> Result<Vec<f64>> {
        let mut cells = raw.cells;
        for (row, cell) in cells.iter_mut().enumerate() {
            let verdict = match Cell::of(*cell) {
                Cell::Number(value) => number(value),
                Cell::Text(at) => texts[at],
            };
            *cell = match verdict {
                Ok(value) => value,
                Err(_) if self.fates[row] == Fate::Filtered => f64::NAN,
                Err(Fault::NotLevel(_)) if self.fates[row] != Fate::Kept => f64::NAN,
                Err(fault) => {
                    return Err(match Cell::of(*cell) {
                        Cell::Number(value) => self.refuse(row, &Float::F64.spell(value), fault),
                        Cell::Text(at) => self.refuse(row, &raw.spellings[at], fault),
                    });
                }
            };
        }
        Ok(cells)
    }
}

/// The positions of `times`, earliest first.
fn chronology(times: &[Verdict]) -> Vec<usize> {
    let mut order: Vec<_> = (0..times.len()).collect();
    order.sort_by(|&a, &b| times[a].unwrap_or(f64::NAN).total_cmp(&times[b].unwrap_or(f64::NAN)));
    order
}
