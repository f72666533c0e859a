//! A term as a flat list, operands first. This is its form in a model file, so that reading one
//! never nests.

use serde::{Deserialize, Serialize};

use super::{Binary, Term, Unary};

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum PostfixStep {
    Column(usize),
    Constant(f64),
    Unary(Unary),
    Binary(Binary),
    OneOf(Vec<f64>),
}

impl From<Term> for Vec<PostfixStep> {
    fn from(term: Term) -> Self {
        let (mut steps, mut waiting) = (Vec::new(), vec![term]);
        while let Some(term) = waiting.pop() {
            steps.push(match term {
                Term::Variable(column) => PostfixStep::Column(column),
                Term::Constant(value) => PostfixStep::Constant(value),
                Term::Unary(operator, operand) => {
                    waiting.push(*operand);
                    PostfixStep::Unary(operator)
                }
                Term::Binary(operator, left, right) => {
                    waiting.extend([*left, *right]);
                    PostfixStep::Binary(operator)
                }
                Term::OneOf(operand, choices) => {
                    waiting.push(*operand);
                    PostfixStep::OneOf(choices)
                }
            });
        }
        steps.reverse();
        steps
    }
}

impl TryFrom<Vec<PostfixStep>> for Term {
    type Error = String;

    fn try_from(steps: Vec<PostfixStep>) -> Result<Self, String> {
        let mut stack = Vec::<(Self, usize)>::new();
        for step in steps {
            let mut depth = 1;
            let mut operand = || {
                let (term, below) = stack.pop().ok_or("a formula lacks an operand")?;
                depth = depth.max(below + 1);
                Ok::<_, String>(Box::new(term))
            };
            let term = match step {
                PostfixStep::Column(column) => Self::Variable(column),
                PostfixStep::Constant(value) => Self::Constant(value),
                PostfixStep::Unary(operator) => Self::Unary(operator, operand()?),
                PostfixStep::Binary(operator) => {
                    let right = operand()?;
                    Self::Binary(operator, operand()?, right)
                }
                PostfixStep::OneOf(choices) => Self::OneOf(operand()?, choices),
            };
            if depth > Self::MAX_DEPTH {
                return Err(format!("a formula is deeper than the limit of {}", Self::MAX_DEPTH));
            }
            stack.push((term, depth));
        }
        let only = stack.pop().filter(|_| stack.is_empty());
        only.map(|(term, _)| term).ok_or_else(|| "a formula must give one value".to_owned())
    }
}
