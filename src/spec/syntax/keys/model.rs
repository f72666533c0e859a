//! The keys of `[model]`, `[stop]` and `[ensemble]`.

use super::{NOT_NEGATIVE, SHARE, at_least, key};
use crate::spec::syntax::shape::High::AtMost;
use crate::spec::syntax::shape::Key;
use crate::spec::syntax::shape::Low::{Above, AtLeast};
use crate::spec::syntax::shape::Shape::{Choice, Either, Flag, Map, Number, Whole};
use crate::spec::syntax::words::{
    ALGORITHMS, CATEGORIES, CRITERIA, DIRECTIONS, ENSEMBLES, FEATURE_RULES, MISSING_POLICIES, VOTES,
};

pub(super) const MODEL: &[Key] = &[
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
        "Where a missing value goes. Default: `learn` for cart, `category` for id3 and chaid, `fractional` \
         for c45 and c50, `majority` for ctree.",
    ),
    key(
        "categories",
        Choice(&CATEGORIES),
        "how a category of over ten labels is split. `exact` takes the subset that fits the \
         training rows best, which suits only data without noise. Default: `regularised`.",
    )
    .only_for("cart"),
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
        "leaf_bits",
        Whole(1, 16),
        "Round the leaves to whole numbers of this many bits, so that generated code sums in \
         integers. Default: no rounding.",
    ),
    key(
        "max_bins",
        Either(&[Choice(&["exact"]), Whole(2, 4_095)]),
        "cut a number only between this many bins. Default: 10 for chaid, 255 for gradient \
         boosting on over 10,000 rows, and otherwise `exact`, which tries every value.",
    )
    .only_for("cart and chaid"),
    key("alpha", SHARE, "the significance that a split needs. Default: 0.05.")
        .only_for("chaid and ctree"),
    key("alpha_merge", SHARE, "labels join while p is above this. Default: 0.05.")
        .only_for("chaid"),
    key("winnow", Flag, "drop unhelpful columns before growing. Default: `false`.").only_for("c50"),
    key("teacher", Flag, "also learn from rows that an ensemble labels. Default: `true`.")
        .only_for("lookahead"),
];

pub(super) const STOP: &[Key] = &[
    key(
        "max_depth",
        at_least(0),
        "The root is at depth 0. Default: none, but 3 for chaid, 1 for cart under AdaBoost, and 10 \
         for gradient boosting without `max_leaves`.",
    ),
    key(
        "min_samples_split",
        at_least(2),
        "The rows that a node needs to split. Default: 2, but 100 for chaid and 20 for ctree.",
    ),
    key(
        "min_samples_leaf",
        at_least(1),
        "The rows that a branch needs. Default: 1, but 2 for c45 and c50, 50 for chaid, 7 for \
         ctree, and up to 10 for gradient boosting.",
    ),
    key(
        "max_leaves",
        at_least(1),
        "Grow the best split first, up to this size. Default: none, but 16 for backfitting, and 31 \
         for gradient boosting without `max_depth`.",
    ),
    key("min_impurity", NOT_NEGATIVE, "A node this pure is a leaf. Default: 0."),
    key(
        "min_gain",
        NOT_NEGATIVE,
        "The fall in impurity that a split needs, weighted by its share of all rows. Default: 0.",
    ),
];

pub(super) const ENSEMBLE: &[Key] = &[
    key("method", Choice(&ENSEMBLES), "How the trees differ and combine.").required(),
    key(
        "trees",
        Whole(1, 100_000),
        "Trees, or boosting rounds. Default: 100, but 50 for AdaBoost and 10 for backfitting.",
    ),
    key(
        "max_features",
        Either(&[Choice(&FEATURE_RULES), at_least(1), SHARE]),
        "the columns that each node draws; `1` is one \
         and `1.0` is all. Default: in a forest `sqrt`, or a third for numbers; in boosting all.",
    )
    .only_for("random forests and gradient boosting"),
    key("vote", Choice(&VOTES), "average probabilities or count votes. Default: `soft`.")
        .only_for("bagging and forests of classes"),
    key(
        "learning_rate",
        Number(Above(0.0), AtMost(10.0)),
        "scales each tree. Default: 1 for AdaBoost; for gradient boosting 0.1, or 0.2 with three \
         classes or more.",
    )
    .only_for("boosting"),
    key(
        "l2",
        NOT_NEGATIVE,
        "the penalty on leaf values. Default: 2, but chosen on held-out rows for backfitting.",
    )
    .only_for("gradient boosting and backfitting"),
    key(
        "min_child_weight",
        NOT_NEGATIVE,
        "the least sum of second derivatives in a branch. Default: 1.",
    )
    .only_for("gradient boosting"),
    key("subsample", SHARE, "the share of rows in each round. Default: 0.8.")
        .only_for("gradient boosting"),
    key(
        "early_stopping",
        at_least(1),
        "stop after this many rounds without a better loss on the pruning \
         set. Default: never.",
    )
    .only_for("gradient boosting"),
];
