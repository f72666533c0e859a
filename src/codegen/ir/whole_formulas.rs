//! Finds out whether derived columns can be computed in integers with the same results as in
//! floats. They can if every value on the way is a whole number that the float holds exactly.

use crate::data::{ColumnId, Integer, Kind, Schema};
use crate::expr::{Binary, Term, Unary};
use crate::support::Float;

/// The values that a term can take.
#[derive(Clone, Copy)]
struct Interval {
    least: i128,
    greatest: i128,
    /// True only of a category, and of a condition on one.
    can_be_missing: bool,
}

/// The signed type that holds every intermediate value of all of `formulas`, and never needs its
/// least value, which is left to mean "missing". None if any formula needs floats.
pub(super) fn integer_type<'a>(
    schema: &Schema,
    formulas: impl Iterator<Item = (ColumnId, &'a Term)>,
) -> Option<Integer> {
    let columns = schema.columns.iter().map(|column| of_input(&column.kind)).collect();
    let mut analysis = Analysis { float: schema.float, columns, largest: 0 };
    for (id, formula) in formulas {
        let interval = analysis.term(formula)?;
        if interval.can_be_missing && schema.columns[id].kind != Kind::Bool {
            return None;
        }
        analysis.columns[id] = Some(interval);
    }
    Some(if analysis.largest <= i32::MAX.into() { Integer::I32 } else { Integer::I64 })
}

fn of_input(kind: &Kind) -> Option<Interval> {
    match kind {
        Kind::Number => None,
        Kind::Integer(integer) => Some(Interval::spanning(integer.bounds().into())),
        Kind::Bool => Some(Interval::condition(false)),
        Kind::Category { levels, .. } => {
            Some(Interval { least: 0, greatest: levels.len() as i128, can_be_missing: true })
        }
    }
}

impl Interval {
    fn spanning<const N: usize>(values: [i128; N]) -> Self {
        let least = values.into_iter().fold(i128::MAX, i128::min);
        Self { least, greatest: values.into_iter().fold(least, i128::max), can_be_missing: false }
    }

    fn condition(can_be_missing: bool) -> Self {
        Self { least: 0, greatest: 1, can_be_missing }
    }

    fn magnitude(self) -> i128 {
        self.greatest.max(-self.least)
    }

    /// The two ends, for arithmetic, which has no way to pass a missing value on.
    fn ends(self) -> Option<(i128, i128)> {
        (!self.can_be_missing).then_some((self.least, self.greatest))
    }
}

struct Analysis {
    float: Float,
    columns: Vec<Option<Interval>>,
    /// The greatest magnitude so far.
    largest: i128,
}

impl Analysis {
    fn term(&mut self, term: &Term) -> Option<Interval> {
        let interval = match term {
            Term::Variable(id) => self.columns[*id]?,
            Term::Constant(value) => {
                (value.fract() == 0.0).then(|| Interval::spanning([i128::from(*value as i64)]))?
            }
            Term::OneOf(operand, choices) => {
                for &choice in choices {
                    self.term(&Term::Constant(choice))?;
                }
                Interval::condition(self.term(operand)?.can_be_missing)
            }
            Term::Unary(operator, operand) => unary(*operator, self.term(operand)?)?,
            Term::Binary(operator, a, b) => binary(*operator, self.term(a)?, self.term(b)?)?,
        };
        self.largest = self.largest.max(interval.magnitude());
        (self.largest <= 1 << self.float.significant_bits()).then_some(interval)
    }
}

fn unary(operator: Unary, a: Interval) -> Option<Interval> {
    match operator {
        Unary::Negate => a.ends().map(|(least, greatest)| Interval::spanning([-least, -greatest])),
        Unary::Abs => a.ends().map(|_| Interval::spanning([0, a.magnitude()])),
        Unary::Log2 => None,
        Unary::Not => Some(a),
        Unary::IsMissing => Some(Interval::condition(false)),
    }
}

fn binary(operator: Binary, a: Interval, b: Interval) -> Option<Interval> {
    use Binary::*;
    if matches!(operator, Less | AtMost | Greater | AtLeast | Equal | NotEqual | And | Or) {
        return Some(Interval::condition(a.can_be_missing || b.can_be_missing));
    }
    let ((a, a_top), (b, b_top)) = (a.ends()?, b.ends()?);
    match operator {
        Add => Some(Interval::spanning([a + b, a_top + b_top])),
        Subtract => Some(Interval::spanning([a - b_top, a_top - b])),
        Multiply => Some(Interval::spanning([a * b, a * b_top, a_top * b, a_top * b_top])),
        Remainder if b > 0 => Some(Interval::spanning([0, b_top])),
        Min => Some(Interval::spanning([a.min(b), a_top.min(b_top)])),
        Max => Some(Interval::spanning([a.max(b), a_top.max(b_top)])),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::samples::{column, schema};

    #[test]
    fn the_type_follows_the_largest_intermediate_value() {
        let of = |float, integer, operator| {
            let columns = vec![column("x", Kind::Integer(integer)), column("y", Kind::Number)];
            let formula = Term::binary(operator, Term::Variable(0), Term::Variable(0));
            integer_type(&schema(float, columns, None), [(1, &formula)].into_iter())
        };
        assert_eq!(of(Float::F64, Integer::I16, Binary::Multiply), Some(Integer::I32));
        assert_eq!(of(Float::F64, Integer::U16, Binary::Multiply), Some(Integer::I64));
        assert_eq!(of(Float::F64, Integer::I32, Binary::Min), Some(Integer::I64));
        assert_eq!(of(Float::F64, Integer::I32, Binary::Multiply), None);
        assert_eq!(of(Float::F32, Integer::I16, Binary::Multiply), None);
        assert_eq!(of(Float::F64, Integer::I16, Binary::Divide), None);
    }
}
