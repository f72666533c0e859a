//! JSON with one node to a line, and numbers spelt alike whichever `serde_json` is linked.

use std::io::{self, Write};

use serde::Serialize;
use serde_json::ser::{Formatter, Serializer};

use crate::support::Float;

/// The file, its members, a member and its nodes: whatever lies deeper stays on one line.
const LEVELS_ON_LINES: usize = 4;

pub(super) fn to_string(value: &impl Serialize) -> String {
    let mut serializer = Serializer::with_formatter(Vec::new(), Layout::default());
    value.serialize(&mut serializer).expect("every key is text, and memory takes any write");
    String::from_utf8(serializer.into_inner()).expect("JSON is UTF-8")
}

#[derive(Default)]
struct Layout {
    depth: usize,
    is_empty: bool,
}

impl Layout {
    fn is_on_lines(&self) -> bool {
        self.depth <= LEVELS_ON_LINES
    }

    fn open<W: ?Sized + Write>(&mut self, out: &mut W, bracket: &[u8]) -> io::Result<()> {
        self.depth += 1;
        self.is_empty = true;
        out.write_all(bracket)
    }

    fn close<W: ?Sized + Write>(&mut self, out: &mut W, bracket: &[u8]) -> io::Result<()> {
        if self.is_on_lines() && !self.is_empty {
            new_line(out, self.depth - 1)?;
        }
        self.depth -= 1;
        self.is_empty = false;
        out.write_all(bracket)
    }

    fn item<W: ?Sized + Write>(&mut self, out: &mut W, is_first: bool) -> io::Result<()> {
        self.is_empty = false;
        if !is_first {
            out.write_all(b",")?;
        }
        if self.is_on_lines() { new_line(out, self.depth) } else { Ok(()) }
    }
}

fn new_line<W: ?Sized + Write>(out: &mut W, depth: usize) -> io::Result<()> {
    out.write_all(b"\n")?;
    out.write_all(&[b' '; 2 * LEVELS_ON_LINES][..2 * depth])
}

impl Formatter for Layout {
    fn write_f64<W: ?Sized + Write>(&mut self, out: &mut W, value: f64) -> io::Result<()> {
        // Most numbers are counts, which need no search for their shortest spelling.
        if f64::from(value as u32).to_bits() == value.to_bits() {
            return self.write_u32(out, value as u32);
        }
        out.write_all(Float::F64.spell(value).as_bytes())
    }

    fn begin_array<W: ?Sized + Write>(&mut self, out: &mut W) -> io::Result<()> {
        self.open(out, b"[")
    }

    fn end_array<W: ?Sized + Write>(&mut self, out: &mut W) -> io::Result<()> {
        self.close(out, b"]")
    }

    fn begin_array_value<W: ?Sized + Write>(&mut self, out: &mut W, first: bool) -> io::Result<()> {
        self.item(out, first)
    }

    fn begin_object<W: ?Sized + Write>(&mut self, out: &mut W) -> io::Result<()> {
        self.open(out, b"{")
    }

    fn end_object<W: ?Sized + Write>(&mut self, out: &mut W) -> io::Result<()> {
        self.close(out, b"}")
    }

    fn begin_object_key<W: ?Sized + Write>(&mut self, out: &mut W, first: bool) -> io::Result<()> {
        self.item(out, first)
    }

    fn begin_object_value<W: ?Sized + Write>(&mut self, out: &mut W) -> io::Result<()> {
        out.write_all(if self.is_on_lines() { b": " } else { b":" })
    }
}
