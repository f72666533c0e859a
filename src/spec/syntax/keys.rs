//! Every key of a spec, written once. The checker, `treespec schema` and the tables of
//! docs/spec.md all come from here.

use super::shape::High::{AtMost, Below, Finite};
use super::shape::Low::{Above, AtLeast};
use super::shape::Shape::{
    Choice, Either, Flag, Grid, Label, List, Map, Number, Steps, Table, Text, Whole,
};
use super::shape::{Choices, Key, Shape};
use super::words::{
    ALGORITHMS, COLUMN_TYPES, CRITERIA, DIRECTIONS, ENSEMBLES, FEATURE_RULES, FLOATS, FORMS,
    MISSING_POLICIES, PRUNERS, RISKS, SELECTIONS, TASKS, VOTES,
};
use crate::plan::EmitOptions;

const fn key(name: &'static str, shape: Shape, about: &'static str) -> Key {
    Key { name, shape, about }
}

const fn at_least(least: u64) -> Shape {
    Whole(least, u32::MAX as u64)
}

const LABELS: Shape = List(&Label);
const NOT_NEGATIVE: Shape = Number(AtLeast(0.0), Finite);
const SHARE: Shape = Number(Above(0.0), AtMost(1.0));
const HELD_OUT: Shape = Either(&[Number(Above(0.0), Below(1.0)), Text]);
const FOLDS: Shape = Whole(2, 1_000);

pub(in crate::spec) const SPEC: Shape = Table(&[
    key("data", Table(DATA), "The rows to learn from, and how to read them. Required."),
    key("model", Table(MODEL), "How a tree grows."),
    key("stop", Table(STOP), "When a node stays a leaf, for every algorithm."),
    key("ensemble", Table(ENSEMBLE), "Many trees in place of one."),
    key(
        "prune",
        Steps(&Table(PRUNE)),
        "Pruning steps, which run in order. Without any: `hierarchical_shrinkage` for one cart \
         tree, `error_based` for c45, `error_based` then `global` for c50, and otherwise none.",
    ),
    key("tune", Table(TUNE), "A cross-validated grid. The best point is trained on all rows."),
    key("require", Table(REQUIRE), "What the model must achieve for the build to pass."),
    key("emit", Table(EMIT), "The generated Rust."),
]);

const DATA: &[Key] = &[
    key("path", Text, "The CSV file, relative to the spec. Required."),
    key("target", Label, "The column to predict. Required."),
    key(
        "task",
        Choice(&TASKS),
        "Needed only if the target is a few whole numbers and no other key settles it.",
    ),
    key(
        "test",
        HELD_OUT,
        "Rows kept for the metrics alone: a share, or a CSV file. Default: none.",
    ),
    key(
        "validation",
        HELD_OUT,
        "The pruning set: a share of the training rows, or a CSV file. Only for a step, \
         `early_stopping` or a check that uses one. Default: a third.",
    ),
    key("group", Label, "A column whose equal values stay together in every hold-out and fold."),
    key("time", Label, "A column by which held-out rows always follow their training rows."),
    key("ignore", LABELS, "Columns not to learn from."),
    key("features", LABELS, "The only columns to learn from, in the generated code's order."),
    key("weight", Label, "A column that says how much each row matters. Only the ratios count."),
    key("frequency", Label, "A column of whole numbers: how many rows each row stands for."),
    key("filter", Text, "An expression: only the rows for which it is true are used."),
    key("float", Choice(&FLOATS), "The precision of the data and generated code. Default: `f64`."),
    key(
        "missing",
        LABELS,
        "The cells that are gaps. Default: the empty cell, `NA`, `N/A`, `NaN`, `null` and `?`.",
    ),
    key("delimiter", Text, "The character between cells. Default: found from the file."),
    key("decimal", Text, "The decimal mark, `.` or `,`. Default: found from the file."),
    key("encoding", Text, "Such as `windows-1252`, for a file that is not UTF-8 and has no BOM."),
    key(
        "columns",
        Map(&Either(&[Choice(&COLUMN_TYPES), LABELS, Table(COLUMN)])),
        "A type for each column named, and under `\"*\"` for the rest. A list of labels is an \
         ordered category.",
    ),
    key("derive", Map(&Text), "New features, each an expression over the columns before it."),
];

pub(in crate::spec) const COLUMN: &[Key] = &[
    key("type", Choice(&COLUMN_TYPES), "The column's type, if it has no `labels`."),
    key("labels", LABELS, "A category's labels, in this order. Any other in training is an error."),
    key("ordered", Flag, "Whether `labels` run from low to high. Default: `false`."),
    key("missing", LABELS, "The cells that are gaps in this column, in place of `data.missing`."),
];

const MODEL: &[Key] = &[
    key("algorithm", Choice(&ALGORITHMS), "How splits are found. Default: `cart`."),
    key(
        "criterion",
        Choice(&CRITERIA),
        "What a split improves; not for chaid, ctree or gradient boosting. Default: `gini` for \
         cart, `entropy` for id3, `gain_ratio` for c45 and c50, and `squared_error` for numbers.",
    ),
    key(
        "missing",
        Choice(&MISSING_POLICIES),
        "Where a gap goes. Default: `learn` for cart, `category` for id3 and chaid, `fractional` \
         for c45 and c50, `majority` for ctree.",
    ),
    key(
        "class_weight",
        Either(&[Choice(&["balanced"]), Map(&Number(AtLeast(1e-12), AtMost(1e12)))]),
        "A weight for each class named; the others weigh 1. It shows in the probabilities.",
    ),
    key(
        "cost",
        Map(&Map(&Number(AtLeast(0.0), AtMost(1e12)))),
        "`{ actual = { predicted = cost } }`; other mistakes cost 1. It drives decisions, pruning \
         and tuning, and leaves the probabilities true.",
    ),
    key(
        "monotone",
        Map(&Choice(&DIRECTIONS)),
        "`increasing` or `decreasing` for each column named: the way that the value, or the second \
         of two classes' probability, must follow it.",
    ),
    key("seed", Whole(0, u64::MAX), "Draws every hold-out, fold and sample. Default: 0."),
    key(
        "max_bins",
        Whole(2, 4_095),
        "For cart and chaid: cut a number only between this many bins. Default: exact for cart, 10 \
         for chaid.",
    ),
    key("alpha", SHARE, "For chaid and ctree: the significance that a split needs. Default: 0.05."),
    key("alpha_merge", SHARE, "For chaid: labels join while p is above this. Default: 0.05."),
    key("winnow", Flag, "For c50: drop unhelpful columns before growing. Default: `false`."),
];

const STOP: &[Key] = &[
    key(
        "max_depth",
        at_least(0),
        "The root is at depth 0. Default: none, but 3 for chaid, 1 for cart under AdaBoost and 6 \
         for gradient boosting.",
    ),
    key(
        "min_samples_split",
        at_least(2),
        "The rows that a node needs to split. Default: 2, but 100 for chaid and 20 for ctree.",
    ),
    key(
        "min_samples_leaf",
        at_least(1),
        "The rows that a branch needs. Default: 1, but 2 for c45 and c50, 50 for chaid and 7 for \
         ctree.",
    ),
    key("max_leaves", at_least(1), "Grow the best split first, up to this size. Default: none."),
    key("min_impurity", NOT_NEGATIVE, "A node this pure is a leaf. Default: 0."),
    key(
        "min_gain",
        NOT_NEGATIVE,
        "The fall in impurity that a split needs, weighted by its share of all rows. Default: 0.",
    ),
];

const ENSEMBLE: &[Key] = &[
    key("method", Choice(&ENSEMBLES), "How the trees differ and combine. Required."),
    key(
        "trees",
        Whole(1, 100_000),
        "Trees, or boosting rounds. Default: 100, but 50 for AdaBoost.",
    ),
    key(
        "max_features",
        Either(&[Choice(&FEATURE_RULES), at_least(1), SHARE]),
        "For random forests and gradient boosting: the columns that each node draws; `1` is one \
         and `1.0` is all. Default: in a forest `sqrt`, or a third for numbers; in boosting all.",
    ),
    key(
        "vote",
        Choice(&VOTES),
        "For bagging and forests of classes: average probabilities or count votes. Default: `soft`.",
    ),
    key(
        "learning_rate",
        Number(Above(0.0), AtMost(10.0)),
        "For boosting: scales each tree. Default: 1 for AdaBoost, 0.3 for gradient boosting.",
    ),
    key("l2", NOT_NEGATIVE, "For gradient boosting: the penalty on leaf values. Default: 1."),
    key(
        "min_child_weight",
        NOT_NEGATIVE,
        "For gradient boosting: the least sum of second derivatives in a branch. Default: 1.",
    ),
    key("subsample", SHARE, "For gradient boosting: the share of rows in each round. Default: 1."),
    key(
        "early_stopping",
        at_least(1),
        "For gradient boosting: stop after this many rounds without a better loss on the pruning \
         set. Default: never.",
    ),
];

const PRUNE: &[Key] = &[
    key("method", Choice(&PRUNERS), "What the step does. Required."),
    key(
        "alpha",
        NOT_NEGATIVE,
        "For `cost_complexity`: the price of a leaf, with risk as a share of all rows.",
    ),
    key("cp", NOT_NEGATIVE, "For `cost_complexity`: the price of a leaf, over the root's risk."),
    key(
        "select",
        Choice(&SELECTIONS),
        "For `cost_complexity` without `alpha` or `cp`: how the price is chosen. Default: `cv`.",
    ),
    key(
        "folds",
        FOLDS,
        "For a cross-validated `select`, and for shrinkage without `lambda` outside a forest. \
         Default: 10.",
    ),
    key("risk", Choice(&RISKS), "For `cost_complexity`: what a leaf lowers. Default: `error`."),
    key(
        "m",
        NOT_NEGATIVE,
        "For `minimum_error`: the weight of the prior. Default: chosen on the pruning set.",
    ),
    key(
        "threshold",
        NOT_NEGATIVE,
        "For `critical_value`: the gain to beat. Default: chosen on the pruning set.",
    ),
    key(
        "confidence",
        Number(Above(0.0), AtMost(0.5)),
        "For `error_based`: lower prunes more. Default: 0.25.",
    ),
    key("graft", Flag, "For `error_based`: a branch may replace its parent. Default: `true`."),
    key(
        "max_leaves",
        at_least(1),
        "For `optimal`: keep the best tree up to this size. Default: chosen on the pruning set.",
    ),
    key(
        "min_accuracy",
        Number(AtLeast(0.0), AtMost(1.0)),
        "For `optimal` without `max_leaves`: keep the smallest tree this good on the training rows.",
    ),
    key(
        "lambda",
        NOT_NEGATIVE,
        "For shrinkage: its strength. Default: cross-validated, or in a forest chosen out of bag.",
    ),
    key(
        "trim",
        Number(AtLeast(0.0), Below(1.0)),
        "For `hierarchical_shrinkage` without `lambda`, outside a forest: drop the weakest splits, \
         up to this share of the loss. Default: 0.01.",
    ),
];

const TUNE: &[Key] = &[
    key(
        "metric",
        Text,
        "What picks the winner, such as `log_loss` or `recall['yes']`. Default: `cost` with \
         `model.cost`, else `accuracy` or `rmse`.",
    ),
    key("folds", FOLDS, "Every point is scored on the same folds. Default: 5."),
    key(
        "grid",
        Grid,
        "A list of values for each key, as in `\"stop.max_depth\" = [3, 5]`. Required.",
    ),
];

const REQUIRE: &[Key] =
    &[key("checks", List(&Text), "Expressions over the metrics. A false one fails the build.")];

const EMIT: &[Key] = &[
    key("name", Text, "The module's name. Default: the spec's file name, up to its first dot."),
    key("visibility", Choice(&EmitOptions::VISIBILITIES), "Of the module. Default: `pub`."),
    key(
        "form",
        Choice(&FORMS),
        "`selects` writes small subtrees without jumps. Default: `branches` for one tree, \
         `selects` for an ensemble.",
    ),
    key("serde", Flag, "Implement serde's traits, with the data's own names. Default: `false`."),
    key("rename", Map(&Text), "An identifier for each column or label named."),
    key("max_nodes", at_least(1), "Refuse to emit a larger model. Default: 100000."),
];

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
