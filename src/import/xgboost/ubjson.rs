//! Rewrites Universal Binary JSON (<https://ubjson.org>) as JSON text, so that one reader serves
//! both of XGBoost's formats.

use std::io::Write;

use crate::import::refusal::{Outcome, Refusal, ensure};

/// XGBoost's own files are nested less than half as deeply.
const MAX_DEPTH: usize = 32;

pub(super) fn to_json(bytes: &[u8]) -> Outcome<Vec<u8>> {
    let mut rewriter = Rewriter { rest: bytes, json: Vec::new() };
    let [marker] = rewriter.take()?;
    rewriter.value(marker, 0)?;
    ensure!(rewriter.rest.is_empty(), "there are bytes after its end");
    Ok(rewriter.json)
}

struct Rewriter<'a> {
    rest: &'a [u8],
    json: Vec<u8>,
}

impl Rewriter<'_> {
    fn take<const N: usize>(&mut self) -> Outcome<[u8; N]> {
        let (taken, rest) = self.rest.split_first_chunk().ok_or_else(cut_short)?;
        self.rest = rest;
        Ok(*taken)
    }

    /// Takes the next byte if it is `marker`.
    fn skip(&mut self, marker: u8) -> bool {
        self.rest.strip_prefix(&[marker]).map(|rest| self.rest = rest).is_some()
    }

    fn put(&mut self, text: impl std::fmt::Display) {
        write!(self.json, "{text}").expect("memory takes any write");
    }

    fn integer(&mut self, marker: u8) -> Outcome<i64> {
        Ok(match marker {
            b'i' => i8::from_be_bytes(self.take()?).into(),
            b'U' | b'C' => u8::from_be_bytes(self.take()?).into(),
            b'I' => i16::from_be_bytes(self.take()?).into(),
            b'l' => i32::from_be_bytes(self.take()?).into(),
            b'L' => i64::from_be_bytes(self.take()?),
            _ => {
                return Err(Refusal::damaged(format!("the byte {marker:#04x} is not a type here")));
            }
        })
    }

    /// A count of things that take at least a byte each.
    fn length(&mut self) -> Outcome<usize> {
        let [marker] = self.take()?;
        let length = usize::try_from(self.integer(marker)?).ok();
        length.filter(|&length| length <= self.rest.len()).ok_or_else(cut_short)
    }

    fn text(&mut self) -> Outcome<()> {
        let length = self.length()?;
        let (text, rest) = self.rest.split_at(length);
        self.rest = rest;
        self.put(serde_json::Value::from(String::from_utf8_lossy(text)));
        Ok(())
    }

    fn float<F: Into<f64> + Copy + std::fmt::LowerExp>(&mut self, number: F) {
        match number.into() {
            f64::INFINITY => self.put("Infinity"),
            f64::NEG_INFINITY => self.put("-Infinity"),
            _ => self.put(format_args!("{number:e}")),
        }
    }

    fn value(&mut self, marker: u8, depth: usize) -> Outcome<()> {
        match marker {
            b'Z' => self.put("null"),
            b'T' => self.put("true"),
            b'F' => self.put("false"),
            b'd' => self.take().map(|bytes| self.float(f32::from_be_bytes(bytes)))?,
            b'D' => self.take().map(|bytes| self.float(f64::from_be_bytes(bytes)))?,
            b'S' => self.text()?,
            b'[' => self.container(*b"[]", depth)?,
            b'{' => self.container(*b"{}", depth)?,
            _ => self.integer(marker).map(|integer| self.put(integer))?,
        }
        Ok(())
    }

    /// An array or an object. It may give its items' type after `$`, and their count after `#`.
    fn container(&mut self, [open, close]: [u8; 2], depth: usize) -> Outcome<()> {
        ensure!(depth < MAX_DEPTH, "it is nested too deeply");
        let common_type = if self.skip(b'$') { Some(self.take()?) } else { None };
        let is_empty_type = matches!(common_type, Some([b'Z' | b'T' | b'F']));
        ensure!(!is_empty_type, "it has a list of items that take no space");
        let count = if self.skip(b'#') { Some(self.length()?) } else { None };
        self.json.push(open);
        for index in 0.. {
            if count.map_or_else(|| self.skip(close), |count| index == count) {
                break;
            }
            if index > 0 {
                self.json.push(b',');
            }
            if open == b'{' {
                self.text()?;
                self.json.push(b':');
            }
            let [marker] = common_type.map_or_else(|| self.take(), Ok)?;
            self.value(marker, depth + 1)?;
        }
        self.json.push(close);
        Ok(())
    }
}

fn cut_short() -> Refusal {
    Refusal::damaged("it is cut short")
}
