//! A [`Conclusion`](crate::codegen::ir::Conclusion) in Rust: `link` takes a row's scores to its
//! probabilities, and `conclude` to its answer.

use super::lookup::AT;
use super::module::Module;
use super::text::{float_array, indented, put, table};
use crate::codegen::ir::{Formula, Stage, Verdict};
use crate::support::Float;

/// A `match` from an index to its class compiles to nothing, but takes rustc quadratic time.
pub(super) const MOST_MATCHED_CLASSES: usize = 64;

const GREATEST: &str = "\
/// The position of the first of the greatest values.
#[inline]
const fn greatest_$T<const N: usize>(values: &[$T; N]) -> u32 {
    let (mut best, mut most) = (0, values[0]);
    let mut k = 1;
    while k < N {
        if values[k] > most {
            (best, most) = (k, values[k]);
        }
        k += 1;
    }
    best as u32
}
";

const CHEAPEST: &str = "\
/// The first of the classes with the least expected cost. Costs are `[actual][predicted]`.
#[inline]
const fn cheapest<const N: usize>(probabilities: &[$F; N], costs: &[[f64; N]; N]) -> u32 {
    let (mut best, mut least) = (0, 0.0);
    let mut predicted = 0;
    while predicted < N {
        let (mut actual, mut cost) = (0, 0.0);
        while actual < N {
            cost += probabilities[actual] as f64 * costs[actual][predicted];
            actual += 1;
        }
        if predicted == 0 || cost < least {
            (best, least) = (predicted, cost);
        }
        predicted += 1;
    }
    best as u32
}
";

const SOFTMAX: &str = "\
#[inline]
const fn softmax<const N: usize>(scores: &[$F; N]) -> [$F; N] {
    let most = at(scores, greatest_$F(scores)) as f64;
    let (mut odds, mut total) = ([0.0; N], 0.0);
    let mut k = 0;
    while k < N {
        odds[k] = exp(scores[k] as f64 - most);
        total += odds[k];
        k += 1;
    }
    let mut probabilities = [0.0; N];
    while k > 0 {
        k -= 1;
        probabilities[k] = (odds[k] / total) as $F;
    }
    probabilities
}
";

const CALIBRATE: &str = "\
/// Follows the last segment that starts at or below the probability, or else the first.
#[inline]
const fn calibrate(probability: f64) -> f64 {
    let mut k = SEGMENTS.len() - 1;
    while k > 0 && SEGMENTS[k][0] > probability {
        k -= 1;
    }
    let [start, low, slope, high] = at(SEGMENTS, k as u32);
    let calibrated = low + (probability - start) * slope;
    if calibrated < high { calibrated } else { high }
}
";

// The trainer's own source, so that both give the same bits.
const EXP: &str = include_str!("../../model/exp.rs");
const SOFTPLUS: &str = include_str!("../../model/softplus.rs");

/// The expression for the position of the greatest of `values`, a reference to an array.
pub(super) fn greatest(module: &Module, item_type: &str, values: &str) -> String {
    module.need(&GREATEST.replace("$T", item_type));
    format!("greatest_{item_type}({values})")
}

/// The expression for the class that has an `index`.
pub(super) fn class(module: &Module, index: &str) -> String {
    let names = module.names.class.as_ref().expect("the model has classes");
    let last = names.variants.len() - 1;
    if last >= MOST_MATCHED_CLASSES {
        module.need(AT);
        return format!("at(&Class::ALL, {index})");
    }
    let arms: String =
        (0..last).map(|class| format!("        {class} => {},\n", names.path(class))).collect();
    module.need(&format!(
        "#[inline]\nconst fn class(index: u32) -> Class {{\n    match index {{\n{arms}        _ => {},\n    }}\n}}\n",
        names.path(last)
    ));
    format!("class({index})")
}

/// The expression for the probabilities of `scores`, a reference to an array. For regression, it
/// is an array of the one number.
pub(super) fn probabilities(module: &Module, scores: &str) -> String {
    let mut body = "let values = *scores;\n".to_owned();
    module.conclusion.stages.iter().for_each(|stage| put!(body, "{}", statements(module, stage)));
    let (takes, gives) = (module.scores_type(), module.probabilities_type());
    module.need(&format!(
        "#[inline]\nconst fn link(scores: &{takes}) -> {gives} {{\n{}    values\n}}\n",
        indented(&body)
    ));
    format!("link({scores})")
}

/// The expression for the answer of `scores`.
pub(super) fn answer(module: &Module, scores: &str) -> String {
    let (float, linked) = (module.float_type(), || probabilities(module, "scores"));
    let index = match &module.conclusion.verdict {
        Verdict::Number => None,
        Verdict::GreatestScore => Some(greatest(module, float, "scores")),
        Verdict::ScoreAbove(boundary) => {
            Some(format!("(scores[0] > {}) as u32", module.literal(*boundary)))
        }
        Verdict::GreatestProbability => Some(greatest(module, float, &format!("&{}", linked()))),
        Verdict::Cheapest(costs) => {
            let rows: Vec<_> = costs.iter().map(|row| float_array(Float::F64, row)).collect();
            module.need(&table("COSTS", &format!("[f64; {}]", costs.len()), &rows));
            module.need(CHEAPEST);
            Some(format!("cheapest(&{}, COSTS)", linked()))
        }
        Verdict::Threshold { positive, .. } => {
            let other = 1 - positive;
            Some(format!(
                "if {}[{positive}] >= THRESHOLD {{ {positive} }} else {{ {other} }}",
                linked()
            ))
        }
    };
    let body = index.map_or_else(|| linked() + "[0]", |index| class(module, &index));
    let (takes, gives) = (module.scores_type(), module.answer_type());
    module.need(&format!(
        "#[inline]\nconst fn conclude(scores: &{takes}) -> {gives} {{\n    {body}\n}}\n"
    ));
    format!("conclude({scores})")
}

/// Writes `THRESHOLD`, if the model has one.
pub(super) fn write_threshold(out: &mut String, module: &Module) {
    if let (&Verdict::Threshold { positive, at_least }, Some(names)) =
        (&module.conclusion.verdict, &module.names.class)
    {
        put!(
            out,
            "/// [`predict`] answers [`{}`] when its probability is at least this.",
            names.path(positive)
        );
        module.keep("THRESHOLD");
        put!(out, "pub const THRESHOLD: {} = {};\n", module.float_type(), module.literal(at_least));
    }
}

/// The statements that replace `values` by what a stage makes of them.
fn statements(module: &Module, stage: &Stage) -> String {
    let float = module.float_type();
    let each = |update: &str| {
        format!(
            "let (mut values, mut k) = (values, 0);\nwhile k < values.len() {{\n{}    k += 1;\n}}",
            indented(update)
        )
    };
    match stage {
        Stage::Multiply(scale) => each(&format!("values[k] *= {};", module.literal(*scale))),
        Stage::Divide(count) => each(&format!("values[k] /= {};", module.literal(*count as f64))),
        Stage::Each(formula) => each(&format!(
            "let s = values[k] as f64;\nlet value = {};\nvalues[k] = value as {float};",
            spell(module, *formula)
        )),
        Stage::Pair(formula) => format!(
            "let s = values[0] as f64;\nlet p = {};\nlet values = [(1.0 - p) as {float}, p as {float}];",
            spell(module, *formula)
        ),
        Stage::Softmax => {
            [SOFTMAX, EXP, AT].into_iter().for_each(|helper| module.need(helper));
            greatest(module, float, "");
            "let values = softmax(&values);".to_owned()
        }
        Stage::Calibrate { positive, segments } => {
            let rows = segments
                .iter()
                .map(|it| float_array(Float::F64, &[it.start, it.low, it.slope, it.high]));
            let constant = table("SEGMENTS", "[f64; 4]", &rows.collect::<Vec<_>>());
            [CALIBRATE, AT, &constant].into_iter().for_each(|helper| module.need(helper));
            let mut pair = [format!("p as {float}"), format!("(1.0 - p) as {float}")];
            pair.swap(0, *positive);
            format!(
                "let p = calibrate(values[{positive}] as f64);\nlet values = [{}];",
                pair.join(", ")
            )
        }
    }
}

/// A formula of the `f64` called `s`.
fn spell(module: &Module, formula: Formula) -> &'static str {
    let (code, helpers): (_, &[_]) = match formula {
        Formula::Identity => ("s", &[]),
        Formula::IsPositive => ("(s > 0.0) as u8 as f64", &[]),
        Formula::Sigmoid => ("1.0 / (1.0 + exp(-s))", &[EXP]),
        Formula::Exp => ("exp(s)", &[EXP]),
        Formula::Softplus => ("softplus(s)", &[SOFTPLUS, EXP]),
        Formula::SignedSquare => ("s * s.abs()", &[]),
    };
    helpers.iter().for_each(|helper| module.need(helper));
    code
}
