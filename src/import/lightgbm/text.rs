//! Divides LightGBM's text into its sections of `key=value` lines.

use std::collections::BTreeMap;
use std::str::FromStr;

use crate::import::refusal::{Outcome, Refusal};

pub(super) struct Document<'a> {
    pub header: Section<'a>,
    pub trees: Vec<Section<'a>>,
    /// The training parameters, and whatever Python added after them.
    footer: Vec<&'a str>,
}

#[derive(Default)]
pub(super) struct Section<'a>(BTreeMap<&'a str, &'a str>);

impl<'a> Document<'a> {
    pub fn parse(text: &'a str) -> Outcome<Self> {
        let (mut header, mut trees) = (Section::default(), Vec::new());
        let mut lines = text.lines();
        loop {
            let line = lines.next().ok_or_else(cut_short)?;
            // A key such as `average_output` stands alone.
            match line.split_once('=').unwrap_or((line, "")) {
                ("end of trees", _) => break,
                ("Tree", _) => trees.push(Section::default()),
                (key, value) => _ = trees.last_mut().unwrap_or(&mut header).0.insert(key, value),
            }
        }
        let footer: Vec<_> = lines.collect();
        // The labels come last, so a file that was cut in its footer would lose them unnoticed.
        if footer.contains(&"parameters:") && !footer.contains(&"end of parameters") {
            return Err(cut_short());
        }
        Ok(Self { header, trees, footer })
    }

    /// The rest of the footer's line that starts with `prefix`.
    pub fn footer_line(&self, prefix: &str) -> Option<&'a str> {
        self.footer.iter().rev().find_map(|line| line.strip_prefix(prefix))
    }
}

impl<'a> Section<'a> {
    pub fn text(&self, key: &str) -> Option<&'a str> {
        self.0.get(key).copied()
    }

    /// The words of a line. There are none if the line is absent.
    pub fn words(&self, key: &str) -> impl Iterator<Item = &'a str> + use<'a> {
        self.text(key).unwrap_or_default().split(' ').filter(|word| !word.is_empty())
    }

    pub fn list<T: FromStr>(&self, key: &str) -> Outcome<Vec<T>> {
        let unreadable = |word| Refusal::damaged(format!("`{key}` cannot hold `{word}`"));
        self.words(key).map(|word| word.parse().map_err(|_| unreadable(word))).collect()
    }

    pub fn count(&self, key: &str) -> Outcome<usize> {
        let count = self.list(key)?.first().copied();
        count.ok_or_else(|| Refusal::damaged(format!("`{key}` is absent")))
    }
}

fn cut_short() -> Refusal {
    Refusal::damaged("it is cut short")
}
