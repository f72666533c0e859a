//! Turns each question into one of the two tests that a table knows: an integer is at most a
//! threshold, or a level is in a set.

use crate::codegen::ir::graph::{Check, Comparison, Graph, MISSING, Question, StepId};
use crate::codegen::ir::lower::bound_arms;
use crate::codegen::ir::{Inputs, Storage, integers};
use crate::data::{ColumnId, Integer};
use crate::support::Float;

/// An integer that is made from the row before the walk starts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum TableCell {
    /// An integer or a `bool` as it is.
    Integer(ColumnId),
    /// An unsigned integer of 64 bits, less `2^63`.
    Centred(ColumnId),
    /// A float's bits without the sign, negated if the float is negative. NaN is the greatest
    /// signed integer of that size if `missing_is_high`, and else the least.
    Key { column: ColumnId, missing_is_high: bool },
    /// The level's index, or the number of levels for a missing value. These come last.
    Level(ColumnId),
}

/// A test, of which the low branch is taken if it holds.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum CellTest {
    AtMost(TableCell, i64),
    /// For each value of a [`TableCell::Level`], whether the test holds.
    Among(ColumnId, Vec<bool>),
    Always,
}

impl TableCell {
    /// The least and the greatest value.
    pub(super) fn bounds(self, inputs: &Inputs) -> (i128, i128) {
        match self {
            Self::Integer(column) => match inputs.storage(column) {
                Storage::Integer(integer) => integer.bounds(),
                _ => (0, 1),
            },
            Self::Key { .. } if inputs.schema.float == Float::F32 => Integer::I32.bounds(),
            Self::Key { .. } | Self::Centred(_) => Integer::I64.bounds(),
            Self::Level(column) => {
                (0, inputs.schema.columns[column].kind.level_count().unwrap_or(0) as i128)
            }
        }
    }
}

/// The same graph with only comparisons and questions of one arm.
pub(super) fn two_way(graph: &Graph) -> Graph {
    let ask = |graph: &mut Graph, check: &Check, yes: StepId, no: StepId| {
        graph.ask(check.question.clone(), if check.negated { vec![no, yes] } else { vec![yes, no] })
    };
    let plain = graph.rewritten(|copy, question, next| match question {
        Question::Ranked { tests, otherwise } => {
            tests.iter().rfold(next[usize::from(!otherwise)], |rest, test| {
                let decided = ask(copy, &test.says, next[0], next[1]);
                ask(copy, &test.applies, decided, rest)
            })
        }
        _ => copy.ask(question.clone(), next.to_vec()),
    });
    bound_arms(&plain, 0)
}

/// The test for a question of [`two_way`], and whether it holds for the question's branch 0.
pub(super) fn test_of(question: &Question, inputs: &Inputs) -> (CellTest, bool) {
    let float = inputs.schema.float;
    let level_count = |column: ColumnId| inputs.schema.columns[column].kind.level_count();
    match *question {
        Question::Compare(Comparison { column, above, threshold }) => {
            let test = match (inputs.storage(column), level_count(column)) {
                (_, Some(count)) => {
                    let is_low = (0..count).map(|level| level as f64 <= threshold);
                    CellTest::Among(column, is_low.chain([above]).collect())
                }
                (Storage::Integer(integer), _) => {
                    match integers::greatest_at_most(integer, float, threshold) {
                        None => return (CellTest::Always, (threshold > 0.0) != above),
                        Some(bound) if integer.bounds().1 > i64::MAX.into() => {
                            CellTest::AtMost(TableCell::Centred(column), (bound - (1 << 63)) as i64)
                        }
                        Some(bound) => CellTest::AtMost(TableCell::Integer(column), bound as i64),
                    }
                }
                _ => CellTest::AtMost(
                    TableCell::Key { column, missing_is_high: !above },
                    key(float, threshold),
                ),
            };
            (test, !above)
        }
        Question::Levels { column, ref arms } => {
            let has = |level| arms[0].binary_search(&level).is_ok();
            match (inputs.storage(column), level_count(column)) {
                (Storage::Bool, _) if has(0) != has(1) => {
                    (CellTest::AtMost(TableCell::Integer(column), 0), has(0))
                }
                (Storage::Bool | Storage::Integer(_), _) => (CellTest::Always, has(0)),
                (_, Some(count)) => (
                    CellTest::Among(column, (0..count as u32).chain([MISSING]).map(has).collect()),
                    true,
                ),
                (_, None) if has(MISSING) => {
                    let cell = TableCell::Key { column, missing_is_high: true };
                    (CellTest::AtMost(cell, key(float, f64::INFINITY)), false)
                }
                (_, None) => (CellTest::Always, false),
            }
        }
        Question::Ranked { .. } => unreachable!("`two_way` leaves no ranked question"),
    }
}

/// The value of a [`TableCell::Key`] for a number.
fn key(float: Float, number: f64) -> i64 {
    let magnitude = match float {
        Float::F32 => (number.abs() as f32).to_bits().into(),
        Float::F64 => number.abs().to_bits() as i64,
    };
    if number < 0.0 { -magnitude } else { magnitude }
}
