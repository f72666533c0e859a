//! The steps of a pruning pipeline.

use super::{Algorithm, Ensemble, Lookahead};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum PruneStep {
    CostComplexity {
        penalty: Penalty,
        risk: Risk,
    },
    ReducedError,
    Pessimistic,
    MinimumError {
        m: Option<f64>,
    },
    CriticalValue {
        threshold: Option<f64>,
    },
    ErrorBased {
        confidence: f64,
        graft: bool,
    },
    /// C5.0's last pass: weakest links go while training errors stay within one standard error.
    Global,
    Optimal(SizeGoal),
    /// `trim` and `folds` apply where `lambda` is cross-validated. Without `folds`, their number
    /// follows from the number of rows.
    HierarchicalShrinkage {
        lambda: Option<f64>,
        trim: f64,
        folds: Option<usize>,
    },
    LeafShrinkage {
        lambda: Option<f64>,
        folds: Option<usize>,
    },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Penalty {
    Alpha(f64),
    /// Relative to the root's risk.
    Cp(f64),
    Chosen {
        by: SelectBy,
        one_standard_error: bool,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum SelectBy {
    CrossValidation { folds: usize },
    Validation,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Risk {
    Error,
    Impurity,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum SizeGoal {
    MaxLeaves(usize),
    MinAccuracy(f64),
    Validation,
}

impl PruneStep {
    pub const FOLDS: usize = 10;
    /// From this many rows, shrinkage finds λ as well with [`Self::FEW_FOLDS`].
    const MANY_ROWS: usize = 4_000;
    const FEW_FOLDS: usize = 3;
    pub const TRIM: f64 = 0.01;
    pub const CONFIDENCE: f64 = 0.25;

    /// The pipeline of a spec that has no `[[prune]]`.
    pub fn defaults(algorithm: Algorithm, ensemble: Option<&Ensemble>) -> Vec<Self> {
        let error_based = Self::ErrorBased { confidence: Self::CONFIDENCE, graft: true };
        match algorithm {
            Algorithm::Cart | Algorithm::Lookahead(Lookahead { teacher: false, .. })
                if ensemble.is_none() =>
            {
                vec![Self::HierarchicalShrinkage { lambda: None, trim: Self::TRIM, folds: None }]
            }
            Algorithm::C45 => vec![error_based],
            Algorithm::C50 { .. } => {
                // C5.0 adds to each leaf one row that has the root's class shares.
                let smoothing = Self::LeafShrinkage { lambda: Some(1.0), folds: None };
                vec![error_based, Self::Global, smoothing]
            }
            _ => Vec::new(),
        }
    }

    pub fn needs_validation(&self) -> bool {
        matches!(
            self,
            Self::CostComplexity { penalty: Penalty::Chosen { by: SelectBy::Validation, .. }, .. }
                | Self::ReducedError
                | Self::MinimumError { m: None }
                | Self::CriticalValue { threshold: None }
                | Self::Optimal(SizeGoal::Validation)
        )
    }

    /// How many folds the step divides `rows` into, if it cross-validates its parameter.
    pub fn folds(&self, rows: usize) -> Option<usize> {
        match *self {
            Self::CostComplexity {
                penalty: Penalty::Chosen { by: SelectBy::CrossValidation { folds }, .. },
                ..
            } => Some(folds),
            Self::HierarchicalShrinkage { lambda: None, folds, .. }
            | Self::LeafShrinkage { lambda: None, folds } => {
                folds.or(Some(if rows < Self::MANY_ROWS { Self::FOLDS } else { Self::FEW_FOLDS }))
            }
            _ => None,
        }
    }

    /// Whether the step chooses anything by the loss on held-out rows.
    pub fn uses_held_out_rows(&self) -> bool {
        self.needs_validation() || self.folds(0).is_some()
    }

    pub fn needs_classes(&self) -> bool {
        matches!(
            self,
            Self::Pessimistic
                | Self::MinimumError { .. }
                | Self::ErrorBased { .. }
                | Self::Global
                | Self::Optimal(SizeGoal::MinAccuracy(_))
        )
    }

    /// The step's `method`, in full.
    pub fn name(&self) -> &'static str {
        match self {
            Self::CostComplexity { .. } => "cost_complexity",
            Self::ReducedError => "reduced_error",
            Self::Pessimistic => "pessimistic",
            Self::MinimumError { .. } => "minimum_error",
            Self::CriticalValue { .. } => "critical_value",
            Self::ErrorBased { .. } => "error_based",
            Self::Global => "global",
            Self::Optimal(_) => "optimal",
            Self::HierarchicalShrinkage { .. } => "hierarchical_shrinkage",
            Self::LeafShrinkage { .. } => "leaf_shrinkage",
        }
    }

    /// Whether this is a shrinker whose λ is left to the data.
    pub fn chooses_lambda(&self) -> bool {
        matches!(
            self,
            Self::HierarchicalShrinkage { lambda: None, .. }
                | Self::LeafShrinkage { lambda: None, .. }
        )
    }
}
