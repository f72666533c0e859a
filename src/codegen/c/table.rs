//! `form = "table"`: the loop that walks [`Packed`] trees.

use super::ensemble::Ensemble;
use super::header::{cast, least};
use super::scope::Scope;
use super::text::{Type, for_each, integer_literal};
use crate::codegen::ir::{Adds, BITS_PER_READ, BitField, BitTable, Expr, Packed, TableCell};
use crate::codegen::text::{indented, put};
use crate::data::Integer;
use crate::support::Float;

/// A table that has been added to the header, with the functions that walk it.
pub(super) struct TableWalk<'a> {
    scope: &'a Scope<'a>,
    packed: Packed,
    name: &'a str,
    /// The full name of the array of bytes.
    bytes: String,
}

impl<'a> TableWalk<'a> {
    pub fn write(scope: &'a Scope<'a>, packed: Packed, name: &'a str) -> Self {
        // Nodes that take no bits are read all the same, and a read takes four bytes.
        let padding = (packed.nodes.entry_bits == 0).then_some(&0);
        let bytes =
            scope.header.table("packed", "uint8_t", None, packed.bytes.iter().chain(padding));
        let walk = Self { scope, packed, name, bytes };
        walk.write_cells();
        walk.write_walk();
        walk
    }

    /// The statements that declare the array `cells` and fill it from the row.
    pub fn cells(&self) -> String {
        let call = self.scope.call(&format!("{}_cells", self.name), &["cells"]);
        format!("{} cells[{}];\n{call};\n", self.cell_type().name(), self.packed.cells.len().max(1))
    }

    /// The call that walks from the node at `position` to an answer.
    pub fn walk(&self, position: &str) -> String {
        format!("{}(cells, {position})", self.walk_name())
    }

    fn walk_name(&self) -> String {
        self.scope.name(&format!("{}_walk", self.name))
    }

    fn cell_type(&self) -> Type {
        Type::Integer(self.packed.cell_type)
    }

    fn write_cells(&self) {
        let (scope, cell_type) = (self.scope, self.cell_type().name());
        let parameter = format!("{cell_type} *cells");
        scope.private("void", &format!("{}_cells", self.name), &[&parameter], || {
            let mut body =
                if self.packed.cells.is_empty() { "cells[0] = 0;" } else { "" }.to_owned();
            for (position, &cell) in self.packed.cells.iter().enumerate() {
                put!(body, "cells[{position}] = {};", cast(cell_type, &self.cell(cell)));
            }
            body
        });
    }

    fn cell(&self, cell: TableCell) -> Expr {
        let (scope, header) = (self.scope, self.scope.header);
        match cell {
            TableCell::Integer(column) => scope.place(column),
            TableCell::Centred(column) => {
                Expr::atom(format!("({} ^ (UINT64_C(1) << 63))", scope.place(column)))
            }
            TableCell::Level(column) => {
                let count = header.schema.columns[column].kind.level_count().unwrap_or(0);
                header.call(
                    "level_or_count",
                    Type::INDEX,
                    format!("{}, {count}", scope.level(column)),
                )
            }
            TableCell::Key { column, missing_is_high } => {
                let (helper, key) = match header.schema.float {
                    Float::F32 => ("float_key", Type::Integer(Integer::I32)),
                    Float::F64 => ("double_key", Type::Integer(Integer::I64)),
                };
                let missing = if missing_is_high { format!("~{}", least(key)) } else { least(key) };
                header.call(helper, key, format!("{}, {missing}", scope.place(column)))
            }
        }
    }

    fn write_walk(&self) {
        let BitTable { entry_bits, fields: [cell, low, high, _], .. } = self.packed.nodes;
        let [cell, low, high] = [cell, low, high].map(|field| self.node_field(field));
        let (answers, cell_type) = (self.packed.answers, self.cell_type().name());
        let step = format!(
            "uint32_t node = {};
uint32_t cell = {cell};
bool is_low = {};
uint32_t child = is_low ? {low} : {high};
/* A child under {answers} is an answer. Any other says how many nodes to skip. */
if (child < {answers}) {{
    return child;
}}
position += (child - {}) * {entry_bits};",
            self.bits_at("position"),
            self.test(),
            answers - 1,
        );
        let name = self.walk_name();
        let signature =
            format!("TREESPEC_INLINE uint32_t {name}(const {cell_type} *cells, uint32_t position)");
        self.scope.header.define(&signature, &format!("for (;;) {{\n{}}}", indented(&step)));
    }

    fn bits_at(&self, position: &str) -> Expr {
        self.scope.header.call("bits_at", Type::INDEX, format!("{}, {position}", self.bytes))
    }

    /// A field of at most [`BITS_PER_READ`] bits, of the entry at `position`.
    fn read(&self, position: &str, BitField { offset, width }: BitField) -> String {
        match width {
            // An empty field may stand past the end of the table.
            0 => "0u".to_owned(),
            _ => format!(
                "({} & {:#x})",
                self.bits_at(&format!("{position} + {offset}")),
                (1_u32 << width) - 1
            ),
        }
    }

    /// The same for a node, whose first bits have been read already.
    fn node_field(&self, field: BitField) -> String {
        match field.offset + field.width {
            ..=BITS_PER_READ => {
                format!("(node >> {} & {:#x})", field.offset, (1_u32 << field.width) - 1)
            }
            _ => self.read("position", field),
        }
    }

    /// A field of any width, from as many reads as it takes, as the unsigned type of `bits` bits.
    fn wide(field: BitField, bits: u32, read: impl Fn(BitField) -> String) -> String {
        let width = field.width.min(bits);
        let part = |shift: u32| {
            let part = read(BitField {
                offset: field.offset + shift,
                width: BITS_PER_READ.min(width - shift),
            });
            if shift == 0 { part } else { format!("(uint{bits}_t){part} << {shift}") }
        };
        match &(0..width.max(1)).step_by(BITS_PER_READ as usize).map(part).collect::<Vec<_>>()[..] {
            [only] => only.clone(),
            parts => format!("({})", parts.join(" | ")),
        }
    }

    fn test(&self) -> String {
        let packed = &self.packed;
        let threshold =
            |bits| Self::wide(packed.nodes.fields[3], bits, |part| self.node_field(part));
        let at_most = || {
            let bits =
                if matches!(packed.cell_type, Integer::U32 | Integer::I64) { 64 } else { 32 };
            let least = integer_literal(packed.least_threshold.into());
            // The sum is made without a sign, since only then may it wrap.
            format!("cells[cell] <= (int{bits}_t)({} + (uint{bits}_t){least})", threshold(bits))
        };
        let among = || {
            let position = format!("{} + {} + (uint32_t)cells[cell]", packed.sets, threshold(32));
            format!("({} & 1) != 0", self.bits_at(&position))
        };
        match packed.first_level_cell() {
            first if first == packed.cells.len() => at_most(),
            0 => among(),
            first => format!("cell < {first}\n    ? {}\n    : {}", at_most(), among()),
        }
    }

    /// The statements that add every tree to `sums`. After each vote for the class `found`, they
    /// run `after_vote`.
    pub fn sum(&self, ensemble: Ensemble, after_vote: &str) -> String {
        let (packed, sums, sum_type) = (&self.packed, ensemble.sums, ensemble.sum_type);
        let BitTable { start, entry_bits, fields: [root, extra] } = packed.trees;
        let entry = format!("{start} + tree * {entry_bits}");
        let extra = || Self::wide(extra, 32, |part| self.read(&entry, part));
        let listed = |stem: &str, values: &[f64]| {
            let literals = values.iter().map(|&value| sum_type.literal(value));
            self.scope.header.table(stem, sum_type.name(), None, literals)
        };
        let (is_whole, name) = (matches!(sum_type, Type::Integer(_)), sum_type.name());
        let addition = match sums.addends[0].adds {
            Adds::Number(_) => {
                let value =
                    packed.values.as_ref().map(|values| listed("values", values) + "[found]");
                format!(
                    "sums[{}] += {};",
                    extra(),
                    value.unwrap_or_else(|| format!("({name})found"))
                )
            }
            Adds::Vote(_) => {
                let weight = match sums.common_weight() {
                    Some(weight) => sum_type.literal(weight),
                    None if is_whole => format!("({name}){}", extra()),
                    None => listed("weights", &sums.weights().collect::<Vec<_>>()) + "[tree]",
                };
                format!("sums[found] += {weight};\n{after_vote}")
            }
            Adds::Row if is_whole => {
                let (BitTable { start, entry_bits, fields: [field] }, width) =
                    (packed.rows, sums.base.len());
                let position = format!("{start} + (found * {width} + (uint32_t)k) * {entry_bits}");
                let value = Self::wide(field, 32, |part| self.read(&position, part));
                "(void)found;\n".to_owned()
                    + &for_each(width, &format!("sums[k] += ({name}){value};"))
            }
            Adds::Row => ensemble.add_row("found"),
        };
        let first_node = format!("{} * {}", self.read(&entry, root), packed.nodes.entry_bits);
        let each_tree =
            indented(&format!("uint32_t found = {};\n{addition}", self.walk(&first_node)));
        let trees = sums.addends.len();
        format!(
            "{}for (uint32_t tree = 0; tree < {trees}; tree++) {{\n{each_tree}}}\n",
            self.cells()
        )
    }
}
