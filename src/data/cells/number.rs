//! Numbers as files spell them.

use std::borrow::Cow;

/// How a file writes its numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::data) struct Notation {
    /// The decimal mark, `.` or `,`.
    pub mark: char,
    /// Whether thousands may be separated, which only the `decimal` key allows.
    pub has_groups: bool,
}

impl Notation {
    pub const PLAIN: Self = Self { mark: '.', has_groups: false };

    #[inline(always)]
    pub fn parse(self, text: &str) -> Option<f64> {
        parse(text, self.mark).or_else(|| self.has_groups.then(|| grouped(text, self.mark))?)
    }
}

/// A finite number whose decimal mark, if it has one, is `mark`.
#[inline(always)]
fn parse(text: &str, mark: char) -> Option<f64> {
    let value: f64 = match mark {
        '.' => text.parse().ok()?,
        _ if text.contains('.') => return None,
        _ => text.replace(mark, ".").parse().ok()?,
    };
    value.is_finite().then_some(value)
}

/// A whole number that a float holds exactly, and that prints as this very text.
#[inline]
pub(in crate::data) fn plain_integer(text: &str) -> Option<f64> {
    match text.as_bytes() {
        [b'0'] | [b'1'..=b'9', ..] | [b'-', b'1'..=b'9', ..] if text.len() <= 15 => {
            text.parse::<i64>().ok().map(|value| value as f64)
        }
        _ => None,
    }
}

/// A number with either decimal mark.
pub(in crate::data) fn any(text: &str) -> Option<f64> {
    let text = to_ascii(text);
    parse(&text, '.').or_else(|| parse(&text, ','))
}

/// With full-width digits and the typeset minus as ASCII.
pub(in crate::data) fn to_ascii(text: &str) -> Cow<'_, str> {
    let narrow = |c| match c {
        '−' => '-',
        '＋'..='９' => {
            char::from_u32(u32::from(c) + u32::from('0') - u32::from('０')).unwrap_or(c)
        }
        _ => c,
    };
    if text.is_ascii() { text.into() } else { text.chars().map(narrow).collect() }
}

/// `inf`, or a number too large for an `f64`.
pub(in crate::data) fn infinity(text: &str) -> Option<f64> {
    text.parse().ok().filter(|value: &f64| value.is_infinite())
}

/// A number with separators between its thousands, such as `1,234.5` or `1 234,5`.
fn grouped(text: &str, mark: char) -> Option<f64> {
    let is_separator =
        |c| c != mark && matches!(c, '.' | ',' | '\'' | '’' | ' ' | '\u{a0}' | '\u{202f}');
    let (whole, decimals) = text.split_once(mark).unwrap_or((text, ""));
    let mut groups = whole.strip_prefix(['-', '+']).unwrap_or(whole).split(is_separator);
    let are_digits = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit());
    let first = groups.next()?;
    let leads = (1..=3).contains(&first.len()) && are_digits(first) && !first.starts_with('0');
    if leads && are_digits(decimals) && groups.all(|group| group.len() == 3 && are_digits(group)) {
        return parse(&text.replace(is_separator, ""), mark);
    }
    None
}

/// The decimal mark that a number suggests.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::data) struct MarkHint {
    pub mark: char,
    /// False for a number such as `1,234`, whose mark could also separate thousands.
    pub is_certain: bool,
}

pub(in crate::data) fn mark_hint(text: &str) -> Option<MarkHint> {
    let text = to_ascii(text);
    let last = text.chars().rfind(|c| matches!(c, '.' | ','))?;
    let fits = |mark| Notation { mark, has_groups: true }.parse(&text).is_some();
    match (fits('.'), fits(',')) {
        (true, true) => Some(MarkHint { mark: last, is_certain: false }),
        (true, false) => Some(MarkHint { mark: '.', is_certain: true }),
        (false, true) => Some(MarkHint { mark: ',', is_certain: true }),
        (false, false) => None,
    }
}

/// Whether a person would take this for a number, in whichever locale.
pub(in crate::data) fn resembles(text: &str) -> bool {
    let is_grouped = || grouped(text, '.').or_else(|| grouped(text, ',')).is_some();
    text.contains(char::is_numeric) && (any(text).is_some() || is_grouped())
        || infinity(text).is_some()
}

/// Splits an amount such as `-$1,200`, `12,50 €` or `USD 5.31` into its currency and its number.
pub(in crate::data) fn split_currency(text: &str) -> Option<(&str, String)> {
    let (sign, text) = text.split_at(usize::from(text.starts_with(['-', '+'])));
    let start = text.find(|c: char| c.is_ascii_digit() || matches!(c, '-' | '.'))?;
    let end = text.rfind(|c: char| c.is_ascii_digit())? + 1;
    let (("", currency) | (currency, "")) = (text[..start].trim(), text[end..].trim()) else {
        return None;
    };
    let is_code = currency.len() == 3 && currency.bytes().all(|byte| byte.is_ascii_uppercase());
    let is_symbol = currency.len() <= 6 && currency.ends_with(['$', '€', '£', '¥', '₹', '₩', '₽']);
    let number = format!("{sign}{}", text.get(start..end)?);
    ((is_code || is_symbol) && resembles(&number)).then_some((currency, number))
}

/// The unit or currency beside a number, as in `3 kg`, `45%` or `$12.50`.
pub(in crate::data) fn unit(text: &str) -> Option<&str> {
    const ORDINALS: [&str; 4] = ["st", "nd", "rd", "th"];
    // Three capitals before a whole number are more often a code, such as `SKU-120`.
    if let Some((currency, number)) = split_currency(text)
        && (currency.ends_with(|c: char| !c.is_alphabetic()) || number.contains(['.', ',']))
    {
        return Some(currency);
    }
    let (number, suffix) = text.split_at(text.rfind(|c: char| c.is_ascii_digit())? + 1);
    let suffix = suffix.trim();
    let is_unit = (1..=12).contains(&suffix.chars().count())
        && !ORDINALS.contains(&suffix)
        && !suffix.starts_with(['-', '_']);
    (is_unit && resembles(number)).then_some(suffix)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn thousands_come_in_threes() {
        let read = ["1,234.5", "-12 345", "1'234'567", "1,23", "0,123", "1.2,345"]
            .map(|text| grouped(text, '.'));
        assert_eq!(read, [Some(1234.5), Some(-12345.0), Some(1_234_567.0), None, None, None]);
        let hints = ["1,234", "0,123", "1234,567", "1,23", "1.234.567"].map(mark_hint);
        let expected = [false, true, true, true, true];
        assert_eq!(hints, expected.map(|is_certain| Some(MarkHint { mark: ',', is_certain })));
    }

    #[test]
    fn ranges_ordinals_and_codes_have_no_unit() {
        let units = ["3 kg", "-$1,200", "45%", "USD 5.31"].map(unit);
        assert_eq!(units, ["kg", "$", "%", "USD"].map(Some));
        assert_eq!(["10-14", "1st", "2-4-d", "SI2", ">=7", "SKU-120"].map(unit), [None; 6]);
    }

    #[test]
    fn a_plain_integer_prints_as_it_was_spelt() {
        let read = ["0", "-12", "007", "+1", "-0", "1.0", "1234567890123456"].map(plain_integer);
        assert_eq!(read, [Some(0.0), Some(-12.0), None, None, None, None, None]);
    }
}
