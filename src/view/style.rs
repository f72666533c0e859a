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

/// The style of an answer: a colour for each of the first classes, and bold for a number.
pub(super) fn of_class(class: Option<usize>) -> Style {
    const COLOURS: [AnsiColor; 5] =
        [AnsiColor::Blue, AnsiColor::Yellow, AnsiColor::Green, AnsiColor::Magenta, AnsiColor::Cyan];
    HEADING.fg_color(class.map(|class| COLOURS[class % COLOURS.len()].into()))
}
