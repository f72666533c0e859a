//! Reads the training input, and learns the schema from it.

use std::sync::Arc;

use rayon::prelude::*;

use super::formulas::{self, RowFormula};
use super::pooling::Pooling;
use super::roles::Roles;
use super::rows::{Dropped, Parts, RawTarget, TargetPart, all_or_errors};
use crate::data::cells::text::quoted;
use crate::data::infer::suspects::{self, Suspect};
use crate::data::infer::{ColumnProfile, Converter, target};
use crate::data::source::{ColumnRequest, InputReader, RawColumn, ReadAs};
use crate::data::{Column, Dataset, DeclaredKind, Format, Kind, Reading, Schema, Target, Task};
use crate::support::error::{Diagnostic, Result};

/// The rows of the training input, before any is held out.
pub(super) struct TrainingRows {
    /// It has no derived columns yet, and its labels are not yet pooled.
    pub data: Dataset,
    /// Where each of its columns is in [`Roles`].
    pub positions: Vec<usize>,
    pub filter: Option<RowFormula>,
    pub dropped: Dropped,
}

pub(super) fn read(
    roles: &Roles,
    reader: InputReader,
    warnings: &mut Vec<Diagnostic>,
) -> Result<TrainingRows> {
    let (request, delimiter) = (roles.request, reader.delimiter);
    let task =
        target::task(request, roles.kind(roles.targets[0]).filter(|_| request.costs.is_none()))?;
    let (filter, target_formula) = (RowFormula::filter(roles), RowFormula::target(roles));
    let mut rows = parts(roles, task, filter.as_ref(), target_formula.as_ref()).read(reader)?;
    let converter = rows.facts.converter(request.float, true);

    let gives_bool = rows.target_formula.as_ref().is_some_and(|formula| formula.gives_bool);
    let declared =
        if gives_bool { Some(&DeclaredKind::Bool) } else { roles.kind(roles.targets[0]) };
    let dropped = rows.facts.dropped()?;
    let (target, targets) = match rows.target {
        RawTarget::Column(raw) => type_target(roles, declared, &converter, raw, warnings)?,
        RawTarget::Cheapest(targets) => {
            let options = roles.targets.iter().map(|&at| roles.header.names[at].clone()).collect();
            (Target { name: request.target.value.clone(), classes: Some(options) }, targets)
        }
    };

    let inputs = roles.inputs(&roles.model);
    let typed = rows
        .inputs
        .into_par_iter()
        .zip(inputs)
        .map(|(raw, &at)| type_input(roles, at, &converter, raw));
    let (mut positions, mut columns, mut values) = (Vec::new(), Vec::new(), Vec::new());
    for typed in all_or_errors(typed.collect())?.into_iter().flatten() {
        positions.push(typed.position);
        columns.push(typed.column);
        values.push(typed.values);
        warnings.extend(typed.warnings);
    }
    if !positions.iter().chain(&roles.model[inputs.len()..]).any(|&at| roles.is_feature[at]) {
        let remedy = "a feature is needed besides the target: check `features` and `ignore`";
        return Err(converter.origin.error("there is no column to learn from").help(remedy).into());
    }
    let groups = rows.group.map(|raw| converter.groups(&raw));
    let times =
        rows.time.map(|raw| converter.times(raw, request.time_format.as_deref())).transpose()?;
    (rows.facts.groups, rows.facts.times) = (groups, times);

    let reading = Reading {
        currencies: rows.currencies,
        derived_target: rows.target_formula.as_ref().map(RowFormula::to_stored),
        ..reading(roles, &positions, delimiter)
    };
    let schema = Arc::new(Schema { float: request.float, columns, target, reading });
    let data = rows.facts.into_dataset(schema, values, targets)?;
    if task.is_none() && data.schema.classes().is_none() {
        target::refuse_ambiguous(request, &data.schema.target.name, &data.targets)?;
    }
    Ok(TrainingRows { data, positions, filter: rows.filter, dropped })
}

fn parts<'a>(
    roles: &'a Roles,
    task: Option<Task>,
    filter: Option<&'a RowFormula>,
    target_formula: Option<&'a RowFormula>,
) -> Parts<'a> {
    let read_as = |read_as| move |at| ColumnRequest { read_as, ..roles.column(at) };
    let bounded = |at| ColumnRequest { is_bounded: true, ..roles.column(at) };
    let operands = |positions| roles.inputs(positions).iter().map(|&at| roles.column(at)).collect();
    let mut target = bounded(roles.targets[0]);
    if task == Some(Task::Classification) {
        target.read_as = ReadAs::Labels;
    }
    Parts {
        inputs: roles.inputs(&roles.model).iter().copied().map(bounded).collect(),
        target: match (&roles.request.costs, target_formula) {
            (Some((_, choice)), _) => TargetPart::Costs(
                roles.targets.iter().copied().map(read_as(ReadAs::Numbers)).collect(),
                *choice,
            ),
            (_, Some(formula)) => TargetPart::Derived(
                formula,
                operands(&roles.target_operands),
                ColumnRequest::new(target.name, target.position, target.read_as),
            ),
            _ => TargetPart::Column(target),
        },
        classes: match roles.kind(roles.targets[0]) {
            Some(DeclaredKind::Labels { labels, .. }) => labels,
            _ => &[],
        },
        filter: filter.map(|filter| (filter, operands(&roles.filter))),
        weight: roles.weight.map(read_as(ReadAs::Numbers)),
        frequency: roles.frequency.map(read_as(ReadAs::Numbers)),
        group: roles.group.map(read_as(ReadAs::Labels)),
        time: roles.time.map(read_as(roles.request.read_times_as())),
    }
}

fn type_target(
    roles: &Roles,
    declared: Option<&DeclaredKind>,
    converter: &Converter,
    raw: RawColumn,
    warnings: &mut Vec<Diagnostic>,
) -> Result<(Target, Vec<f64>)> {
    let name = raw.name;
    let kind =
        target::kind(roles.request, declared, &ColumnProfile::new(converter, &raw), warnings)?;
    let classes = kind
        .level_count()
        .map(|count| (0..count as u32).map(|class| kind.label(class).into()).collect());
    let is_settled = roles.own_markers(roles.targets[0]).is_some()
        || matches!(declared, Some(DeclaredKind::Labels { .. }));
    if !is_settled {
        target::refuse_lost_targets(converter, &raw, &kind)?;
    }
    let (targets, _) = converter.convert(raw, &kind)?;
    if classes.is_none() {
        target::check_scale(converter, name, &targets)?;
    }
    Ok((Target { name: name.into(), classes }, targets))
}

struct TypedInput {
    position: usize,
    column: Column,
    values: Vec<f64>,
    warnings: Vec<Diagnostic>,
}

/// None for what a trailing separator leaves: a column with no name and no values.
fn type_input(
    roles: &Roles,
    position: usize,
    converter: &Converter,
    raw: RawColumn,
) -> Result<Option<TypedInput>, Diagnostic> {
    let (name, splittable) = (raw.name, roles.is_feature[position]);
    if name.is_empty() && raw.is_blank() {
        return Ok(None);
    }
    let is_checked = splittable && !roles.is_named[position];
    let profile = ColumnProfile::new(converter, &raw);
    if let Some(suspect) = is_checked.then(|| suspects::by_texts(&profile)).flatten() {
        return Err(suspect.refuse(name, converter.origin));
    }
    let mut warnings = Vec::new();
    let kind = profile.kind(roles.kind(position), &mut warnings)?;
    let (values, _) = converter.convert(raw, &kind)?;
    if is_checked && kind.level_count().is_none() {
        match suspects::by_numbers(converter, name, &values) {
            Some(Suspect::RowCounter) if roles.is_feature.iter().filter(|&&it| it).count() == 1 => {
            }
            Some(Suspect::RepeatedId) if roles.group.is_some() => {}
            Some(suspect) => return Err(suspect.refuse(name, converter.origin)),
            None => {}
        }
    }
    if values.iter().all(|value| value.is_nan()) {
        let warning = Diagnostic::warning(format!("column {} has no values", quoted(name)));
        let remedy = "add it to `ignore`, so that callers need not supply it";
        warnings.push(warning.at(converter.origin.place(None)).help(remedy));
    }
    let column = Column { name: name.into(), kind, formula: None, splittable };
    Ok(Some(TypedInput { position, column, values, warnings }))
}

fn reading(roles: &Roles, inputs: &[usize], delimiter: Option<char>) -> Reading {
    let (request, name) = (roles.request, |position: usize| roles.header.names[position].clone());
    let read_again = [inputs, &roles.targets, &roles.target_operands].concat().into_iter();
    let read_again = read_again.chain(roles.weight).chain(roles.frequency);
    // A new file that has the same delimiter is likely to have the same decimal mark.
    let delimiter = request.format.delimiter.or(request.format.decimal.and(delimiter));
    Reading {
        format: Format { delimiter, ..request.format.clone() },
        missing: request.missing.clone(),
        missing_by_column: read_again
            .filter_map(|at| Some((name(at), roles.own_markers(at)?.to_vec())))
            .collect(),
        weight: roles.weight.map(name),
        frequency: roles.frequency.map(name),
        choice: request.costs.as_ref().map(|&(_, choice)| choice),
        ..Reading::default()
    }
}

/// Does what must wait until the test rows are held out: pools the labels that are rare among the
/// training rows, adds the derived columns, and scales each set's weights.
pub(super) fn complete(
    roles: &Roles,
    positions: &[usize],
    train: &mut Dataset,
    mut test: Option<&mut Dataset>,
) -> Result<()> {
    let mut schema = Schema::clone(&train.schema);
    let derived = &roles.model[roles.inputs(&roles.model).len()..];
    let formulas = || derived.iter().filter_map(|&at| Some((at, roles.formula(at)?)));
    let listed: Vec<_> = formulas().flat_map(|(_, formula)| formula.literals()).collect();
    for (id, (column, &position)) in schema.columns.iter_mut().zip(positions).enumerate() {
        let Kind::Category { levels, .. } = &mut column.kind else { continue };
        if !matches!(roles.kind(position), Some(DeclaredKind::Labels { .. }))
            && let Some(pooling) = Pooling::of(train, id, levels, roles.markers(position), &listed)
        {
            pooling.apply(&mut train.columns[id]);
            test.iter_mut().for_each(|test| pooling.apply(&mut test.columns[id]));
            *levels = pooling.labels;
            schema.reading.pooled.insert(column.name.clone());
        }
    }
    for (at, formula) in formulas() {
        let name = &roles.header.names[at];
        formulas::add_column(
            &mut schema.columns,
            name,
            formula,
            schema.float,
            roles.is_feature[at],
        )?;
    }
    let schema = Arc::new(schema);
    for data in test.into_iter().chain([train]) {
        formulas::derive(&schema.columns, schema.float, data.len(), &mut data.columns);
        data.schema = Arc::clone(&schema);
        data.scale_weights();
    }
    Ok(())
}
