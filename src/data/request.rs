//! What a spec's `[data]` tables ask for.

use super::{Choice, Format, Input, Integer, Task};
use crate::expr::Expression;
use crate::support::Float;
use crate::support::error::Place;

/// A value, and where the user wrote it.
#[derive(Clone, Debug)]
pub(crate) struct Placed<T> {
    pub value: T,
    pub place: Place,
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
    /// A column, which may be derived. For a choice it is only a name for the answer.
    pub target: Placed<String>,
    /// For a choice, the cost columns and how they are read.
    pub costs: Option<(Vec<Placed<String>>, Choice)>,
    /// `data.task`, or what another key implies.
    pub task: Option<Placed<Task>>,
    pub test: Option<HeldOut>,
    /// The pruning set, unless it is a share of the training rows.
    pub validation: Option<Input>,
    /// Draws the test rows.
    pub seed: u64,
    pub group: Option<Placed<String>>,
    pub time: Option<Placed<String>>,
    /// A format of `strptime` for the cells of `time`.
    pub time_format: Option<String>,
    pub weight: Option<Placed<String>>,
    pub frequency: Option<Placed<String>>,
    pub features: Option<Vec<Placed<String>>>,
    pub ignore: Vec<Placed<String>>,
    pub filter: Option<Expression>,
    pub float: Float,
    /// The cells that are missing values, if not the usual ones.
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

impl<T> Placed<T> {
    #[cfg(any(feature = "cli", test))]
    pub fn nowhere(value: T) -> Self {
        Self { value, place: Place::Nowhere }
    }
}

impl Request {
    /// With every other key at its default.
    pub fn new(input: Input, target: Placed<String>) -> Self {
        Self {
            input,
            target,
            costs: None,
            time_format: None,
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
