//! A [`Conclusion`] in SQL: from a row's scores to its probabilities and its answer.

use super::query::{Answers, Query, Value};
use crate::codegen::ir::{Conclusion, Formula, Stage, Verdict};
use crate::model::Model;

pub(super) fn conclude(query: &Query, model: &Model, scores: Vec<Value>) -> Answers {
    let Conclusion { stages, verdict } = Conclusion::of(&model.schema, &model.predictor);
    let values = stages.iter().fold(scores.clone(), |values, stage| apply(query, stage, &values));
    let labels = model.schema.classes().unwrap_or_default();
    let label = |class: usize| query.dialect.string(&labels[class]);
    let either = |condition: String, class: usize| {
        format!("CASE WHEN {condition} THEN {} ELSE {} END", label(class), label(1 - class))
    };
    let (sql, reads) = match verdict {
        Verdict::Number => {
            return Answers { prediction: values[0].clone(), probabilities: Vec::new() };
        }
        Verdict::GreatestScore => (first_greatest(query, &scores, &label), scores),
        Verdict::GreatestProbability => (first_greatest(query, &values, &label), values.clone()),
        Verdict::ScoreAbove(boundary) => {
            (either(format!("{} > {}", scores[0], query.number(boundary)), 1), scores)
        }
        Verdict::Threshold { positive, at_least } => (
            either(format!("{} >= {}", values[positive], query.number(at_least)), positive),
            values.clone(),
        ),
        Verdict::Cheapest(costs) => {
            let saving = |predicted: usize| {
                let terms = values
                    .iter()
                    .zip(&costs)
                    .map(|(p, row)| format!("{p} * {}", query.number(row[predicted])));
                query.bind("saving", format!("-({})", Vec::from_iter(terms).join(" + ")), &values)
            };
            let savings: Vec<_> = (0..values.len()).map(saving).collect();
            (first_greatest(query, &savings, &label), savings)
        }
    };
    Answers { prediction: query.bind("prediction", sql, &reads), probabilities: values }
}

/// The expression that gives `spell` of the position of the first of the greatest values.
pub(super) fn first_greatest(
    query: &Query,
    values: &[Value],
    spell: &dyn Fn(usize) -> String,
) -> String {
    let arms =
        values.iter().enumerate().map(|(at, value)| format!(" WHEN {value} THEN {}", spell(at)));
    format!("CASE {}{} END", greatest(query, values), String::from_iter(arms))
}

fn greatest(query: &Query, values: &[Value]) -> String {
    query.dialect.greatest(&values.iter().map(Value::to_string).collect::<Vec<_>>())
}

fn apply(query: &Query, stage: &Stage, values: &[Value]) -> Vec<Value> {
    let each = |sql: &dyn Fn(&Value) -> String| -> Vec<_> {
        values
            .iter()
            .map(|value| query.rounded(query.bind("linked", sql(value), [value])))
            .collect()
    };
    let pair = |position: usize, sql: String| {
        let p = query.bind("linked", sql, values);
        let mut pair = [query.bind("linked", format!("1 - {p}"), [&p]), p];
        pair.swap(position, 1);
        pair.map(|value| query.rounded(value)).into()
    };
    match stage {
        Stage::Multiply(scale) => each(&|value| format!("{value} * {}", query.number(*scale))),
        Stage::Divide(count) => each(&|value| format!("{value} / {}", query.number(*count as f64))),
        Stage::Each(formula) => each(&|value| spell(query, *formula, value)),
        Stage::Pair(formula) => pair(1, spell(query, *formula, &values[0])),
        Stage::Softmax => {
            let most = query.bind("greatest", greatest(query, values), values);
            let odds = |value| {
                query.bind("odds", exp(query, &format!("{value} - {most}")), [value, &most])
            };
            let odds: Vec<_> = values.iter().map(odds).collect();
            let total = query.bind(
                "total",
                odds.iter().map(Value::to_string).collect::<Vec<_>>().join(" + "),
                &odds,
            );
            let share = |odds| {
                query.rounded(query.bind("linked", format!("{odds} / {total}"), [odds, &total]))
            };
            odds.iter().map(share).collect()
        }
        Stage::Calibrate { positive, segments } => {
            let p = &values[*positive];
            let arms = segments.iter().enumerate().rev().map(|(at, segment)| {
                let [start, low, slope, high] =
                    [segment.start, segment.low, segment.slope, segment.high].map(|it| query.number(it));
                let applies = if at == 0 { format!("{p} IS NOT NULL") } else { format!("{p} >= {start}") };
                let line = format!("{low} + ({p} - {start}) * {slope}");
                format!("\n    WHEN {applies} THEN CASE WHEN {line} < {high} THEN {line} ELSE {high} END")
            });
            pair(*positive, format!("CASE{}\nEND", String::from_iter(arms)))
        }
    }
}

/// PostgreSQL raises an error where the result would be out of range.
fn exp(query: &Query, power: &str) -> String {
    let (zero, infinity) = (query.number(0.0), query.number(f64::INFINITY));
    format!(
        "CASE WHEN {power} < -708 THEN {zero} WHEN {power} > 709 THEN {infinity} ELSE EXP({power}) END"
    )
}

fn spell(query: &Query, formula: Formula, s: &Value) -> String {
    match formula {
        Formula::Identity => s.to_string(),
        Formula::IsPositive => format!("CASE WHEN {s} > 0 THEN {} ELSE 0 END", query.number(1.0)),
        Formula::Sigmoid => format!("1 / (1 + {})", exp(query, &format!("-{s}"))),
        Formula::Exp => exp(query, &s.to_string()),
        Formula::Softplus => {
            // Below this, adding 1 would round away digits that two terms of the series keep.
            let y = exp(query, &format!("-ABS({s})"));
            let logarithm =
                format!("CASE WHEN {s} < -11 THEN {y} * (1 - {y} / 2) ELSE LN(1 + {y}) END");
            format!("CASE WHEN {s} > 0 THEN {s} ELSE 0 END + {logarithm}")
        }
        Formula::SignedSquare => format!("{s} * ABS({s})"),
    }
}
