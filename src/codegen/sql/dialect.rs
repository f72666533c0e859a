//! What the engines spell differently.

use std::fmt;

use crate::model::printable;
use crate::support::error::{Diagnostic, Result};

/// The engine that some SQL is written for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum), value(rename_all = "lower"))]
#[non_exhaustive]
pub enum Dialect {
    /// DuckDB
    DuckDb,
    /// PostgreSQL
    Postgres,
    /// SQLite
    Sqlite,
    /// Spark SQL
    Spark,
}

impl fmt::Display for Dialect {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::DuckDb => "DuckDB",
            Self::Postgres => "PostgreSQL",
            Self::Sqlite => "SQLite",
            Self::Spark => "Spark",
        })
    }
}

impl Dialect {
    pub(super) fn identifier(self, name: &str) -> Result<String> {
        let problem = if name.is_empty() {
            "is empty"
        } else if name.contains('\0') {
            "has a zero byte"
        } else if self == Self::Spark && name.contains("${") {
            "has `${`, which starts a variable"
        } else if self == Self::Spark {
            return Ok(format!("`{}`", name.replace('`', "``")));
        } else {
            return Ok(format!("\"{}\"", name.replace('"', "\"\"")));
        };
        let message = format!("{self} cannot take the name `{}`: it {problem}", printable(name));
        Err(Diagnostic::error(message).help("give the table, column or class another name").into())
    }

    /// A string. Control characters and white space are escaped, so that no editor changes them.
    pub(super) fn string(self, text: &str) -> String {
        match self {
            Self::DuckDb => joined_string(text, "CHR"),
            Self::Sqlite => joined_string(text, "CHAR"),
            Self::Postgres if text.chars().all(|c| is_visible(c) && c != '\\') => quoted(text),
            Self::Postgres => format!("E{}", escaped_string(text)),
            // It would substitute a variable for `${x}`.
            Self::Spark => escaped_string(text).replace('$', "\\u0024"),
        }
    }

    /// A double. Some engines misread the shortest spelling, or one without an exponent, so only a
    /// number that is exact in a few digits is written short.
    pub(super) fn number(self, value: f64) -> String {
        let is_short = value.abs() < 1e6 && (value * 16.0).fract() == 0.0;
        let digits = match value {
            _ if value.is_finite() && is_short => format!("{value}e0"),
            _ if value.is_finite() => format!("{value:.16e}"),
            _ if self == Self::Sqlite => {
                return if value < 0.0 { "-9e999" } else { "9e999" }.into();
            }
            f64::INFINITY => "Infinity".into(),
            f64::NEG_INFINITY => "-Infinity".into(),
            _ => "NaN".into(),
        };
        match self {
            Self::Postgres => format!("'{digits}'::float8"),
            _ if value.is_finite() => digits,
            _ => format!("CAST('{digits}' AS DOUBLE)"),
        }
    }

    pub(super) fn as_double(self, value: impl fmt::Display) -> String {
        format!("CAST({value} AS {})", if self == Self::Postgres { "float8" } else { "DOUBLE" })
    }

    /// A cast to single precision, which SQLite lacks.
    pub(super) fn as_single(self, value: impl fmt::Display) -> Option<String> {
        (self != Self::Sqlite).then(|| format!("CAST({value} AS REAL)"))
    }

    /// NULL in place of NaN, which the engines take for the greatest number. SQLite has no NaN.
    pub(super) fn without_nan(self, double: impl fmt::Display) -> String {
        match self {
            Self::Sqlite => double.to_string(),
            _ => format!("NULLIF({double}, {})", self.number(f64::NAN)),
        }
    }

    /// A table's column as a double.
    pub(super) fn read_number(self, column: &str) -> String {
        let double = self.as_double(column);
        match self {
            // Any column may hold text, and a cast would read `NA` as 0.
            Self::Sqlite => {
                format!("CASE WHEN CAST({column} AS NUMERIC) = {column} THEN {double} END")
            }
            _ => self.without_nan(double),
        }
    }

    /// A table's column as text that sorts by its bytes, without any of `spaces` around it.
    pub(super) fn read_text(self, column: &str, spaces: &str) -> String {
        let spaces = self.string(spaces);
        match self {
            Self::DuckDb => format!("TRIM(CAST({column} AS TEXT), {spaces}) COLLATE \"C\""),
            Self::Postgres => format!("BTRIM(CAST({column} AS TEXT), {spaces}) COLLATE \"C\""),
            Self::Sqlite => format!("TRIM(CAST({column} AS TEXT), {spaces})"),
            Self::Spark => format!("BTRIM(CAST({column} AS STRING), {spaces})"),
        }
    }

    /// Text from [`Self::read_text`], with only its ASCII letters in lower case.
    pub(super) fn ascii_lower_case(self, text: &str) -> String {
        let (upper, lower) = (String::from_iter('A'..='Z'), String::from_iter('a'..='z'));
        match self {
            Self::Postgres | Self::Sqlite => format!("LOWER({text})"),
            Self::DuckDb | Self::Spark => format!("TRANSLATE({text}, '{upper}', '{lower}')"),
        }
    }

    /// The item of a constant list at a position that counts from 0. SQLite has no lists.
    pub(super) fn item(self, items: &[String], position: impl fmt::Display) -> Option<String> {
        let items = items.join(", ");
        match self {
            Self::DuckDb => Some(format!("[{items}][{position} + 1]")),
            Self::Postgres => Some(format!("(ARRAY[{items}])[{position} + 1]")),
            Self::Spark => Some(format!("ARRAY({items})[{position}]")),
            Self::Sqlite => None,
        }
    }

    /// The greatest of some values, none of which is NULL.
    pub(super) fn greatest(self, values: &[String]) -> String {
        /// SQLite's functions take at most 127 arguments.
        const MOST_ARGUMENTS: usize = 100;
        match values {
            [only] => only.clone(),
            _ if values.len() > MOST_ARGUMENTS => {
                let groups = values.chunks(MOST_ARGUMENTS).map(|group| self.greatest(group));
                self.greatest(&groups.collect::<Vec<_>>())
            }
            _ if self == Self::Sqlite => format!("MAX({})", values.join(", ")),
            _ => format!("GREATEST({})", values.join(", ")),
        }
    }

    /// Whether a zero is -0.
    pub(super) fn is_negative_zero(self, zero: impl fmt::Display) -> String {
        match self {
            // Its ATAN2 drops the sign.
            Self::Spark => format!("CAST({zero} AS STRING) = '-0.0'"),
            _ => format!("ATAN2({zero}, -1) < 0"),
        }
    }

    /// The exact remainder, with the sign of `a`, where `|a| >= |b| > 0` and both are finite.
    pub(super) fn remainder(self, a: impl fmt::Display, b: impl fmt::Display) -> String {
        match self {
            Self::DuckDb | Self::Spark => format!("{a} % {b}"),
            Self::Sqlite => format!("MOD({a}, {b})"),
            // Its `%` takes no doubles, so this is long division. The first step is `b` times a
            // power of two, which is applied in two halves since it may be too large for a double.
            Self::Postgres => {
                let doublings = format!("CEIL((LN(ABS({a})) - LN(ABS({b}))) / LN(2))");
                format!(
                    "SIGN({a}) * (WITH RECURSIVE division(rest, step) AS (SELECT ABS({a}), \
                     ABS({b}) * POWER(2, FLOOR({doublings} / 2)) * POWER(2, CEIL({doublings} / 2)) \
                     UNION ALL SELECT CASE WHEN rest >= step THEN rest - step ELSE rest END, \
                     CASE WHEN step > ABS({b}) THEN step / 2 ELSE step END \
                     FROM division WHERE rest >= ABS({b})) SELECT MIN(rest) FROM division)"
                )
            }
        }
    }

    /// The most columns in one `SELECT`.
    pub(super) fn most_columns(self) -> usize {
        match self {
            Self::Postgres => 1_664,
            Self::Sqlite => 2_000,
            Self::DuckDb | Self::Spark => usize::MAX,
        }
    }
}

fn is_visible(c: char) -> bool {
    let is_mark = matches!(c, '\u{200b}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{feff}');
    c == ' ' || !(c.is_whitespace() || c.is_control() || is_mark)
}

fn quoted(text: &str) -> String {
    format!("'{}'", text.replace('\'', "''"))
}

/// For an engine without escapes, whose `function` gives the character of a code point.
fn joined_string(text: &str, function: &str) -> String {
    let characters: Vec<_> = text.chars().collect();
    let pieces =
        characters.chunk_by(|&a, &b| is_visible(a) && is_visible(b)).map(|run| match run {
            &[c] if !is_visible(c) => format!("{function}({})", u32::from(c)),
            _ => quoted(&String::from_iter(run)),
        });
    pieces.reduce(|a, b| format!("{a} || {b}")).unwrap_or_else(|| quoted(""))
}

/// For an engine that reads escapes after a backslash.
fn escaped_string(text: &str) -> String {
    let escape = |c: char| match c {
        '\\' | '\'' => format!("\\{c}"),
        _ if is_visible(c) => c.to_string(),
        _ => format!("\\u{:04x}", u32::from(c)),
    };
    format!("'{}'", String::from_iter(text.chars().map(escape)))
}

#[cfg(test)]
mod tests {
    use super::*;

    const ALL: [Dialect; 4] = [Dialect::DuckDb, Dialect::Postgres, Dialect::Sqlite, Dialect::Spark];

    #[test]
    fn text_stays_text() {
        let expected = [
            r"'it''s \' || CHR(10) || '${x}'",
            r"E'it\'s \\\u000a${x}'",
            r"'it''s \' || CHAR(10) || '${x}'",
            r"'it\'s \\\u000a\u0024{x}'",
        ];
        assert_eq!(ALL.map(|dialect| dialect.string("it's \\\n${x}")), expected);
        assert_eq!(Dialect::Sqlite.identifier("a\"`").unwrap(), "\"a\"\"`\"");
        assert_eq!(Dialect::Spark.identifier("a\"`").unwrap(), "`a\"```");
        assert!(
            Dialect::Spark.identifier("${x}").is_err() && Dialect::DuckDb.identifier("").is_err()
        );
    }

    #[test]
    fn an_inexact_number_has_seventeen_digits_and_an_exponent() {
        assert_eq!(Dialect::DuckDb.number(0.1), "1.0000000000000001e-1");
        assert_eq!(Dialect::Postgres.number(-206.5), "'-206.5e0'::float8");
    }
}
