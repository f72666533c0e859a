//! Derived columns, computed as [`Term::value`] computes them. NULL is a missing value.
//!
//! Each operation is a column of its own. Most need their operands more than once, to give what
//! IEEE 754 gives where an engine would raise an error.

use super::Dialect;
use super::inputs::Columns;
use super::query::{Query, Value};
use crate::codegen::ir::NO_LEVEL;
use crate::expr::{Binary, Term, Unary};

pub(super) fn value(columns: &Columns, term: &Term) -> Value {
    let query = columns.query;
    match term {
        &Term::Variable(id) if columns.inputs.schema.columns[id].kind.level_count().is_some() => {
            let level = columns.value(id);
            query.bind(
                "level",
                query.dialect.as_double(format!("NULLIF({level}, {NO_LEVEL})")),
                [level],
            )
        }
        &Term::Variable(id) => columns.value(id).clone(),
        &Term::Constant(constant) => query.bind("constant", query.number(constant), []),
        Term::Unary(operator, a) => unary(query, *operator, value(columns, a)),
        Term::Binary(operator, a, b) => {
            binary(query, *operator, value(columns, a), value(columns, b))
        }
        Term::OneOf(a, choices) => {
            let a = value(columns, a);
            let arms = choices.iter().map(|&it| format!("WHEN {a} = {} THEN 1 ", query.number(it)));
            let sql = format!("CASE {}WHEN {a} IS NOT NULL THEN 0 END", String::from_iter(arms));
            query.bind("test", query.dialect.as_double(sql), [&a])
        }
    }
}

/// 1 or 0 for a condition that is true or false, and NULL for one that is neither.
fn truth(query: &Query, condition: String) -> String {
    query.dialect.as_double(format!("CAST({condition} AS INTEGER)"))
}

fn unary(query: &Query, operator: Unary, a: Value) -> Value {
    let sql = match operator {
        // SQLite's minus sign subtracts from 0, which never gives -0.
        Unary::Negate => format!("{a} * {}", query.number(-1.0)),
        // Its ABS leaves -0 as it is.
        Unary::Abs => format!("ABS({a}) + {}", query.number(0.0)),
        Unary::Not => format!("1 - {a}"),
        Unary::IsMissing => truth(query, format!("{a} IS NULL")),
        Unary::Log2 => return query.rounded(log2(query, &a)),
    };
    query.bind("part", sql, [&a])
}

/// The engine's logarithm, made exact at powers of two.
fn log2(query: &Query, a: &Value) -> Value {
    let (two, infinity) = (query.number(2.0), query.number(f64::INFINITY));
    let sql = format!(
        "CASE WHEN {a} = {infinity} THEN {a} WHEN {a} > 0 THEN LN({a}) / LN({two}) WHEN {a} = 0 THEN {} END",
        query.number(f64::NEG_INFINITY),
    );
    let near = query.bind("log", sql, [a]);
    let sql = format!(
        "CASE WHEN ABS({near}) > 1023 THEN {near} WHEN POWER({two}, ROUND({near})) = {a} THEN ROUND({near}) \
         ELSE {near} END"
    );
    query.bind("log", sql, [a, &near])
}

/// A product or a quotient, whose operands' logarithms combine by `sign`. PostgreSQL raises an error
/// where the result overflows or underflows, so there it is replaced by an infinity or a zero.
fn in_range(query: &Query, result: String, [a, b]: [&Value; 2], sign: char) -> String {
    if query.dialect != Dialect::Postgres {
        return result;
    }
    let (size, infinity) =
        (format!("LN(ABS({a})) {sign} LN(ABS({b}))"), query.number(f64::INFINITY));
    format!(
        "CASE WHEN ABS({a}) IN (0, {infinity}) OR ABS({b}) IN (0, {infinity}) THEN {result} \
         WHEN {size} > 709.7827 THEN SIGN({a}) * SIGN({b}) * {infinity} \
         WHEN {size} < -745.1332 THEN SIGN({a}) * SIGN({b}) * 0 ELSE {result} END"
    )
}

fn binary(query: &Query, operator: Binary, a: Value, b: Value) -> Value {
    let (dialect, infinity) = (query.dialect, query.number(f64::INFINITY));
    let exact = |sql| query.bind("part", sql, [&a, &b]);
    let arithmetic = |sql| query.rounded(exact(dialect.without_nan(sql)));
    let compare = |sign| exact(truth(query, format!("{a} {sign} {b}")));
    let extreme = |sign| {
        exact(format!("CASE WHEN {b} {sign} {a} THEN {b} WHEN {b} IS NOT NULL THEN {a} END"))
    };
    match operator {
        Binary::Add => arithmetic(format!("{a} + {b}")),
        Binary::Subtract => arithmetic(format!("{a} - {b}")),
        Binary::Multiply => arithmetic(in_range(query, format!("{a} * {b}"), [&a, &b], '+')),
        Binary::Divide => arithmetic(format!(
            "CASE WHEN {b} <> 0 THEN {} WHEN {} THEN {a} * {} WHEN {b} = 0 THEN {a} * {infinity} END",
            in_range(query, format!("{a} / {b}"), [&a, &b], '-'),
            dialect.is_negative_zero(&b),
            query.number(f64::NEG_INFINITY),
        )),
        Binary::Remainder => {
            let rest = exact(format!(
                "CASE WHEN ABS({a}) < ABS({b}) THEN {a} WHEN ABS({a}) < {infinity} AND {b} <> 0 THEN {} END",
                dialect.remainder(&a, &b),
            ));
            let sql = format!(
                "CASE WHEN {rest} <> 0 AND ({rest} < 0) <> ({b} < 0) THEN {rest} + {b} ELSE {rest} END"
            );
            query.rounded(query.bind("part", sql, [&rest, &b]))
        }
        Binary::Min => extreme("<"),
        Binary::Max => extreme(">"),
        Binary::Less => compare("<"),
        Binary::AtMost => compare("<="),
        Binary::Greater => compare(">"),
        Binary::AtLeast => compare(">="),
        Binary::Equal => compare("="),
        Binary::NotEqual => compare("<>"),
        // SQL's logic of three values is the trainer's.
        Binary::And => exact(truth(query, format!("{a} <> 0 AND {b} <> 0"))),
        Binary::Or => exact(truth(query, format!("{a} = 1 OR {b} = 1"))),
    }
}
