//! What a function sees of a row: which columns it reads, and in which type it holds each.

use super::graph::Graph;
use super::lower::{Possible, simplify};
use super::{integers, whole_formulas};
use crate::data::{ColumnId, Integer, Kind, Schema};
use crate::expr::Term;
use crate::model::{Predictor, Split};

/// How a row is passed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum View {
    /// As named fields, each of its column's type.
    Fields,
    /// As floats, of which any can be missing.
    Row,
}

/// The type in which a function holds a column.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Storage {
    /// NaN is missing. In a column that has levels, so is any value that is not a level's index.
    Float,
    /// Never missing.
    Integer(Integer),
    /// Never missing.
    Bool,
    /// One of a category's labels, or none.
    Label,
    /// A derived condition as an integer: 0, 1, or the type's least value for missing.
    Truth(Integer),
}

pub(crate) struct Inputs<'a> {
    pub schema: &'a Schema,
    pub view: View,
    /// For each column, whether a split reads it, directly or through a formula.
    pub is_read: Vec<bool>,
    /// The type in which the derived columns can be computed with no float, if there is one.
    pub derived_integer: Option<Integer>,
    possible: Vec<Possible>,
}

impl<'a> Inputs<'a> {
    pub fn new(schema: &'a Schema, predictor: &Predictor, view: View) -> Self {
        let is_read = predictor.columns_read(schema);
        let mut inputs =
            Self { schema, view, is_read, derived_integer: None, possible: Vec::new() };
        if view == View::Fields {
            inputs.derived_integer = whole_formulas::integer_type(schema, inputs.derived());
        }
        inputs.possible = (0..schema.columns.len()).map(|id| inputs.possible(id)).collect();
        inputs
    }

    /// The derived columns that are read. Each needs only the inputs and those before it.
    pub fn derived(&self) -> impl Iterator<Item = (ColumnId, &'a Term)> {
        let columns = self.schema.columns.iter().enumerate().filter(|(id, _)| self.is_read[*id]);
        columns.filter_map(|(id, column)| Some((id, column.formula.as_ref()?)))
    }

    pub fn storage(&self, column: ColumnId) -> Storage {
        let column = &self.schema.columns[column];
        match (self.view, &column.kind) {
            (View::Row, _) => Storage::Float,
            (_, kind) if column.formula.is_some() => match self.derived_integer {
                None => Storage::Float,
                Some(integer) if *kind == Kind::Bool => Storage::Truth(integer),
                Some(integer) => Storage::Integer(integer),
            },
            (_, Kind::Number) => Storage::Float,
            (_, &Kind::Integer(integer)) => Storage::Integer(integer),
            (_, Kind::Bool) => Storage::Bool,
            (_, Kind::Category { .. }) => Storage::Label,
        }
    }

    /// The type of each column that is read.
    pub fn storages(&self) -> impl Iterator<Item = Storage> {
        (0..self.is_read.len()).filter(|&id| self.is_read[id]).map(|id| self.storage(id))
    }

    /// The simplified graph that gives the branch that a row takes at one split.
    pub fn branch_graph(&self, split: &Split) -> Graph {
        self.simplify(Graph::of_split(split, self.schema))
    }

    pub(super) fn simplify(&self, graph: Graph) -> Graph {
        simplify(graph, &self.possible)
    }

    fn possible(&self, column: ColumnId) -> Possible {
        let storage = self.storage(column);
        let (least, greatest) = match storage {
            Storage::Integer(integer) => integers::extremes(integer, self.schema.float),
            _ => (f64::NEG_INFINITY, f64::INFINITY),
        };
        let level_count = self.schema.columns[column].kind.level_count();
        Possible {
            least,
            greatest,
            levels: level_count.map(|count| (0..count as u32).collect()),
            missing: !matches!(storage, Storage::Integer(_) | Storage::Bool),
        }
    }
}
