//! Text becomes a syntax tree, of bounded depth.

use std::ops::Range;
use std::sync::LazyLock;

use pest::Parser;
use pest::error::{ErrorVariant, InputLocation};
use pest::iterators::Pair;
use pest::pratt_parser::{Assoc, Op, PrattParser};

use super::grammar::{Grammar, Rule};
use super::{Binary, Unary};
use crate::support::error::suggest;

const MAX_BYTES: usize = 65_536;
const MAX_NESTING: usize = 32;
/// Bounds the depth of a chain such as `a + a + …`, which has no brackets.
pub(super) const MAX_OPERATIONS: usize = 256;

/// Loosest first.
static PRECEDENCE: LazyLock<PrattParser<Rule>> = LazyLock::new(|| {
    let left = |rule| Op::infix(rule, Assoc::Left);
    PrattParser::new()
        .op(left(Rule::or))
        .op(left(Rule::and))
        .op(Op::prefix(Rule::not))
        .op(left(Rule::less)
            | left(Rule::at_most)
            | left(Rule::greater)
            | left(Rule::at_least)
            | left(Rule::equal)
            | left(Rule::not_equal)
            | Op::postfix(Rule::membership))
        .op(left(Rule::add) | left(Rule::subtract))
        .op(left(Rule::multiply) | left(Rule::divide) | left(Rule::remainder))
        .op(Op::prefix(Rule::negate))
});

#[derive(Clone, Debug)]
pub(super) struct Syntax {
    pub span: Range<usize>,
    pub shape: SyntaxKind,
}

#[derive(Clone, Debug)]
pub(super) enum SyntaxKind {
    Literal(Literal),
    /// With the class in its square brackets, if any.
    Name(String, Option<String>),
    Unary(Unary, Box<Syntax>),
    Binary(Binary, Box<Syntax>, Box<Syntax>),
    OneOf(Box<Syntax>, Vec<Syntax>),
}

/// A literal keeps its spelling, since beside a category it is a label.
#[derive(Clone, Debug)]
pub(super) struct Literal {
    pub spelling: String,
    pub kind: LiteralKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum LiteralKind {
    Number,
    Text,
    Truth,
}

/// A mistake, and the range of the expression that it is in.
#[derive(Debug)]
pub(super) struct Fault {
    pub span: Range<usize>,
    pub message: String,
    pub remedy: String,
}

impl Fault {
    pub fn new(span: &Range<usize>, message: impl Into<String>, remedy: impl Into<String>) -> Self {
        Self { span: span.clone(), message: message.into(), remedy: remedy.into() }
    }
}

pub(super) fn parse(text: &str) -> Result<Syntax, Fault> {
    const SHORTEN: &str = "split it into several checks or `[data.derive]` columns";
    let start =
        (0..=MAX_BYTES).rev().find_map(|end| text.get(..end.min(text.len()))).unwrap_or_default();
    let mut nesting = 0_usize;
    for token in Grammar::parse(Rule::brackets, start).into_iter().flat_map(|all| all.flatten()) {
        match token.as_rule() {
            Rule::open if nesting == MAX_NESTING => {
                let message = format!("brackets nest deeper than the limit of {MAX_NESTING}");
                return Err(Fault::new(&span(&token), message, SHORTEN));
            }
            Rule::open => nesting += 1,
            Rule::close => nesting = nesting.saturating_sub(1),
            _ => {}
        }
    }
    if text.len() > MAX_BYTES {
        let message = format!("this expression is longer than the limit of {MAX_BYTES} bytes");
        return Err(Fault::new(&(0..0), message, SHORTEN));
    }
    let mut whole = Grammar::parse(Rule::whole, text).map_err(|error| unexpected(text, &error))?;
    if let Some(excess) = whole.clone().flatten().flat_map(operations).nth(MAX_OPERATIONS) {
        let message = format!("this expression passes the limit of {MAX_OPERATIONS} operations");
        return Err(Fault::new(&excess, message, SHORTEN));
    }
    expression(whole.next().expect("the grammar starts with an expression"))
}

/// Where each operation that `pair` itself adds is.
fn operations(pair: Pair<Rule>) -> Vec<Range<usize>> {
    let is_operation = |part: &Pair<Rule>| match (pair.as_rule(), part.as_rule()) {
        (Rule::expression, Rule::not | Rule::negate | Rule::membership) => true,
        (Rule::expression, rule) => binary(rule).is_some(),
        (Rule::membership, Rule::not) => true,
        (Rule::call, rule) => matches!(rule, Rule::word | Rule::comma),
        _ => false,
    };
    pair.clone().into_inner().filter(is_operation).map(|part| span(&part)).collect()
}

fn span(pair: &Pair<Rule>) -> Range<usize> {
    pair.as_span().start()..pair.as_span().end()
}

fn binary(rule: Rule) -> Option<Binary> {
    Some(match rule {
        Rule::or => Binary::Or,
        Rule::and => Binary::And,
        Rule::add => Binary::Add,
        Rule::subtract => Binary::Subtract,
        Rule::multiply => Binary::Multiply,
        Rule::divide => Binary::Divide,
        Rule::remainder => Binary::Remainder,
        Rule::less => Binary::Less,
        Rule::at_most => Binary::AtMost,
        Rule::greater => Binary::Greater,
        Rule::at_least => Binary::AtLeast,
        Rule::equal => Binary::Equal,
        Rule::not_equal => Binary::NotEqual,
        _ => return None,
    })
}

impl Syntax {
    fn unary(operator: Unary, operand: Self, span: Range<usize>) -> Self {
        Self { span, shape: SyntaxKind::Unary(operator, Box::new(operand)) }
    }

    fn binary(operator: Binary, left: Self, right: Self) -> Self {
        let span = left.span.start..right.span.end;
        Self { span, shape: SyntaxKind::Binary(operator, Box::new(left), Box::new(right)) }
    }
}

fn expression(pair: Pair<Rule>) -> Result<Syntax, Fault> {
    PRECEDENCE
        .map_primary(primary)
        .map_prefix(|prefix, operand| {
            let operand = operand?;
            let span = span(&prefix).start..operand.span.end;
            let operator = if prefix.as_rule() == Rule::not { Unary::Not } else { Unary::Negate };
            Ok(Syntax::unary(operator, operand, span))
        })
        .map_postfix(|operand, list| Ok(membership(operand?, list)))
        .map_infix(|left, infix, right| {
            let operator = binary(infix.as_rule()).expect("the grammar has no other infix");
            Ok(Syntax::binary(operator, left?, right?))
        })
        .parse(pair.into_inner())
}

fn membership(operand: Syntax, list: Pair<Rule>) -> Syntax {
    let whole = operand.span.start..span(&list).end;
    let parts = list.into_inner();
    let is_negated = parts.peek().is_some_and(|first| first.as_rule() == Rule::not);
    let choices = parts
        .filter_map(|part| {
            Some(Syntax { span: span(&part), shape: SyntaxKind::Literal(literal(&part)?) })
        })
        .collect();
    let test = Syntax { span: whole.clone(), shape: SyntaxKind::OneOf(Box::new(operand), choices) };
    if is_negated { Syntax::unary(Unary::Not, test, whole) } else { test }
}

fn primary(pair: Pair<Rule>) -> Result<Syntax, Fault> {
    let whole = span(&pair);
    if let Some(literal) = literal(&pair) {
        return Ok(Syntax { span: whole, shape: SyntaxKind::Literal(literal) });
    }
    let rule = pair.as_rule();
    let mut parts = pair.into_inner();
    let first = parts.next().expect("a group, a call and a name each have a first part");
    match rule {
        Rule::group => Ok(Syntax { span: whole, ..expression(first)? }),
        Rule::call => {
            let arguments = parts.filter(|part| part.as_rule() == Rule::expression);
            call(&first, arguments.map(expression).collect::<Result<_, _>>()?, whole)
        }
        _ => {
            let is_word = first.as_rule() == Rule::word;
            let name = if is_word { first.as_str().to_owned() } else { unquote(first.as_str()) };
            let class = parts.next().and_then(|part| literal(&part)).map(|class| class.spelling);
            // Without a class, pest's span takes in the white space after the name.
            let span = if class.is_some() { whole } else { span(&first) };
            Ok(Syntax { span, shape: SyntaxKind::Name(name, class) })
        }
    }
}

fn call(name: &Pair<Rule>, arguments: Vec<Syntax>, whole: Range<usize>) -> Result<Syntax, Fault> {
    let function = name.as_str();
    let mut arguments = arguments.into_iter();
    match (function, arguments.next(), arguments.len()) {
        ("abs", Some(only), 0) => Ok(Syntax::unary(Unary::Abs, only, whole)),
        ("log2", Some(only), 0) => Ok(Syntax::unary(Unary::Log2, only, whole)),
        ("is_missing", Some(only), 0) => Ok(Syntax::unary(Unary::IsMissing, only, whole)),
        ("min" | "max", Some(first), 1..) => {
            let operator = if function == "min" { Binary::Min } else { Binary::Max };
            let chain = arguments.fold(first, |left, right| Syntax::binary(operator, left, right));
            Ok(Syntax { span: whole, ..chain })
        }
        ("abs" | "log2" | "is_missing", ..) => Err(Fault::new(
            &whole,
            format!("`{function}` takes one argument"),
            format!("write `{function}(x)`"),
        )),
        ("min" | "max", ..) => Err(Fault::new(
            &whole,
            format!("`{function}` takes two arguments or more"),
            format!("it compares values in one row, as in `{function}(x, 0)`"),
        )),
        _ => Err(Fault::new(
            &span(name),
            format!("no function named `{function}`"),
            suggest(function, ["abs", "log2", "min", "max", "is_missing"]),
        )),
    }
}

fn literal(pair: &Pair<Rule>) -> Option<Literal> {
    let (kind, spelling) = match pair.as_rule() {
        Rule::number => (LiteralKind::Number, pair.as_str().to_owned()),
        Rule::truth => (LiteralKind::Truth, pair.as_str().to_owned()),
        Rule::text => (LiteralKind::Text, unquote(pair.as_str())),
        _ => return None,
    };
    Some(Literal { spelling, kind })
}

fn unquote(quoted: &str) -> String {
    let quote = &quoted[..1];
    quoted[1..quoted.len() - 1].replace(&quote.repeat(2), quote)
}

fn unexpected(text: &str, error: &pest::error::Error<Rule>) -> Fault {
    let (InputLocation::Pos(start) | InputLocation::Span((start, _))) = error.location;
    let expected = match &error.variant {
        ErrorVariant::ParsingError { positives, .. } => positives.as_slice(),
        ErrorVariant::CustomError { .. } => &[],
    };
    let expects = |rule| expected.contains(&rule);
    let wanted = if expects(Rule::add) && expects(Rule::close) {
        "an operator or `)`"
    } else if expects(Rule::add) {
        "an operator"
    } else if expects(Rule::open_list) {
        "a list in square brackets"
    } else if expects(Rule::close_list) {
        "`]`"
    } else if expects(Rule::number) && !expects(Rule::negate) {
        "a number or quoted text"
    } else if expects(Rule::within) {
        "`in`"
    } else {
        "a value"
    };
    let rest = &text[start..];
    let Some(first) = rest.chars().next() else {
        let message = format!("expected {wanted}, but the expression ends");
        let share = "`%` is the remainder: write a share as a number, such as 0.93";
        let remedy = if text.trim_end().ends_with('%') { share } else { EXAMPLE };
        return Fault::new(&(start..start), message, remedy);
    };
    let is_alike = |c: char| match first {
        '&' | '|' | '*' | '=' => c == first,
        _ => first.is_alphanumeric() && (c.is_alphanumeric() || c == '_'),
    };
    let token = &rest[..rest.find(|c| !is_alike(c)).unwrap_or(rest.len()).max(first.len_utf8())];
    let message = format!("expected {wanted}, found `{token}`");
    Fault::new(&(start..start + token.len()), message, remedy(token, rest, expects(Rule::add)))
}

const EXAMPLE: &str = "an expression looks like `year >= 2008 and island in ['Dream', 'Biscoe']`";

/// `rest` is the text from `token` on.
fn remedy(token: &str, rest: &str, follows_a_value: bool) -> &'static str {
    match token.to_lowercase().as_str() {
        "=" => "write `==`, `<=` or `>=`",
        "&" | "&&" => "write `and`",
        "|" | "||" => "write `or`",
        "!" | "~" => "write `not`",
        "^" | "*" | "**" => "there is no power operator: write `x * x`",
        "is" => "write `is_missing(x)`, or `==`",
        "'" | "\"" | "`" if !rest[1..].contains(token) => "this quote is never closed",
        "‘" | "’" | "“" | "”" => "this is a typographic quote: type a plain ' instead",
        "and" | "or" | "not" | "in" if follows_a_value => "write it in lower case",
        word if word.starts_with(char::is_alphanumeric) => {
            "put a column's name in back-quotes if it has spaces or signs, and text in 'quotes'"
        }
        _ => EXAMPLE,
    }
}
