//! The expression language of `data.filter`, `[data.derive]` and `[require]`.

mod check;
mod grammar;
mod locate;
mod log2;
mod parse;
mod postfix;
mod stored;
mod term;
#[cfg(test)]
mod tests;

use crate::support::Float;
pub(crate) use check::Type;
pub(crate) use term::{Binary, Term, Unary};

use crate::support::error::{Diagnostic, Error, Place, Result};
use check::{Checker, Resolve};
use parse::{Fault, Syntax, SyntaxKind};

/// An expression that parses. Its names are not yet resolved.
#[derive(Clone, Debug)]
pub(crate) struct Expression {
    pub text: String,
    /// The TOML string that spells it.
    pub place: Place,
    syntax: Syntax,
}

/// One mention of a column or a metric.
#[derive(Clone, Debug)]
pub(crate) struct Name<'a> {
    /// Without back-quotes.
    pub text: &'a str,
    /// The label in `test.recall['Adelie']`. A column never has one.
    pub class: Option<&'a str>,
    /// All of it, as typed.
    pub spelling: &'a str,
    expression: &'a Expression,
    syntax: &'a Syntax,
}

impl Name<'_> {
    pub fn place(&self) -> Place {
        locate::locate(&self.expression.place, &self.expression.text, self.syntax.span.clone())
    }
}

impl Expression {
    /// Parses an expression over metrics, whose names may pick a class.
    pub fn over_metrics(text: &str, place: Place) -> Result<Self, Diagnostic> {
        match parse::parse(text) {
            Ok(syntax) => Ok(Self { text: text.to_owned(), place, syntax }),
            Err(fault) => Err(diagnose(&place, text, fault)),
        }
    }

    /// Parses an expression over a row's columns.
    pub fn over_columns(text: &str, place: Place) -> Result<Self, Diagnostic> {
        let expression = Self::over_metrics(text, place)?;
        if let Some(name) = expression.names().iter().find(|name| name.class.is_some()) {
            return Err(Diagnostic::error("a column cannot be indexed")
                .at(name.place())
                .help("if the brackets are part of its name, put the name in back-quotes"));
        }
        Ok(expression)
    }

    /// Every mention of a name, from left to right.
    pub fn names(&self) -> Vec<Name<'_>> {
        let (mut names, mut waiting) = (Vec::new(), vec![&self.syntax]);
        while let Some(syntax) = waiting.pop() {
            match &syntax.shape {
                SyntaxKind::Literal(_) | SyntaxKind::Name(..) => names.extend(self.name(syntax)),
                SyntaxKind::Unary(_, operand) | SyntaxKind::OneOf(operand, _) => {
                    waiting.push(operand)
                }
                SyntaxKind::Binary(_, left, right) => waiting.extend([&**right, &**left]),
            }
        }
        names
    }

    /// The spelling of every literal. Beside a category, each is a label.
    pub fn literals(&self) -> Vec<String> {
        let (mut literals, mut waiting) = (Vec::new(), vec![&self.syntax]);
        while let Some(syntax) = waiting.pop() {
            match &syntax.shape {
                SyntaxKind::Literal(literal) => literals.push(literal.spelling.clone()),
                SyntaxKind::Name(..) => {}
                SyntaxKind::Unary(_, operand) => waiting.push(operand),
                SyntaxKind::OneOf(operand, choices) => {
                    waiting.extend(choices.iter().chain([&**operand]))
                }
                SyntaxKind::Binary(_, left, right) => waiting.extend([&**right, &**left]),
            }
        }
        literals
    }

    /// Checks that the expression is true or false. `resolve` gives each name's position, which
    /// becomes a [`Term::Variable`], and its type.
    pub fn condition<'a>(
        &self,
        float: Float,
        mut resolve: impl FnMut(&Name) -> Result<(usize, Type<'a>), Diagnostic>,
    ) -> Result<Term> {
        self.check(float, &mut resolve, |checker| checker.of_type(&self.syntax, Type::Bool))
    }

    /// Checks that the expression is a number or a condition, and says which.
    pub fn formula<'a>(
        &self,
        float: Float,
        mut resolve: impl FnMut(&Name) -> Result<(usize, Type<'a>), Diagnostic>,
    ) -> Result<(Term, Type<'a>)> {
        self.check(float, &mut resolve, |checker| checker.number_or_condition(&self.syntax))
    }

    fn check<'r, 'a, T>(
        &'r self,
        float: Float,
        resolve: &'r mut Resolve<'r, 'a>,
        run: impl FnOnce(&mut Checker<'r, 'a>) -> Option<T>,
    ) -> Result<T> {
        let mut checker = Checker { expression: self, float, resolve, mistakes: Vec::new() };
        let checked = run(&mut checker);
        Error::unless_empty(checker.mistakes)?;
        Ok(checked.expect("the checker gives up only after a mistake"))
    }

    fn name<'a>(&'a self, syntax: &'a Syntax) -> Option<Name<'a>> {
        let SyntaxKind::Name(text, class) = &syntax.shape else { return None };
        let spelling = &self.text[syntax.span.clone()];
        Some(Name { text, class: class.as_deref(), spelling, expression: self, syntax })
    }

    fn diagnose(&self, fault: Fault) -> Diagnostic {
        diagnose(&self.place, &self.text, fault)
    }
}

fn diagnose(string: &Place, text: &str, fault: Fault) -> Diagnostic {
    Diagnostic::error(fault.message).at(locate::locate(string, text, fault.span)).help(fault.remedy)
}
