//! How the kernels read a block's cells.

use crate::codegen::rust::scope::Scope;
use crate::codegen::rust::text::array;
use crate::data::ColumnId;
use crate::predict::Routes;

/// The widest row, in bytes, whose keys are made for a whole block at once.
const WIDEST_KEPT: usize = 384;
/// How many keys a pass over whole rows makes in the time that one takes on demand.
const KEYS_PER_READ: usize = 16;

const KEYS_ON_DEMAND: &str = "\
let has_missing = true;
let read = |row: usize, column: usize| Some(keys::key(*rows.get(row).or(rows.last())?.get(column)?));
";

const READ_KEYS: &str =
    "let read = |row: usize, column: usize| block.get(row)?.get(column).copied();\n";

#[derive(Clone, Copy, PartialEq)]
enum Access {
    /// Whole rows in one pass, which vectorises.
    Whole,
    /// The columns that the trees read, with levels checked and formulas applied.
    Gathered,
    /// Each cell when it is asked for, since the rows are wide.
    OnDemand,
}

/// The statements before the first block, and those that define `read` for each.
pub(super) struct Reader {
    pub before: String,
    pub each_block: String,
}

pub(super) struct Cells<'a> {
    scope: &'a Scope<'a>,
    access: Access,
    /// The columns, as the tables number them.
    pub columns: Vec<ColumnId>,
}

impl<'a> Cells<'a> {
    /// None if the trees read nothing.
    pub fn new(scope: &'a Scope, routes: &[Routes]) -> Option<Self> {
        let schema = scope.module.schema;
        let (read, inputs) = (Routes::columns(routes), schema.inputs().len());
        let has_levels = read.iter().any(|&id| schema.columns[id].kind.level_count().is_some());
        let has_markers = read.iter().any(|&id| !schema.markers(id).is_empty());
        if has_levels || has_markers || *read.last()? >= inputs {
            return Some(Self { scope, access: Access::Gathered, columns: read });
        }
        let is_narrow = inputs * scope.module.float_bytes() <= WIDEST_KEPT
            && inputs <= KEYS_PER_READ * Routes::reads(routes);
        let access = if is_narrow { Access::Whole } else { Access::OnDemand };
        Some(Self { scope, access, columns: (0..inputs).collect() })
    }

    /// At most how many cells are kept for each row of a block.
    pub fn kept(&self) -> usize {
        if self.access == Access::OnDemand { 0 } else { self.columns.len() }
    }

    /// For the walk, which reads one key at a time. It also defines `has_missing`.
    pub fn keys(&self) -> Reader {
        let fill = match self.access {
            Access::OnDemand => {
                return Reader { before: String::new(), each_block: KEYS_ON_DEMAND.to_owned() };
            }
            Access::Whole => "let cells = rows.as_flattened().iter().copied();\n\
                 let has_missing = keys::fill(block.as_flattened_mut(), cells);\n"
                .to_owned(),
            Access::Gathered => {
                let store =
                    |cells| format!("has_missing |= keys::fill(kept, {cells}.into_iter());");
                format!("let mut has_missing = false;\n{}", self.gather(store))
            }
        };
        Reader { before: self.block("keys::Key", "0"), each_block: fill + READ_KEYS }
    }

    /// For the sliced kernel, which reads a column at a time.
    pub fn by_column(&self) -> Reader {
        let (before, gather, rows) = match self.access {
            Access::Gathered => {
                let gather = self.gather(|cells| format!("*kept = {cells};"));
                (self.block("keys::Cell", "0.0"), gather, "&block")
            }
            Access::Whole | Access::OnDemand => (String::new(), String::new(), "rows"),
        };
        let read = format!(
            "let read = |column: usize, cells: &mut [keys::Cell; ROWS]| {{
    for (cell, row) in cells.iter_mut().zip({rows}) {{
        *cell = *row.get(column)?;
    }}
    Some(())
}};
"
        );
        Reader { before, each_block: gather + &read }
    }

    fn block(&self, item: &str, zero: &str) -> String {
        let width = self.columns.len();
        format!("let mut block: [[{item}; {width}]; ROWS] = [[{zero}; {width}]; ROWS];\n")
    }

    /// A loop over the rows, in which `store` keeps an array of cells in `kept`.
    fn gather(&self, store: impl Fn(String) -> String) -> String {
        let (scope, inputs) = (self.scope, self.scope.module.schema.inputs().len());
        let cell = |&id: &ColumnId| if id < inputs { scope.cell(id) } else { scope.place(id) };
        let derives = self.columns.iter().any(|&id| id >= inputs);
        let derive = if derives { "    let derived = derive_row(x);\n" } else { "" };
        let store = store(array(self.columns.iter().map(cell), 1));
        format!(
            "for (kept, x) in block.iter_mut().zip(rows) {{\n    use super::*;\n{derive}    {store}\n}}\n"
        )
    }
}
