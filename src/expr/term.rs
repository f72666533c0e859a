//! A checked expression, and its value.

use serde::{Deserialize, Serialize};

use super::postfix::PostfixStep;
use crate::support::Float;

/// An expression with its names resolved. Every value is a float: a category is its level's
/// index, false and true are 0 and 1, and a missing value is NaN.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(into = "Vec<PostfixStep>", try_from = "Vec<PostfixStep>")]
pub(crate) enum Term {
    /// The value of a column or a metric, by its position.
    Variable(usize),
    Constant(f64),
    Unary(Unary, Box<Term>),
    Binary(Binary, Box<Term>, Box<Term>),
    OneOf(Box<Term>, Vec<f64>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Unary {
    Negate,
    Abs,
    Log2,
    Not,
    IsMissing,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Binary {
    Add,
    Subtract,
    Multiply,
    Divide,
    /// With the sign of the divisor, as in Python and R.
    Remainder,
    Min,
    Max,
    Less,
    AtMost,
    Greater,
    AtLeast,
    Equal,
    NotEqual,
    And,
    Or,
}

/// What an operator takes and gives.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Signature {
    /// Takes numbers and gives a number.
    Arithmetic,
    /// Takes values of any one type and gives a condition.
    Test,
    /// Takes conditions and gives a condition.
    Logic,
}

impl Term {
    /// No expression gives a deeper term, so code may recurse on one.
    pub const MAX_DEPTH: usize = super::parse::MAX_OPERATIONS + 16;

    pub fn binary(operator: Binary, left: Self, right: Self) -> Self {
        Self::Binary(operator, Box::new(left), Box::new(right))
    }

    pub fn reads(&self, variable: usize) -> bool {
        match self {
            Self::Variable(index) => *index == variable,
            Self::Constant(_) => false,
            Self::Unary(_, operand) | Self::OneOf(operand, _) => operand.reads(variable),
            Self::Binary(_, left, right) => left.reads(variable) || right.reads(variable),
        }
    }

    /// A missing operand makes the result missing, except in `is_missing`, `false and _` and `true or _`.
    pub fn value(&self, float: Float, variable: &impl Fn(usize) -> f64) -> f64 {
        match self {
            Self::Variable(index) => variable(*index),
            Self::Constant(value) => *value,
            Self::Unary(operator, operand) => {
                float.round(operator.apply(operand.value(float, variable)))
            }
            Self::Binary(operator, left, right) => float
                .round(operator.apply(left.value(float, variable), right.value(float, variable))),
            Self::OneOf(operand, choices) => match operand.value(float, variable) {
                missing if missing.is_nan() => missing,
                value => f64::from(choices.contains(&value)),
            },
        }
    }
}

impl Unary {
    pub(super) fn signature(self) -> Signature {
        match self {
            Self::Negate | Self::Abs | Self::Log2 => Signature::Arithmetic,
            Self::IsMissing => Signature::Test,
            Self::Not => Signature::Logic,
        }
    }

    fn apply(self, x: f64) -> f64 {
        match self {
            Self::Negate => -x,
            Self::Abs => x.abs(),
            Self::Log2 => super::log2::log2(x),
            Self::Not => 1.0 - x,
            Self::IsMissing => f64::from(x.is_nan()),
        }
    }
}

impl Binary {
    pub(super) fn signature(self) -> Signature {
        use Binary::*;
        match self {
            Add | Subtract | Multiply | Divide | Remainder | Min | Max => Signature::Arithmetic,
            Less | AtMost | Greater | AtLeast | Equal | NotEqual => Signature::Test,
            And | Or => Signature::Logic,
        }
    }

    fn apply(self, a: f64, b: f64) -> f64 {
        match self {
            Self::And if a == 0.0 || b == 0.0 => 0.0,
            Self::Or if a == 1.0 || b == 1.0 => 1.0,
            _ if a.is_nan() || b.is_nan() => f64::NAN,
            Self::And => 1.0,
            Self::Or => 0.0,
            Self::Add => a + b,
            Self::Subtract => a - b,
            Self::Multiply => a * b,
            Self::Divide => a / b,
            Self::Remainder => match a % b {
                rest if rest != 0.0 && (rest < 0.0) != (b < 0.0) => rest + b,
                rest => rest,
            },
            // Not `f64::min`, which may return either zero for 0.0 and -0.0.
            Self::Min if b < a => b,
            Self::Max if b > a => b,
            Self::Min | Self::Max => a,
            Self::Less => f64::from(a < b),
            Self::AtMost => f64::from(a <= b),
            Self::Greater => f64::from(a > b),
            Self::AtLeast => f64::from(a >= b),
            Self::Equal => f64::from(a == b),
            Self::NotEqual => f64::from(a != b),
        }
    }
}
