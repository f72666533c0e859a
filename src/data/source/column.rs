//! A column as it is read, before its type is known.
//!
//! Each cell is a number, or the index of its spelling. A column may turn out to hold labels only
//! after many cells that look like numbers, so a cell becomes a number at once only if its spelling
//! can be recovered, or if the column has already shown many different decimals.

use std::mem::take;

use rustc_hash::FxHashMap;

use super::block::TextCells;
use super::recent::RecentCells;
use crate::data::cells::markers::Markers;
use crate::data::cells::number::{self, MarkHint, Notation};
use crate::data::cells::text::tidy;
use crate::support::Float;

/// After this many different numbers, with few other texts, spellings of numbers are not kept.
const MOST_SPELT_NUMBERS: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::data) enum ReadAs {
    /// Numbers, unless other text shows up.
    Inferred,
    Numbers,
    /// Numbers, with the spelling of any that a float may not hold exactly.
    Integers,
    Labels,
}

/// A column to read. One can be read more than once, in different ways.
#[derive(Clone, Copy, Debug)]
pub(in crate::data) struct ColumnRequest<'a> {
    pub name: &'a str,
    pub position: usize,
    pub read_as: ReadAs,
    pub markers: Markers<'a>,
    /// The currency that the column had in training.
    pub currency: Option<&'a str>,
    /// Whether reading stops as soon as the column has too many labels to be a category.
    pub is_bounded: bool,
}

pub(in crate::data) enum Cell {
    Number(f64),
    /// An index into [`RawColumn::spellings`].
    Text(usize),
}

impl Cell {
    /// A spelling's index is the payload of a NaN, so that a column is converted in place.
    #[inline]
    pub fn of(stored: f64) -> Self {
        if stored.is_nan() { Self::Text(Self::spelling(stored)) } else { Self::Number(stored) }
    }

    /// The index in a cell that is known to be text.
    #[inline]
    pub fn spelling(stored: f64) -> usize {
        stored.to_bits() as u32 as usize
    }
}

#[derive(Clone, Debug)]
pub(in crate::data) struct RawColumn<'a> {
    pub name: &'a str,
    pub markers: Markers<'a>,
    /// `Labels` once every cell is a spelling.
    pub read_as: ReadAs,
    /// As [`Cell::of`] reads them.
    pub cells: Vec<f64>,
    /// Each distinct text, tidied. The first is the empty one.
    pub spellings: Vec<String>,
    /// How the spellings that are numbers are written. The reader sets it last.
    pub(super) notation: Notation,
    pub currency: Option<String>,
    /// The stored cell for each text in the file, and for its tidy form.
    stored: FxHashMap<Box<str>, f64>,
    recent: RecentCells,
    /// How many spellings are numbers, and how many are neither numbers nor markers.
    number_count: usize,
    pub(super) word_count: usize,
    /// The notation that the user gave or that the cells have shown.
    known_notation: Option<Notation>,
    /// Whether `1.234` has a decimal point even if no other number proves it.
    prefers_point: bool,
    /// Set once decimals are parsed without keeping their spellings.
    direct_notation: Option<Notation>,
}

impl<'a> ColumnRequest<'a> {
    /// With the usual markers.
    pub fn new(name: &'a str, position: usize, read_as: ReadAs) -> Self {
        Self {
            name,
            position,
            read_as,
            markers: Markers::default(),
            currency: None,
            is_bounded: false,
        }
    }
}

impl<'a> RawColumn<'a> {
    pub(super) fn new(
        request: &ColumnRequest<'a>,
        given: Option<Notation>,
        prefers_point: bool,
    ) -> Self {
        let mut column = Self {
            name: request.name,
            markers: request.markers,
            read_as: request.read_as,
            cells: Vec::new(),
            spellings: Vec::new(),
            notation: Notation::PLAIN,
            currency: request.currency.map(String::from),
            stored: FxHashMap::default(),
            recent: RecentCells::default(),
            number_count: 0,
            word_count: 0,
            known_notation: given,
            prefers_point,
            direct_notation: None,
        };
        column.intern("");
        column
    }

    /// A column of numbers that were never text.
    pub fn of_numbers(request: &ColumnRequest<'a>, values: &[f64]) -> Self {
        let mut column = Self::new(request, None, true);
        column.extend_numbers(values);
        column
    }

    /// Adds the column at `position` of `block`.
    pub(super) fn extend(&mut self, block: &TextCells, position: usize) {
        let (mut cells, mut recent) = (take(&mut self.cells), take(&mut self.recent));
        let first = cells.len();
        cells.resize(first + block.rows(), 0.0);
        let uses_recent = recent.prepare(block.rows(), cells.capacity());
        for (row, stored) in cells[first..].iter_mut().enumerate() {
            let cell = block.get(row, position);
            *stored = match uses_recent {
                true => recent.get_or_read(cell, |text| self.read(text)),
                false => self.read(cell.text()),
            };
        }
        (self.cells, self.recent) = (cells, recent);
    }

    pub(super) fn extend_numbers(&mut self, values: &[f64]) {
        for &value in values {
            let is_spelt = value.is_infinite() || self.read_as == ReadAs::Labels;
            let cell = match value {
                _ if value.is_nan() => self.intern(""),
                _ if is_spelt => self.intern(&Float::F64.spell(value)),
                _ => value,
            };
            self.cells.push(cell);
        }
    }

    #[inline(always)]
    fn read(&mut self, text: &str) -> f64 {
        self.number(text).unwrap_or_else(|| self.read_other(text))
    }

    #[inline(always)]
    fn number(&self, text: &str) -> Option<f64> {
        match self.direct_notation {
            Some(notation) => notation.parse(text),
            None if self.read_as == ReadAs::Labels => None,
            None => number::plain_integer(text),
        }
    }

    #[inline(never)]
    fn read_other(&mut self, text: &str) -> f64 {
        let bare = text.trim_ascii();
        let padded_number = (bare.len() < text.len()).then(|| self.number(bare)).flatten();
        padded_number.unwrap_or_else(|| self.intern(bare))
    }

    #[inline]
    fn intern(&mut self, text: &str) -> f64 {
        self.stored.get(text).copied().unwrap_or_else(|| self.add(text))
    }

    #[cold]
    fn add(&mut self, text: &str) -> f64 {
        let spelling = tidy(text);
        let next = f64::from_bits(f64::NAN.to_bits() | self.spellings.len() as u64);
        let cell = *self.stored.entry(spelling.as_ref().into()).or_insert(next);
        if cell.to_bits() == next.to_bits() {
            self.learn_from(&spelling);
            self.spellings.push(spelling.to_string());
        }
        if spelling != text {
            self.stored.insert(text.into(), cell);
        }
        cell
    }

    fn learn_from(&mut self, spelling: &str) {
        if self.markers.is_missing_number(spelling) {
            return;
        }
        if self.read_as == ReadAs::Labels || !number::resembles(spelling) {
            self.word_count += 1;
            return;
        }
        self.number_count += 1;
        if self.known_notation.is_none()
            && let Some(MarkHint { mark, is_certain }) = number::mark_hint(spelling)
            && (is_certain || mark == '.' && self.prefers_point)
        {
            self.known_notation = Some(Notation { mark, has_groups: false });
        }
        if self.number_count >= MOST_SPELT_NUMBERS.max(2 * self.word_count)
            && self.read_as != ReadAs::Integers
        {
            self.direct_notation = self.known_notation;
        }
    }

    /// Once all is read: a column that has words may hold labels, so its numbers get their
    /// spellings back. One that began with many decimals stays a column of numbers.
    pub(super) fn finish(&mut self) {
        if self.read_as != ReadAs::Inferred
            || self.word_count == 0
            || self.direct_notation.is_some()
        {
            return;
        }
        self.read_as = ReadAs::Labels;
        let mut cells = take(&mut self.cells);
        for cell in cells.iter_mut().filter(|cell| !cell.is_nan()) {
            *cell = self.intern(&Float::F64.spell(*cell));
        }
        self.cells = cells;
    }

    /// Reads amounts in the first currency that the column has, if it has one.
    pub fn adopt_currency(&mut self) {
        let first = self.spellings.iter().find_map(|text| number::split_currency(text));
        self.currency = first.map(|(currency, _)| currency.into());
    }

    /// A spelling without the column's currency, and in ASCII.
    pub(super) fn bare_number(&self, spelling: &str) -> String {
        match self
            .currency
            .as_deref()
            .and_then(|own| Some((own, number::split_currency(spelling)?)))
        {
            Some((own, (currency, number))) if own == currency => number,
            _ => number::to_ascii(spelling).into(),
        }
    }

    /// The number that one of the spellings is.
    pub fn value_of(&self, spelling: &str) -> Option<f64> {
        self.notation.parse(&self.bare_number(spelling))
    }

    /// The number in a row, even if it is a marker.
    pub fn number_at(&self, row: usize) -> Option<f64> {
        match Cell::of(self.cells[row]) {
            Cell::Number(value) => Some(value),
            Cell::Text(at) => self.value_of(&self.spellings[at]),
        }
    }

    /// The index of each row's spelling, or none where the cell is a number.
    pub fn text_cells(&self) -> impl Iterator<Item = Option<usize>> {
        self.cells
            .iter()
            .map(|&cell| if let Cell::Text(at) = Cell::of(cell) { Some(at) } else { None })
    }

    /// Whether more cells look like numbers than like words.
    pub fn is_mostly_numbers(&self) -> bool {
        if self.read_as != ReadAs::Labels {
            return true;
        }
        let vote = |text: &String| match self.markers.is_missing_number(text) {
            true => 0_i64,
            false if number::resembles(text) => 1,
            false => -1,
        };
        let votes: Vec<_> = self.spellings.iter().map(vote).collect();
        votes.contains(&1) && self.text_cells().flatten().map(|at| votes[at]).sum::<i64>() > 0
    }

    pub fn is_blank(&self) -> bool {
        self.spellings.len() == 1 && self.cells.iter().all(|cell| cell.is_nan())
    }
}
