//! Fitting text into a picture without the font at hand.

use unicode_width::UnicodeWidthChar;

/// The most room that text takes in a monospaced font, in the widths of a digit. Scripts that such
/// fonts lack are drawn from other fonts, which are wider.
pub(super) fn width(text: &str) -> f64 {
    text.chars().map(char_width).sum()
}

fn char_width(c: char) -> f64 {
    match (c, c.width().unwrap_or(0)) {
        (_, 0) => 0.0,
        (..='\u{6ff}' | '\u{1e00}'..='\u{206f}', _) => 1.0,
        ('\u{2e80}'..='\u{d7ff}' | '\u{ff00}'..='\u{ffef}', 2) => 1.7,
        (_, 1) => 1.7,
        _ => 2.1,
    }
}

/// Lines no wider than `room`, broken at spaces where there are any. Past `most` lines, the middle
/// gives way to an ellipsis, since a condition has its column at one end and its value at the other.
pub(super) fn wrap(text: &str, room: f64, most: usize) -> Vec<String> {
    let mut lines = vec![String::new()];
    let mut used = 0.0;
    for word in text.split_inclusive(' ') {
        // A word that fits on no line starts where it stands.
        let mut needed = Some(width(word.trim_end())).filter(|&whole| whole <= room);
        for c in word.chars() {
            if c != ' ' && used + needed.take().unwrap_or(char_width(c)) > room {
                lines.push(String::new());
                used = 0.0;
            }
            lines.last_mut().expect("there is always a line").push(c);
            used += char_width(c);
        }
    }
    if lines.len() > most {
        lines.splice(most - 2..lines.len() - 1, ["…".to_owned()]);
    }
    lines.iter().map(|line| line.trim_end().to_owned()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_fit_and_keep_both_ends() {
        assert_eq!(wrap("one two three", 7.0, 3), ["one two", "three"]);
        assert_eq!(wrap("abcdefghij <= 5", 6.0, 3), ["abcdef", "ghij", "<= 5"]);
        assert_eq!(wrap("a b c d e f", 1.0, 3), ["a", "…", "f"]);
        assert_eq!(wrap("企鵝企鵝", 4.0, 3), ["企鵝", "企鵝"]);
    }
}
