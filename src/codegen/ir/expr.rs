//! The text of an expression together with how tightly it binds, so that parentheses go exactly
//! where they are needed.

use std::fmt;

/// From the loosest to the tightest. Rust, C and SQL agree on this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Precedence {
    /// Needs parentheses beside any operator, as a cast or a conditional does.
    Loose,
    #[cfg(feature = "c-and-sql")]
    Or,
    #[cfg(feature = "c-and-sql")]
    And,
    Comparison,
    Sum,
    Product,
    Prefix,
    /// A name, an unsigned literal or a call.
    Atom,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Expr {
    text: String,
    precedence: Precedence,
}

impl Expr {
    pub fn new(precedence: Precedence, text: impl Into<String>) -> Self {
        Self { text: text.into(), precedence }
    }

    pub fn atom(text: impl Into<String>) -> Self {
        Self::new(Precedence::Atom, text)
    }

    /// The literal `text` of a number, whose minus sign is an operator.
    pub fn number(value: f64, text: String) -> Self {
        Self::new(
            if value.is_sign_negative() { Precedence::Prefix } else { Precedence::Atom },
            text,
        )
    }

    /// `self sign right`. Operators group from the left, and comparisons do not group at all.
    pub fn infix(&self, sign: &str, precedence: Precedence, right: &Self) -> Self {
        let groups = self.precedence == precedence && precedence != Precedence::Comparison;
        let left = if groups { self.text.clone() } else { self.tighter_than(precedence) };
        Self::new(precedence, format!("{left} {sign} {}", right.tighter_than(precedence)))
    }

    /// `sign self`. Two signs never touch, since `--` means something else in C and in SQL.
    pub fn prefixed(&self, sign: &str) -> Self {
        Self::new(Precedence::Prefix, format!("{sign}{}", self.tighter_than(Precedence::Prefix)))
    }

    /// The text, in parentheses unless it binds more tightly than `precedence`.
    pub fn tighter_than(&self, precedence: Precedence) -> String {
        if self.precedence > precedence { self.text.clone() } else { format!("({})", self.text) }
    }
}

impl fmt::Display for Expr {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.text)
    }
}

#[cfg(test)]
mod tests {
    use super::Precedence::{Comparison, Product, Sum};
    use super::*;

    #[test]
    fn parentheses_keep_the_order_of_operations_and_no_more() {
        let [a, b] = ["a", "b"].map(Expr::atom);
        let (difference, less) = (a.infix("-", Sum, &b), a.infix("<", Comparison, &b));
        assert_eq!(difference.infix("-", Sum, &difference).to_string(), "a - b - (a - b)");
        assert_eq!(difference.infix("*", Product, &b.prefixed("-")).to_string(), "(a - b) * -b");
        assert_eq!(less.infix("==", Comparison, &difference).to_string(), "(a < b) == a - b");
        assert_eq!(Expr::number(-0.0, "-0.0".into()).prefixed("-").to_string(), "-(-0.0)");
    }
}
