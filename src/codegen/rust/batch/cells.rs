//! How a block's cells become the keys that the kernels read.

use crate::codegen::rust::scope::Scope;
use crate::codegen::rust::text::array;
use crate::data::ColumnId;
use crate::predict::Routes;

/// The widest row, in bytes, whose keys are made for a whole block at once.
const WIDEST_KEPT: usize = 384;
/// How many keys a pass over whole rows makes in the time that one takes on demand.
const KEYS_PER_READ: usize = 16;

const ON_DEMAND: &str = "\
let has_gaps = true;
let read = |row: usize, column: usize| Some(key(*rows.get(row).or(rows.last())?.get(column)?));
";

#[derive(Clone, Copy, PartialEq)]
enum Way {
    /// Whole rows in one pass, which vectorises.
    Whole,
    /// The columns that the trees read, with levels checked and formulas applied.
    Gathered,
    /// Each key when it is asked for: the rows are wide.
    OnDemand,
}

pub(super) struct Cells<'a> {
    scope: &'a Scope<'a>,
    way: Way,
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
            return Some(Self { scope, way: Way::Gathered, columns: read });
        }
        let is_narrow = inputs * scope.module.float_bytes() <= WIDEST_KEPT
            && inputs <= KEYS_PER_READ * Routes::reads(routes);
        let way = if is_narrow { Way::Whole } else { Way::OnDemand };
        Some(Self { scope, way, columns: (0..inputs).collect() })
    }

    /// How many keys are kept for each row of a block.
    pub fn kept(&self) -> usize {
        if self.way == Way::OnDemand { 0 } else { self.columns.len() }
    }

    /// The statements before the first block.
    pub fn before(&self) -> String {
        match self.kept() {
            0 => String::new(),
            width => format!("let mut keys: [[Key; {width}]; ROWS] = [[0; {width}]; ROWS];\n"),
        }
    }

    /// The statements that define `read` and `has_gaps` for a block.
    pub fn each_block(&self) -> String {
        let fill = match self.way {
            Way::OnDemand => return ON_DEMAND.to_owned(),
            Way::Whole => {
                "let has_gaps = fill(keys.as_flattened_mut(), rows.as_flattened().iter().copied());"
                    .to_owned()
            }
            Way::Gathered => self.gather(),
        };
        format!(
            "{fill}\nlet read = |row: usize, column: usize| keys.get(row)?.get(column).copied();\n"
        )
    }

    fn gather(&self) -> String {
        let (scope, inputs) = (self.scope, self.scope.module.schema.inputs().len());
        let cell = |&id: &ColumnId| if id < inputs { scope.cell(id) } else { scope.place(id) };
        let derives = self.columns.iter().any(|&id| id >= inputs);
        let derive = if derives { "    let derived = derive_row(x);\n" } else { "" };
        let cells = array(self.columns.iter().map(cell), 1);
        format!(
            "let mut has_gaps = false;
for (keys, x) in keys.iter_mut().zip(rows) {{
    use super::*;
{derive}    has_gaps |= fill(keys, {cells}.into_iter());
}}"
        )
    }
}
