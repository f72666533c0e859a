//! The keys of `[[prune]]`.

use super::{FOLDS, NOT_NEGATIVE, at_least, key};
use crate::spec::syntax::shape::High::{AtMost, Below};
use crate::spec::syntax::shape::Key;
use crate::spec::syntax::shape::Low::{Above, AtLeast};
use crate::spec::syntax::shape::Shape::{Choice, Flag, Number};
use crate::spec::syntax::words::{PRUNERS, RISKS, SELECTIONS};

pub(super) const PRUNE: &[Key] = &[
    key("method", Choice(&PRUNERS), "What the step does.").required(),
    key("alpha", NOT_NEGATIVE, "the price of a leaf, with risk as a share of all rows.")
        .only_for("`cost_complexity`"),
    key("cp", NOT_NEGATIVE, "the price of a leaf, over the root's risk.")
        .only_for("`cost_complexity`"),
    key("select", Choice(&SELECTIONS), "how the price is chosen. Default: `cv`.")
        .only_for("`cost_complexity` without `alpha` or `cp`"),
    key(
        "folds",
        FOLDS,
        "how many. Shrinkage takes 3 from 4,000 rows up, and otherwise this. Default: 10.",
    )
    .only_for("a cross-validated `select`, and for shrinkage without `lambda` outside a forest"),
    key("risk", Choice(&RISKS), "what a leaf lowers. Default: `error`.")
        .only_for("`cost_complexity`"),
    key("m", NOT_NEGATIVE, "the weight of the prior. Default: chosen on the pruning set.")
        .only_for("`minimum_error`"),
    key("threshold", NOT_NEGATIVE, "the gain to beat. Default: chosen on the pruning set.")
        .only_for("`critical_value`"),
    key("confidence", Number(Above(0.0), AtMost(0.5)), "lower prunes more. Default: 0.25.")
        .only_for("`error_based`"),
    key("graft", Flag, "a branch may replace its parent. Default: `true`.")
        .only_for("`error_based`"),
    key(
        "max_leaves",
        at_least(1),
        "keep the best tree up to this size. Default: chosen on the pruning set.",
    )
    .only_for("`optimal`"),
    key(
        "min_accuracy",
        Number(AtLeast(0.0), AtMost(1.0)),
        "keep the smallest tree this good on the training rows.",
    )
    .only_for("`optimal` without `max_leaves`"),
    key(
        "lambda",
        NOT_NEGATIVE,
        "its strength. Default: cross-validated, or in a forest chosen out of bag.",
    )
    .only_for("shrinkage"),
    key(
        "trim",
        Number(AtLeast(0.0), Below(1.0)),
        "drop the weakest splits, \
         up to this share of the loss. Default: 0.01.",
    )
    .only_for("`hierarchical_shrinkage` without `lambda`, outside a forest"),
];
