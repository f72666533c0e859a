//! The `time` column becomes numbers that order the rows.

use rayon::prelude::*;

use super::Converter;
use super::bad_cell::BadCell;
use super::convert::CellValue;
use crate::data::cells::date::{self, DayOrder};
use crate::data::cells::text::quoted;
use crate::data::source::RawColumn;
use crate::support::error::Diagnostic;

impl Converter<'_> {
    /// Numbers or dates, and whether they are dates. `format` is the spec's `time_format`.
    pub fn times(
        &self,
        raw: RawColumn,
        format: Option<&str>,
    ) -> Result<(Vec<f64>, bool), Diagnostic> {
        let (name, are_dates) = (raw.name, format.is_some() || !raw.is_mostly_numbers());
        let times = match format {
            _ if !are_dates => self.in_f64().numbers(raw),
            Some(format) => {
                let dates = read(&raw, |text| {
                    date::seconds_in_format(text, format).ok_or(BadCell::NotInFormat)
                });
                self.resolve(raw, &dates, |_| Err(BadCell::NotInFormat))
            }
            None => {
                let dates = self.dates_in_likelier_order(&raw)?;
                self.resolve(raw, &dates, |_| Err(BadCell::NotTime))
            }
        };
        Ok((self.all_present(name, times?, "a time")?, are_dates))
    }

    /// The value of each spelling, in whichever order of day and month fits more of them.
    fn dates_in_likelier_order(
        &self,
        raw: &RawColumn,
    ) -> Result<Vec<CellValue<'static>>, Diagnostic> {
        let in_order = |order| {
            read(raw, |text| {
                date::seconds(text, order).ok_or_else(|| match date::has_two_digit_year(text) {
                    true => BadCell::TwoDigitYear,
                    false => BadCell::NotTime,
                })
            })
        };
        let day_first = in_order(DayOrder::DayFirst);
        let starts_with_year =
            |text: &String| text.bytes().take(4).all(|byte| byte.is_ascii_digit());
        if raw.spellings.iter().all(starts_with_year) {
            return Ok(day_first);
        }
        let month_first = in_order(DayOrder::MonthFirst);
        let [by_day, by_month] =
            [&day_first, &month_first].map(|dates| dates.iter().flatten().count());
        if by_day != by_month || chronology(&day_first) == chronology(&month_first) {
            return Ok(if by_day >= by_month { day_first } else { month_first });
        }
        let bits = |date: &CellValue| date.ok().map(f64::to_bits);
        let differs = day_first.iter().zip(&month_first).position(|(a, b)| bits(a) != bits(b));
        let message = format!(
            "the dates in column {}, such as {}, could have the day or the month first",
            quoted(raw.name),
            quoted(&raw.spellings[differs.unwrap_or(0)])
        );
        Err(self
            .origin
            .error(message)
            .help("say which, as in `time_format = \"%d/%m/%Y\"` under `[data]`"))
    }
}

fn read(
    raw: &RawColumn,
    seconds: impl Fn(&str) -> CellValue<'static> + Sync,
) -> Vec<CellValue<'static>> {
    let time = |text: &String| {
        if raw.markers.is_missing_number(text) { Ok(f64::NAN) } else { seconds(text) }
    };
    raw.spellings.par_iter().map(time).collect()
}

/// The positions of `times`, earliest first.
fn chronology(times: &[CellValue]) -> Vec<usize> {
    let mut order: Vec<_> = (0..times.len()).collect();
    order.sort_by(|&a, &b| times[a].unwrap_or(f64::NAN).total_cmp(&times[b].unwrap_or(f64::NAN)));
    order
}
