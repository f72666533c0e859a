//! Finds where cells start, without copying them.
//!
//! The grammar is that of RFC 4180, with any line end, spaces before an opening quote, and a quote
//! inside a bare cell as text. The `csv` crate allows no such spaces, and lets a quote that is
//! never closed swallow the rest of a file.

use std::borrow::Cow;

use crate::data::cells::Spelt;
use crate::data::cells::short::Short;

/// Why a text could not be split.
#[derive(Debug, PartialEq, Eq)]
pub(super) enum Malformed {
    UnclosedQuote,
    /// A quote that spans lines ends in the middle of a cell, so it is likely a stray one.
    StrayQuote,
}

pub(super) struct Records<'a> {
    text: &'a [u8],
    delimiter: u8,
    /// Whether the file ends with this text.
    is_last: bool,
    /// Where the next record starts.
    pub position: usize,
    /// The line that it starts on.
    pub line: usize,
    pub saw_quotes: bool,
    /// Bit `i` is set if the byte at `window + i` is a delimiter that is not yet passed.
    delimiters: u64,
    /// Likewise for quotes and line ends.
    stops: u64,
    window: usize,
}

impl<'a> Records<'a> {
    pub fn new(text: &'a str, delimiter: u8, line: usize, is_last: bool) -> Self {
        let text = text.as_bytes();
        let (delimiters, stops) = masks(text, delimiter);
        Self {
            text,
            delimiter,
            is_last,
            position: 0,
            line,
            saw_quotes: false,
            delimiters,
            stops,
            window: 0,
        }
    }

    /// Appends the start of each cell of the next record, and then one past the last cell's end.
    /// False, with nothing appended, if no whole record is left.
    #[inline]
    pub fn next(&mut self, starts: &mut Vec<u32>) -> Result<bool, Malformed> {
        let before = starts.len();
        let found = self.split(starts);
        if found != Ok(true) {
            starts.truncate(before);
        }
        found
    }

    #[inline]
    fn split(&mut self, starts: &mut Vec<u32>) -> Result<bool, Malformed> {
        let text = self.text;
        let mut lines = 1;
        starts.push(self.position as u32);
        let end = loop {
            let Some(at) = self.next_stop(Some(starts)) else {
                if !self.is_last || self.position >= text.len() {
                    return Ok(false);
                }
                break text.len();
            };
            if text[at] != b'"' {
                break at;
            }
            let start = starts[starts.len() - 1] as usize;
            if text[start..at].iter().rev().all(|&byte| byte == b' ') {
                match self.skip_quoted()? {
                    Some(line_ends) => lines += line_ends,
                    None => return Ok(false),
                }
            }
        };
        starts.push(end as u32 + 1);
        self.position = match text[end..] {
            [b'\r'] if !self.is_last => return Ok(false),
            [b'\r', b'\n', ..] => self.next_stop(None).unwrap_or(end) + 1,
            _ => text.len().min(end + 1),
        };
        self.line += lines;
        Ok(true)
    }

    /// Passes the closing quote, if the text holds it, and counts the line ends on the way.
    fn skip_quoted(&mut self) -> Result<Option<usize>, Malformed> {
        self.saw_quotes = true;
        let mut line_ends = 0;
        while let Some(at) = self.next_stop(None) {
            match self.text[at..] {
                [b'"', b'"', ..] => drop(self.next_stop(None)),
                [b'"', next, ..] if line_ends > 0 && next != self.delimiter && next > b' ' => {
                    return Err(Malformed::StrayQuote);
                }
                [b'"', ..] => return Ok(Some(line_ends)),
                [b'\r', b'\n', ..] => {}
                [b'\r' | b'\n', ..] => line_ends += 1,
                _ => {}
            }
        }
        if self.is_last { Err(Malformed::UnclosedQuote) } else { Ok(None) }
    }

    /// The next quote or line end. The cells that start on the way are added to `starts`.
    #[inline(always)]
    fn next_stop(&mut self, mut starts: Option<&mut Vec<u32>>) -> Option<usize> {
        loop {
            let before_stop = self.stops.wrapping_sub(1) & !self.stops;
            let mut passed = self.delimiters & before_stop;
            self.delimiters &= !before_stop;
            if let Some(starts) = &mut starts {
                let after = self.window as u32 + 1;
                starts.extend((0..passed.count_ones()).map(move |_| {
                    let start = after + passed.trailing_zeros();
                    passed &= passed.wrapping_sub(1);
                    start
                }));
            }
            if self.stops != 0 {
                let at = self.window + self.stops.trailing_zeros() as usize;
                self.stops &= self.stops - 1;
                return Some(at);
            }
            self.window += 64;
            (self.delimiters, self.stops) = masks(self.text.get(self.window..)?, self.delimiter);
        }
    }
}

/// For the first 64 bytes, a bit for each delimiter, and a bit for each quote or line end.
#[inline(always)]
fn masks(text: &[u8], delimiter: u8) -> (u64, u64) {
    let window = text.first_chunk::<64>().copied().unwrap_or_else(|| {
        // A letter is never a delimiter.
        std::array::from_fn(|at| text.get(at).copied().unwrap_or(b'a'))
    });
    let is_stop = |byte: u8| (byte == b'"') | (byte == b'\n') | (byte == b'\r');
    (mask(&window, |byte| byte == delimiter), mask(&window, is_stop))
}

/// Written to be vectorised.
#[inline(always)]
fn mask(window: &[u8; 64], test: impl Fn(u8) -> bool) -> u64 {
    let mut flags = [0; 64];
    for at in 0..64 {
        flags[at] = u8::from(test(window[at]));
    }
    // The product gathers the low bit of each of eight bytes into its top byte.
    let pack =
        |eight: &[u8; 8]| u64::from_le_bytes(*eight).wrapping_mul(0x0102_0408_1020_4080) >> 56;
    flags.as_chunks().0.iter().rev().fold(0, |bits, eight| (bits << 8) | pack(eight))
}

/// A cell as its file has it, perhaps in quotes and spaces.
#[derive(Clone, Copy)]
pub(in crate::data) struct Span<'a> {
    pub(super) text: &'a str,
    /// Where it and the next cell start.
    pub(super) starts: [u32; 2],
}

impl<'a> Span<'a> {
    pub fn unquoted(self) -> Cow<'a, str> {
        unquote(cell(self.text, &self.starts))
    }
}

impl AsRef<str> for Span<'_> {
    fn as_ref(&self) -> &str {
        cell(self.text, &self.starts)
    }
}

impl Spelt for Span<'_> {
    #[inline(always)]
    fn short(&self) -> Option<Short<'_>> {
        Short::new(self.text.as_bytes(), self.starts[0] as usize, self.starts[1] as usize - 1)
    }
}

/// The cell that starts at `starts[0]`. It is empty if the next starts there too.
#[inline]
pub(super) fn cell<'a>(text: &'a str, starts: &[u32]) -> &'a str {
    text.get(starts[0] as usize..starts[1] as usize - 1).unwrap_or("")
}

/// A cell's text, if it is in quotes; else the cell.
#[inline]
pub(super) fn unquote(cell: &str) -> Cow<'_, str> {
    let inner = cell.trim_ascii().strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
    match inner {
        None => cell.into(),
        Some(inner) if inner.bytes().any(|byte| byte == b'"') => inner.replace("\"\"", "\"").into(),
        Some(inner) => inner.into(),
    }
}

#[cfg(test)]
mod tests {
    use rand::rngs::ChaCha8Rng;
    use rand::seq::IndexedRandom;
    use rand::{RngExt, SeedableRng};

    use super::*;

    /// The rows, and the byte after the last whole one.
    fn split(text: &str, is_last: bool) -> Result<(Vec<Vec<String>>, usize), Malformed> {
        let mut records = Records::new(text, b',', 1, is_last);
        let (mut rows, mut starts) = (Vec::new(), Vec::new());
        while records.next(&mut starts)? {
            rows.push(starts.windows(2).map(|starts| unquote(cell(text, starts)).into()).collect());
            starts.clear();
        }
        Ok((rows, records.position))
    }

    #[test]
    fn reads_what_the_csv_crate_writes_wherever_a_block_ends() {
        use csv::Terminator::{Any, CRLF};
        let mut rng = ChaCha8Rng::seed_from_u64(0);
        for terminator in [CRLF, Any(b'\n'), Any(b'\r')].repeat(8) {
            let mut cell = |_| {
                (0..rng.random_range(0..5))
                    .map(|_| *b"ab1 ,\"\n\r".choose(&mut rng).unwrap() as char)
                    .collect()
            };
            let rows: Vec<Vec<String>> = (0..12).map(|_| (0..3).map(&mut cell).collect()).collect();
            let mut writer =
                csv::WriterBuilder::new().terminator(terminator).from_writer(Vec::new());
            rows.iter().for_each(|row| writer.write_record(row).unwrap());
            let text = String::from_utf8(writer.into_inner().unwrap()).unwrap();
            for cut in 0..=text.len() {
                let (first, used) = split(&text[..cut], false).unwrap();
                assert_eq!(
                    [first, split(&text[used..], true).unwrap().0].concat(),
                    rows,
                    "{text:?} at {cut}"
                );
            }
        }
    }

    #[test]
    fn quotes_are_taken_as_people_mean_them() {
        assert_eq!(split("a, \"b,c\" ,5\" pipe", true).unwrap().0, [["a", "b,c", "5\" pipe"]]);
        assert_eq!(split("a,\"b\nc,d\n", true), Err(Malformed::UnclosedQuote));
        assert_eq!(split("a,\"b\nc,\"d\n", true), Err(Malformed::StrayQuote));
    }
}
