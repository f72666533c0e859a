//! What is said of a cell that cannot be a value of its column.

use super::{Converter, totals};
use crate::data::Integer;
use crate::data::cells::number;
use crate::data::cells::text::{quoted, toml_key, toml_string};
use crate::data::reading::DECIMAL_REMEDY;
use crate::support::error::{Diagnostic, suggest};

const TOTALS_REMEDY: &str = "if this is a row of totals, delete it";

#[derive(Clone, Copy)]
pub(super) enum BadCell<'a> {
    NotNumber,
    Infinite,
    NotInteger(Integer),
    Inexact,
    NotBool,
    NotLevel(&'a [String]),
    MostlyUnseen(&'a [String]),
    NotTime,
    NotInFormat,
    TwoDigitYear,
    Negative,
    NotCount,
    Beyond(f64),
}

impl Converter<'_> {
    #[cold]
    pub(super) fn refuse(
        &self,
        name: &str,
        row: usize,
        cell: &str,
        problem: BadCell,
    ) -> Diagnostic {
        let words = |problem: &str, remedy: &str| (problem.to_owned(), remedy.to_owned());
        let (problem, remedy) = match problem {
            BadCell::NotNumber => words("is not a number", &self.remedy_for_text(name, row, cell)),
            BadCell::Infinite if number::infinity(cell).is_none() => {
                words("is too large for `f32`", "set `float = \"f64\"`")
            }
            BadCell::Infinite => {
                words("is infinite", &format!("correct it, or {}", mark_as_missing(cell)))
            }
            BadCell::NotInteger(integer) => {
                let (least, greatest) = integer.bounds();
                let remedy = format!("that type holds whole numbers from {least} to {greatest}");
                (format!("does not fit `{}`", integer.spelling()), remedy)
            }
            BadCell::Inexact => words(
                "is an integer that `float` cannot hold exactly",
                "declare the column as \"number\", which is rounded; `f64` is exact up to 2^53",
            ),
            BadCell::NotBool => {
                words("is not true or false", "a bool is spelt true or false, yes or no, or 1 or 0")
            }
            BadCell::NotLevel(levels) => words(
                "is not one of the labels in `[data.columns]`",
                &suggest(cell, levels.iter().map(String::as_str)),
            ),
            BadCell::MostlyUnseen(levels) => words(
                "is a label that training did not see, as are most in that column",
                &format!(
                    "spell them as the training rows do ({})\nif they really are new, list them under \
                     `labels` in `[data.columns]`, or leave their cells empty",
                    suggest(cell, levels.iter().map(String::as_str))
                ),
            ),
            BadCell::NotTime if totals::is_word(cell) => words("is not a time", TOTALS_REMEDY),
            BadCell::NotTime => words(
                "is not a time",
                "`time` takes numbers, or dates such as 2024-01-31 09:30; for other dates, set `time_format`",
            ),
            BadCell::NotInFormat => words(
                "is not a date in the `time_format`",
                "the format is that of `strptime`, such as \"%d/%m/%y %H:%M\"",
            ),
            BadCell::TwoDigitYear => words(
                "has a year of two digits, which could be any of its parts",
                "give the format under `[data]`, such as `time_format = \"%y-%m-%d\"` or `\"%d/%m/%y\"`",
            ),
            BadCell::Beyond(limit) => words(
                &format!("is past the limit of {limit:e}"),
                "correct it, or give the column in another unit",
            ),
            BadCell::Negative => words("is a negative weight", "a weight is 0 or more"),
            BadCell::NotCount => words(
                "is not a count of rows",
                "`frequency` takes whole numbers from 0; for any others, use `weight`",
            ),
        };
        let message =
            |row: &str| format!("{} in column {} on {row} {problem}", quoted(cell), quoted(name));
        self.origin.error_in(row, message).help(remedy)
    }

    pub(super) fn refuse_missing(&self, name: &str, row: usize, what: &str) -> Diagnostic {
        let name = quoted(name);
        self.origin
            .error_in(row, |row| {
                format!("column {name} has a missing value on {row}, where {what} is needed")
            })
            .help(format!(
                "fill it in, or drop such rows with `filter = \"not is_missing({name})\"`"
            ))
    }

    fn remedy_for_text(&self, name: &str, row: usize, cell: &str) -> String {
        let declare = |kind| format!("add `{} = \"{kind}\"` to `[data.columns]`", toml_key(name));
        let first = match number::split_currency(cell) {
            Some((_, amount)) if self.is_training => {
                let is_grouped = amount.contains(',') || number::any(&amount).is_none();
                let decimal =
                    if is_grouped { format!("\nand {DECIMAL_REMEDY}") } else { String::new() };
                format!(
                    "to read amounts that are all in one currency, {}{decimal}",
                    declare("number")
                )
            }
            _ if number::resembles(cell) => DECIMAL_REMEDY.into(),
            _ if number::unit(cell).is_some() => "write the number without its unit".into(),
            _ if totals::is_word(cell) => TOTALS_REMEDY.into(),
            _ if row == 0 && !cell.contains(|c: char| c.is_ascii_digit()) => {
                "if this is a row of units, delete it; else correct the cell".into()
            }
            _ if !self.is_training || cell.len() > 20 => "correct the cell, or empty it".into(),
            _ => format!("correct the cell, or {}", mark_as_missing(cell)),
        };
        match self.is_training {
            true => format!("{first}\nif the column holds labels, {}", declare("category")),
            false => first,
        }
    }
}

fn mark_as_missing(cell: &str) -> String {
    format!("make it a missing value with `missing = [\"\", {}]`", toml_string(cell))
}
