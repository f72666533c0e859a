//! What follows the trees of an ensemble that sums in integers.

use super::ensemble::Ensemble;
use super::header::Header;
use super::interface::Function;
use super::scope::Scope;
use super::text::for_each;
use crate::codegen::ir::{Adds, Certainty, Expr, Whole, WholeVerdict};
use crate::codegen::text::{indented, put};
use crate::model::Grid;
use crate::support::Float;

/// The body of `predict`, for any verdict that needs no float.
pub(super) fn predict(ensemble: Ensemble, whole: &Whole) -> String {
    let (scope, header) = (ensemble.scope, ensemble.scope.header);
    let class = |class| scope.return_answer(&Expr::atom(header.class(class)));
    let ending = match whole.verdict {
        WholeVerdict::Number { unit } => {
            let (fixed, is_narrow) = fixed(whole, unit);
            let number = format!("return {}({fixed});", from_fixed(header, unit, is_narrow));
            return ensemble.summed() + &number;
        }
        WholeVerdict::Cut { cut: 0, above, .. } => return class(above),
        WholeVerdict::Cut { cut, below, above } => {
            leave_if(&format!("sums[0] >= {cut}"), &class(above)) + &class(below)
        }
        _ => {
            let arguments = format!("sums, {}", ensemble.sums.base.len());
            scope.return_answer(&header.call("greatest", ensemble.sum_type, arguments))
        }
    };
    let certainties = whole.certainties(ensemble.sums, &header.model.predictor);
    if certainties.iter().all(Option::is_none) {
        return ensemble.summed() + &ending;
    }

    let mut body = ensemble.declaration() + &ensemble.start();
    if let Some(table) = ensemble.table {
        let Some(&Some(Certainty::SumAbove(half))) = certainties.last() else {
            return ensemble.summed() + &ending;
        };
        let has_won =
            leave_if(&format!("sums[found] > {half}"), &scope.return_answer(&Expr::atom("found")));
        return body + &table.sum(ensemble, &has_won) + &ending;
    }
    for (number, certainty) in certainties.into_iter().enumerate() {
        match (certainty, ensemble.sums.addends[number].adds, whole.verdict) {
            (Some(Certainty::SumAbove(half)), Adds::Vote(weight), _) => {
                let voted = format!("voted_{number}");
                put!(body, "uint32_t {voted} = {};", ensemble.tree_call(number));
                let has_won = format!("(sums[{voted}] += {weight}) > {half}");
                body += &leave_if(&has_won, &scope.return_answer(&Expr::atom(voted)));
            }
            (
                Some(Certainty::Cut { can_have_won, lost_below }),
                _,
                WholeVerdict::Cut { cut, below, above },
            ) => {
                body += &ensemble.addition(number);
                if can_have_won {
                    body += &leave_if(&format!("sums[0] >= {cut}"), &class(above));
                }
                if lost_below > 0 {
                    body += &leave_if(&format!("sums[0] < {lost_below}"), &class(below));
                }
            }
            _ => body += &ensemble.addition(number),
        }
    }
    body + &ending
}

fn leave_if(condition: &str, statement: &str) -> String {
    format!("if ({condition}) {{\n{}}}\n", indented(statement))
}

/// The statements that declare `scores`, and leave in it the floats that the trainer has.
pub(super) fn scores(ensemble: Ensemble, whole: &Whole) -> String {
    let (header, float) = (ensemble.scope.header, ensemble.scope.header.float);
    let (offset, step) = (whole.offset, float.literal(whole.grid.step()));
    let score = |steps: String| format!("({})({steps}) * {step}", float.name());
    let conversion = match whole.pair_total {
        Some(total) => format!(
            "scores[0] = {};\nscores[1] = {};\n",
            score(format!("{} - (int64_t)sums[0]", total - offset)),
            score(format!("(int64_t)sums[0] + {offset}")),
        ),
        None => for_each(
            ensemble.sums.base.len(),
            &format!("scores[k] = {};", score(format!("(int64_t)sums[k] + {offset}"))),
        ),
    };
    let count = header.model.predictor.base.len();
    format!("{}{} scores[{count}];\n{conversion}", ensemble.summed(), float.name())
}

/// Adds `predict_fixed` or `predict_proba_u8`, where the model has one.
pub(super) fn write_extras(ensemble: Ensemble, whole: &Whole) {
    let (scope, header) = (ensemble.scope, ensemble.scope.header);
    if let WholeVerdict::Number { unit } = whole.verdict {
        write_fixed(scope, unit, || {
            format!("{}return {};", ensemble.summed(), fixed(whole, unit).0)
        });
    }
    let (Some(total), Some(classes)) =
        (whole.share_total(&header.conclusion), header.schema.classes())
    else {
        return;
    };
    let offset = whole.offset;
    let wide = if total * 511 <= u32::MAX.into() { "uint32_t" } else { "uint64_t" };
    let share = |parts: String| format!("(uint8_t)((({parts}) * 510 + {total}) / {})", 2 * total);
    let bytes = match whole.pair_total {
        Some(both) => format!(
            "out[0] = {};\nout[1] = {};",
            share(format!("{} - ({wide})sums[0]", both - offset)),
            share(format!("({wide})sums[0] + {offset}")),
        ),
        None => for_each(
            classes.len(),
            &format!("out[k] = {};", share(format!("({wide})sums[k] + {offset}"))),
        ),
    };
    scope.public(Function::Bytes, || ensemble.summed() + &bytes);
}

/// Adds `predict_fixed`, and the constant that says where its point is.
pub(super) fn write_fixed(scope: &Scope, unit: Grid, body: impl FnOnce() -> String) {
    put!(
        scope.header.declarations.borrow_mut(),
        "/* How many bits of the fixed-point answer stand after the point. It may be negative. */\n\
         enum {{ {} = {} }};\n",
        scope.header.name("fraction_bits"),
        -unit.exponent,
    );
    scope.public(Function::Fixed, body);
}

/// The answer in units of the last fraction bit, and whether it is computed in 32 bits or in 64.
fn fixed(whole: &Whole, unit: Grid) -> (String, bool) {
    let steps = (whole.offset.unsigned_abs() + u64::from(whole.greatest)).max(1);
    let is_narrow = steps.saturating_mul(unit.multiplier) <= i32::MAX as u64;
    let integer = if is_narrow { "int32_t" } else { "int64_t" };
    (format!("(({integer})sums[0] + {}) * {}", whole.offset, unit.multiplier), is_narrow)
}

/// Adds the function that turns a fixed-point answer into a float with no float instruction.
fn from_fixed(header: &Header, unit: Grid, is_narrow: bool) -> String {
    let (float, width) = (header.float.name(), if is_narrow { 32 } else { 64 });
    let (bits, fraction_bits, bias) = match header.schema.float {
        Float::F32 => (32, 23, 127),
        Float::F64 => (64, 52, 1023),
    };
    header.once(float, &format!("from_fixed_{width}"), &format!("int{width}_t fixed"), || {
        format!(
            "uint{width}_t size = (uint{width}_t)(fixed < 0 ? -fixed : fixed);
uint{bits}_t exponent = {exponent};
union {{ uint{bits}_t bits; {float} value; }} both = {{0}};
if (size != 0) {{
    for (; size >> {top} == 0; exponent--) {{
        size <<= 1;
    }}
    both.bits = (uint{bits}_t)(fixed < 0) << {sign} | exponent << {fraction_bits} |
                (uint{bits}_t)((uint64_t)(uint{width}_t)(size << 1) << {left} >> {right});
}}
return both.value;",
            exponent = width - 1 + unit.exponent + bias,
            top = width - 1,
            sign = bits - 1,
            left = 64 - width,
            right = 64 - fraction_bits,
        )
    })
}
