//! Lines, indents and long lists, for any language.

/// The column that long lists wrap at.
const WIDTH: usize = 100;

/// Appends a formatted line to a `String`.
macro_rules! put {
    ($out:expr, $($format:tt)*) => {{
        $out.push_str(&format!($($format)*));
        $out.push('\n');
    }};
}
pub(crate) use put;

pub(crate) fn indent(depth: usize) -> String {
    "    ".repeat(depth)
}

/// What stands between a list's brackets: `a, b` if that is short, and otherwise lines that are
/// one level deeper than `depth`.
pub(crate) fn wrapped<T: ToString>(items: impl IntoIterator<Item = T>, depth: usize) -> String {
    let items: Vec<_> = items.into_iter().map(|item| item.to_string()).collect();
    if items.iter().map(|item| item.len() + 2).sum::<usize>() <= WIDTH / 2 {
        return items.join(", ");
    }
    let margin = indent(depth + 1);
    let mut text = String::new();
    let mut column = WIDTH;
    for item in items {
        if column + item.len() + 2 > WIDTH {
            text.push('\n');
            text.push_str(&margin);
            column = margin.len();
        } else {
            text.push(' ');
        }
        text.push_str(&item);
        text.push(',');
        column += item.len() + 2;
    }
    format!("{text}\n{}", indent(depth))
}

/// `text` with each line that is not blank one level deeper.
pub(crate) fn indented(text: &str) -> String {
    let deeper =
        |line: &str| if line.is_empty() { "\n".to_owned() } else { format!("    {line}\n") };
    text.lines().map(deeper).collect()
}
