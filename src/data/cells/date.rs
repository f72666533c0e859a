//! Full dates, perhaps with a time of day and a zone.

const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];

/// Which of `01/02/2024` is the day.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::data) enum Order {
    DayFirst,
    MonthFirst,
}

pub(in crate::data) fn is_date(text: &str) -> bool {
    seconds(text, Order::DayFirst).or_else(|| seconds(text, Order::MonthFirst)).is_some()
}

/// The seconds from the start of the year 0. A time without a zone is taken as UTC.
pub(in crate::data) fn seconds(text: &str, order: Order) -> Option<f64> {
    let (date, clock) = match text.find(':') {
        None => (text, 0.0),
        Some(colon) => {
            let date = text[..colon].trim_end_matches(|c: char| c.is_ascii_digit());
            (date.trim_end_matches([' ', ',', 'T']), time_of_day(&text[date.len()..])?)
        }
    };
    let (year, month, day) = calendar_day(date, order)?;
    let is_leap = year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
    let lengths = [31, 28 + u32::from(is_leap), 31, 30, 31, 30, 31, 31, 30, 31, 30, 31];
    let earlier_months = month.checked_sub(1)? as usize;
    if !(1..=*lengths.get(earlier_months)?).contains(&day) {
        return None;
    }
    let leap_days = year.div_ceil(4) - year.div_ceil(100) + year.div_ceil(400);
    let days = year * 365 + leap_days + lengths[..earlier_months].iter().sum::<u32>() + day - 1;
    Some(f64::from(days) * 86_400.0 + clock)
}

fn calendar_day(date: &str, order: Order) -> Option<(u32, u32, u32)> {
    let mut parts = date.split(['-', '/', '.', ',', ' ']).filter(|part| !part.is_empty());
    let (a, b, c) = (parts.next()?, parts.next()?, parts.next()?);
    if parts.next().is_some() {
        return None;
    }
    // `1.2.10` is a version, but `1/2/10` and `01.02.10` are dates.
    let may_abridge = date.contains('/') || date.len() >= 8;
    let year = |text: &str| match (text.len(), digits(text)?) {
        (4, year) => Some(year),
        (2, year) if may_abridge => Some(year + if year < 69 { 2000 } else { 1900 }),
        _ => None,
    };
    match (month_named(a), month_named(b)) {
        (None, named) if a.len() == 4 => Some((year(a)?, named.or(digits(b))?, digits(c)?)),
        (None, Some(month)) => Some((year(c)?, month, digits(a)?)),
        (Some(month), _) => Some((year(c)?, month, digits(b)?)),
        _ if order == Order::DayFirst || date.contains('.') => {
            Some((year(c)?, digits(b)?, digits(a)?))
        }
        _ => Some((year(c)?, digits(a)?, digits(b)?)),
    }
}

fn month_named(text: &str) -> Option<u32> {
    let starts =
        |name: &str| name.get(..text.len()).is_some_and(|start| start.eq_ignore_ascii_case(text));
    MONTHS.iter().zip(1..).find(|(name, _)| text.len() >= 3 && starts(name)).map(|(_, month)| month)
}

fn digits(text: &str) -> Option<u32> {
    text.bytes().all(|byte| byte.is_ascii_digit()).then(|| text.parse().ok())?
}

fn time_of_day(text: &str) -> Option<f64> {
    let end =
        text.find(|c: char| !c.is_ascii_digit() && c != ':' && c != '.').unwrap_or(text.len());
    let mut parts = text[..end].splitn(3, ':');
    let (hour, minute) = (digits(parts.next()?)?, digits(parts.next()?)?);
    let second: f64 = parts.next().unwrap_or("0").parse().ok()?;
    if hour > 24 || minute > 59 || second >= 61.0 {
        return None;
    }
    let (hour, zone) = match text[end..].trim() {
        "AM" | "am" => (hour % 12, 0.0),
        "PM" | "pm" => (hour % 12 + 12, 0.0),
        "" | "Z" | "UTC" | "GMT" => (hour, 0.0),
        zone => (hour, offset(zone)?),
    };
    Some(f64::from(hour * 3600 + minute * 60) + second - zone)
}

/// `+01`, `+0100` or `+01:00`, in seconds.
fn offset(zone: &str) -> Option<f64> {
    let size = zone.strip_prefix(['+', '-'])?.replace(':', "");
    let minutes = match (size.len(), digits(&size)?) {
        (2, hours) => hours * 60,
        (4, both) => both / 100 * 60 + both % 100,
        _ => return None,
    };
    Some(f64::from(minutes) * if zone.starts_with('-') { -60.0 } else { 60.0 })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_of_a_moment_gives_its_unix_time() {
        let unix = |text| {
            Some(seconds(text, Order::MonthFirst)? - seconds("1970-01-01", Order::DayFirst)?)
        };
        for text in [
            "2024-02-29",
            "2024/2/29",
            "29.02.2024",
            "2/29/24",
            "29-Feb-24",
            "February 29, 2024",
            "2024-02-29 12:00 AM",
        ] {
            assert_eq!(unix(text), Some(1_709_164_800.0), "{text}");
        }
        for text in ["2024-03-01T13:30:00Z", "2024-03-01 14:30+01:00", "3/1/2024 1:30:00 PM"] {
            assert_eq!(unix(text), Some(1_709_299_800.0), "{text}");
        }
    }

    #[test]
    fn ranges_versions_and_months_are_no_dates() {
        for text in ["10-14", "1.2.10", "2-4-d", "may", "2023-02-29", "2024-13-01", "12:30"] {
            assert!(!is_date(text), "{text}");
        }
    }
}
