//! Bytes become whole lines of text, each ending in `\n`.

use std::io::{Cursor, Read};
use std::sync::Arc;

use encoding_rs::{Encoding, UTF_8};
use encoding_rs_io::DecodeReaderBytesBuilder;

use super::Result;
use crate::data::Format;
use crate::data::limits::MAX_ROW_BYTES;
use crate::data::source::input::{Bytes, FileDialect, unreadable};
use crate::support::error::{Diagnostic, Place};

pub(super) struct LineReader {
    name: Arc<str>,
    bytes: Bytes,
    decoding: Decoding,
    /// The start of a line that is not yet whole.
    partial: Vec<u8>,
    /// The number of the next line.
    line: usize,
    pub is_exhausted: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Decoding {
    Utf8,
    /// The bytes arrive converted from the given encoding, with U+FFFD for those that were wrong.
    Converted,
    /// All is ASCII so far. The first other text shows whether the file is in UTF-8, or in this
    /// encoding of the training file.
    Utf8Or(&'static Encoding),
    Remembered(&'static Encoding),
}

impl LineReader {
    pub fn new(name: &Arc<str>, mut bytes: Bytes, dialect: &FileDialect) -> Result<Self> {
        let encoding = |format: &Format| {
            Encoding::for_label(format.encoding.as_ref()?.as_bytes()).filter(|&it| it != UTF_8)
        };
        let remembered = dialect.remembered.as_ref().filter(|_| dialect.given.encoding.is_none());
        let (mut given, mut remembered) = (encoding(&dialect.given), remembered.and_then(encoding));
        // UTF-16 and ISO-2022-JP can be valid UTF-8, but they have NULs or escapes.
        if let Some(wide) = remembered.take_if(|it| !it.is_ascii_compatible()) {
            let mut start = Vec::new();
            let read = bytes.by_ref().take(1 << 16).read_to_end(&mut start);
            read.map_err(|cause| unreadable(name, &cause))?;
            given = memchr::memchr2(0, 0x1b, &start).map(|_| wide);
            bytes = Box::new(Cursor::new(start).chain(bytes));
        }
        let bytes = DecodeReaderBytesBuilder::new()
            .encoding(given)
            .utf8_passthru(given.is_none())
            .bom_override(true)
            .strip_bom(true)
            .build(bytes);
        let decoding = match given {
            Some(_) => Decoding::Converted,
            None => remembered.map_or(Decoding::Utf8, Decoding::Utf8Or),
        };
        let (name, bytes) = (Arc::clone(name), Box::new(bytes));
        Ok(Self { name, bytes, decoding, partial: Vec::new(), line: 1, is_exhausted: false })
    }

    /// The next lines: about `size` bytes of them, and none only at the end of the file.
    pub fn read(&mut self, size: usize) -> Result<String> {
        let mut bytes = std::mem::take(&mut self.partial);
        while !self.is_exhausted {
            let wanted = size.max(bytes.len());
            bytes.reserve(wanted + 1);
            let read = self.bytes.by_ref().take(wanted as u64).read_to_end(&mut bytes);
            self.is_exhausted = read.map_err(|cause| unreadable(&self.name, &cause))? < wanted;
            // The last byte waits, since it may be the first half of `\r\n`.
            match memchr::memrchr2(b'\n', b'\r', &bytes[..bytes.len().saturating_sub(1)]) {
                _ if self.is_exhausted => {}
                Some(end) => {
                    let is_pair = bytes[end..].starts_with(b"\r\n");
                    self.partial = bytes.split_off(end + 1 + usize::from(is_pair));
                    break;
                }
                None if bytes.len() > MAX_ROW_BYTES => return Err(self.too_long(self.line)),
                None => {}
            }
        }
        let text = self.decode(with_line_feeds(bytes))?;
        self.line += line_count(text.as_bytes());
        Ok(text)
    }

    fn decode(&mut self, bytes: Vec<u8>) -> Result<String> {
        if let Decoding::Utf8Or(encoding) = self.decoding
            && !bytes.is_ascii()
        {
            let is_utf8 = str::from_utf8(&bytes).is_ok();
            self.decoding = if is_utf8 { Decoding::Utf8 } else { Decoding::Remembered(encoding) };
        }
        let bad_after = |good: &[u8]| self.not_text(self.line + line_count(good));
        let text = match self.decoding {
            Decoding::Remembered(encoding) => encoding.decode_without_bom_handling(&bytes).0.into(),
            _ => String::from_utf8(bytes)
                .map_err(|bad| bad_after(&bad.as_bytes()[..bad.utf8_error().valid_up_to()]))?,
        };
        match self.is_converted().then(|| text.find(char::REPLACEMENT_CHARACTER)).flatten() {
            Some(at) => Err(bad_after(&text.as_bytes()[..at])),
            None => Ok(text),
        }
    }

    fn is_converted(&self) -> bool {
        matches!(self.decoding, Decoding::Converted | Decoding::Remembered(_))
    }

    pub fn error(&self, line: usize, message: String) -> Diagnostic {
        Diagnostic::error(message).at(Place::File(Arc::clone(&self.name), Some(line)))
    }

    pub fn not_text(&self, line: usize) -> Diagnostic {
        let expected =
            if self.is_converted() { "text in the given `encoding`" } else { "UTF-8 text" };
        self.error(line, format!("line {line} is not {expected}")).help(
            "save the file as CSV in UTF-8, or name its encoding, as in \
             `encoding = \"windows-1252\"` under `[data]` or `--encoding windows-1252`",
        )
    }

    pub fn too_long(&self, line: usize) -> Diagnostic {
        let message = format!("this row is longer than the limit of {} MiB", MAX_ROW_BYTES >> 20);
        self.error(line, message).help("look for a quote that is never closed")
    }

    pub fn quote_error(&self, line: usize, problem: &str) -> Diagnostic {
        self.error(line, format!("a quote in this row {problem}"))
            .help("to start a cell with a quote, put the cell in quotes and double the one inside")
    }
}

fn line_count(text: &[u8]) -> usize {
    memchr::memchr_iter(b'\n', text).count()
}

/// Makes every line end in `\n` alone, so that lines are counted alike in every file.
fn with_line_feeds(mut bytes: Vec<u8>) -> Vec<u8> {
    if memchr::memchr(b'\r', &bytes).is_some() {
        let (mut unified, mut start) = (Vec::with_capacity(bytes.len() + 1), 0);
        for at in memchr::memchr_iter(b'\r', &bytes) {
            unified.extend_from_slice(&bytes[start..at]);
            unified.extend((bytes.get(at + 1) != Some(&b'\n')).then_some(b'\n'));
            start = at + 1;
        }
        unified.extend_from_slice(&bytes[start..]);
        bytes = unified;
    }
    if bytes.last().is_some_and(|&last| last != b'\n') {
        bytes.push(b'\n');
    }
    bytes
}
