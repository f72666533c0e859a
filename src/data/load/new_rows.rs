//! New rows, matched by name to the columns that a model was trained on.

use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::formulas::{self, RowFormula};
use super::roles::Roles;
use super::rows::{Dropped, Parts, RawTarget, TargetPart, all_or_errors};
use super::unseen::{UnseenColumns, UnseenLabels};
use crate::data::cells::text::quoted;
use crate::data::infer::{Converter, RowStatus};
use crate::data::source::{
    ColumnRequest, FileDialect, InputReader, NO_HEADER_REMEDY, RawBatch, RawColumn, ReadAs,
};
use crate::data::{Dataset, Format, Input, Kind, Schema};
use crate::support::error::{Diagnostic, Place, Result, listed, nearest};

/// Some consecutive rows, as trees see them.
pub(crate) struct RowBatch {
    /// One per column of the schema, the derived ones too.
    pub columns: Vec<Vec<f64>>,
    pub len: usize,
}

impl RowBatch {
    /// A row's cells, by column.
    #[inline]
    pub fn cells(&self, row: usize) -> impl Fn(usize) -> f64 + Copy {
        move |column| self.columns[column][row]
    }
}

/// Rows with a target, to score a model on.
pub(crate) struct Labelled {
    pub data: Dataset,
    pub dropped: Dropped,
    pub unseen: UnseenColumns,
    pub warnings: Vec<Diagnostic>,
}

/// Hands every row of `input` to `each`, in order and in bounded batches, and returns the warnings.
/// `is_read` says for each column whether the model reads it.
pub(crate) fn stream_rows(
    input: &Input,
    schema: &Schema,
    is_read: &[bool],
    format: Format,
    mut each: impl FnMut(RowBatch) -> Result<()>,
) -> Result<Vec<Diagnostic>> {
    const USUAL_CELLS: usize = 1 << 19;
    const MOST_CELLS: usize = 1 << 24;
    let mut requests = input_requests(schema);
    let mut reader = open(input, &dialect(schema, format), &mut requests)?;
    let width = schema.columns.len() + schema.width();
    let rows = (USUAL_CELLS / width).max(Converter::UNSEEN_SAMPLE).min(MOST_CELLS / width).max(1);
    let (mut unseen, mut place) = (UnseenLabels::default(), None);
    while let Some(RawBatch { columns, len, origin }) = reader.next_batch(&requests, rows)? {
        let statuses = &vec![RowStatus::Kept; len];
        let converter =
            Converter { origin: &origin, statuses, float: schema.float, is_training: false };
        let columns = convert_inputs(schema, &converter, columns, &mut unseen)?;
        let mostly_unseen = std::mem::take(&mut unseen.columns);
        if place.replace(origin.place(None)).is_none() {
            mostly_unseen.refuse(is_read)?;
        }
        each(RowBatch { columns, len })?;
    }
    Ok(unseen.warnings(schema, &place.unwrap_or(Place::Nowhere)))
}

/// Every row that has a target, weighted if the input has the model's columns for that.
pub(crate) fn read_labelled(
    input: &Input,
    schema: &Arc<Schema>,
    is_read: &[bool],
    format: Format,
) -> Result<Labelled> {
    let labelled = read(input, &dialect(schema, format), schema, None)?;
    labelled.unseen.refuse(is_read)?;
    Ok(labelled)
}

/// `spec` is given for a spec's validation or test file, to which its filter and time apply.
pub(super) fn read(
    input: &Input,
    dialect: &FileDialect,
    schema: &Arc<Schema>,
    spec: Option<(&Roles, Option<&RowFormula>)>,
) -> Result<Labelled> {
    let target_formula =
        schema.reading.derived_target.as_ref().map(RowFormula::from_stored).transpose()?;
    let (reader, parts) = open_parts(input, dialect, schema, target_formula.as_ref(), spec)?;
    let absent =
        [(&schema.reading.weight, parts.weight), (&schema.reading.frequency, parts.frequency)];
    let mut rows = parts.read(reader)?;
    let dropped = rows.facts.dropped()?;

    let (converter, mut unseen) =
        (rows.facts.converter(schema.float, false), UnseenLabels::default());
    let columns = convert_inputs(schema, &converter, rows.inputs, &mut unseen)?;
    let targets = match (rows.target, schema.classes()) {
        (RawTarget::Cheapest(targets), _) => targets,
        (RawTarget::Column(raw), None) => {
            Converter { is_training: true, ..converter }.numbers(raw)?
        }
        (RawTarget::Column(raw), Some(classes)) => {
            let (targets, new_classes) = converter.classes(raw, classes)?;
            unseen.add(schema, None, new_classes);
            targets
        }
    };
    let place = converter.origin.place(None);
    let mut warnings = unseen.warnings(schema, &place);
    for name in absent.iter().filter_map(|(name, found)| name.as_ref().filter(|_| found.is_none()))
    {
        let message =
            format!("there is no column {} of weights, so every row counts the same", quoted(name));
        warnings.push(Diagnostic::warning(message).at(place.clone()));
    }
    // These times are only shown, so ones that cannot be read are no reason to stop.
    let time_format = spec.and_then(|(roles, _)| roles.request.time_format.as_deref());
    rows.facts.times = rows.time.and_then(|raw| converter.times(raw, time_format).ok());
    let mut data = rows.facts.into_dataset(Arc::clone(schema), columns, targets)?;
    data.scale_weights();
    Ok(Labelled { data, dropped, unseen: unseen.columns, warnings })
}

fn open_parts<'a>(
    input: &Input,
    dialect: &FileDialect,
    schema: &'a Schema,
    target_formula: Option<&'a RowFormula>,
    spec: Option<(&'a Roles, Option<&'a RowFormula>)>,
) -> Result<(InputReader, Parts<'a>)> {
    let classes = schema.classes().unwrap_or_default();
    let target = request(
        schema,
        &schema.target.name,
        if classes.is_empty() { ReadAs::Numbers } else { ReadAs::Labels },
    );
    let targets = match (schema.is_choice(), target_formula) {
        (true, _) => classes.iter().map(|name| request(schema, name, ReadAs::Numbers)).collect(),
        (_, Some(formula)) => {
            formula.inputs().map(|(name, read_as)| request(schema, name, read_as)).collect()
        }
        _ => vec![target],
    };
    let filter = spec.and_then(|(roles, filter)| Some((roles, filter?)));
    let filter_inputs = filter.iter().flat_map(|&(roles, filter)| {
        let markers = roles.filter.iter().map(|&at| roles.markers(at));
        filter.inputs().zip(markers).map(|((name, read_as), markers)| ColumnRequest {
            markers,
            ..request(schema, name, read_as)
        })
    });
    let target_count = targets.len();
    let mut inputs = input_requests(schema);
    inputs.extend(targets.into_iter().chain(filter_inputs));
    let reader = open(input, dialect, &mut inputs)?;
    let mut targets = inputs.split_off(schema.inputs().len());
    let filter_inputs = targets.split_off(target_count);

    let if_present = |name: Option<&'a String>, read_as| {
        Some(ColumnRequest {
            position: reader.header.position(name?)?,
            ..request(schema, name?, read_as)
        })
    };
    let parts = Parts {
        inputs,
        target: match (schema.reading.choice, target_formula) {
            (Some(choice), _) => TargetPart::Costs(targets, choice),
            (_, Some(formula)) => TargetPart::Derived(
                formula,
                targets,
                ColumnRequest::new(target.name, 0, target.read_as),
            ),
            _ => TargetPart::Column(targets[0]),
        },
        classes,
        filter: filter.map(|(_, filter)| (filter, filter_inputs)),
        weight: if_present(schema.reading.weight.as_ref(), ReadAs::Numbers),
        frequency: if_present(schema.reading.frequency.as_ref(), ReadAs::Numbers),
        group: None,
        time: spec.and_then(|(roles, _)| {
            if_present(Some(&roles.request.time.as_ref()?.value), roles.request.read_times_as())
        }),
    };
    Ok((reader, parts))
}

/// Where a spec's test rows are, so that a model with other columns can be scored on them.
#[derive(Clone)]
pub(crate) struct TestSource {
    input: Input,
    dialect: FileDialect,
    positions: Vec<u32>,
}

impl TestSource {
    pub(super) fn new(input: &Input, dialect: FileDialect, test: &Dataset) -> Self {
        let remembered = Some(test.schema.reading.format.clone());
        let positions = test.positions.clone().unwrap_or_default();
        Self { input: input.clone(), dialect: FileDialect { remembered, ..dialect }, positions }
    }

    /// For some of the rows that [`read_labelled`] gave.
    pub fn of_labelled(input: &Input, format: Format, test: &Dataset) -> Self {
        Self::new(input, dialect(&test.schema, format), test)
    }

    /// The columns of `schema` for the test rows, in their order. Unseen labels are missing values.
    pub fn columns(&self, schema: &Schema) -> Result<Vec<Vec<f64>>> {
        let mut requests = input_requests(schema);
        let RawBatch { columns, len, origin } =
            open(&self.input, &self.dialect, &mut requests)?.read_all(&requests)?;
        let mut statuses = vec![RowStatus::Filtered; len];
        for &row in &self.positions {
            *statuses
                .get_mut(row as usize)
                .ok_or_else(|| origin.error("the file changed while it was being read"))? =
                RowStatus::Kept;
        }
        let converter = Converter {
            origin: &origin,
            statuses: &statuses,
            float: schema.float,
            is_training: false,
        };
        let columns = convert_inputs(schema, &converter, columns, &mut UnseenLabels::default())?;
        Ok(columns
            .iter()
            .map(|values| self.positions.iter().map(|&row| values[row as usize]).collect())
            .collect())
    }
}

fn dialect(schema: &Schema, given: Format) -> FileDialect {
    FileDialect { given, remembered: Some(schema.reading.format.clone()) }
}

/// A column as the model remembers it. [`open`] finds its position.
fn request<'a>(schema: &'a Schema, name: &'a str, read_as: ReadAs) -> ColumnRequest<'a> {
    let currency = schema.reading.currencies.get(name).map(String::as_str);
    ColumnRequest {
        markers: schema.reading.markers(name),
        currency,
        ..ColumnRequest::new(name, 0, read_as)
    }
}

fn input_requests(schema: &Schema) -> Vec<ColumnRequest<'_>> {
    schema
        .inputs()
        .iter()
        .map(|column| request(schema, &column.name, column.kind.read_as()))
        .collect()
}

/// Opens the input, and sets the position of each request.
fn open(
    input: &Input,
    dialect: &FileDialect,
    requests: &mut [ColumnRequest],
) -> Result<InputReader, Diagnostic> {
    let names: Vec<_> = requests.iter().map(|request| request.name).collect();
    let reader = InputReader::open(input, dialect, &names)?;
    let (header, is_wanted) = (&reader.header, names.iter().copied().collect::<FxHashSet<_>>());
    // LightGBM saves a name with `_` in place of each space.
    let with_spaces = |name: &str| {
        header.names.iter().position(|own| own.contains(' ') && own.replace(' ', "_") == name)
    };
    let mut absent = Vec::new();
    for request in requests {
        // A column that has one wanted name exactly cannot also stand for a similar one.
        let is_free = |&at: &usize| {
            header.names[at] == request.name || !is_wanted.contains(&*header.names[at])
        };
        match header.position(request.name).or_else(|| with_spaces(request.name)).filter(is_free) {
            Some(position) => request.position = position,
            None if absent.contains(&request.name) => {}
            None => absent.push(request.name),
        }
    }
    let Some(&first) = absent.first() else { return Ok(reader) };
    let own_names = || header.names.iter().map(String::as_str);
    let spare = own_names().filter(|name| !name.is_empty() && !is_wanted.contains(name));
    let remedy = match nearest(first, spare.take(10_000)) {
        _ if header.looks_like_data() => NO_HEADER_REMEDY.into(),
        Some(near) => format!("if {} is {}, rename it", quoted(near), quoted(first)),
        None => format!(
            "the columns here are {}; one whose values are unknown can be left empty",
            listed(own_names())
        ),
    };
    let noun = if absent.len() == 1 { "column" } else { "columns" };
    let message = format!("the rows lack the {noun} {}", listed(absent));
    Err(Diagnostic::error(message).at(reader.header_place.clone()).help(remedy))
}

/// The values of every column of the schema, the derived ones too.
fn convert_inputs(
    schema: &Schema,
    converter: &Converter,
    raw: Vec<RawColumn>,
    unseen: &mut UnseenLabels,
) -> Result<Vec<Vec<f64>>> {
    let convert = |(id, raw): (usize, _)| match (&schema.columns[id].kind, schema.catch_all(id)) {
        (Kind::Category { levels, .. }, Some(level)) => converter.levels(raw, levels, level.into()),
        (kind, _) => converter.convert(raw, kind),
    };
    let mut columns = Vec::new();
    for (values, labels) in all_or_errors(raw.into_par_iter().enumerate().map(convert).collect())? {
        unseen.add(schema, Some(columns.len()), labels);
        columns.push(values);
    }
    formulas::derive(&schema.columns, schema.float, converter.statuses.len(), &mut columns);
    Ok(columns)
}
