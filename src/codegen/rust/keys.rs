//! Numbers as ordered integers. Many trees compare each number hundreds of times, and
//! a processor makes several integer comparisons in the time of one between floats.

use super::scope::{Module, Scope};
use super::text::{indented, put};

const KEYS: &str = include_str!("../../predict/kernels/keys.rs");

const ORDERED: &str = "\
/// A number that compares as it would as a float, in less time.
#[derive(Clone, Copy, PartialEq)]
struct Ordered {
    /// Its key, twice: a missing value is above all numbers in one, and below them in the other.
    high: keys::Key,
    low: keys::Key,
}

impl Ordered {
    #[inline(always)]
    const fn new(number: $F) -> Self {
        let high = keys::key(number);
        Self { high, low: if high == keys::MISSING { 0 } else { high } }
    }

    #[inline(always)]
    const fn at_most(self, threshold: $F) -> bool {
        self.high <= keys::number_key(threshold)
    }

    #[inline(always)]
    const fn above(self, threshold: $F) -> bool {
        self.low > keys::number_key(threshold)
    }
}
";

/// Writes `mod keys`, for the model's float.
pub(super) fn write_module(out: &mut String, module: &Module) {
    let (cell, key) = (module.float_type(), format!("u{}", 8 * module.float_bytes()));
    let source = format!("pub(crate) type Cell = {cell};\npub(crate) type Key = {key};\n\n{KEYS}");
    put!(out, "mod keys {{\n{}}}\n", indented(&source));
    module.keep("(keys::ROWS, keys::key, || keys::fill(&mut [], [].into_iter()))");
}

/// Writes the function that makes `Numbers` and, in the first view, the struct.
pub(super) fn write_numbers(out: &mut String, scope: &Scope) {
    let module = scope.module;
    if !module.orders_numbers {
        return;
    }
    module.need(ORDERED);
    module.keep("(Ordered::at_most, Ordered::above)");
    let (mut fields, mut values) = (String::new(), String::new());
    for id in (0..module.schema.columns.len()).filter(|&id| module.is_ordered_number(id)) {
        let field = &module.names.fields[id];
        put!(fields, "    {field}: Ordered,");
        put!(values, "        {field}: Ordered::new({}),", scope.place(id));
    }
    if !scope.is_row() {
        put!(
            out,
            "/// The numbers that the trees compare.\n#[derive(PartialEq)]\nstruct Numbers {{\n{fields}}}\n"
        );
    }
    put!(out, "#[inline]\nconst fn {}({}) -> Numbers {{", scope.name("order"), scope.input());
    put!(out, "    Numbers {{\n{values}    }}\n}}\n");
}
