//! How files are written, as far as the user says.

use std::collections::{BTreeMap, BTreeSet};

use encoding_rs::Encoding;
use serde::{Deserialize, Serialize};

use super::Kind;
use super::cells::markers::Markers;

pub(in crate::data) const DECIMAL_REMEDY: &str = "name the decimal mark, with `decimal = \".\"` or \
    `decimal = \",\"` under `[data]` or with `--decimal`; the other mark then separates thousands";

/// The keys for a file that cannot be read without them.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[cfg_attr(feature = "cli", derive(clap::Args))]
#[cfg_attr(feature = "cli", command(about = None, long_about = None))]
pub(crate) struct Format {
    /// The character between the cells of the CSV file, if it is not found unaided
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "cli", arg(long, value_name = "CHAR", value_parser = Format::parse_delimiter))]
    pub delimiter: Option<char>,
    /// The decimal mark of the CSV file, `.` or `,`, if its numbers leave a doubt
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "cli", arg(long, value_name = "CHAR", value_parser = Format::parse_decimal))]
    pub decimal: Option<char>,
    /// The encoding of the CSV file, such as `windows-1252`, if it is not UTF-8 and has no BOM
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "cli", arg(long, value_name = "NAME", value_parser = Format::parse_encoding))]
    pub encoding: Option<String>,
    /// The names of the columns, separated by commas, for a CSV file without a header line
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "cli", arg(long, value_name = "NAMES", value_delimiter = ','))]
    pub header: Option<Vec<String>>,
}

/// What it takes, beside the columns' types, to read new rows as the training rows were read.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Reading {
    /// How the training file was written. It only settles what a new file leaves open.
    pub format: Format,
    /// The cells that are missing values, if not the usual ones.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub missing: Option<Vec<String>>,
    /// The same, for the columns that have their own.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub missing_by_column: BTreeMap<String, Vec<String>>,
    /// The column of row weights.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub weight: Option<String>,
    /// The column that says how many rows each stands for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub frequency: Option<String>,
    /// The categories whose rare labels were pooled with the unseen ones.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub pooled: BTreeSet<String>,
    /// The categories of an imported model whose last level stands for every unseen label.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub catch_all: BTreeSet<String>,
    /// Set if the classes are the names of cost columns, of which the cheapest is to be chosen.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub choice: Option<Choice>,
    /// The currency beside the numbers of each column that has one.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub currencies: BTreeMap<String, String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub derived_target: Option<DerivedTarget>,
}

/// How a derived target follows from the columns of a file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct DerivedTarget {
    /// The names and types of the columns that it reads.
    pub inputs: Vec<(String, Kind)>,
    /// Names and expressions, as in `[data.derive]`. The last is the target.
    pub formulas: Vec<(String, String)>,
}

/// How the cost columns of `task = "choice"` are read.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Choice {
    /// What an option costs where its cell is missing.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub missing_cost: Option<f64>,
}

impl Format {
    pub fn parse_delimiter(text: &str) -> Result<char, String> {
        match text.as_bytes() {
            b"\\t" | b"tab" => Ok('\t'),
            &[byte] if !b"\"\r\n".contains(&byte) && !byte.is_ascii_alphanumeric() => {
                Ok(byte.into())
            }
            _ => Err(r#"a delimiter is one ASCII character, such as ";", "|" or "\t""#.into()),
        }
    }

    pub fn parse_decimal(text: &str) -> Result<char, String> {
        match text {
            "." => Ok('.'),
            "," => Ok(','),
            _ => Err(r#"a decimal mark is "." or ",""#.into()),
        }
    }

    pub fn parse_encoding(label: &str) -> Result<String, String> {
        match Encoding::for_label_no_replacement(label.as_bytes()) {
            Some(encoding) => Ok(encoding.name().into()),
            None => Err(r#"expected the name of an encoding, such as "windows-1252", "latin1" or "shift_jis""#.into()),
        }
    }
}

impl Reading {
    /// The cells of a column that are missing values.
    pub(in crate::data) fn markers(&self, name: &str) -> Markers<'_> {
        Markers(self.missing_by_column.get(name).or(self.missing.as_ref()).map(Vec::as_slice))
    }

    pub fn is_default(&self) -> bool {
        *self == Self::default()
    }
}
