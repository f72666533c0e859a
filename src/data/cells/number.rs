//! Numbers as files spell them.

use std::borrow::Cow;

/// A finite number whose decimal mark, if it has one, is `mark`.
pub(in crate::data) fn parse(text: &str, mark: u8) -> Option<f64> {
    let value: f64 = match (text.as_bytes().first()?, mark) {
        (b'A'.., _) => return None,
        (_, b'.') => text.parse().ok()?,
        _ if text.contains('.') => return None,
        (_, b',') => text.replace(',', ".").parse().ok()?,
        _ => text.parse().ok()?,
    };
    value.is_finite().then_some(value)
}

/// For [`parse`]: only a number without decimals will do.
pub(in crate::data) const NO_MARK: u8 = 0xff;

/// A number with either decimal mark.
pub(in crate::data) fn any(text: &str) -> Option<f64> {
    let text = to_ascii(text);
    parse(&text, b'.').or_else(|| parse(&text, b','))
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
pub(in crate::data) fn grouped(text: &str, mark: u8) -> Option<f64> {
    let is_separator = |c| {
        c != char::from(mark) && matches!(c, '.' | ',' | '\'' | '’' | ' ' | '\u{a0}' | '\u{202f}')
    };
    let (whole, decimals) = text.split_once(char::from(mark)).unwrap_or((text, ""));
    let mut groups = whole.strip_prefix(['-', '+']).unwrap_or(whole).split(is_separator);
    let are_digits = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit());
    let first = groups.next()?;
    let leads = (1..=3).contains(&first.len()) && are_digits(first) && !first.starts_with('0');
    if leads && are_digits(decimals) && groups.all(|group| group.len() == 3 && are_digits(group)) {
        return parse(&text.replace(is_separator, ""), mark);
    }
    None
}

/// Whether a number's one mark could also separate thousands, as in `1,234`.
pub(in crate::data) fn is_ambiguous(number: &str) -> bool {
    match number.trim_start_matches(['-', '+']).as_bytes() {
        [whole @ .., b'.' | b',', b'0'..=b'9', b'0'..=b'9', b'0'..=b'9'] => {
            matches!(whole, [b'1'..=b'9', rest @ ..] if rest.len() <= 2)
        }
        _ => false,
    }
}

/// Whether a person would take this for a number, in whichever locale.
pub(in crate::data) fn resembles(text: &str) -> bool {
    any(text)
        .or_else(|| grouped(text, b'.'))
        .or_else(|| grouped(text, b','))
        .or_else(|| infinity(text))
        .is_some()
}

/// The unit or currency beside a number, as in `3 kg`, `45%` or `$12.50`.
pub(in crate::data) fn unit(text: &str) -> Option<&str> {
    const ORDINALS: [&str; 4] = ["st", "nd", "rd", "th"];
    let (start, end) =
        (text.find(char::is_numeric)?, text.rfind(|c: char| c.is_ascii_digit())? + 1);
    let is_currency = |text: &str| text.ends_with(['$', '€', '£', '¥', '₹', '₩', '₽']);
    let unit = match (text[..start].trim_matches(['-', '+', ' ', '\u{a0}']), text[end..].trim()) {
        ("", "") => return None,
        ("", suffix) if !ORDINALS.contains(&suffix) && !suffix.starts_with(['-', '_']) => suffix,
        (prefix, "") if is_currency(prefix) => prefix,
        _ => return None,
    };
    (unit.chars().count() <= 12 && resembles(text.get(start..end)?)).then_some(unit)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn thousands_come_in_threes() {
        let read = ["1,234.5", "-12 345", "1'234'567", "1,23", "0,123", "1.2,345"]
            .map(|text| grouped(text, b'.'));
        assert_eq!(read, [Some(1234.5), Some(-12345.0), Some(1_234_567.0), None, None, None]);
        assert_eq!(
            ["1,234", "0,123", "1234,567", "1,23"].map(is_ambiguous),
            [true, false, false, false]
        );
    }

    #[test]
    fn ranges_and_ordinals_have_no_unit() {
        let units = ["3 kg", "-$1,200", "45%", "10-14", "1st", "2-4-d", "SI2", ">=7"].map(unit);
        assert_eq!(units, [Some("kg"), Some("$"), Some("%"), None, None, None, None, None]);
    }
}
