//! The keys of `[tune]`, `[decision]` and `[require]`.

use super::{FOLDS, SHARE, key};
use crate::spec::syntax::shape::Key;
use crate::spec::syntax::shape::Shape::{Flag, Grid, Label, List, Text};

pub(super) const TUNE: &[Key] = &[
    key(
        "metric",
        Text,
        "What picks the winner, such as `log_loss` or `recall['yes']`. Default: `cost` with \
         `model.cost`, `average_precision` with `[decision]`, else `accuracy` or `rmse`.",
    ),
    key("folds", FOLDS, "Every point is scored on the same folds. Default: 5."),
    key("grid", Grid, "A list of values for each key, as in `\"stop.max_depth\" = [3, 5]`.")
        .required(),
];

pub(super) const DECISION: &[Key] = &[
    key("positive", Label, "The class to find.").required(),
    key(
        "threshold",
        SHARE,
        "Answer `positive` when its probability is at least this. Default: the likelier class.",
    ),
    key("min_precision", SHARE, "Choose the threshold with the most recall at this precision."),
    key("min_recall", SHARE, "Choose the threshold with the most precision at this recall."),
    key("calibrate", Flag, "Make the probabilities match the observed rates. Default: `false`."),
    key("folds", FOLDS, "The folds whose held-out predictions they are fitted on. Default: 5.")
        .only_for("`min_precision`, `min_recall` and `calibrate` on a trained model"),
];

pub(super) const REQUIRE: &[Key] = &[
    key("checks", List(&Text), "Expressions over the metrics. A false one fails the build."),
    key(
        "baseline",
        Text,
        "A model file, relative to the spec. It is scored on the test rows, and checks can compare \
         with it, as in `test.auc >= baseline.auc`.",
    ),
];
