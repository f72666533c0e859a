//! From a row's scores to its answer and probabilities, as [`Predictor::conclude`] has it.
//!
//! [`Predictor::conclude`]: crate::model::Predictor::conclude

use super::lookup::AT;
use super::scope::Module;
use super::text::{float_array, put, table};
use crate::model::Link;
use crate::plan::Loss;
use crate::support::Float;

pub(super) const GREATEST: &str = "\
/// The position of the first of the greatest values.
#[inline]
const fn greatest<const N: usize>(values: &[$F; N]) -> u32 {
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

const MEAN: &str = "\
#[inline]
const fn mean<const N: usize>(sums: &[$F; N], trees: $F) -> [$F; N] {
    let mut means = *sums;
    let mut k = 0;
    while k < N {
        means[k] /= trees;
        k += 1;
    }
    means
}
";

const LOGISTIC: &str = "\
#[inline]
const fn logistic(log_odds: $F) -> [$F; 2] {
    let second = 1.0 / (1.0 + exp(-(log_odds as f64)));
    [(1.0 - second) as $F, second as $F]
}
";

const SOFTMAX: &str = "\
#[inline]
const fn softmax<const N: usize>(scores: &[$F; N]) -> [$F; N] {
    let most = at(scores, greatest(scores)) as f64;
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

/// The trainer's own source, so that both give the same bits.
const EXP: &str = include_str!("../../model/exp.rs");

const SOFTPLUS: &str = include_str!("../../model/softplus.rs");

/// Writes `conclude` and, for classes, `link`.
pub(super) fn write(out: &mut String, module: &Module) {
    let predictor = &module.model.predictor;
    let scores = format!("scores: &[{}; {}]", module.float_type(), predictor.base.len());
    let (float, count) = (module.float_type(), predictor.base.len());
    let each = |formula: &str| {
        format!(
            "let mut linked = *scores;\n    let mut k = 0;\n    while k < {count} {{\n        \
             let s = linked[k] as f64;\n        linked[k] = ({formula}) as {float};\n        \
             k += 1;\n    }}\n    linked"
        )
    };
    let (linked, helpers): (_, &[_]) = match predictor.link {
        Link::Identity => ("*scores".to_owned(), &[]),
        Link::Mean => {
            (format!("mean(scores, {})", module.literal(predictor.members.len() as f64)), &[MEAN])
        }
        Link::Logistic => ("logistic(scores[0])".to_owned(), &[LOGISTIC, EXP]),
        Link::Softmax => ("softmax(scores)".to_owned(), &[SOFTMAX, EXP, GREATEST, AT]),
        Link::Probability => ("[1.0 - scores[0], scores[0]]".to_owned(), &[]),
        Link::Step => ("if scores[0] > 0.0 { [0.0, 1.0] } else { [1.0, 0.0] }".to_owned(), &[]),
        Link::Sigmoid => (each("1.0 / (1.0 + exp(-s))"), &[EXP]),
        Link::Exp => (format!("[exp(scores[0] as f64) as {float}]"), &[EXP]),
        Link::Softplus => (format!("[softplus(scores[0] as f64) as {float}]"), &[SOFTPLUS, EXP]),
        Link::SignedSquare => ("[scores[0] * scores[0].abs()]".to_owned(), &[]),
    };
    let linked = if predictor.scale == 1.0 {
        linked
    } else {
        let scale = module.literal(predictor.scale);
        let scaled: Vec<_> = (0..count).map(|k| format!("scores[{k}] * {scale}")).collect();
        format!("let scores = &[{}];\n    {linked}", scaled.join(", "))
    };
    helpers.iter().for_each(|helper| module.need(helper));
    put!(
        out,
        "#[inline]\nconst fn link({scores}) -> {} {{\n    {linked}\n}}\n",
        module.probabilities_type()
    );

    let answer = if module.names.class.is_none() {
        "link(scores)[0]".to_owned()
    } else {
        let class = if predictor.weighs_costs_last() {
            module.need(CHEAPEST);
            "cheapest(&link(scores), COSTS)".to_owned()
        } else if let Some(boundary) = predictor.link.boundary() {
            format!("(scores[0] > {boundary:?}) as u32")
        } else {
            module.need(GREATEST);
            "greatest(scores)".to_owned()
        };
        module.need(AT);
        format!("at(&Class::ALL, {class})")
    };
    put!(
        out,
        "#[inline]\nconst fn conclude({scores}) -> {} {{\n    {answer}\n}}\n",
        module.answer_type()
    );
    if let Loss::Cost(costs) = &predictor.loss {
        let rows: Vec<_> = costs.iter().map(|row| float_array(Float::F64, row)).collect();
        put!(out, "{}", table("COSTS", &format!("[f64; {}]", costs.len()), &rows));
    }
}
