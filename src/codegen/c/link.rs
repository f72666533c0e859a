//! A [`Conclusion`](crate::codegen::ir::Conclusion) in C: `link` takes a row's scores to its
//! probabilities, and `conclude` to its answer.

use super::header::Header;
use super::text::{Type, for_each};
use crate::codegen::ir::{Expr, Formula, Stage, Verdict};

/// The statement that writes the probabilities of the array `scores`, or its number, to `out`.
pub(super) fn probabilities(header: &Header, scores: &str) -> String {
    let float = header.float.name();
    let link = header.once("void", "link", &format!("const {float} *scores, {float} *out"), || {
        let count = header.model.predictor.base.len();
        let stages = header.conclusion.stages.iter().map(|stage| statements(header, stage, count));
        [for_each(count, "out[k] = scores[k];")].into_iter().chain(stages).collect()
    });
    format!("{link}({scores}, out);\n")
}

/// The class's index or the number that the array `scores` leads to.
pub(super) fn answer(header: &Header, scores: &str) -> Expr {
    let (float, width) = (header.float, header.schema.width());
    let returns = if header.schema.classes().is_some() { Type::INDEX } else { float };
    let conclude =
        header.once(returns.name(), "conclude", &format!("const {} *scores", float.name()), || {
            let of_scores = |answer: &dyn std::fmt::Display| format!("return {answer};");
            let of_linked = |answer: &dyn std::fmt::Display| {
                format!(
                    "{} out[{width}];\n{}return {answer};",
                    float.name(),
                    probabilities(header, "scores")
                )
            };
            let greatest = |values| header.call("greatest", float, format!("{values}, {width}"));
            match &header.conclusion.verdict {
                Verdict::Number => of_linked(&"out[0]"),
                Verdict::GreatestScore => of_scores(&greatest("scores")),
                Verdict::ScoreAbove(boundary) => {
                    of_scores(&format!("scores[0] > {}", float.literal(*boundary)))
                }
                Verdict::GreatestProbability => of_linked(&greatest("out")),
                Verdict::Cheapest(costs) => {
                    let costs = costs.iter().flatten().map(|&cost| Type::DOUBLE.literal(cost));
                    let costs = header.table("costs", "double", None, costs);
                    of_linked(&header.call("cheapest", float, format!("out, {costs}, {width}")))
                }
                Verdict::Threshold { positive, .. } => {
                    let (threshold, other) = (header.name("threshold"), 1 - positive);
                    of_linked(&format!("out[{positive}] >= {threshold}() ? {positive} : {other}"))
                }
            }
        });
    Expr::atom(format!("{conclude}({scores})"))
}

/// The statements that apply a stage to `out`, which started as `count` scores.
fn statements(header: &Header, stage: &Stage, count: usize) -> String {
    let (float, name) = (header.float, header.float.name());
    let scale = |sign, value: f64| {
        let scaled =
            header.call("rounded", float, format!("out[k] {sign} {}", float.literal(value)));
        for_each(count, &format!("out[k] = {scaled};"))
    };
    let pair = |second: usize, value: &dyn std::fmt::Display| {
        let first = 1 - second;
        format!(
            "{{\n    double p = {value};\n    out[{first}] = ({name})(1.0 - p);\n    out[{second}] = ({name})p;\n}}\n"
        )
    };
    match stage {
        Stage::Multiply(factor) => scale('*', *factor),
        Stage::Divide(trees) => scale('/', *trees as f64),
        Stage::Each(formula) => for_each(
            count,
            &format!("out[k] = ({name})({});", spell(header, *formula, "(double)out[k]")),
        ),
        Stage::Pair(formula) => pair(1, &spell(header, *formula, "(double)out[0]")),
        Stage::Softmax => format!("{};\n", header.call("softmax", float, format!("out, {count}"))),
        Stage::Calibrate { positive, segments } => {
            let rows: Vec<_> =
                segments.iter().map(|it| vec![it.start, it.low, it.slope, it.high]).collect();
            let table = header.rows("segments", Type::DOUBLE, &rows);
            let arguments = format!("(double)out[{positive}], {table}, {}", rows.len());
            pair(*positive, &header.call("calibrate", Type::DOUBLE, arguments))
        }
    }
}

/// A formula of the `double` that `s` spells.
fn spell(header: &Header, formula: Formula, s: &str) -> String {
    let call = |helper, argument: &str| header.call(helper, Type::DOUBLE, argument).to_string();
    match formula {
        Formula::Identity => s.to_owned(),
        Formula::IsPositive => format!("{s} > 0 ? 1.0 : 0.0"),
        Formula::Sigmoid => format!("1.0 / (1.0 + {})", call("exp", &format!("-{s}"))),
        Formula::Exp => call("exp", s),
        Formula::Softplus => call("softplus", s),
        Formula::SignedSquare => format!("{s} * {}", call("abs", s)),
    }
}
