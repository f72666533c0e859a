//! Matches the names that users type to the columns of an input.

use rustc_hash::FxHashMap;

use crate::data::Placed;
use crate::data::cells::number;
use crate::data::cells::text::{quoted, tidy};
use crate::support::error::{Diagnostic, suggest};

pub(in crate::data) const NO_HEADER_REMEDY: &str = "the file seems to have no header line: name its \
    columns with `header = [\"a\", \"b\", …]` under `[data]`, or with `--header a,b,…`";

/// Names, indexed so that a wide file takes no time per pair of columns.
#[derive(Clone)]
pub(in crate::data) struct ColumnNames {
    pub names: Vec<String>,
    by_lowercase: FxHashMap<String, Vec<usize>>,
}

impl ColumnNames {
    pub fn new(names: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        let mut header = Self { names: Vec::new(), by_lowercase: FxHashMap::default() };
        names.into_iter().for_each(|name| header.push(name.as_ref()));
        header
    }

    pub fn push(&mut self, name: &str) {
        let name = tidy(name).into_owned();
        self.by_lowercase.entry(name.to_lowercase()).or_default().push(self.names.len());
        self.names.push(name);
    }

    /// The column with exactly this name, or else the only one that has it in another letter case.
    pub fn position(&self, name: &str) -> Option<usize> {
        let name = tidy(name);
        let similar = self.by_lowercase.get(&name.to_lowercase())?;
        let exact = similar.iter().find(|&&position| self.names[position] == name);
        exact.or(similar.first().filter(|_| similar.len() == 1)).copied()
    }

    pub fn find(&self, name: &Placed<String>) -> Result<usize, Diagnostic> {
        self.position(&name.value).ok_or_else(|| {
            let remedy = match &self.names[..] {
                [only] => format!(
                    "the only column is {}; if that is several, set `delimiter`",
                    quoted(only)
                ),
                _ if self.looks_like_data() => NO_HEADER_REMEDY.into(),
                names => suggest(
                    &name.value,
                    names.iter().map(String::as_str).filter(|name| !name.is_empty()),
                ),
            };
            Diagnostic::error(format!("no column named {}", quoted(&name.value)))
                .at(name.place.clone())
                .help(remedy)
        })
    }

    /// Whether the first line seems to be a row, since half of its cells are numbers.
    pub fn looks_like_data(&self) -> bool {
        let numbers = self.names.iter().filter(|name| number::any(name).is_some());
        numbers.count() * 2 >= self.names.len()
    }

    /// The positions of the first name that two columns have.
    pub fn repeated(&self) -> Option<(usize, usize)> {
        let named = self.names.iter().enumerate().filter(|(_, name)| !name.is_empty());
        named
            .filter_map(|(at, name)| Some((self.position(name)?, at)))
            .find(|(first, at)| first != at)
    }
}

/// The position among `names` of the column that a user typed.
pub(crate) fn find_column(typed: &Placed<String>, names: &[&str]) -> Result<usize, Diagnostic> {
    ColumnNames::new(names).find(typed)
}
