//! Reads a file a block of whole rows at a time.

use std::fs::File;
use std::io::Read;
use std::ops::RangeInclusive;
use std::path::Path;
use std::sync::Arc;

use encoding_rs::{Encoding, UTF_8};
use encoding_rs_io::{DecodeReaderBytes, DecodeReaderBytesBuilder};

use super::layout;
use super::records::{Malformed, Records, Span, cell, unquote};
use crate::data::Format;
use crate::data::cells::text::{quoted, trim};
use crate::data::limits::{MAX_COLUMNS, MAX_ROW_BYTES};
use crate::support::error::{Diagnostic, Place};

type Result<T> = std::result::Result<T, Diagnostic>;

/// The largest block stays in the cache with its index while each column is read. A small file has
/// small ones, since fresh memory costs more than they do. The first has the header in most files.
const BLOCK_BYTES: RangeInclusive<usize> = 32 << 10..=256 << 10;
const BLOCKS_PER_FILE: u64 = 64;
/// A block of a wide file still has some rows, to share the cost of visiting each column.
const BLOCK_BYTES_PER_COLUMN: usize = 256;

pub(in crate::data) struct Reader {
    source: DecodeReaderBytes<File, Vec<u8>>,
    name: Arc<str>,
    is_transcoded: bool,
    /// Bytes that are read but in no block yet, and the line that they start on.
    rest: Vec<u8>,
    line: usize,
    is_exhausted: bool,
    /// The file's size, if it is a regular file.
    pub size: Option<u64>,
    pub delimiter: u8,
    pub names: Vec<String>,
    pub header_line: usize,
    /// Whether a row of empty cells counts, as long as other rows follow it.
    pub keeps_empty_rows: bool,
    has_rows: bool,
}

/// Whole rows, each with as many cells as the header.
pub(in crate::data) struct Block {
    pub text: String,
    /// For each row, where each cell starts and then one past the last cell's end.
    starts: Vec<u32>,
    width: usize,
    /// The line that each row starts on.
    pub lines: Vec<usize>,
    pub has_quotes: bool,
}

impl Block {
    pub fn column(&self, position: usize) -> impl ExactSizeIterator<Item = Span<'_>> + Clone {
        let (text, rows) = (self.text.as_str(), self.starts.chunks_exact(self.width + 1));
        rows.map(move |row| Span { text, starts: [row[position], row[position + 1]] })
    }
}

impl Reader {
    /// `place` is where the file was named, and `wanted` the columns that it should have.
    pub fn open(
        path: &Path,
        name: &Arc<str>,
        place: &Place,
        format: &Format,
        wanted: &[&str],
    ) -> Result<Self> {
        let file = File::open(path).map_err(|cause| unreadable(name, &cause).at(place.clone()))?;
        let size = file.metadata().ok().filter(|about| about.is_file()).map(|about| about.len());
        let encoding =
            format.encoding.as_ref().and_then(|label| Encoding::for_label(label.as_bytes()));
        let encoding = encoding.filter(|&encoding| encoding != UTF_8);
        let source = DecodeReaderBytesBuilder::new()
            .encoding(encoding)
            .utf8_passthru(encoding.is_none())
            .bom_override(true)
            .strip_bom(true)
            .build(file);
        let mut reader = Self {
            source,
            name: Arc::clone(name),
            is_transcoded: encoding.is_some(),
            rest: Vec::new(),
            line: 1,
            is_exhausted: false,
            size,
            delimiter: b',',
            names: Vec::new(),
            header_line: 1,
            keeps_empty_rows: false,
            has_rows: false,
        };
        reader.read_header(
            format
                .delimiter
                .and_then(|c| u8::try_from(c).ok())
                .filter(|byte| byte.is_ascii() && !byte.is_ascii_alphanumeric()),
            wanted,
        )?;
        Ok(reader)
    }

    fn read_header(&mut self, delimiter: Option<u8>, wanted: &[&str]) -> Result<()> {
        let mut size = *BLOCK_BYTES.start();
        let (text, layout) = loop {
            let text = self.take_text(size)?;
            let is_enough = self.is_exhausted || size > MAX_ROW_BYTES;
            let has_lines = memchr::memchr2_iter(b'\n', b'\r', text.as_bytes()).nth(16).is_some();
            let layout = (is_enough || has_lines)
                .then(|| layout::find(&text, self.is_exhausted, delimiter, wanted));
            match layout.flatten() {
                Some(layout) => break (text, layout),
                None if is_enough => return Err(self.without_header(&text)),
                None => self.put_back(&text),
            }
            size *= 2;
        };
        self.put_back(&text[layout.body.0..]);
        (self.delimiter, self.header_line, self.line) =
            (layout.delimiter, layout.header_line, layout.body.1);
        self.names = layout.names;
        if self.names.len() > MAX_COLUMNS {
            return Err(self.error(
                self.header_line,
                format!("the file has more columns than the limit of {MAX_COLUMNS}"),
            ));
        }
        if text[..layout.body.0].bytes().filter(|&byte| byte == 0).count() * 3 > layout.body.0 {
            return Err(self.not_text(self.header_line));
        }
        Ok(())
    }

    fn without_header(&self, text: &str) -> Diagnostic {
        if !self.is_exhausted {
            self.too_long()
        } else if text.matches('"').count() % 2 == 1 {
            self.malformed(self.line, &Malformed::UnclosedQuote)
        } else {
            self.error(1, "the file is empty".into())
                .help("it needs a line of column names, then a line for each row")
        }
    }

    /// The next rows, unless the file has ended.
    pub fn next(&mut self) -> Result<Option<Block>> {
        let share = self.size.map_or(usize::MAX, |size| (size / BLOCKS_PER_FILE) as usize);
        let usual = share
            .clamp(*BLOCK_BYTES.start(), *BLOCK_BYTES.end())
            .max(self.names.len() * BLOCK_BYTES_PER_COLUMN);
        while !self.is_exhausted || !self.rest.is_empty() {
            let waiting = self.rest.len();
            let text = self.take_text(usual.max(2 * waiting))?;
            let (block, used) = self.split(text)?;
            self.put_back(&block.text[used..]);
            if !block.lines.is_empty() {
                self.has_rows = true;
                return Ok(Some(block));
            }
            if used == 0 && self.rest.len() > MAX_ROW_BYTES {
                return Err(self.too_long());
            }
        }
        Ok(None)
    }

    /// The whole rows in `text`, and how many of its bytes they use.
    fn split(&mut self, text: String) -> Result<(Block, usize)> {
        let width = self.names.len();
        let mut records = Records::new(&text, self.delimiter, self.line, self.is_exhausted);
        let (mut starts, mut lines) = (Vec::with_capacity(text.len() / 2 + width), Vec::new());
        // Where the rows of empty cells at the end begin: their row, byte and line.
        let mut empty_tail = None;
        loop {
            let (first, position, line) = (starts.len(), records.position, records.line);
            if !records.next(&mut starts).map_err(|why| self.malformed(line, &why))? {
                break;
            }
            if records.position - position > MAX_ROW_BYTES {
                self.line = line;
                return Err(self.too_long());
            }
            let row = &starts[first..];
            if row.windows(2).all(|starts| is_blank(cell(&text, starts))) {
                let is_spelt_out =
                    row.len() == width + 1 && !trim(&text[position..records.position]).is_empty();
                if !(self.keeps_empty_rows && is_spelt_out) {
                    starts.truncate(first);
                    continue;
                }
                empty_tail.get_or_insert((lines.len(), position, line));
            } else {
                empty_tail = None;
                if row.len() != width + 1 {
                    self.check_width(&text, row, line)?;
                    starts.resize(first + width + 1, starts[starts.len() - 1]);
                }
            }
            lines.push(line);
        }
        let (mut used, has_quotes) = (records.position, records.saw_quotes);
        self.line = records.line;
        // Spreadsheets leave such rows below a table. They wait until the rest of the file is known.
        if let Some((rows, position, line)) =
            empty_tail.filter(|tail| self.has_rows || tail.0 > 0 || !self.is_exhausted)
        {
            lines.truncate(rows);
            starts.truncate(rows * (width + 1));
            if !self.is_exhausted && used - position < MAX_ROW_BYTES / 2 {
                (used, self.line) = (position, line);
            }
        }
        Ok((Block { text, starts, width, lines, has_quotes }, used))
    }

    /// Only trailing separators may make a row longer or shorter than the header.
    #[cold]
    fn check_width(&self, text: &str, row: &[u32], line: usize) -> Result<()> {
        let named = self.names.iter().rposition(|name| !name.is_empty()).map_or(0, |last| last + 1);
        let cells = row.len() - 1;
        if cells >= named
            && row.windows(2).skip(self.names.len()).all(|starts| is_blank(cell(text, starts)))
        {
            return Ok(());
        }
        let delimiter = quoted(&char::from(self.delimiter).to_string());
        let remedy = match cells {
            1 => format!("if {} is a note, delete the line", quoted(cell(text, row))),
            _ if cells < named => format!("a gap still needs its {delimiter}"),
            _ => format!(
                "a cell that holds a {delimiter} needs double quotes around it; if that is not the separator, set `delimiter`"
            ),
        };
        let noun = if cells == 1 { "cell" } else { "cells" };
        let message = format!(
            "this row has {cells} {noun}, but the header on line {} has {named}",
            self.header_line
        );
        Err(self.error(line, message).help(remedy))
    }

    /// About `size` bytes of text: the waiting bytes, then more from the file.
    fn take_text(&mut self, size: usize) -> Result<String> {
        let mut bytes = std::mem::take(&mut self.rest);
        let more = size.saturating_sub(bytes.len());
        bytes.reserve_exact(more);
        let read = (&mut self.source).take(more as u64).read_to_end(&mut bytes);
        self.is_exhausted |= read.map_err(|cause| unreadable(&self.name, &cause))? < more;
        if !self.is_exhausted {
            // The last character may be cut short, so it waits.
            let last = bytes.iter().rev().take(4).position(|byte| byte & 0xc0 != 0x80);
            self.rest = bytes.split_off(bytes.len() - last.map_or(0, |back| back + 1));
        }
        let line_after = |before: &[u8]| {
            let count = |end: u8| memchr::memchr_iter(end, before).count();
            self.line + count(b'\n').max(count(b'\r'))
        };
        match String::from_utf8(bytes) {
            Err(bad) => {
                Err(self.not_text(line_after(&bad.as_bytes()[..bad.utf8_error().valid_up_to()])))
            }
            Ok(text) => {
                match self.is_transcoded.then(|| text.find(char::REPLACEMENT_CHARACTER)).flatten() {
                    Some(at) => Err(self.not_text(line_after(&text.as_bytes()[..at]))),
                    None => Ok(text),
                }
            }
        }
    }

    fn put_back(&mut self, text: &str) {
        self.rest = [text.as_bytes(), &self.rest].concat();
    }

    fn error(&self, line: usize, message: String) -> Diagnostic {
        Diagnostic::error(message).at(Place::File(Arc::clone(&self.name), Some(line)))
    }

    fn not_text(&self, line: usize) -> Diagnostic {
        let expected =
            if self.is_transcoded { "text in the given `encoding`" } else { "UTF-8 text" };
        self.error(line, format!("line {line} is not {expected}"))
            .help("save the file as CSV in UTF-8, or name its encoding, as in `encoding = \"windows-1252\"` under `[data]` or `--encoding windows-1252`")
    }

    fn too_long(&self) -> Diagnostic {
        self.error(
            self.line,
            format!("this row is longer than the limit of {} MiB", MAX_ROW_BYTES >> 20),
        )
        .help("look for a quote that is never closed")
    }

    fn malformed(&self, line: usize, why: &Malformed) -> Diagnostic {
        let message = match why {
            Malformed::UnclosedQuote => "a quote in this row is never closed",
            Malformed::StrayQuote => "a quote in this row runs on into the middle of a later line",
        };
        self.error(line, message.into())
            .help("to start a cell with a quote, put the cell in quotes and double the one inside")
    }
}

#[inline]
fn is_blank(cell: &str) -> bool {
    !cell.as_bytes().first().is_some_and(|byte| (b'#'..=b'~').contains(byte))
        && trim(&unquote(cell)).is_empty()
}

fn unreadable(name: &str, cause: &std::io::Error) -> Diagnostic {
    Diagnostic::error(format!("cannot read `{name}`: {cause}"))
}
