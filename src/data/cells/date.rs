//! Dates, perhaps with a time of day and a zone, as seconds from the start of 1970.

use jiff::Timestamp;
use jiff::civil::{Date, DateTime, Time};
use jiff::fmt::strtime::BrokenDownTime;
use jiff::tz::Offset;

const CLOCK_FORMATS: [&str; 4] = ["%H:%M:%S%.f", "%H:%M", "%I:%M:%S%.f%p", "%I:%M%p"];
const ZONE_FORMATS: [&str; 2] = ["%:::z", "%z"];

/// Which part of `01/02/2024` is the day.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::data) enum DayOrder {
    DayFirst,
    MonthFirst,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum YearDigits {
    Four,
    Two,
}

pub(in crate::data) fn is_date(text: &str) -> bool {
    is_date_with(text, YearDigits::Four) || has_two_digit_year(text)
}

/// Whether this is a date such as `21-01-31`, of which any part could be the year.
pub(in crate::data) fn has_two_digit_year(text: &str) -> bool {
    // `1.2.10` is a version, but `1/2/10` and `01.02.10` are dates.
    (text.contains('/') || text.len() >= 8) && is_date_with(text, YearDigits::Two)
}

fn is_date_with(text: &str, year: YearDigits) -> bool {
    [DayOrder::DayFirst, DayOrder::MonthFirst]
        .iter()
        .any(|&order| read(text, order, year).is_some())
}

/// A date with a year of four digits, or a month such as `2024-01`. Without a zone it is in UTC.
pub(in crate::data) fn seconds(text: &str, order: DayOrder) -> Option<f64> {
    match text.len() {
        7 => read(&format!("{text}-01"), order, YearDigits::Four),
        _ => read(text, order, YearDigits::Four),
    }
}

/// A date in a format of `strptime`. Without a day, it is the first of its month.
pub(in crate::data) fn seconds_in_format(text: &str, format: &str) -> Option<f64> {
    let mut parts = BrokenDownTime::parse(format, text).ok()?;
    if let Ok(instant) = parts.to_timestamp() {
        return Some(instant.as_duration().as_secs_f64());
    }
    if parts.day().is_none() && parts.month().is_some() {
        parts.set_day(Some(1)).ok()?;
    }
    to_seconds(parts.to_datetime().ok()?, Offset::UTC)
}

/// Such as `2024-01-31`, or `2024-01-31 09:30:00` if it is not midnight.
pub(in crate::data) fn spell(seconds: f64) -> String {
    let moment =
        Offset::UTC.to_datetime(Timestamp::from_second(seconds as i64).unwrap_or_default());
    let format = if moment.time() == Time::midnight() { "%F" } else { "%F %T" };
    moment.strftime(format).to_string()
}

fn read(text: &str, order: DayOrder, year: YearDigits) -> Option<f64> {
    let Some(colon) = text.find(':') else {
        return to_seconds(day(text, order, year)?.into(), Offset::UTC);
    };
    let date = text[..colon].trim_end_matches(|c: char| c.is_ascii_digit());
    let day = day(date.trim_end_matches([' ', ',', 'T']), order, year)?;
    let (time, offset) = clock(&text[date.len()..])?;
    to_seconds(day.to_datetime(time), offset)
}

fn to_seconds(moment: DateTime, offset: Offset) -> Option<f64> {
    let epoch = DateTime::constant(1970, 1, 1, 0, 0, 0, 0);
    Some(moment.duration_since(epoch).as_secs_f64() - f64::from(offset.seconds()))
}

/// The shape of the three parts picks the format, whatever separates them.
fn day(date: &str, order: DayOrder, digits: YearDigits) -> Option<Date> {
    let mut parts = date.split(['-', '/', '.', ',', ' ']).filter(|part| !part.is_empty());
    let (a, b, c, None) = (parts.next()?, parts.next()?, parts.next()?, parts.next()) else {
        return None;
    };
    let is_name = |part: &str| part.starts_with(char::is_alphabetic);
    let (year, month, day) = match (is_name(a), is_name(b)) {
        (true, _) => (c, a, b),
        _ if a.len() == 4 => (a, b, c),
        (_, false) if order == DayOrder::MonthFirst && !date.contains('.') => (c, a, b),
        _ => (c, b, a),
    };
    let formats: &[_] = match (digits, year.len()) {
        (YearDigits::Four, 4) => &["%Y %m %d", "%Y %b %d", "%Y %B %d"],
        (YearDigits::Two, 2) => &["%y %m %d", "%y %b %d", "%y %B %d"],
        _ => return None,
    };
    let text =
        [year, if month.eq_ignore_ascii_case("sept") { "sep" } else { month }, day].join(" ");
    formats.iter().find_map(|format| Date::strptime(format, &text).ok())
}

fn clock(text: &str) -> Option<(Time, Offset)> {
    let text = text.replace(' ', "");
    let text = ["Z", "UTC", "GMT"].iter().find_map(|zone| text.strip_suffix(zone)).unwrap_or(&text);
    let (time, zone) = text.split_at(text.find(['+', '-']).unwrap_or(text.len()));
    let offset = match zone {
        "" => Offset::UTC,
        _ => ZONE_FORMATS
            .iter()
            .find_map(|format| BrokenDownTime::parse(format, zone).ok())?
            .offset()?,
    };
    Some((CLOCK_FORMATS.iter().find_map(|format| Time::strptime(format, time).ok())?, offset))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_of_a_moment_gives_its_unix_time() {
        let unix = |text| seconds(text, DayOrder::MonthFirst);
        for text in [
            "2024-02-29",
            "2024/2/29",
            "29.02.2024",
            "2/29/2024",
            "29-Feb-2024",
            "February 29, 2024",
            "2024-02-29 12:00 AM",
        ] {
            assert_eq!(unix(text), Some(1_709_164_800.0), "{text}");
        }
        for text in [
            "2024-03-01T13:30:00.000Z",
            "2024-03-01 14:30+01:00",
            "2024-03-01 14:30:00+01",
            "2024-03-01 8:00 -0530",
            "3/1/2024 1:30:00 PM",
        ] {
            assert_eq!(unix(text), Some(1_709_299_800.0), "{text}");
        }
        assert_eq!(seconds_in_format("24-02-29", "%y-%m-%d"), Some(1_709_164_800.0));
        assert_eq!(seconds_in_format("02/2024", "%m/%Y"), unix("2024-02"));
        assert_eq!(
            [1_709_164_800.0, 1_709_299_800.0].map(spell),
            ["2024-02-29", "2024-03-01 13:30:00"]
        );
    }

    #[test]
    fn ranges_versions_and_months_are_no_dates() {
        for text in ["10-14", "1.2.10", "2-4-d", "may", "2023-02-29", "2024-13-01", "12:30"] {
            assert!(!is_date(text), "{text}");
        }
        assert!(is_date("2/29/24") && seconds("2/29/24", DayOrder::MonthFirst).is_none());
    }
}
