//! A column as it is read, before its type is known.

use rustc_hash::FxHashMap;

use crate::data::cells::Spelt;
use crate::data::cells::number::{self, NO_MARK};
use crate::data::cells::short::Short;
use crate::data::cells::text::{Gaps, tidy, trim};
use crate::support::Float;

/// No other integer rounds to one that is at most this large.
const LARGEST_EXACT: f64 = 9_007_199_254_740_991.0;

/// What to keep of a cell that spells a number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::data) enum Mode {
    /// As the first cells suggest.
    Undecided,
    Numbers,
    /// Its value, or its spelling if the value may not be exact.
    Integers,
    /// Its spelling.
    Labels,
}

/// A number, or the index of a spelling.
pub(in crate::data) enum Cell {
    Number(f64),
    Text(usize),
}

impl Cell {
    /// A spelling's index is the payload of a NaN, so that a column is typed in place.
    #[inline]
    pub fn of(stored: f64) -> Self {
        if stored.is_nan() {
            Self::Text(stored.to_bits() as u32 as usize)
        } else {
            Self::Number(stored)
        }
    }
}

/// Where a column first uses a decimal mark.
#[derive(Clone, Debug)]
pub(in crate::data) struct MarkUse {
    pub row: usize,
    pub cell: String,
    /// Whether it ever stands where no separator of thousands could.
    pub is_certain: bool,
}

#[derive(Clone, Debug)]
pub(in crate::data) struct RawColumn {
    /// As [`Cell::of`] reads them.
    pub cells: Vec<f64>,
    /// Each distinct text, tidied. The first is the empty one.
    pub spellings: Vec<String>,
    /// By the text in the file, and by its tidy form.
    stored: FxHashMap<Box<str>, f64>,
    /// The latest cell for each hash of [`Short::key`], which spares most lookups in `stored`.
    recent: Vec<(u128, f64)>,
    pub mode: Mode,
    /// The decimal mark that the user gave.
    given_mark: Option<u8>,
    /// The mark that needs no second look.
    mark: u8,
    pub point: Option<MarkUse>,
    pub comma: Option<MarkUse>,
}

impl RawColumn {
    pub fn new(mode: Mode, given_mark: Option<u8>) -> Self {
        let mut column = Self {
            cells: Vec::new(),
            spellings: Vec::new(),
            stored: FxHashMap::default(),
            recent: Vec::new(),
            mode,
            given_mark,
            mark: given_mark.unwrap_or(NO_MARK),
            point: None,
            comma: None,
        };
        column.intern("");
        column
    }

    /// Hands over the cells so far, and remembers only what they showed of the column.
    pub fn take(&mut self) -> Self {
        let certain = |used: &Option<MarkUse>| {
            used.clone().filter(|used| used.is_certain).map(|used| MarkUse { row: 0, ..used })
        };
        let (point, comma) = (certain(&self.point), certain(&self.comma));
        let next = Self { mark: self.mark, point, comma, ..Self::new(self.mode, self.given_mark) };
        std::mem::replace(self, next)
    }

    pub fn extend(&mut self, cells: impl ExactSizeIterator<Item: Spelt> + Clone, gaps: Gaps) {
        if self.mode == Mode::Undecided {
            self.mode = likely_mode(cells.clone(), gaps);
        }
        let mut stored = std::mem::take(&mut self.cells);
        let first = stored.len();
        stored.resize(first + cells.len(), 0.0);
        let slots = &mut stored[first..];
        if self.mode == Mode::Labels {
            self.fill_labels(slots, cells);
        } else {
            let done = fill_small_integers(slots, cells.clone());
            if done < slots.len() {
                self.fill_numbers(&mut slots[done..], cells.skip(done), first + done);
            }
        }
        self.cells = stored;
    }

    #[inline(never)]
    fn fill_numbers(
        &mut self,
        slots: &mut [f64],
        cells: impl Iterator<Item: Spelt>,
        first_row: usize,
    ) {
        let largest = if self.mode == Mode::Integers { LARGEST_EXACT } else { f64::MAX };
        let mut mark = self.mark;
        for (row, (slot, cell)) in slots.iter_mut().zip(cells).enumerate() {
            *slot = match cell.short().and_then(|short| short.number(mark)) {
                Some(value) if value.abs() <= largest => value,
                _ => {
                    let value = self.number(cell.as_ref(), first_row + row);
                    mark = self.mark;
                    if value.abs() > largest { self.intern(cell.as_ref()) } else { value }
                }
            };
        }
    }

    /// Adds numbers that were never text.
    pub fn extend_numbers(&mut self, values: &[f64]) {
        for &value in values {
            let stored = match value {
                _ if value.is_nan() => self.intern(""),
                _ if value.is_infinite() || self.mode == Mode::Labels => {
                    self.intern(&Float::F64.spell(value))
                }
                _ => value,
            };
            self.cells.push(stored);
        }
    }

    #[inline(never)]
    fn fill_labels(&mut self, slots: &mut [f64], cells: impl Iterator<Item: Spelt>) {
        let mut recent = std::mem::take(&mut self.recent);
        // Sparse, so that few labels share a place. An entry that is out of place is only a miss.
        let places =
            (32 * self.spellings.len()).clamp(slots.len().min(256), 4096).next_power_of_two();
        recent.resize(places, (0, f64::NAN));
        for (slot, cell) in slots.iter_mut().zip(cells) {
            let Some(key) = cell.short().map(Short::key) else {
                *slot = self.intern(cell.as_ref());
                continue;
            };
            let folded = ((key >> 64) as u64).swap_bytes() ^ key as u64;
            let hash = folded.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 52;
            let entry = &mut recent[hash as usize & (places - 1)];
            if entry.0 != key {
                *entry = (key, self.intern(cell.as_ref()));
            }
            *slot = entry.1;
        }
        self.recent = recent;
    }

    #[inline(never)]
    fn number(&mut self, cell: &str, row: usize) -> f64 {
        if cell.is_empty() {
            return f64::NAN;
        }
        if let Some(value) = number::parse(cell, self.mark) {
            return value;
        }
        let text = number::to_ascii(trim(cell));
        if let Some(mark) = self.given_mark {
            let value = number::parse(&text, mark).or_else(|| number::grouped(&text, mark));
            return value.unwrap_or_else(|| self.intern(cell));
        }
        let mark = text.bytes().find(|byte| matches!(byte, b'.' | b',')).unwrap_or(NO_MARK);
        let Some(value) = number::parse(&text, mark) else { return self.intern(cell) };
        if mark != NO_MARK {
            let used = if mark == b'.' { &mut self.point } else { &mut self.comma };
            let used = used.get_or_insert_with(|| MarkUse {
                row,
                cell: text.to_string(),
                is_certain: false,
            });
            if !number::is_ambiguous(&text) {
                (used.is_certain, self.mark) = (true, mark);
            }
        }
        value
    }

    #[inline(never)]
    fn intern(&mut self, cell: &str) -> f64 {
        self.stored.get(cell).copied().unwrap_or_else(|| self.add(cell))
    }

    #[cold]
    fn add(&mut self, cell: &str) -> f64 {
        let spelling = tidy(cell);
        let stored = *self.stored.entry(spelling.as_ref().into()).or_insert_with(|| {
            self.spellings.push(spelling.to_string());
            f64::from_bits(f64::NAN.to_bits() | (self.spellings.len() - 1) as u64)
        });
        if spelling != cell {
            self.stored.insert(cell.into(), stored);
        }
        stored
    }

    /// The number that one of the spellings is.
    pub fn value_of(&self, spelling: &str) -> Option<f64> {
        let text = number::to_ascii(spelling);
        number::parse(&text, self.given_mark.unwrap_or(b'.'))
            .or_else(|| number::grouped(&text, self.given_mark?))
    }

    pub fn is_blank(&self) -> bool {
        self.spellings.len() == 1 && self.cells.iter().all(|cell| cell.is_nan())
    }

    /// Whether cells were kept as numbers in what has turned out to be mostly text.
    pub fn has_lost_spellings(&self, gaps: Gaps) -> bool {
        let is_text = |text: &String| !gaps.among_numbers(text) && !number::resembles(text);
        let is_text: Vec<_> = self.spellings.iter().map(is_text).collect();
        if self.mode == Mode::Labels || !is_text.contains(&true) {
            return false;
        }
        let numbers = self.cells.iter().filter(|cell| !cell.is_nan()).count();
        let texts = self
            .cells
            .iter()
            .filter(|&&cell| matches!(Cell::of(cell), Cell::Text(at) if is_text[at]));
        (1..=texts.count()).contains(&numbers)
    }
}

/// Fills slots for as long as the cells are small integers, and says how many.
#[inline(never)]
fn fill_small_integers(slots: &mut [f64], cells: impl Iterator<Item: Spelt>) -> usize {
    for (done, (slot, cell)) in slots.iter_mut().zip(cells).enumerate() {
        match cell.short().map(Short::small_integer) {
            Some(Some(value)) => *slot = value,
            Some(None) => return done,
            // A cell at the very start of a block is never short.
            None => match cell.as_ref().parse::<u16>() {
                Ok(value) => *slot = value.into(),
                Err(_) => return done,
            },
        }
    }
    slots.len()
}

fn likely_mode(cells: impl ExactSizeIterator<Item: AsRef<str>>, gaps: Gaps) -> Mode {
    const SAMPLED: usize = 16;
    let (mut numbers, mut texts) = (0, 0);
    let step = cells.len().div_ceil(SAMPLED).max(1);
    for cell in cells.step_by(step) {
        match trim(cell.as_ref()) {
            text if number::resembles(text) => numbers += 1,
            text if !gaps.among_numbers(text) => texts += 1,
            _ => {}
        }
    }
    match (numbers, texts) {
        (0, 0) => Mode::Undecided,
        _ if numbers > texts => Mode::Numbers,
        _ => Mode::Labels,
    }
}
