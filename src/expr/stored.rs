//! Checks a [`Term`] that comes from a model file, by the same [`Signature`]s as a typed expression.

use super::term::Signature;
use super::{Binary, Term};
use crate::support::Float;

impl Term {
    /// Whether the term gives only false, true or a missing value. `is_bool` says the same of each
    /// column that it may read. An error says what is wrong with the term, as the end of a sentence.
    pub fn is_condition(&self, is_bool: &[bool], float: Float) -> Result<bool, String> {
        let is_exact = |&value: &f64| value.is_finite() && float.round(value) == value;
        let result = |signature, has_conditions: bool| match signature {
            Signature::Logic if !has_conditions => Err("applies logic to a number".to_owned()),
            signature => Ok(signature != Signature::Arithmetic),
        };
        match self {
            Self::Variable(id) => (is_bool.get(*id).copied())
                .ok_or_else(|| format!("reads column {id}, which does not come before it")),
            Self::Constant(value) if is_exact(value) => Ok([0.0, 1.0].contains(value)),
            Self::OneOf(_, choices) if choices.is_empty() => Err("has an empty list".into()),
            Self::OneOf(operand, choices) if choices.iter().all(is_exact) => {
                operand.is_condition(is_bool, float).map(|_| true)
            }
            Self::Constant(_) | Self::OneOf(..) => Err("has an inexact constant".into()),
            Self::Unary(operator, operand) => {
                result(operator.signature(), operand.is_condition(is_bool, float)?)
            }
            Self::Binary(operator, left, right) => {
                let both =
                    left.is_condition(is_bool, float)? & right.is_condition(is_bool, float)?;
                match operator {
                    // Two categories are compared by the `min` and `max` of conditions.
                    Binary::Min | Binary::Max => Ok(both),
                    _ => result(operator.signature(), both),
                }
            }
        }
    }
}
