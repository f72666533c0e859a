//! Every key of a spec, written once. The checker, `treespec schema` and the tables of
//! docs/spec.md all come from here.

mod budget;
pub(in crate::spec) mod data;
mod emit;
mod import;
mod model;
mod prune;
mod validation;

use crate::spec::syntax::shape::High::{AtMost, Finite};
use crate::spec::syntax::shape::Low::{Above, AtLeast};
use crate::spec::syntax::shape::Shape::{Label, List, Number, Steps, Table, Whole};
use crate::spec::syntax::shape::{Choices, Key, Shape};

const fn key(name: &'static str, shape: Shape, about: &'static str) -> Key {
    Key { name, shape, about, is_required: false, only_for: None }
}

const fn at_least(least: u64) -> Shape {
    Whole(least, u32::MAX as u64)
}

const LABELS: Shape = List(&Label);
const NOT_NEGATIVE: Shape = Number(AtLeast(0.0), Finite);
const SHARE: Shape = Number(Above(0.0), AtMost(1.0));
const FOLDS: Shape = Whole(2, 1_000);

pub(in crate::spec) const SPEC: Shape = Table(&[
    key(
        "data",
        Table(data::DATA),
        "The rows to learn from, and how to read them. Required, except with `[import]`.",
    ),
    key(
        "import",
        Table(import::IMPORT),
        "A model that another tool trained, in place of training.",
    ),
    key("model", Table(model::MODEL), "How a tree grows."),
    key("stop", Table(model::STOP), "When a node stays a leaf, for every algorithm."),
    key("ensemble", Table(model::ENSEMBLE), "Many trees in place of one."),
    key(
        "prune",
        Steps(&Table(prune::PRUNE)),
        "Pruning steps, which run in order. Without any: `hierarchical_shrinkage` for one cart \
         tree, `error_based` for c45, `error_based` then `global` for c50, and otherwise none.",
    ),
    key(
        "budget",
        Table(budget::BUDGET),
        "The best model within these limits, of whatever kind the spec leaves open.",
    ),
    key(
        "tune",
        Table(validation::TUNE),
        "A cross-validated grid. The best point is trained on all rows.",
    ),
    key(
        "decision",
        Table(validation::DECISION),
        "For two classes: which one to find, when to answer it, and calibrated probabilities.",
    ),
    key(
        "require",
        Table(validation::REQUIRE),
        "What the model must achieve for the build to pass.",
    ),
    key("emit", Table(emit::EMIT), "The generated Rust."),
]);

/// What other tools call our keys. These are only suggested, never accepted.
pub(in crate::spec) const OTHER_NAMES: Choices<&str> = Choices(&[
    ("n_estimators", "trees"),
    ("num_trees", "trees"),
    ("ntree", "trees"),
    ("mtry", "max_features"),
    ("eta", "learning_rate"),
    ("reg_lambda", "l2"),
    ("random_state", "seed"),
    ("ccp_alpha", "alpha"),
    ("max_leaf_nodes", "max_leaves"),
    ("num_leaves", "max_leaves"),
    ("min_impurity_decrease", "min_gain"),
    ("minsplit", "min_samples_split"),
    ("minbucket", "min_samples_leaf"),
    ("depth", "max_depth"),
    ("test_size", "test"),
    ("file", "path"),
    ("label", "target"),
    ("exclude", "ignore"),
    ("separator", "delimiter"),
    ("sep", "delimiter"),
    ("pruning", "prune"),
]);
