//! What is said of a cell that cannot be a value of its column.

use crate::data::Integer;
use crate::data::cells::number;
use crate::data::cells::text::{quoted, toml_key, toml_string};
use crate::data::infer::convert::Field;
use crate::support::error::{Diagnostic, suggest};

#[derive(Clone, Copy)]
pub(in crate::data) enum Fault<'a> {
    NotNumber,
    Infinite,
    Missing(&'static str),
    NotInteger(Integer),
    Inexact,
    NotBool,
    NotLevel(&'a [String]),
    NotTime,
    Negative,
    NotCount,
    Beyond(f64),
}

impl Field<'_> {
    #[cold]
    pub fn refuse(&self, row: usize, cell: &str, fault: Fault) -> Diagnostic {
        let name = quoted(self.name);
        let (problem, remedy) = match fault {
            Fault::Missing(what) => {
                let remedy = format!(
                    "fill it in, or drop such rows with `filter = \"not is_missing({name})\"`"
                );
                return self
                    .origin
                    .error_in(row, |row| {
                        format!("column {name} has a gap on {row}, where {what} is needed")
                    })
                    .help(remedy);
            }
            Fault::NotNumber => ("is not a number".into(), self.remedy_for_text(row, cell)),
            Fault::Infinite if number::infinity(cell).is_none() => {
                ("is too large for `f32`".into(), "set `float = \"f64\"`".into())
            }
            Fault::Infinite => (
                "is infinite".into(),
                format!(
                    "correct it, or make it a gap with `missing = [\"\", {}]`",
                    toml_string(cell)
                ),
            ),
            Fault::NotInteger(integer) => {
                let (least, greatest) = integer.bounds();
                (
                    format!("does not fit `{}`", integer.spelling()),
                    format!("that type holds whole numbers from {least} to {greatest}"),
                )
            }
            Fault::Inexact => (
                "is an integer that `float` cannot hold exactly".into(),
                "declare the column as \"number\", which is rounded; `f64` is exact up to 2^53"
                    .into(),
            ),
            Fault::NotBool => (
                "is not true or false".into(),
                "a bool is spelt true or false, yes or no, or 1 or 0".into(),
            ),
            Fault::NotLevel(levels) => (
                "is not one of the labels in `[data.columns]`".into(),
                suggest(cell, levels.iter().map(String::as_str)),
            ),
            Fault::NotTime => (
                "is not a time".into(),
                "`time` takes a column of numbers, or one of dates such as 2024-01-31 09:30".into(),
            ),
            Fault::Beyond(limit) => (
                format!("is past the limit of {limit:e}"),
                "correct it, or give the column in another unit".into(),
            ),
            Fault::NotCount => (
                "is not a count of rows".into(),
                "`frequency` takes whole numbers from 0; for any others, use `weight`".into(),
            ),
            Fault::Negative => ("is a negative weight".into(), "a weight is 0 or more".into()),
        };
        self.origin
            .error_in(row, |row| format!("{} in column {name} on {row} {problem}", quoted(cell)))
            .help(remedy)
    }

    fn remedy_for_text(&self, row: usize, cell: &str) -> String {
        let first = match number::unit(cell) {
            _ if number::resembles(cell) => crate::data::reading::DECIMAL_REMEDY.into(),
            Some(_) => "write the number without its unit".into(),
            None if crate::data::infer::totals::is_word(cell) => {
                "if this is a row of totals, delete it".into()
            }
            None if row == 0 && !cell.contains(|c: char| c.is_ascii_digit()) => {
                "if this is a row of units, delete it; else correct the cell".into()
            }
            None if !self.is_training || cell.len() > 20 => "correct the cell, or empty it".into(),
            None => format!(
                "correct the cell, or make it a gap with `missing = [\"\", {}]`",
                toml_string(cell)
            ),
        };
        match self.is_training {
            true => format!(
                "{first}\nif the column holds labels, add `{} = \"category\"` to `[data.columns]`",
                toml_key(self.name)
            ),
            false => first,
        }
    }
}
