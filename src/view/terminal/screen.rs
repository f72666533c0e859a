//! Keeping lines within the width of the terminal.

use textwrap::{Options, WordSeparator, WordSplitter};

/// How many characters fit on a line of standard output, or none if it is a file or a pipe.
/// `COLUMNS` overrides both, as POSIX has it.
pub(crate) fn width() -> Option<usize> {
    let stated = std::env::var("COLUMNS").ok().and_then(|columns| columns.parse().ok());
    let measured = || console::Term::stdout().size_checked().map(|(_, columns)| columns.into());
    stated.filter(|&columns| columns > 0).or_else(measured)
}

/// Breaks a line at its spaces. Styles take no room.
pub(super) fn break_line(line: &str, width: usize, indent: &str) -> Vec<String> {
    let options = Options::new(width)
        .subsequent_indent(indent)
        .word_separator(WordSeparator::AsciiSpace)
        .word_splitter(WordSplitter::NoHyphenation);
    textwrap::wrap(line, options).into_iter().map(Into::into).collect()
}

/// `text` with each line that is too wide broken, and its rest indented.
pub(crate) fn fit(text: &str, width: usize) -> String {
    text.lines().flat_map(|line| break_line(line, width, "    ")).map(|line| line + "\n").collect()
}
