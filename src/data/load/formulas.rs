//! Derived columns and the filter.

use rayon::prelude::*;

use crate::data::cells::text;
use crate::data::infer::convert::{Fate, Field};
use crate::data::infer::profile::Census;
use crate::data::load::roles::Roles;
use crate::data::source::column::RawColumn;
use crate::data::source::origin::Origin;
use crate::data::source::reader::Want;
use crate::data::{Column, Kind};
use crate::expr::{Expression, Name, Term, Type};
use crate::support::Float;
use crate::support::error::{Diagnostic, Result};

/// Appends the derived ones among `positions` to `columns`, which has the others already.
pub(in crate::data) fn check(
    roles: &Roles,
    positions: &[usize],
    float: Float,
    columns: &mut Vec<Column>,
) -> Result<()> {
    for &position in positions {
        let Some(formula) = roles.formula(position) else { continue };
        let (term, found) =
            formula.formula(float, |name| variable(roles, positions, columns, name))?;
        let kind = if found == Type::Bool { Kind::Bool } else { Kind::Number };
        let name = roles.header.names[position].clone();
        columns.push(Column {
            name,
            kind,
            formula: Some(term),
            splittable: roles.is_feature[position],
        });
    }
    Ok(())
}

fn variable<'a>(
    roles: &Roles,
    positions: &[usize],
    columns: &'a [Column],
    name: &Name,
) -> Result<(usize, Type<'a>), Diagnostic> {
    let position = roles.header.position(name.text);
    let id = positions[..columns.len()].iter().position(|&at| Some(at) == position);
    let id = id.ok_or_else(|| {
        Diagnostic::error(format!("column {} is empty", text::quoted(name.text))).at(name.place())
    })?;
    let found = match &columns[id].kind {
        Kind::Number | Kind::Integer(_) => Type::Number,
        Kind::Bool => Type::Bool,
        Kind::Category { levels, ordered } => Type::Category { levels, ordered: *ordered },
    };
    Ok((id, found))
}

/// Appends the values of the derived columns to those of the inputs.
pub(in crate::data) fn derive(
    columns: &[Column],
    float: Float,
    rows: usize,
    values: &mut Vec<Vec<f64>>,
) {
    for formula in columns.iter().filter_map(|column| column.formula.as_ref()) {
        values.push(evaluate(formula, float, rows, values));
    }
}

fn evaluate(term: &Term, float: Float, rows: usize, values: &[Vec<f64>]) -> Vec<f64> {
    (0..rows)
        .into_par_iter()
        .with_min_len(4096)
        .map(|row| term.value(float, &|id| values[id][row]))
        .collect()
}

/// `data.filter`, for the training input and then for any held-out ones.
pub(in crate::data) struct Filter<'a> {
    roles: &'a Roles<'a>,
    condition: Option<&'a Expression>,
    /// The types of its columns in the training input, once that is read.
    kinds: Option<Vec<Kind>>,
}

impl<'a> Filter<'a> {
    pub fn new(roles: &'a Roles<'a>, condition: Option<&'a Expression>) -> Self {
        Self { roles, condition, kinds: None }
    }

    /// The names of the columns to read, and how to read them from the training input.
    pub fn wants(&self) -> Vec<(&'a str, Want<'a>)> {
        let want = |(id, &position): (usize, &usize)| {
            let want = Want { is_bounded: false, ..self.roles.want(position) };
            let mode = self.kinds.as_ref().map_or(want.mode, |kinds| kinds[id].mode());
            (self.roles.header.names[position].as_str(), Want { mode, ..want })
        };
        self.roles.inputs(&self.roles.filter).iter().enumerate().map(want).collect()
    }

    /// Keeps the rows where the condition is true. It is no part of the model, so it is always
    /// computed in `f64`, and its labels are those of every row.
    pub fn apply(
        &mut self,
        raw: Vec<RawColumn>,
        rows: usize,
        origin: &Origin,
    ) -> Result<Vec<Fate>> {
        let (roles, fates) = (self.roles, vec![Fate::Kept; rows]);
        let Some(condition) = self.condition else { return Ok(fates) };
        let (mut columns, mut values) = (Vec::new(), Vec::new());
        for (raw, &position) in raw.into_iter().zip(&roles.filter) {
            let name = &roles.header.names[position];
            let field = Field {
                name,
                gaps: roles.gaps(position),
                float: Float::F64,
                origin,
                fates: &fates,
                is_training: false,
            };
            let kind = self.kind(&Census::new(field, &raw), position, columns.len())?;
            // The filter may be there to drop the rows with gaps.
            let lenient = if matches!(kind, Kind::Integer(_)) { &Kind::Number } else { &kind };
            values.push(if kind == Kind::Bool {
                field.bools_or_gaps(raw)?
            } else {
                field.convert(raw, lenient)?.0
            });
            columns.push(Column { name: name.clone(), kind, formula: None, splittable: false });
        }
        self.kinds
            .get_or_insert_with(|| columns.iter().map(|column| column.kind.clone()).collect());
        check(roles, &roles.filter, Float::F64, &mut columns)?;
        derive(&columns, Float::F64, rows, &mut values);
        let term = condition
            .condition(Float::F64, |name| variable(roles, &roles.filter, &columns, name))?;
        let verdicts = evaluate(&term, Float::F64, rows, &values);
        Ok(verdicts
            .iter()
            .map(|&holds| if holds == 1.0 { Fate::Kept } else { Fate::Filtered })
            .collect())
    }

    fn kind(&self, census: &Census, position: usize, id: usize) -> Result<Kind, Diagnostic> {
        use crate::data::DeclaredKind::Category;
        let kind = match (&self.kinds, self.roles.kind(position)) {
            (Some(kinds), _) => kinds[id].clone(),
            (None, None) if census.holds_numbers() => Kind::Number,
            (None, None | Some(Category)) => Kind::Category { levels: Vec::new(), ordered: false },
            (None, declared) => census.kind(declared, &mut Vec::new())?,
        };
        let Kind::Category { mut levels, ordered: false } = kind else { return Ok(kind) };
        levels.extend(census.levels());
        text::sort(&mut levels);
        levels.dedup();
        Ok(Kind::Category { levels, ordered: false })
    }
}
