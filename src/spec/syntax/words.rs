//! The words that keys choose from, and what each means.

use super::shape::Choices;
use crate::data::{DeclaredKind, Integer, Task};
use crate::plan::{
    Algorithm, Categories, Criterion, Direction, Form, Lookahead, MaxFeatures, MissingPolicy, Risk,
    Vote,
};
use crate::support::Float;

pub(in crate::spec) const TASKS: Choices<Task> = Choices(&[
    ("classification", Task::Classification),
    ("regression", Task::Regression),
    ("choice", Task::Classification),
]);

pub(in crate::spec) const FLOATS: Choices<Float> =
    Choices(&[("f64", Float::F64), ("f32", Float::F32)]);

pub(in crate::spec) const COLUMN_TYPES: Choices<DeclaredKind> = Choices(&[
    ("number", DeclaredKind::Number),
    ("category", DeclaredKind::Category),
    ("bool", DeclaredKind::Bool),
    ("u8", DeclaredKind::Integer(Integer::U8)),
    ("u16", DeclaredKind::Integer(Integer::U16)),
    ("u32", DeclaredKind::Integer(Integer::U32)),
    ("u64", DeclaredKind::Integer(Integer::U64)),
    ("usize", DeclaredKind::Integer(Integer::Usize)),
    ("i8", DeclaredKind::Integer(Integer::I8)),
    ("i16", DeclaredKind::Integer(Integer::I16)),
    ("i32", DeclaredKind::Integer(Integer::I32)),
    ("i64", DeclaredKind::Integer(Integer::I64)),
]);

const SIGNIFICANCE: f64 = 0.05;

/// Each with its own keys at their defaults.
pub(in crate::spec) const ALGORITHMS: Choices<Algorithm> = Choices(&[
    ("cart", Algorithm::Cart),
    ("id3", Algorithm::Id3),
    ("c45", Algorithm::C45),
    ("c50", Algorithm::C50 { winnow: false }),
    ("chaid", Algorithm::Chaid { alpha: SIGNIFICANCE, alpha_merge: SIGNIFICANCE }),
    ("ctree", Algorithm::Ctree { alpha: SIGNIFICANCE }),
    ("lookahead", Algorithm::Lookahead(Lookahead::DEFAULT)),
]);

pub(in crate::spec) const CRITERIA: Choices<Criterion> = Choices(&[
    ("gini", Criterion::Gini),
    ("entropy", Criterion::Entropy),
    ("gain_ratio", Criterion::GainRatio),
    ("error", Criterion::Error),
    ("squared_error", Criterion::SquaredError),
    ("absolute_error", Criterion::AbsoluteError),
    ("poisson", Criterion::Poisson),
]);

pub(in crate::spec) const MISSING_POLICIES: Choices<MissingPolicy> = Choices(&[
    ("learn", MissingPolicy::Learn),
    ("surrogate", MissingPolicy::Surrogate),
    ("fractional", MissingPolicy::Fractional),
    ("category", MissingPolicy::Category),
    ("majority", MissingPolicy::Majority),
]);

pub(in crate::spec) const CATEGORIES: Choices<Categories> =
    Choices(&[("regularised", Categories::Regularised), ("exact", Categories::Exact)]);

pub(in crate::spec) const DIRECTIONS: Choices<Direction> =
    Choices(&[("increasing", Direction::Increasing), ("decreasing", Direction::Decreasing)]);

#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::spec) enum EnsembleMethod {
    None,
    Bagging,
    RandomForest,
    AdaBoost,
    GradientBoosting,
    Backfitting,
}

pub(in crate::spec) const ENSEMBLES: Choices<EnsembleMethod> = Choices(&[
    ("bagging", EnsembleMethod::Bagging),
    ("random_forest", EnsembleMethod::RandomForest),
    ("adaboost", EnsembleMethod::AdaBoost),
    ("gradient_boosting", EnsembleMethod::GradientBoosting),
    ("backfitting", EnsembleMethod::Backfitting),
    ("none", EnsembleMethod::None),
]);

pub(in crate::spec) const FEATURE_RULES: Choices<MaxFeatures> =
    Choices(&[("sqrt", MaxFeatures::Sqrt), ("log2", MaxFeatures::Log2)]);

pub(in crate::spec) const VOTES: Choices<Vote> =
    Choices(&[("soft", Vote::Soft), ("majority", Vote::Majority)]);

#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::spec) enum Pruner {
    None,
    CostComplexity,
    ReducedError,
    Pessimistic,
    MinimumError,
    CriticalValue,
    ErrorBased,
    Global,
    Optimal,
    HierarchicalShrinkage,
    LeafShrinkage,
}

pub(in crate::spec) const PRUNERS: Choices<Pruner> = Choices(&[
    ("none", Pruner::None),
    ("cost_complexity", Pruner::CostComplexity),
    ("reduced_error", Pruner::ReducedError),
    ("pessimistic", Pruner::Pessimistic),
    ("minimum_error", Pruner::MinimumError),
    ("critical_value", Pruner::CriticalValue),
    ("error_based", Pruner::ErrorBased),
    ("global", Pruner::Global),
    ("optimal", Pruner::Optimal),
    ("hierarchical_shrinkage", Pruner::HierarchicalShrinkage),
    ("leaf_shrinkage", Pruner::LeafShrinkage),
    ("ccp", Pruner::CostComplexity),
    ("mccp", Pruner::CostComplexity),
    ("rep", Pruner::ReducedError),
    ("pep", Pruner::Pessimistic),
    ("mep", Pruner::MinimumError),
    ("cvp", Pruner::CriticalValue),
    ("ebp", Pruner::ErrorBased),
    ("opp", Pruner::Optimal),
    ("hs", Pruner::HierarchicalShrinkage),
    ("lbs", Pruner::LeafShrinkage),
]);

#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::spec) struct Selection {
    pub is_cross_validated: bool,
    pub one_standard_error: bool,
}

pub(in crate::spec) const SELECTIONS: Choices<Selection> = Choices(&[
    ("cv", Selection { is_cross_validated: true, one_standard_error: false }),
    ("cv_1se", Selection { is_cross_validated: true, one_standard_error: true }),
    ("validation", Selection { is_cross_validated: false, one_standard_error: false }),
    ("validation_1se", Selection { is_cross_validated: false, one_standard_error: true }),
]);

pub(in crate::spec) const RISKS: Choices<Risk> =
    Choices(&[("error", Risk::Error), ("impurity", Risk::Impurity)]);

pub(in crate::spec) const FORMS: Choices<Form> =
    Choices(&[("branches", Form::Branches), ("selects", Form::Selects), ("table", Form::Table)]);
