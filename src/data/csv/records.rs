//! Finds where cells start, without copying them.
//!
//! The grammar is that of RFC 4180, with any line end, spaces before an opening quote, and a quote
//! inside a bare cell as text. The `csv` crate allows no such spaces, and lets a quote that is
//! never closed swallow the rest of a file.

use std::borrow::Cow;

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
    /// Bit `i` is set if the byte at `window + i` is a delimiter, quote or line end not yet seen.
    pending: u64,
    window: usize,
}

impl<'a> Records<'a> {
    pub fn new(text: &'a str, delimiter: u8, line: usize, is_last: bool) -> Self {
        let text = text.as_bytes();
        let pending = specials(text, delimiter);
        Self { text, delimiter, is_last, position: 0, line, saw_quotes: false, pending, window: 0 }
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
        let (mut start, mut lines) = (self.position, 1);
        starts.push(start as u32);
        let end = loop {
            let Some(at) = self.next_special() else {
                if !self.is_last || self.position >= text.len() {
                    return Ok(false);
                }
                break text.len();
            };
            if text[at] == self.delimiter {
                start = at + 1;
                starts.push(start as u32);
            } else if text[at] != b'"' {
                break at;
            } else if text[start..at].iter().rev().all(|&byte| byte == b' ') {
                match self.skip_quoted()? {
                    Some(line_ends) => lines += line_ends,
                    None => return Ok(false),
                }
            }
        };
        starts.push(end as u32 + 1);
        self.position = match text[end..] {
            [b'\r'] if !self.is_last => return Ok(false),
            [b'\r', b'\n', ..] => self.next_special().unwrap_or(end) + 1,
            _ => text.len().min(end + 1),
        };
        self.line += lines;
        Ok(true)
    }

    /// Passes the closing quote, if the text holds it, and counts the line ends on the way.
    fn skip_quoted(&mut self) -> Result<Option<usize>, Malformed> {
        self.saw_quotes = true;
        let mut line_ends = 0;
        while let Some(at) = self.next_special() {
            match self.text[at..] {
                [b'"', b'"', ..] => drop(self.next_special()),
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

    #[inline]
    fn next_special(&mut self) -> Option<usize> {
        while self.pending == 0 {
            self.window += 64;
            self.pending = specials(self.text.get(self.window..)?, self.delimiter);
        }
        let at = self.window + self.pending.trailing_zeros() as usize;
        self.pending &= self.pending - 1;
        Some(at)
    }
}

/// A bit for each delimiter, quote or line end in the first 64 bytes. Written to be vectorised.
#[inline]
fn specials(text: &[u8], delimiter: u8) -> u64 {
    let flag = |byte: u8| {
        u8::from((byte == delimiter) | (byte == b'"') | (byte == b'\n') | (byte == b'\r'))
    };
    let Some(window) = text.first_chunk::<64>() else {
        return text.iter().rev().fold(0, |bits, &byte| bits << 1 | u64::from(flag(byte)));
    };
    let mut flags = [0; 64];
    for at in 0..64 {
        flags[at] = flag(window[at]);
    }
    // The product gathers the low bit of each of eight bytes into its top byte.
    let pack =
        |eight: &[u8; 8]| u64::from_le_bytes(*eight).wrapping_mul(0x0102_0408_1020_4080) >> 56;
    flags.as_chunks().0.iter().rev().fold(0, |bits, eight| bits << 8 | pack(eight))
}

/// The cell that starts at `starts[0]`. It is empty if the next starts there too.
#[inline]
pub(super) fn cell<'a>(text: &'a str, starts: &[u32]) -> &'a str {
    text.get(starts[0] as usize..starts[1] as usize - 1).unwrap_or("")
}

/// A cell's text, if it is in quotes; else the cell.
#[inline]
pub(in crate::data) fn unquote(cell: &str) -> Cow<'_, str> {
    let inner = cell.trim_ascii().strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
    match inner {
        None => cell.into(),
        Some(inner) if inner.bytes().any(|byte| byte == b'"') => inner.replace("\"\"", "\"").into(),
        Some(inner) => inner.into(),
    }
}
