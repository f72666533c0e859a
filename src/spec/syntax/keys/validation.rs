//! The keys of `[tune]` and `[require]`.

use super::{FOLDS, key};
use crate::spec::syntax::shape::Key;
use crate::spec::syntax::shape::Shape::{Grid, List, Text};

pub(super) const TUNE: &[Key] = &[
    key(
        "metric",
        Text,
        "What picks the winner, such as `log_loss` or `recall['yes']`. Default: `cost` with \
         `model.cost`, else `accuracy` or `rmse`.",
    ),
    key("folds", FOLDS, "Every point is scored on the same folds. Default: 5."),
    key("grid", Grid, "A list of values for each key, as in `\"stop.max_depth\" = [3, 5]`.")
        .required(),
];

pub(super) const REQUIRE: &[Key] =
    &[key("checks", List(&Text), "Expressions over the metrics. A false one fails the build.")];
