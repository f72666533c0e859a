//! What a checked spec asks for.

use std::path::PathBuf;

use crate::data::{Dataset, Dropped, Placed, TestSource, UnseenColumns};
use crate::expr::Term;
use crate::plan::{Budget, DecisionPlan, EmitOptions, Measure, Plan};
use crate::support::error::{Diagnostic, Place};

/// Everything that training needs. Nothing in it can be wrong any more.
pub(crate) struct Job {
    pub spec_text: String,
    /// The `--set` arguments, as typed.
    pub overrides: Vec<String>,
    /// With `[tune]`, the plan of the grid's first point.
    pub plan: Plan,
    pub tune: Option<Tune>,
    pub budget: Option<Budget>,
    pub decision: Option<DecisionPlan>,
    pub checks: Vec<Check>,
    /// The model file that `require.baseline` names.
    pub baseline: Option<Placed<PathBuf>>,
    pub emit: EmitOptions,
    /// The rows of `data.path`, less those held out for testing.
    pub train: Dataset,
    /// The pruning set, if a file gives it.
    pub validation: Option<Dataset>,
    pub test: Option<Dataset>,
    pub test_source: Option<TestSource>,
    /// The columns of those two whose labels are mostly unseen.
    pub unseen: UnseenColumns,
    #[cfg_attr(not(feature = "cli"), allow(dead_code))]
    pub dropped: Dropped,
    pub warnings: Vec<Diagnostic>,
    /// Every data file read.
    #[cfg_attr(not(feature = "cli"), allow(dead_code))]
    pub files: Vec<PathBuf>,
}

pub(crate) struct Tune {
    pub metric: Measure,
    /// As a spec spells it.
    pub metric_name: String,
    pub folds: usize,
    pub points: Vec<GridPoint>,
}

pub(crate) struct GridPoint {
    /// Each key, and its value in TOML.
    pub settings: Vec<(String, String)>,
    pub plan: Plan,
}

/// One line of `[require]`. `Term::Variable(i)` is the value of `quantities[i]`.
pub(crate) struct Check {
    pub text: String,
    pub place: Place,
    pub term: Term,
    /// Each as the check spells it.
    pub quantities: Vec<(String, Quantity)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Quantity {
    Leaves,
    Nodes,
    Depth,
    Comparisons,
    Flash,
    Trees,
    Metric(RowSet, Measure),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum RowSet {
    Train,
    Validation,
    Test,
    OutOfBag,
    /// The constant model, on the rows that flatter a model least.
    Constant,
    /// The shipped model, on the test rows.
    Baseline,
}
