//! What a model knows of its columns and its target.

use serde::{Deserialize, Serialize};

use super::{LabelIndex, Reading};
use crate::expr::Term;
use crate::support::Float;

/// A position in [`Schema::columns`].
pub(crate) type ColumnId = usize;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Schema {
    pub float: Float,
    /// The inputs, in the order of `Features::NAMES`, then the derived columns.
    pub columns: Vec<Column>,
    pub target: Target,
    #[serde(default, skip_serializing_if = "Reading::is_default")]
    pub reading: Reading,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Column {
    pub name: String,
    pub kind: Kind,
    /// How a derived column follows from the columns before it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub formula: Option<Term>,
    /// False for an input that only formulas read.
    pub splittable: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub(crate) enum Kind {
    Number,
    /// Never missing, and exact in the schema's float.
    Integer(Integer),
    /// 0 or 1. Missing only where derived.
    Bool,
    Category {
        levels: Vec<String>,
        ordered: bool,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Integer {
    U8,
    U16,
    U32,
    U64,
    Usize,
    I8,
    I16,
    I32,
    I64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Target {
    pub name: String,
    /// The labels; none for regression.
    pub classes: Option<Vec<String>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Task {
    Classification,
    Regression,
}

impl Task {
    pub fn name(self) -> &'static str {
        match self {
            Self::Classification => "classification",
            Self::Regression => "regression",
        }
    }
}

impl Schema {
    /// The columns that a caller supplies.
    pub fn inputs(&self) -> &[Column] {
        &self.columns[..self.columns.partition_point(|column| column.formula.is_none())]
    }

    pub fn classes(&self) -> Option<&[String]> {
        self.target.classes.as_deref()
    }

    pub fn task(&self) -> Task {
        if self.target.classes.is_some() { Task::Classification } else { Task::Regression }
    }

    /// Whether the classes are options with a cost on each row.
    pub fn is_choice(&self) -> bool {
        self.reading.choice.is_some()
    }

    /// How many numbers an answer holds: one per class, or one.
    pub fn width(&self) -> usize {
        self.classes().map_or(1, <[_]>::len)
    }

    /// The numbers, such as -999, that are missing values in an input, rounded to the float.
    pub fn markers(&self, column: ColumnId) -> Vec<f64> {
        let Column { name, kind: Kind::Number, formula: None, .. } = &self.columns[column] else {
            return Vec::new();
        };
        let markers = self.reading.markers(name).numbers();
        markers.into_iter().map(|marker| self.float.round(marker)).collect()
    }

    /// Finds the level of a category that a text stands for.
    pub fn label_index(&self, column: ColumnId) -> Option<LabelIndex> {
        let Column { name, kind: Kind::Category { levels, .. }, .. } = &self.columns[column] else {
            return None;
        };
        Some(LabelIndex::new(levels, self.reading.markers(name)))
    }

    /// Whether a category's rare labels were pooled with the unseen ones.
    pub fn is_pooled(&self, column: ColumnId) -> bool {
        self.reading.pooled.contains(&self.columns[column].name)
    }

    /// The level that stands for every unseen label of a category, if that is not a missing value.
    pub fn catch_all(&self, column: ColumnId) -> Option<u32> {
        let Column { name, kind, .. } = &self.columns[column];
        let count = kind.level_count().filter(|_| self.reading.catch_all.contains(name))?;
        u32::try_from(count).ok()?.checked_sub(1)
    }

    /// Turns one of a caller's inputs into the value that trees see. It is rounded to the float,
    /// and is missing if it is one of the [`Self::markers`] or the index of none of the levels,
    /// unless there is a [`Self::catch_all`].
    pub fn admit(&self, column: ColumnId) -> impl Fn(f64) -> f64 {
        let (kind, markers) = (&self.columns[column].kind, self.markers(column));
        let unseen = self.catch_all(column).map_or(f64::NAN, f64::from);
        move |input| match self.float.round(input) {
            marker if markers.contains(&marker) => f64::NAN,
            value if !value.is_nan() && kind.admit(value).is_nan() => unseen,
            value => kind.admit(value),
        }
    }

    /// Turns a caller's inputs into the row that trees see, which the derived columns follow.
    pub fn complete_row(&self, inputs: &[f64], row: &mut Vec<f64>) {
        row.clear();
        for (id, column) in self.columns.iter().enumerate() {
            let value = match &column.formula {
                Some(formula) => formula.value(self.float, &|earlier| row[earlier]),
                None => self.admit(id)(inputs[id]),
            };
            row.push(value);
        }
    }
}

impl Kind {
    /// The number of levels of a category or a bool.
    pub fn level_count(&self) -> Option<usize> {
        match self {
            Self::Number | Self::Integer(_) => None,
            Self::Bool => Some(2),
            Self::Category { levels, .. } => Some(levels.len()),
        }
    }

    /// The text of a level of a category or a bool.
    pub fn label(&self, level: u32) -> &str {
        match self {
            Self::Category { levels, .. } => &levels[level as usize],
            _ if level == 0 => "false",
            _ => "true",
        }
    }

    /// Whether the column is cut at thresholds, rather than split into groups of levels.
    pub fn is_ordered(&self) -> bool {
        matches!(self, Self::Number | Self::Integer(_) | Self::Category { ordered: true, .. })
    }

    /// `value`, or a missing value if the column has levels and it is not the index of one.
    #[inline]
    pub fn admit(&self, value: f64) -> f64 {
        match self.level_count() {
            Some(count) if f64::from(value as u32) != value || value as usize >= count => f64::NAN,
            // A formula could tell -0.0 from the first level.
            Some(_) => value.abs(),
            None => value,
        }
    }
}

impl Integer {
    /// The least and greatest value. A `usize` is taken to have 64 bits.
    pub(crate) fn bounds(self) -> (i128, i128) {
        match self {
            Self::U8 => (0, u8::MAX.into()),
            Self::U16 => (0, u16::MAX.into()),
            Self::U32 => (0, u32::MAX.into()),
            Self::U64 | Self::Usize => (0, u64::MAX.into()),
            Self::I8 => (i8::MIN.into(), i8::MAX.into()),
            Self::I16 => (i16::MIN.into(), i16::MAX.into()),
            Self::I32 => (i32::MIN.into(), i32::MAX.into()),
            Self::I64 => (i64::MIN.into(), i64::MAX.into()),
        }
    }

    /// As Rust and a spec spell it.
    pub(crate) fn spelling(self) -> String {
        format!("{self:?}").to_lowercase()
    }
}
