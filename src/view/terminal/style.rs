//! The few styles of terminal output.

use std::fmt::Display;

use anstyle::{AnsiColor, Style};

pub(crate) const HEADING: Style = Style::new().bold();
pub(crate) const DIM: Style = Style::new().dimmed();
pub(crate) const GOOD: Style = AnsiColor::Green.on_default();
pub(crate) const BAD: Style = AnsiColor::Red.on_default();

pub(crate) fn paint(style: Style, text: impl Display) -> String {
    format!("{style}{text}{style:#}")
}

/// A body under its heading, or nothing without a body.
pub(in crate::view) fn section(heading: &str, body: String) -> String {
    if body.is_empty() { body } else { format!("{}\n{body}", paint(HEADING, heading)) }
}

/// The sections that are not empty, with blank lines between them.
pub(in crate::view) fn join(mut sections: Vec<String>) -> String {
    sections.retain(|section| !section.is_empty());
    sections.join("\n")
}

/// The style of an answer: a colour for each of the first classes, and bold for a number.
pub(in crate::view) fn of_class(class: Option<usize>) -> Style {
    const COLOURS: [AnsiColor; 5] =
        [AnsiColor::Blue, AnsiColor::Yellow, AnsiColor::Green, AnsiColor::Magenta, AnsiColor::Cyan];
    HEADING.fg_color(class.map(|class| COLOURS[class % COLOURS.len()].into()))
}
