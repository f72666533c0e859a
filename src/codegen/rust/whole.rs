//! The public functions of an ensemble that sums in integers.

use super::ensemble::{Ensemble, MOST_TREES};
use super::link;
use super::module::Module;
use super::scope::{Function, Scope};
use super::text::{indented, put};
use crate::codegen::ir::{Adds, Certainty, Whole, WholeVerdict};
use crate::data::Integer;
use crate::model::Grid;
use crate::support::Float;

/// With more classes than this, a loop finds the greatest sum.
pub(super) const MOST_SCANNED: usize = 32;

const RARELY: &str = "\
/// Tells the compiler that this branch is the less likely one. It does nothing.
#[cold]
#[inline]
const fn rarely() {}
";

const FROM_FIXED: &str = "\
/// `fixed` divided by 2 to the power `FRACTION_BITS`, put together with no float instruction.
#[inline]
const fn from_fixed(fixed: $I) -> $F {
    if fixed == 0 {
        return 0.0;
    }
    // Moves the highest bit to the top. Many small processors cannot count leading zeros.
    let (mut bits, mut exponent) = (fixed.unsigned_abs(), $I::BITS as i32 - 1 - FRACTION_BITS);
    while bits >> ($I::BITS - 1) == 0 {
        bits <<= 1;
        exponent -= 1;
    }
    let fraction = (bits as u64) << (64 - $I::BITS) << 1 >> (65 - $F::MANTISSA_DIGITS);
    let biased = (exponent + $F::MAX_EXP - 1) as u32 as $B;
    let sign = ((fixed < 0) as $B) << ($B::BITS - 1);
    $F::from_bits(sign | biased << ($F::MANTISSA_DIGITS - 1) | fraction as $B)
}
";

/// Writes `predict`, and whatever else needs no float. Returns the expression for the scores.
pub(super) fn write(out: &mut String, ensemble: Ensemble, whole: &Whole) -> String {
    let (scope, module) = (ensemble.scope, ensemble.scope.module);
    let sums = format!("&{}", scope.call("sums"));
    let scores = || {
        module.need(&scores_function(ensemble, whole));
        format!("&scores({sums})")
    };
    let body = match whole.verdict {
        WholeVerdict::Floats => indented(&link::answer(module, &scores())),
        WholeVerdict::Number { unit } => number(ensemble, whole, unit),
        _ => class(ensemble, whole),
    };
    scope.public(out, Function::PREDICT, module.answer_type(), &body);
    if !scope.is_row() {
        if let WholeVerdict::Number { unit } = whole.verdict {
            write_fixed(out, scope, unit, &indented(&fixed(ensemble, whole, unit, "i64")));
        }
        write_shares(out, ensemble, whole);
    }
    if module.names.class.is_some() { scores() } else { String::new() }
}

/// Writes `predict_fixed`, and the constant that says where its point is.
pub(super) fn write_fixed(out: &mut String, scope: &Scope, unit: Grid, body: &str) {
    put!(out, "/// How many bits of [`predict_fixed`] stand after the point. It may be negative.");
    scope.module.keep("FRACTION_BITS");
    put!(out, "pub const FRACTION_BITS: i32 = {};\n", -unit.exponent);
    scope.public(out, Function::FIXED, "i64", body);
}

/// The answer in units of the last fraction bit, as an `integer`.
fn fixed(ensemble: Ensemble, whole: &Whole, unit: Grid, integer: &str) -> String {
    let sign = if whole.offset < 0 { '-' } else { '+' };
    let sum = ensemble.scope.call("sums");
    format!("({sum}[0] as {integer} {sign} {}) * {}", whole.offset.unsigned_abs(), unit.multiplier)
}

/// The narrower of the types that [`FROM_FIXED`] takes, if every answer fits it.
pub(super) fn fixed_type(whole: &Whole, unit: Grid) -> Integer {
    let steps = (whole.offset.unsigned_abs() + u64::from(whole.greatest)).max(1);
    if steps.saturating_mul(unit.multiplier) <= i32::MAX as u64 {
        Integer::I32
    } else {
        Integer::I64
    }
}

fn number(ensemble: Ensemble, whole: &Whole, unit: Grid) -> String {
    let module = ensemble.scope.module;
    let integer = &fixed_type(whole, unit).spelling();
    let bits = if module.float() == Float::F32 { "u32" } else { "u64" };
    module.need(&FROM_FIXED.replace("$I", integer).replace("$B", bits));
    format!("    from_fixed({})\n", fixed(ensemble, whole, unit, integer))
}

fn class_path(module: &Module, class: usize) -> String {
    module.names.class.as_ref().expect("the model has classes").path(class)
}

/// The body of `predict`, which returns as soon as the class is certain.
fn class(ensemble: Ensemble, whole: &Whole) -> String {
    let (scope, module) = (ensemble.scope, ensemble.scope.module);
    let certainties = whole.certainties(ensemble.sums, &module.model.predictor);
    let mut body = ensemble.start();
    if let (Some(walk), Some(Some(Certainty::SumAbove(half)))) = (ensemble.walk, certainties.last())
    {
        let class = link::class(module, "found");
        body +=
            &walk.sum(ensemble, |vote| format!("if {vote} > {half} {{\n    return {class};\n}}"));
    } else if ensemble.walk.is_some() || certainties.iter().all(Option::is_none) {
        body = format!("    let sums = {};\n", scope.call("sums"));
    } else if certainties.len() <= MOST_TREES {
        for (number, certainty) in certainties.into_iter().enumerate() {
            body += &match (certainty, ensemble.sums.addends[number].adds) {
                (Some(Certainty::SumAbove(half)), Adds::Vote(weight)) => format!(
                    "    let voted = {};\n    if {} > {half} {{\n        return {};\n    }}\n",
                    ensemble.tree_call(number),
                    ensemble.vote("voted", &ensemble.literal(weight)),
                    link::class(module, "voted"),
                ),
                _ => ensemble.addition(number) + &early_return(ensemble, whole, certainty),
            };
        }
    } else {
        for (group, certainties) in certainties.chunks(MOST_TREES).enumerate() {
            body += &ensemble.group_addition(group);
            body += &early_return(ensemble, whole, certainties[certainties.len() - 1]);
        }
    }
    body + &indented(&match whole.verdict {
        WholeVerdict::Cut { cut: 0, above, .. } => {
            format!("let _ = sums;\n{}", class_path(module, above))
        }
        WholeVerdict::Cut { cut, below, above } => {
            format!(
                "if sums[0] >= {cut} {{ {} }} else {{ {} }}",
                class_path(module, above),
                class_path(module, below)
            )
        }
        _ if ensemble.walk.is_none() && ensemble.sums.base.len() <= MOST_SCANNED => scan(ensemble),
        _ => link::class(module, &link::greatest(module, &ensemble.sum_type(), "&sums")),
    })
}

/// The class with the greatest sum, by a test for each. A loop takes a chip three times as long.
fn scan(ensemble: Ensemble) -> String {
    let module = ensemble.scope.module;
    module.need(RARELY);
    let mut lines = String::new();
    let last = ensemble.sums.base.len() - 1;
    let changing = if last > 1 { "mut " } else { "" };
    put!(lines, "let (mut best, {changing}most) = ({}, sums[0]);", class_path(module, 0));
    for class in 1..=last {
        let most = if class == last { "_" } else { "most" };
        put!(lines, "if sums[{class}] > most {{\n    rarely();");
        put!(lines, "    (best, {most}) = ({}, sums[{class}]);\n}}", class_path(module, class));
    }
    lines + "best"
}

/// The lines that return the class if `sums` make it certain.
fn early_return(ensemble: Ensemble, whole: &Whole, certainty: Option<Certainty>) -> String {
    let module = ensemble.scope.module;
    let leave = |condition: String, class: String| {
        format!("    if {condition} {{\n        return {class};\n    }}\n")
    };
    match (certainty, whole.verdict) {
        (Some(Certainty::SumAbove(half)), _) => {
            module.need(super::lookup::AT);
            let leader = link::greatest(module, &ensemble.sum_type(), "&sums");
            format!("    let leader = {leader};\n")
                + &leave(format!("at(&sums, leader) > {half}"), link::class(module, "leader"))
        }
        (
            Some(Certainty::Cut { can_have_won, lost_below }),
            WholeVerdict::Cut { cut, below, above },
        ) => {
            let won =
                can_have_won.then(|| leave(format!("sums[0] >= {cut}"), class_path(module, above)));
            let lost = (lost_below > 0)
                .then(|| leave(format!("sums[0] < {lost_below}"), class_path(module, below)));
            won.into_iter().chain(lost).collect()
        }
        _ => String::new(),
    }
}

/// The function from the sums to the scores that the trainer has.
fn scores_function(ensemble: Ensemble, whole: &Whole) -> String {
    let module = ensemble.scope.module;
    let (offset, step) = (module.literal(whole.offset as f64), module.literal(whole.grid.step()));
    let body = match whole.pair_total {
        Some(total) => format!(
            "let second = sums[0] as $F + {offset};\n[({} - second) * {step}, second * {step}]",
            module.literal(total as f64)
        ),
        None => format!(
            "let (mut scores, mut k) = ([0.0; {}], 0);\nwhile k < sums.len() {{\n    \
             scores[k] = (sums[k] as i64 + {}) as $F * {step};\n    k += 1;\n}}\nscores",
            ensemble.sums.base.len(),
            whole.offset,
        ),
    };
    let (takes, gives) = (ensemble.sums_type(), module.scores_type());
    format!("#[inline]\nconst fn scores(sums: &{takes}) -> {gives} {{\n{}}}\n", indented(&body))
}

/// Writes `predict_proba_u8` for a forest, whose probabilities are shares of a fixed total.
fn write_shares(out: &mut String, ensemble: Ensemble, whole: &Whole) {
    let (scope, module) = (ensemble.scope, ensemble.scope.module);
    let (Some(total), Some(classes)) =
        (whole.share_total(&module.conclusion), module.schema.classes())
    else {
        return;
    };
    let wide = if total * 511 <= u32::MAX.into() { "u32" } else { "u64" };
    let share = |parts: &str| format!("(({parts}) * 510 + {total}) / {}", 2 * total);
    let offset = whole.offset;
    let bytes = match whole.pair_total {
        Some(both) => format!(
            "let second = sums[0] as {wide};\n[({}) as u8, ({}) as u8]",
            share(&format!("{} - second", both - offset)),
            share(&format!("second + {offset}")),
        ),
        None => format!(
            "let (mut bytes, mut k) = ([0; {}], 0);\nwhile k < sums.len() {{\n    \
             bytes[k] = ({}) as u8;\n    k += 1;\n}}\nbytes",
            classes.len(),
            share(&format!("sums[k] as {wide} + {offset}")),
        ),
    };
    let body = indented(&format!("let sums = {};\n{bytes}", scope.call("sums")));
    scope.public(out, Function::PROBA_U8, &format!("[u8; {}]", classes.len()), &body);
}
