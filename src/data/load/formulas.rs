//! Derived columns, the filter and a derived target.

use rayon::prelude::*;

use super::roles::Roles;
use crate::data::cells::text::{self, quoted};
use crate::data::infer::{ColumnProfile, Converter};
use crate::data::reading::DerivedTarget;
use crate::data::source::{ColumnNames, RawColumn, ReadAs};
use crate::data::{Column, DeclaredKind, Kind};
use crate::expr::{Expression, Name, Term, Type};
use crate::support::Float;
use crate::support::error::{Diagnostic, Place, Result};

/// Checks a formula over `columns`, and adds it to them.
pub(super) fn add_column(
    columns: &mut Vec<Column>,
    name: &str,
    formula: &Expression,
    float: Float,
    splittable: bool,
) -> Result<()> {
    let (term, found) = formula.formula(float, resolver(columns))?;
    let kind = if found == Type::Bool { Kind::Bool } else { Kind::Number };
    columns.push(Column { name: name.into(), kind, formula: Some(term), splittable });
    Ok(())
}

/// Finds the position and the type of each name among `columns`.
fn resolver<'a>(
    columns: &'a [Column],
) -> impl FnMut(&Name) -> Result<(usize, Type<'a>), Diagnostic> {
    let header = ColumnNames::new(columns.iter().map(|column| &column.name));
    move |name| {
        let empty =
            || Diagnostic::error(format!("column {} is empty", quoted(name.text))).at(name.place());
        let id = header.position(name.text).ok_or_else(empty)?;
        let found = match &columns[id].kind {
            Kind::Number | Kind::Integer(_) => Type::Number,
            Kind::Bool => Type::Bool,
            Kind::Category { levels, ordered } => Type::Category { levels, ordered: *ordered },
        };
        Ok((id, found))
    }
}

/// Appends the values of the derived columns to those of the inputs.
pub(super) fn derive(columns: &[Column], float: Float, rows: usize, values: &mut Vec<Vec<f64>>) {
    for formula in columns.iter().filter_map(|column| column.formula.as_ref()) {
        values.push(values_of(formula, float, rows, values));
    }
}

fn values_of(term: &Term, float: Float, rows: usize, values: &[Vec<f64>]) -> Vec<f64> {
    (0..rows)
        .into_par_iter()
        .with_min_len(4096)
        .map(|row| term.value(float, &|id| values[id][row]))
        .collect()
}

/// An expression over the rows of a file that is no part of the model: the filter or a derived
/// target. It is computed in `f64`, and checked anew against the labels of each file.
#[derive(Clone)]
pub(super) struct RowFormula {
    inputs: Vec<(String, InputType)>,
    /// The derived columns that it needs, and last the expression itself.
    steps: Vec<(String, Expression)>,
    /// True for a filter from the start, and for a target once its type is known.
    pub gives_bool: bool,
}

#[derive(Clone)]
enum InputType {
    Declared(Option<DeclaredKind>),
    /// As in the training input.
    Known(Kind),
}

impl RowFormula {
    pub fn filter(roles: &Roles) -> Option<Self> {
        let mut filter = Self::over(roles, &roles.filter);
        filter.steps.push((String::new(), roles.request.filter.clone()?));
        Some(Self { gives_bool: true, ..filter })
    }

    pub fn target(roles: &Roles) -> Option<Self> {
        (!roles.target_operands.is_empty()).then(|| Self::over(roles, &roles.target_operands))
    }

    fn over(roles: &Roles, positions: &[usize]) -> Self {
        let name = |at: usize| roles.header.names[at].clone();
        let input = |&at: &usize| (name(at), InputType::Declared(roles.kind(at).cloned()));
        let steps = positions.iter().filter_map(|&at| Some((name(at), roles.formula(at)?.clone())));
        Self {
            inputs: roles.inputs(positions).iter().map(input).collect(),
            steps: steps.collect(),
            gives_bool: false,
        }
    }

    pub fn from_stored(stored: &DerivedTarget) -> Result<Self, Diagnostic> {
        let input = |(name, kind): &(String, Kind)| (name.clone(), InputType::Known(kind.clone()));
        let step = |(name, text): &(String, String)| {
            Ok((name.clone(), Expression::over_columns(text, Place::Nowhere)?))
        };
        let steps = stored.formulas.iter().map(step).collect::<Result<_, Diagnostic>>()?;
        Ok(Self { inputs: stored.inputs.iter().map(input).collect(), steps, gives_bool: false })
    }

    /// For the model file. Of a category's labels, it has only those that the spec lists.
    pub fn to_stored(&self) -> DerivedTarget {
        let literals: Vec<_> =
            self.steps.iter().flat_map(|(_, formula)| formula.literals()).collect();
        let input = |(name, known): &(String, InputType)| {
            let InputType::Known(mut kind) = known.clone() else { return None };
            if let Kind::Category { levels, ordered: false } = &mut kind {
                levels.retain(|label| {
                    literals.iter().any(|it| text::tidy(it).eq_ignore_ascii_case(label))
                });
            }
            Some((name.clone(), kind))
        };
        DerivedTarget {
            inputs: self.inputs.iter().filter_map(input).collect(),
            formulas: self
                .steps
                .iter()
                .map(|(name, formula)| (name.clone(), formula.text.clone()))
                .collect(),
        }
    }

    /// The columns that it reads, and how to read them from new rows.
    pub fn inputs(&self) -> impl Iterator<Item = (&str, ReadAs)> {
        self.inputs.iter().map(|(name, known)| match known {
            InputType::Known(kind) => (name.as_str(), kind.read_as()),
            InputType::Declared(_) => (name.as_str(), ReadAs::Inferred),
        })
    }

    /// Its value on each row, and the formula with the types that its inputs have here.
    pub fn evaluate(&self, converter: &Converter, raw: Vec<RawColumn>) -> Result<(Vec<f64>, Self)> {
        let (mut columns, mut values) = (Vec::new(), Vec::new());
        for (raw, (name, known)) in raw.into_iter().zip(&self.inputs) {
            let kind = known.kind(&ColumnProfile::new(converter, &raw))?;
            // Missing values are allowed in every type, since a filter may be there to drop them.
            values.push(match kind {
                Kind::Bool => converter.bools(raw)?,
                Kind::Integer(_) => converter.numbers(raw)?,
                _ => converter.convert(raw, &kind)?.0,
            });
            columns.push(Column { name: name.clone(), kind, formula: None, splittable: false });
        }
        let inputs =
            columns.iter().map(|it| (it.name.clone(), InputType::Known(it.kind.clone()))).collect();
        let Some(((_, last), earlier)) = self.steps.split_last() else {
            return Err(Diagnostic::error("the model's derived target has no formula").into());
        };
        for (name, formula) in earlier {
            add_column(&mut columns, name, formula, Float::F64, false)?;
        }
        let (term, found) = match self.gives_bool {
            true => (last.condition(Float::F64, resolver(&columns))?, Type::Bool),
            false => last.formula(Float::F64, resolver(&columns))?,
        };
        let rows = converter.statuses.len();
        derive(&columns, Float::F64, rows, &mut values);
        let typed = Self { inputs, steps: self.steps.clone(), gives_bool: found == Type::Bool };
        Ok((values_of(&term, Float::F64, rows, &values), typed))
    }
}

impl InputType {
    /// A category without an order also gets every label that this file has.
    fn kind(&self, profile: &ColumnProfile) -> Result<Kind, Diagnostic> {
        let kind = match self {
            Self::Known(kind) => kind.clone(),
            Self::Declared(None) if profile.holds_numbers() => Kind::Number,
            Self::Declared(None | Some(DeclaredKind::Category)) => {
                Kind::Category { levels: Vec::new(), ordered: false }
            }
            Self::Declared(declared) => profile.kind(declared.as_ref(), &mut Vec::new())?,
        };
        let Kind::Category { mut levels, ordered: false } = kind else { return Ok(kind) };
        levels.extend(profile.labels());
        text::sort(&mut levels);
        levels.dedup();
        Ok(Kind::Category { levels, ordered: false })
    }
}
