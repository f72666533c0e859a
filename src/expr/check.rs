//! Names are resolved and types checked, which turns syntax into a [`Term`].

use unicode_normalization::UnicodeNormalization;

use super::parse::{Fault, Literal, LiteralKind, Syntax, SyntaxKind};
use super::term::Signature;
use super::{Binary, Expression, Name, Term, Unary};
use crate::support::Float;
use crate::support::error::{Diagnostic, suggest};

/// Two categories are compared label by label, on every row.
const MAX_SHARED_LABELS: usize = 1_000;

/// What a name stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Type<'a> {
    Number,
    Bool,
    Category { levels: &'a [String], ordered: bool },
}

/// Gives the position and type of the variable that a name means.
pub(crate) type Resolve<'r, 'a> = dyn FnMut(&Name) -> Result<(usize, Type<'a>), Diagnostic> + 'r;

pub(super) struct Checker<'r, 'a> {
    pub expression: &'r Expression,
    pub float: Float,
    pub resolve: &'r mut Resolve<'r, 'a>,
    pub mistakes: Vec<Diagnostic>,
}

/// Every method gives `None` once it has recorded a mistake, so one mistake causes no others.
impl<'a> Checker<'_, 'a> {
    pub fn fail<T>(&mut self, at: &Syntax, message: String, remedy: &str) -> Option<T> {
        self.mistakes.push(self.expression.diagnose(Fault::new(&at.span, message, remedy)));
        None
    }

    fn mismatch<T>(&mut self, syntax: &Syntax, wanted: &str, found: Type) -> Option<T> {
        let (found, remedy) = match found {
            Type::Number => ("a number", "compare it with a number, as in `x > 0`"),
            Type::Bool => ("a condition", "join conditions with `and`, as in `1 < x and x < 5`"),
            Type::Category { .. } => (
                "a category",
                "compare it with a label, as in `x == 'a'`, or change its type in `[data.columns]`",
            ),
        };
        let text = &self.expression.text[syntax.span.clone()];
        self.fail(syntax, format!("expected {wanted}, but `{text}` is {found}"), remedy)
    }

    pub fn of_type(&mut self, syntax: &Syntax, wanted: Type) -> Option<Term> {
        match self.any(syntax)? {
            (term, found) if found == wanted => Some(term),
            (_, found) if wanted == Type::Bool => self.mismatch(syntax, "a condition", found),
            (_, found) => self.mismatch(syntax, "a number", found),
        }
    }

    pub fn number_or_condition(&mut self, syntax: &Syntax) -> Option<(Term, Type<'a>)> {
        match self.any(syntax)? {
            (_, found @ Type::Category { .. }) => {
                self.mismatch(syntax, "a number or a condition", found)
            }
            checked => Some(checked),
        }
    }

    fn any(&mut self, syntax: &Syntax) -> Option<(Term, Type<'a>)> {
        match &syntax.shape {
            SyntaxKind::Literal(literal) => {
                let kind =
                    if literal.kind == LiteralKind::Truth { Type::Bool } else { Type::Number };
                Some((Term::Constant(self.constant(syntax, literal, kind)?), kind))
            }
            SyntaxKind::Name(..) => self.variable(syntax),
            SyntaxKind::Unary(operator, operand) => {
                let (operand, kind) = match operator.signature() {
                    Signature::Test => (self.any(operand)?.0, Type::Bool),
                    Signature::Logic => (self.of_type(operand, Type::Bool)?, Type::Bool),
                    Signature::Arithmetic => (self.of_type(operand, Type::Number)?, Type::Number),
                };
                Some((Term::Unary(*operator, Box::new(operand)), kind))
            }
            SyntaxKind::Binary(operator, left, right)
                if operator.signature() == Signature::Test =>
            {
                Some((self.comparison(*operator, left, right)?, Type::Bool))
            }
            SyntaxKind::Binary(operator, left, right) => {
                let is_logic = operator.signature() == Signature::Logic;
                let kind = if is_logic { Type::Bool } else { Type::Number };
                let (left, right) = (self.of_type(left, kind), self.of_type(right, kind));
                Some((Term::binary(*operator, left?, right?), kind))
            }
            SyntaxKind::OneOf(operand, choices) => {
                Some((self.one_of(operand, choices)?, Type::Bool))
            }
        }
    }

    fn variable(&mut self, syntax: &Syntax) -> Option<(Term, Type<'a>)> {
        let found = (self.resolve)(&self.expression.name(syntax)?);
        let (index, kind) = found.map_err(|mistake| self.mistakes.push(mistake)).ok()?;
        Some((Term::Variable(index), kind))
    }

    fn one_of(&mut self, operand: &Syntax, choices: &[Syntax]) -> Option<Term> {
        let (operand, kind) = self.any(operand)?;
        let values = choices.iter().map(|choice| self.constant(choice, &literal(choice)?, kind));
        Some(Term::OneOf(Box::new(operand), values.collect::<Option<_>>()?))
    }

    fn comparison(&mut self, operator: Binary, left: &Syntax, right: &Syntax) -> Option<Term> {
        if literal(left).is_some() && literal(right).is_none() {
            return self.comparison(operator.mirrored()?, right, left);
        }
        let (term, kind) = self.any(left)?;
        let is_equality = matches!(operator, Binary::Equal | Binary::NotEqual);
        match kind {
            Type::Category { levels, ordered: false } if !is_equality => {
                let date = literal(right).filter(|date| are_dates(levels, date));
                date.map(|date| date_comparison(operator, term, levels, &date.spelling)).or_else(
                    || {
                        let remedy =
                            "use `==` or `in`, or list its labels in order in `[data.columns]`";
                        self.fail(left, "this category has no order".to_owned(), remedy)
                    },
                )
            }
            Type::Bool if !is_equality => self.mismatch(left, "a number", kind),
            _ => self.compare_with(operator, (term, kind), right),
        }
    }

    /// The type of the left side says what the right side means.
    fn compare_with(
        &mut self,
        operator: Binary,
        (left, kind): (Term, Type),
        right: &Syntax,
    ) -> Option<Term> {
        let right_term = match (kind, literal(right)) {
            (_, Some(literal)) => Term::Constant(self.constant(right, &literal, kind)?),
            (Type::Category { levels, .. }, None) if self.is_unquoted_label(right, levels) => {
                let label = &self.expression.text[right.span.clone()];
                let message = format!("no column named `{label}`");
                return self.fail(right, message, &format!("a label needs quotes: `'{label}'`"));
            }
            (Type::Category { levels, .. }, None) => match (self.any(right)?, operator) {
                ((term, other), _) if other == kind => term,
                (
                    (term, Type::Category { levels: others, .. }),
                    Binary::Equal | Binary::NotEqual,
                ) => {
                    let is_same = self.same_label(right, (&left, levels), (&term, others))?;
                    return Some(match operator {
                        Binary::Equal => is_same,
                        _ => Term::Unary(Unary::Not, Box::new(is_same)),
                    });
                }
                ((_, other), _) => {
                    return self.mismatch(right, "a label of the same category", other);
                }
            },
            (_, None) => self.of_type(right, kind)?,
        };
        Some(Term::binary(operator, left, right_term))
    }

    fn is_unquoted_label(&mut self, syntax: &Syntax, levels: &[String]) -> bool {
        self.expression.name(syntax).is_some_and(|name| {
            levels.iter().any(|level| level == name.text) && (self.resolve)(&name).is_err()
        })
    }

    /// Whether two categories, which number their levels differently, hold the same label.
    fn same_label(
        &mut self,
        at: &Syntax,
        (left, levels): (&Term, &[String]),
        (right, others): (&Term, &[String]),
    ) -> Option<Term> {
        let is_level = |column: &Term, level: usize| {
            Term::binary(Binary::Equal, column.clone(), Term::Constant(level as f64))
        };
        let positions: std::collections::BTreeMap<_, _> = others.iter().zip(0..).collect();
        // `min` and `max`, unlike `and` and `or`, always pass a missing value on.
        let mut cases: Vec<_> = (levels.iter().zip(0..))
            .filter_map(|(label, level)| Some((level, *positions.get(label)?)))
            .map(|(a, b)| Term::binary(Binary::Min, is_level(left, a), is_level(right, b)))
            .collect();
        if !(1..=MAX_SHARED_LABELS).contains(&cases.len()) {
            let message = format!("these categories share {} labels", cases.len());
            let remedy = format!("two can be compared if they share 1 to {MAX_SHARED_LABELS}");
            return self.fail(at, message, &remedy);
        }
        while cases.len() > 1 {
            let either = |a, b| Term::binary(Binary::Max, a, b);
            cases =
                cases.chunks(2).filter_map(|pair| pair.iter().cloned().reduce(either)).collect();
        }
        cases.pop()
    }

    /// What a literal means beside a value of the type `kind`.
    fn constant(&mut self, at: &Syntax, literal: &Literal, kind: Type) -> Option<f64> {
        let spelling = &literal.spelling;
        match (kind, literal.kind) {
            (Type::Category { levels, .. }, _) => match level(levels, literal) {
                Some(level) => Some(level as f64),
                None => {
                    let remedy = suggest(spelling, levels.iter().map(String::as_str));
                    self.fail(at, format!("this category has no label `{spelling}`"), &remedy)
                }
            },
            (Type::Bool, LiteralKind::Truth) => Some(f64::from(spelling == "true")),
            (Type::Bool, _) => {
                let message = format!("expected `true` or `false`, found `{spelling}`");
                self.fail(at, message, "a condition can stand alone, or follow `not`")
            }
            (Type::Number, LiteralKind::Number) => {
                let value = spelling.replace('_', "").parse().map(|value| self.float.round(value));
                value.ok().filter(|value| value.is_finite()).or_else(|| {
                    self.fail(at, "this number is too large".to_owned(), "it must fit `data.float`")
                })
            }
            (Type::Number, _) => self.fail(
                at,
                format!("expected a number, found `{}`", &self.expression.text[at.span.clone()]),
                "text can only be compared with a category; a column's name takes `back-quotes`",
            ),
        }
    }
}

/// The literal that `syntax` is, with any minus sign before a number as part of it.
fn literal(syntax: &Syntax) -> Option<Literal> {
    match &syntax.shape {
        SyntaxKind::Literal(literal) => Some(literal.clone()),
        SyntaxKind::Unary(Unary::Negate, operand) => match &operand.shape {
            SyntaxKind::Literal(Literal { spelling, kind: kind @ LiteralKind::Number }) => {
                Some(Literal { spelling: format!("-{spelling}"), kind: *kind })
            }
            _ => None,
        },
        _ => None,
    }
}

fn level(levels: &[String], literal: &Literal) -> Option<usize> {
    let label: String = literal.spelling.nfc().collect();
    let is_truth = literal.kind == LiteralKind::Truth;
    levels
        .iter()
        .position(|level| *level == label || is_truth && level.eq_ignore_ascii_case(&label))
}

/// Whether all start as `2024-01`, so that their order as text is their order in time.
fn are_dates(levels: &[String], literal: &Literal) -> bool {
    let is_date = |text: &String| {
        let is_in_place = |(at, byte): (usize, &u8)| {
            if at == 4 { *byte == b'-' } else { byte.is_ascii_digit() }
        };
        text.as_bytes().get(..7).is_some_and(|start| start.iter().enumerate().all(is_in_place))
    };
    is_date(&literal.spelling) && levels.iter().all(is_date) && levels.is_sorted()
}

fn date_comparison(operator: Binary, column: Term, levels: &[String], date: &str) -> Term {
    // A day takes in its hours, and a month its days.
    let takes_in_date = matches!(operator, Binary::AtMost | Binary::Greater);
    let earlier = levels
        .partition_point(|level| level.as_str() < date || takes_in_date && level.starts_with(date));
    let is_before = matches!(operator, Binary::Less | Binary::AtMost);
    let operator = if is_before { Binary::Less } else { Binary::AtLeast };
    Term::binary(operator, column, Term::Constant(earlier as f64))
}

impl Binary {
    /// The comparison that holds with the operands swapped; none for other operators.
    fn mirrored(self) -> Option<Self> {
        match self {
            Self::Less => Some(Self::Greater),
            Self::AtMost => Some(Self::AtLeast),
            Self::Greater => Some(Self::Less),
            Self::AtLeast => Some(Self::AtMost),
            Self::Equal | Self::NotEqual => Some(self),
            _ => None,
        }
    }
}
