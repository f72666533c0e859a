//! The keys of `[data]`.

use super::{LABELS, key};
use crate::spec::syntax::shape::High::{AtMost, Below};
use crate::spec::syntax::shape::Low::{Above, AtLeast};
use crate::spec::syntax::shape::Shape::{Choice, Either, Flag, Label, Map, Number, Table, Text};
use crate::spec::syntax::shape::{Key, Shape};
use crate::spec::syntax::words::{COLUMN_TYPES, FLOATS, TASKS};

const HELD_OUT: Shape = Either(&[Number(Above(0.0), Below(1.0)), Text]);

pub(super) const DATA: &[Key] = &[
    key("path", Text, "A CSV, `.csv.gz` or Parquet file, relative to the spec.").required(),
    key(
        "target",
        Either(&[Label, LABELS]),
        "The column to predict, which may be derived. For a choice, a list of cost columns.",
    )
    .required(),
    key(
        "task",
        Choice(&TASKS),
        "Needed for a choice, or if the target is a few whole numbers and no other key settles it.",
    ),
    key(
        "missing_cost",
        Number(AtLeast(-1e100), AtMost(1e100)),
        "For a choice, what an option costs where its cell is missing. Default: an error.",
    ),
    key("test", HELD_OUT, "Rows kept for the metrics alone: a share, or a file. Default: none."),
    key(
        "validation",
        HELD_OUT,
        "The pruning set: a share of the training rows, or a file. Only for a step, \
         `early_stopping` or a check that uses one. Default: a third.",
    ),
    key("group", Label, "A column whose equal values stay together in every hold-out and fold."),
    key("time", Label, "A column by which held-out rows always follow their training rows."),
    key(
        "time_format",
        Text,
        "How the dates in `time` are written, such as `%y-%m-%d`. Default: found from the dates.",
    ),
    key("ignore", LABELS, "Columns not to learn from."),
    key("features", LABELS, "The only columns to learn from, in the generated code's order."),
    key("weight", Label, "A column that says how much each row matters. Only the ratios count."),
    key("frequency", Label, "A column of whole numbers: how many rows each row stands for."),
    key("filter", Text, "An expression: only the rows for which it is true are used."),
    key("float", Choice(&FLOATS), "The precision of the data and generated code. Default: `f64`."),
    key(
        "missing",
        LABELS,
        "The cells that are missing values. Default: the empty cell, `NA`, `N/A`, `#N/A`, `<NA>`, `NaN`, `null` and `?`.",
    ),
    key("header", LABELS, "The names of the columns, for a CSV file without a header line."),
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
    key(
        "missing",
        LABELS,
        "The cells that are missing values in this column, in place of `data.missing`.",
    ),
];
