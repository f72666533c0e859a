//! `form = "table"`: the loop that walks [`Packed`] trees.

use super::ensemble::Ensemble;
use super::lookup::AT;
use super::scope::Scope;
use super::text::{array, byte_table, indented, put, table};
use crate::codegen::ir::{Adds, BITS_PER_READ, BitField, BitTable, Packed, Precedence, TableCell};
use crate::data::Integer;
use crate::support::Float;

const BITS_AT: &str = "\
/// At least 25 bits of a table, from the bit at `position` up.
#[$INLINE]
const fn $NAME<const N: usize>(table: &[u8; N], position: u32) -> u32 {
    let at = (position / 8) as usize;
    if at >= N - 3 {
        return 0;
    }
    u32::from_le_bytes([table[at], table[at + 1], table[at + 2], table[at + 3]]) >> (position % 8)
}
";

const KEY: &str = "\
/// An integer that orders numbers as they compare, or `missing` for NaN. It needs no float instruction.
#[inline(never)]
const fn table_key(number: $F, missing: $K) -> $K {
    let bits = number.to_bits() as $K;
    match bits & $K::MAX {
        magnitude if magnitude > $F::INFINITY.to_bits() as $K => missing,
        magnitude if bits < 0 => -magnitude,
        magnitude => magnitude,
    }
}
";

/// The table of the function `name`.
#[derive(Clone, Copy)]
pub(super) struct TableWalk<'a> {
    pub scope: &'a Scope<'a>,
    pub packed: &'a Packed,
    pub name: &'a str,
}

impl TableWalk<'_> {
    fn item(self, suffix: &str) -> String {
        self.scope.name(&format!("{}_{suffix}", self.name))
    }

    fn constant(self) -> String {
        self.item("table").to_uppercase()
    }

    /// The function that reads bits. Inlined, it is smaller only if it is called from one place.
    fn reader(self) -> &'static str {
        let (name, inline) = if self.packed.is_read_once() {
            ("node_at", "inline")
        } else {
            ("bits_at", "inline(never)")
        };
        self.scope.module.need(&BITS_AT.replace("$NAME", name).replace("$INLINE", inline));
        name
    }

    /// The call that makes the row's cells.
    pub fn cells(self) -> String {
        self.scope.call(&format!("{}_cells", self.name))
    }

    /// The call that walks from the node at `position` to an answer.
    pub fn walk(self, cells: &str, position: &str) -> String {
        format!("{}(&{cells}, {position})", self.item("walk"))
    }

    /// Writes the table, and the functions that [`Self::cells`] and [`Self::walk`] call.
    pub fn write(self, out: &mut String) {
        let (Self { scope, packed, .. }, cell_type) = (self, self.packed.cell_type.spelling());
        let mut cells: Vec<_> = packed.cells.iter().map(|&cell| self.cell(cell)).collect();
        if cells.is_empty() {
            cells.push("0".to_owned());
        }
        let cells_type = format!("[{cell_type}; {}]", cells.len());
        scope.private(
            out,
            &format!("{}_cells", self.name),
            &cells_type,
            &format!("    {}\n", array(cells, 1)),
        );

        let BitTable { entry_bits, fields: [cell, low, high, _], .. } = packed.nodes;
        let [cell, low, high] = [cell, low, high].map(|field| self.node_field(field));
        let (walk, constant, answers) = (self.item("walk"), self.constant(), packed.answers);
        let bits_at = self.reader();
        scope.module.need(AT);
        put!(
            out,
            "/// A child under {answers} is an answer. Any other says how many nodes to skip.
#[inline]
const fn {walk}(cells: &{cells_type}, mut position: u32) -> u32 {{
    loop {{
        let node = {bits_at}({constant}, position);
        let cell = {cell};
        let is_low = {};
        let child = if is_low {{ {low} }} else {{ {high} }};
        if child < {answers} {{
            return child;
        }}
        position += (child - {}) * {entry_bits};
    }}
}}
",
            self.test(),
            answers - 1
        );
        put!(out, "{}", byte_table(&constant, &packed.bytes));
    }

    fn cell(self, cell: TableCell) -> String {
        let (scope, cell_type) = (self.scope, self.packed.cell_type.spelling());
        let value = match cell {
            TableCell::Integer(column) => scope.place(column).to_string(),
            TableCell::Centred(column) => format!("({} as u64 ^ (1 << 63))", scope.place(column)),
            TableCell::Level(column) => {
                scope.level_number(column).tighter_than(Precedence::Product)
            }
            TableCell::Key { column, missing_is_high } => {
                let key = if scope.module.float() == Float::F32 { "i32" } else { "i64" };
                scope.module.need(&KEY.replace("$K", key));
                format!(
                    "table_key({}, {key}::{})",
                    scope.place(column),
                    if missing_is_high { "MAX" } else { "MIN" }
                )
            }
        };
        format!("{value} as {cell_type}")
    }

    /// A field of at most [`BITS_PER_READ`] bits, of the entry at `position`.
    fn read(self, position: &str, BitField { offset, width }: BitField) -> String {
        let position =
            if offset == 0 { position.to_owned() } else { format!("{position} + {offset}") };
        format!("{}({}, {position}) & {:#x}", self.reader(), self.constant(), (1_u32 << width) - 1)
    }

    /// The same for a node, whose first bits have been read already.
    fn node_field(self, field: BitField) -> String {
        let mask = (1_u32 << field.width) - 1;
        match field.offset {
            _ if field.offset + field.width > BITS_PER_READ => self.read("position", field),
            0 => format!("node & {mask:#x}"),
            offset => format!("(node >> {offset}) & {mask:#x}"),
        }
    }

    /// A field of any width as an `integer`, from as many reads as it takes.
    fn wide(self, field: BitField, integer: &str, read: impl Fn(BitField) -> String) -> String {
        let part = |shift: u32| {
            let part = BitField {
                offset: field.offset + shift,
                width: BITS_PER_READ.min(field.width - shift),
            };
            let value = format!("({}) as {integer}", read(part));
            if shift == 0 { value } else { format!("({value}) << {shift}") }
        };
        let parts: Vec<_> =
            (0..field.width.max(1)).step_by(BITS_PER_READ as usize).map(part).collect();
        parts.join(" | ")
    }

    fn test(self) -> String {
        let packed = self.packed;
        let wide =
            if matches!(packed.cell_type, Integer::U32 | Integer::I64) { "i64" } else { "i32" };
        let threshold =
            |integer| self.wide(packed.nodes.fields[3], integer, |part| self.node_field(part));
        let at_most = format!(
            "at(cells, cell) as {wide} <= {wide}::wrapping_add({}, {})",
            threshold(wide),
            packed.least_threshold
        );
        // A set starts within the first `u32::MAX` bits, whatever room the thresholds need.
        let start = BitField {
            width: packed.nodes.fields[3].width.min(u32::BITS),
            ..packed.nodes.fields[3]
        };
        let among = format!(
            "{}({}, {} + ({}) + at(cells, cell) as u32) & 1 == 1",
            self.reader(),
            self.constant(),
            packed.sets,
            self.wide(start, "u32", |part| self.node_field(part))
        );
        match packed.first_level_cell() {
            first if first == packed.cells.len() => at_most,
            0 => among,
            first => format!(
                "if cell < {first} {{\n            {at_most}\n        }} else {{\n            {among}\n        }}"
            ),
        }
    }

    /// The statements that add every tree to `sums`. For votes, `vote` is given the call that
    /// votes for the class `found`, and returns the statement to make of it.
    pub fn sum(self, ensemble: Ensemble, vote: impl Fn(String) -> String) -> String {
        let (Self { scope, packed, .. }, sums) = (self, ensemble.sums);
        let BitTable { start, entry_bits, fields: [root, extra] } = packed.trees;
        let entry = format!("{start} + tree * {entry_bits}");
        let (extra, sum_type) =
            (self.wide(extra, "u32", |part| self.read(&entry, part)), ensemble.sum_type());
        let listed = |suffix: &str, values: &[f64], index: &str| {
            let name = self.item(suffix).to_uppercase();
            let values: Vec<_> = values.iter().map(|&value| ensemble.literal(value)).collect();
            scope.module.need(&table(&name, &sum_type, &values));
            format!("at({name}, {index})")
        };
        let addition = match sums.addends[0].adds {
            Adds::Number(_) => {
                let value = packed.values.as_ref().map(|values| listed("values", values, "found"));
                let value = value.unwrap_or_else(|| format!("found as {sum_type}"));
                match sums.base.len() {
                    1 => format!("sums[0] += {value};"),
                    _ => ensemble.vote(&extra, &value) + ";",
                }
            }
            Adds::Vote(_) => vote(ensemble.vote(
                "found",
                &match sums.common_weight() {
                    Some(weight) => ensemble.literal(weight),
                    None if ensemble.whole.is_some() => format!("({extra}) as {sum_type}"),
                    None => listed("weights", &sums.weights().collect::<Vec<_>>(), "tree"),
                },
            )),
            Adds::Row if ensemble.whole.is_none() => {
                ensemble.add_row(&format!("at({}, found)", ensemble.need_rows())) + ";"
            }
            Adds::Row => {
                let (BitTable { start, entry_bits, fields: [field] }, width) =
                    (packed.rows, sums.base.len());
                let position = format!("{start} + (found * {width} + k as u32) * {entry_bits}");
                let value = self.wide(field, "u32", |part| self.read(&position, part));
                format!(
                    "let mut k = 0;\nwhile k < {width} {{\n    sums[k] += ({value}) as {sum_type};\n    k += 1;\n}}"
                )
            }
        };
        let first_node = match root.width {
            0 => "0".to_owned(),
            _ => format!("({}) * {}", self.read(&entry, root), packed.nodes.entry_bits),
        };
        let each_tree =
            format!("let found = {};\n{addition}\ntree += 1;", self.walk("cells", &first_node));
        let (cells, trees) = (self.cells(), sums.addends.len());
        indented(&format!(
            "let (cells, mut tree) = ({cells}, 0_u32);\nwhile tree < {trees} {{\n{}}}",
            indented(&each_tree)
        ))
    }
}
