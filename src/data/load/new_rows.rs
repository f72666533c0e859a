//! New rows, matched by name to the columns that a model was trained on.

use std::collections::BTreeMap;
use std::sync::Arc;

use rayon::prelude::*;

use crate::data::cells::text::{Gaps, quoted};
use crate::data::infer::convert::{Fate, Field, Stranger};
use crate::data::load::formulas::{self, Filter};
use crate::data::load::rows::{condemn, count_dropped, refuse_empty};
use crate::data::source::column::{Mode, RawColumn};
use crate::data::source::origin::Origin;
use crate::data::source::reader::{Part, Sheet, Want};
use crate::data::{Dataset, Dropped, Format, Input, Schema, infer::target};
use crate::support::error::{Diagnostic, Error, Place, Result, listed};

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
    pub warnings: Vec<Diagnostic>,
}

/// Hands every row of `input` to `each`, in order and in bounded batches, and returns the warnings.
pub(crate) fn stream_rows(
    input: &Input,
    schema: &Schema,
    format: Format,
    mut each: impl FnMut(RowBatch) -> Result<()>,
) -> Result<Vec<Diagnostic>> {
    const BATCH_CELLS: usize = 1 << 19;
    let format = format.or(&schema.reading.format);
    let (sheet, wants) = open(input, &format, &input_wants(schema), Vec::new())?;
    let (mut strangers, mut place) = (Strangers::default(), Place::Nowhere);
    let rows = (BATCH_CELLS / (schema.columns.len() + schema.width())).max(1);
    sheet.stream(&wants, rows, |Part { columns, len, origin }| {
        place = origin.place(None);
        let columns =
            convert_inputs(schema, columns, &vec![Fate::Kept; len], &origin, &mut strangers)?;
        each(RowBatch { columns, len })
    })?;
    Ok(strangers.warnings(schema, &place))
}

/// Every row that has a target, weighted if the input has the model's column of weights.
pub(crate) fn read_labelled(
    input: &Input,
    schema: &Arc<Schema>,
    format: Format,
) -> Result<Labelled> {
    read(input, schema, &format.or(&schema.reading.format), None)
}

/// A spec's test or pruning rows, which its filter applies to.
pub(in crate::data) fn read_held_out(
    input: &Input,
    schema: &Arc<Schema>,
    filter: &mut Filter,
    warnings: &mut Vec<Diagnostic>,
) -> Result<Dataset> {
    let labelled = read(input, schema, &schema.reading.format, Some(filter))?;
    warnings.extend(labelled.warnings);
    if let (Input::File { name, .. }, 1..) = (input, labelled.dropped.without_target) {
        let message =
            format!("held-out rows are dropped: {}", labelled.dropped.causes().join(", "));
        warnings.push(Diagnostic::warning(message).at(Place::File(Arc::clone(name), None)));
    }
    Ok(labelled.data)
}

fn read(
    input: &Input,
    schema: &Arc<Schema>,
    format: &Format,
    filter: Option<&mut Filter>,
) -> Result<Labelled> {
    let mut named = input_wants(schema);
    named.push(want(
        schema,
        &schema.target.name,
        if schema.classes().is_some() { Mode::Labels } else { Mode::Numbers },
    ));
    let (sheet, mut wants) =
        open(input, format, &named, filter.as_ref().map_or(Vec::new(), |filter| filter.wants()))?;
    let weight =
        schema.reading.weight.as_ref().and_then(|name| Some((name, sheet.header.position(name)?)));
    wants.extend(
        weight.map(|(name, position)| Want { position, ..want(schema, name, Mode::Numbers).1 }),
    );

    let frequency = schema
        .reading
        .frequency
        .as_ref()
        .and_then(|name| Some((name, sheet.header.position(name)?)));
    wants.extend(
        frequency.map(|(name, position)| Want { position, ..want(schema, name, Mode::Numbers).1 }),
    );

    let Part { columns: mut raw, len, origin } = sheet.read(&wants)?;
    refuse_empty(len, &origin)?;
    let raw_frequencies = frequency.and_then(|(name, _)| Some((name, raw.pop()?)));
    let raw_weights = weight.and_then(|(name, _)| Some((name, raw.pop()?)));
    let mut fates = match filter {
        Some(filter) => filter.apply(raw.split_off(named.len()), len, &origin)?,
        None => vec![Fate::Kept; len],
    };
    let raw_targets = raw.remove(named.len() - 1);
    let name = &schema.target.name;
    let gaps = target::gaps(&raw_targets, field(schema, name, &fates, &origin), schema.classes());
    condemn(&mut fates, Fate::WithoutTarget, gaps);
    let weights = raw_weights
        .map(|(name, raw)| field(schema, name, &fates, &origin).weights(raw))
        .transpose()?;
    condemn(&mut fates, Fate::ZeroWeight, weights.iter().flatten().map(|&weight| weight == 0.0));
    let frequencies = raw_frequencies
        .map(|(name, raw)| field(schema, name, &fates, &origin).frequencies(raw))
        .transpose()?;
    condemn(&mut fates, Fate::ZeroWeight, frequencies.iter().flatten().map(|&count| count == 0.0));
    let dropped = count_dropped(&fates, &origin)?;

    let mut strangers = Strangers::default();
    let columns = convert_inputs(schema, raw, &fates, &origin, &mut strangers)?;
    let target = field(schema, name, &fates, &origin);
    let (targets, new_classes) = match schema.classes() {
        Some(classes) => target.classes(raw_targets, classes)?,
        None => (Field { is_training: true, ..target }.numbers(raw_targets)?, Vec::new()),
    };
    strangers.add(schema.columns.len(), new_classes);
    let mut data = Dataset {
        schema: Arc::clone(schema),
        columns,
        targets,
        weights,
        frequencies,
        times_are_dates: false,
        costs: None,
        positions: None,
        groups: None,
        times: None,
    };
    data.retain(&fates);
    data.spread_frequencies();
    data.scale_weights();
    let mut warnings = strangers.warnings(schema, &origin.place(None));
    if let (Some(name), None) = (&schema.reading.weight, weight) {
        let message =
            format!("there is no column {} of weights, so every row counts the same", quoted(name));
        warnings.push(Diagnostic::warning(message).at(origin.place(None)));
    }
    Ok(Labelled { data, dropped, warnings })
}

fn gaps<'a>(schema: &'a Schema, name: &str) -> Gaps<'a> {
    schema.reading.markers(name)
}

fn field<'a>(
    schema: &'a Schema,
    name: &'a str,
    fates: &'a [Fate],
    origin: &'a Origin,
) -> Field<'a> {
    Field { name, gaps: gaps(schema, name), float: schema.float, origin, fates, is_training: false }
}

/// A column to read, whose position [`open`] finds.
type Named<'a> = (&'a str, Want<'a>);

fn want<'a>(schema: &'a Schema, name: &'a str, mode: Mode) -> Named<'a> {
    (name, Want { position: 0, mode, gaps: gaps(schema, name), is_bounded: false })
}

fn input_wants(schema: &Schema) -> Vec<Named<'_>> {
    schema.inputs().iter().map(|column| want(schema, &column.name, column.kind.mode())).collect()
}

/// Finds each of `distinct` in a column of its own, and then each of `others`.
fn open<'a, 'w>(
    input: &'a Input,
    format: &'a Format,
    distinct: &[Named<'w>],
    others: Vec<Named<'w>>,
) -> Result<(Sheet<'a>, Vec<Want<'w>>)> {
    let names: Vec<_> = distinct.iter().map(|&(name, _)| name).collect();
    let sheet = Sheet::open(input, format, &names)?;
    let header = &sheet.header;
    let claims = |position: usize, name: &str| {
        header.names[position] == name || !names.contains(&header.names[position].as_str())
    };
    let position = |name| header.position(name).filter(|&position| claims(position, name));
    let mut absent: Vec<_> = distinct
        .iter()
        .chain(&others)
        .map(|&(name, _)| name)
        .filter(|name| position(name).is_none())
        .collect();
    absent.dedup();
    let Some(&first) = absent.first() else {
        let wants = distinct
            .iter()
            .chain(&others)
            .filter_map(|&(name, want)| Some(Want { position: position(name)?, ..want }))
            .collect();
        return Ok((sheet, wants));
    };
    let noun = if absent.len() == 1 { "column" } else { "columns" };
    let spare = header
        .names
        .iter()
        .map(String::as_str)
        .filter(|name| !name.is_empty() && !names.contains(name));
    let remedy = match crate::support::error::nearest(first, spare.take(10_000)) {
        Some(near) => format!("if {} is {}, rename it", quoted(near), quoted(first)),
        None => format!(
            "the columns here are {}; one whose values are unknown can be left empty",
            listed(header.names.iter().map(String::as_str))
        ),
    };
    Err(Diagnostic::error(format!("the rows lack the {noun} {}", listed(absent)))
        .at(sheet.header_place)
        .help(remedy)
        .into())
}

fn convert_inputs(
    schema: &Schema,
    raw: Vec<RawColumn>,
    fates: &[Fate],
    origin: &Origin,
    strangers: &mut Strangers,
) -> Result<Vec<Vec<f64>>> {
    let converted =
        raw.into_par_iter().zip(schema.inputs()).enumerate().map(|(id, (mut raw, column))| {
            let field = field(schema, &column.name, fates, origin);
            if let Some(level) = schema.catch_all(id)
                && let Some(index) = schema.label_index(id)
            {
                let is_unseen = |text: &&mut String| {
                    !field.gaps.among_labels(text) && index.find(text).is_none()
                };
                raw.spellings
                    .iter_mut()
                    .filter(is_unseen)
                    .for_each(|text| column.kind.label(level).clone_into(text));
            }
            field.convert(raw, &column.kind)
        });
    let mut values = Vec::new();
    for (column, mut met) in all_or_errors(converted.collect())? {
        met.retain(|label| label.taken_for.is_some() || !schema.is_pooled(values.len()));
        strangers.add(values.len(), met);
        values.push(column);
    }
    formulas::derive(&schema.columns, schema.float, fates.len(), &mut values);
    Ok(values)
}

/// The result for every column, or the first few errors.
pub(in crate::data) fn all_or_errors<T>(results: Vec<Result<T, Diagnostic>>) -> Result<Vec<T>> {
    const MOST_REPORTED: usize = 8;
    Error::unless_empty(
        results
            .iter()
            .filter_map(|result| result.as_ref().err())
            .take(MOST_REPORTED)
            .cloned()
            .collect(),
    )?;
    Ok(results.into_iter().flatten().collect())
}

/// The first few labels that a model did not know, by column and by whether a level was near.
#[derive(Default)]
struct Strangers(BTreeMap<(usize, bool), Vec<String>>);

impl Strangers {
    /// The target counts as the column after the last.
    fn add(&mut self, column: usize, met: Vec<Stranger>) {
        const MOST_LISTED: usize = 5;
        for Stranger { label, taken_for } in met {
            let listed = self.0.entry((column, taken_for.is_some())).or_default();
            let phrase = match taken_for {
                _ if listed.len() >= MOST_LISTED => "…".into(),
                Some(level) => format!("{} as {}", quoted(&label), quoted(&level)),
                None => quoted(&label),
            };
            if !listed.contains(&phrase) {
                listed.push(phrase);
            }
        }
    }

    fn warnings(self, schema: &Schema, place: &Place) -> Vec<Diagnostic> {
        let warn = |((column, is_near), labels): ((usize, bool), Vec<String>)| {
            let column = schema.columns.get(column);
            let (name, labels) = (
                quoted(column.map_or(&schema.target.name, |column| &column.name)),
                labels.join(", "),
            );
            let message = match column {
                _ if is_near => format!(
                    "column {name} spells labels differently from the training data: read {labels}"
                ),
                Some(_) => format!(
                    "column {name} has labels that training did not see, which are taken as gaps: {labels}"
                ),
                None => format!(
                    "the target {name} has classes that training did not see, which are never predicted: {labels}"
                ),
            };
            Diagnostic::warning(message).at(place.clone())
        };
        self.0.into_iter().map(warn).collect()
    }
}
