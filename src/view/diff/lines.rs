//! Lines that came or went, and the lines of a spec as one case of them.

use anstyle::Style;
use rustc_hash::FxHashSet;
use serde::{Serialize, Serializer};

use super::LISTS_ALL;
use crate::model::{Model, printable};
use crate::view::number::count;
use crate::view::style::{BAD, DIM, GOOD, paint};

#[derive(Serialize)]
pub(super) struct Changes {
    pub removed: Lines,
    pub added: Lines,
}

/// Lines that may carry styles, which JSON leaves out.
pub(super) struct Lines(pub Vec<String>);

impl Serialize for Lines {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let plain = |line: &String| anstream::adapter::strip_str(line).to_string();
        serializer.collect_seq(self.0.iter().map(plain))
    }
}

impl Lines {
    /// Up to `most` lines, each after a sign.
    pub fn marked(&self, style: Style, sign: char, most: usize) -> String {
        let lines = self.0.iter().take(most).map(|line| format!("{} {line}\n", paint(style, sign)));
        let rest = (self.0.len() > most).then(|| {
            let rest = count((self.0.len() - most) as f64);
            paint(DIM, format_args!("{sign} … and {rest} more, which {LISTS_ALL}")) + "\n"
        });
        lines.chain(rest).collect()
    }
}

impl Changes {
    pub fn text(&self, most: usize) -> String {
        self.removed.marked(BAD, '-', most) + &self.added.marked(GOOD, '+', most)
    }
}

/// The settings that only one model has.
pub(super) fn of_specs(old: &Model, new: &Model) -> Changes {
    let (old, new) = (settings(old), settings(new));
    let only = |ours: &[String], theirs: &[String]| {
        let theirs: FxHashSet<_> = theirs.iter().collect();
        Lines(ours.iter().filter(|line| !theirs.contains(line)).cloned().collect())
    };
    Changes { removed: only(&old, &new), added: only(&new, &old) }
}

/// The spec's lines as they were typed, each after the header of its table.
fn settings(model: &Model) -> Vec<String> {
    let mut table = "";
    let mut settings = Vec::new();
    for line in model.record.spec_text.lines().map(str::trim) {
        match line.chars().next() {
            None | Some('#') => {}
            Some('[') => table = line,
            Some(_) => settings.push(format!("{table} {line}")),
        }
    }
    settings.extend(model.record.overrides.iter().map(|setting| format!("--set {setting}")));
    settings.iter().map(|setting| printable(setting.trim()).into_owned()).collect()
}
