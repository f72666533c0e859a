//! What a spec's `[data]` tables ask for, and what loading them gives.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{Dataset, Format, Integer, Table, Task};
use crate::expr::Expression;
use crate::support::Float;
use crate::support::error::{Diagnostic, Place};

/// A value, and where the user wrote it.
#[derive(Clone, Debug)]
pub(crate) struct Placed<T> {
    pub value: T,
    pub place: Place,
}

/// Where rows come from.
#[derive(Clone, Debug)]
pub(crate) enum Input {
    File {
        path: PathBuf,
        /// The file as messages name it.
        name: Arc<str>,
        /// Where it was named.
        place: Place,
    },
    Table(Arc<Table>),
}

/// Rows that are kept from training.
#[derive(Clone, Debug)]
pub(crate) enum HeldOut {
    /// A share of the training input, above 0 and below 1.
    Fraction(Placed<f64>),
    Input(Input),
}

/// Everything in `[data]`, `[data.columns]` and `[data.derive]`. Column names are as typed.
#[derive(Clone, Debug)]
pub(crate) struct Request {
    pub input: Input,
    pub target: Placed<String>,
    /// `data.task`, or what another key implies.
    pub task: Option<Placed<Task>>,
    pub test: Option<HeldOut>,
    /// The pruning set, unless it is a share of the training rows.
    pub validation: Option<Input>,
    /// Draws the test rows.
    pub seed: u64,
    pub group: Option<Placed<String>>,
    pub time: Option<Placed<String>>,
    pub weight: Option<Placed<String>>,
    pub frequency: Option<Placed<String>>,
    pub features: Option<Vec<Placed<String>>>,
    pub ignore: Vec<Placed<String>>,
    pub filter: Option<Expression>,
    pub float: Float,
    /// The cells that are gaps, if not the usual ones.
    pub missing: Option<Vec<String>>,
    pub format: Format,
    /// By column name, or `*` for the features that are not named.
    pub columns: Vec<(Placed<String>, Declared)>,
    /// A formula can read the columns of the input and the formulas before it.
    pub derive: Vec<(Placed<String>, Expression)>,
}

/// One entry of `[data.columns]`.
#[derive(Clone, Debug, Default)]
pub(crate) struct Declared {
    /// None if only `missing` is given.
    pub kind: Option<DeclaredKind>,
    pub missing: Option<Vec<String>>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum DeclaredKind {
    Number,
    Integer(Integer),
    Bool,
    Category,
    /// Distinct labels, in the order that the model keeps.
    Labels {
        labels: Vec<String>,
        ordered: bool,
    },
}

/// The rows that a [`Request`] names.
pub(crate) struct Loaded {
    /// The rows of the input, less those held out for testing.
    pub train: Dataset,
    pub validation: Option<Dataset>,
    pub test: Option<Dataset>,
    /// Of the training input.
    pub dropped: Dropped,
    pub warnings: Vec<Diagnostic>,
    /// Every file read.
    pub files: Vec<PathBuf>,
}

/// How many rows of an input were left out, by cause.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Dropped {
    pub filtered: usize,
    pub without_target: usize,
    pub zero_weight: usize,
}

impl<T> Placed<T> {
    #[cfg(any(feature = "cli", test))]
    pub fn nowhere(value: T) -> Self {
        Self { value, place: Place::Nowhere }
    }
}

impl Input {
    /// A file named on the command line or by a caller.
    pub fn file(path: &Path) -> Self {
        Self::File { path: path.into(), name: path.to_string_lossy().into(), place: Place::Nowhere }
    }
}

impl Request {
    /// With every other key at its default.
    pub fn new(input: Input, target: Placed<String>) -> Self {
        Self {
            input,
            target,
            task: None,
            test: None,
            validation: None,
            seed: 0,
            group: None,
            time: None,
            weight: None,
            frequency: None,
            features: None,
            ignore: Vec::new(),
            filter: None,
            float: Float::default(),
            missing: None,
            format: Format::default(),
            columns: Vec::new(),
            derive: Vec::new(),
        }
    }
}

impl Dropped {
    /// A phrase for each cause that dropped a row, such as "2 without a target".
    pub fn causes(&self) -> Vec<String> {
        [
            (self.filtered, "by `filter`"),
            (self.without_target, "without a target"),
            (self.zero_weight, "with weight 0"),
        ]
        .iter()
        .filter(|(count, _)| *count > 0)
        .map(|(count, cause)| format!("{count} {cause}"))
        .collect()
    }
}
