//! Loads the rows that a spec names, and learns their schema from the training input.

use std::sync::Arc;

use rayon::prelude::*;

use crate::data::cells::text::quoted;
use crate::data::infer::convert::{Fate, Field};
use crate::data::infer::profile::Census;
use crate::data::load::formulas::{self, Filter};
use crate::data::load::pooling::Pooling;
use crate::data::load::roles::Roles;
use crate::data::load::rows::{condemn, count_dropped, refuse_empty};
use crate::data::source::column::{Mode, RawColumn};
use crate::data::source::reader::{Part, Sheet, Want};
use crate::data::{
    Column, Dataset, DeclaredKind, Dropped, HeldOut, Input, Kind, Loaded, Placed, Reading, Request,
    Schema, Target, Task, hold_out, infer::target, load::new_rows as rows,
};
use crate::support::error::{Diagnostic, Result};

pub(crate) fn load(request: &Request) -> Result<Loaded> {
    let sheet = Sheet::open(&request.input, &request.format, &[&request.target.value])?;
    let roles = Roles::new(request, &sheet.header)?;
    let mut filter = Filter::new(&roles, request.filter.as_ref());
    let mut warnings = roles.warnings.clone();
    let (mut train, positions, dropped) =
        read_training(request, &roles, sheet, &mut filter, &mut warnings)?;
    let mut test = match &request.test {
        Some(HeldOut::Fraction(fraction)) => {
            Some(split_off_test(&mut train, fraction, request.seed)?)
        }
        _ => None,
    };
    complete_schema(request, &roles, &positions, &mut train, test.as_mut())?;

    let mut inputs = vec![&request.input];
    let schema = Arc::clone(&train.schema);
    let mut read_held_out = |input| {
        inputs.push(input);
        warnings.extend(also_trained_on(input, &request.input));
        rows::read_held_out(input, &schema, &mut filter, &mut warnings)
    };
    let validation = request.validation.as_ref().map(&mut read_held_out).transpose()?;
    if let Some(HeldOut::Input(input)) = &request.test {
        test = Some(read_held_out(input)?);
    }
    train.scale_weights();
    let path = |input: &Input| {
        if let Input::File { path, .. } = input { Some(path.clone()) } else { None }
    };
    Ok(Loaded {
        train,
        validation,
        test,
        dropped,
        warnings,
        files: inputs.into_iter().filter_map(path).collect(),
    })
}

/// Pools rare labels, which only the training rows decide, and then adds the derived columns.
fn complete_schema(
    request: &Request,
    roles: &Roles,
    positions: &[usize],
    train: &mut Dataset,
    mut test: Option<&mut Dataset>,
) -> Result<()> {
    let mut schema = Schema::clone(&train.schema);
    let listed: Vec<_> =
        request.derive.iter().flat_map(|(_, formula)| formula.literals()).collect();
    for (id, (column, &position)) in schema.columns.iter_mut().zip(positions).enumerate() {
        let Kind::Category { levels, .. } = &mut column.kind else { continue };
        if !matches!(roles.kind(position), Some(DeclaredKind::Labels { .. }))
            && let Some(pooling) = Pooling::of(train, id, levels, roles.gaps(position), &listed)
        {
            pooling.apply(&mut train.columns[id]);
            test.iter_mut().for_each(|test| pooling.apply(&mut test.columns[id]));
            *levels = pooling.labels;
            schema.reading.pooled.insert(column.name.clone());
        }
    }
    formulas::check(roles, positions, request.float, &mut schema.columns)?;
    let schema = Arc::new(schema);
    for data in test.into_iter().chain([train]) {
        formulas::derive(&schema.columns, schema.float, data.len(), &mut data.columns);
        data.schema = Arc::clone(&schema);
    }
    Ok(())
}

fn also_trained_on(held_out: &Input, training: &Input) -> Option<Diagnostic> {
    let (Input::File { path, place, .. }, Input::File { path: other, .. }) = (held_out, training)
    else {
        return None;
    };
    let warning =
        Diagnostic::warning("this is the training file, so its scores say nothing of new rows");
    (path.canonicalize().ok()? == other.canonicalize().ok()?)
        .then(|| warning.at(place.clone()).help("name another file, or give a share such as 0.2"))
}

fn split_off_test(train: &mut Dataset, fraction: &Placed<f64>, seed: u64) -> Result<Dataset> {
    // A stream of its own, so that the folds of the remaining rows owe nothing to this draw.
    let (_, held_out) = hold_out(train, fraction.value, !seed);
    if held_out.is_empty() {
        let unit = if train.groups.is_some() {
            "group"
        } else if train.times.is_some() {
            "time"
        } else {
            "row"
        };
        let message =
            format!("no rows can be held out for testing, since there is only one {unit}");
        return Err(Diagnostic::error(message)
            .at(fraction.place.clone())
            .help("remove `test`")
            .into());
    }
    let mut is_held = vec![false; train.len()];
    held_out.into_iter().for_each(|row| is_held[row as usize] = true);
    let mut test = train.split_off(&is_held, true);
    test.scale_weights();
    Ok(test)
}

fn read_training(
    request: &Request,
    roles: &Roles,
    sheet: Sheet,
    filter: &mut Filter,
    warnings: &mut Vec<Diagnostic>,
) -> Result<(Dataset, Vec<usize>, Dropped)> {
    let task = target::task(request, roles.kind(roles.target))?;
    let inputs = roles.inputs(&roles.model);
    let mut wants: Vec<_> = inputs.iter().map(|&position| roles.want(position)).collect();
    let part_in = |mode, position| Want { mode, is_bounded: false, ..roles.want(position) };
    wants.push(match roles.want(roles.target) {
        want if task == Some(Task::Classification) => Want { mode: Mode::Labels, ..want },
        want => want,
    });
    wants.extend(roles.weight.map(|position| part_in(Mode::Numbers, position)));
    wants.extend(roles.frequency.map(|position| part_in(Mode::Numbers, position)));
    wants.extend(roles.group.map(|position| part_in(Mode::Labels, position)));
    wants.extend(roles.time.map(|position| part_in(Mode::Undecided, position)));
    let unfiltered = wants.len();
    wants.extend(filter.wants().iter().map(|&(_, want)| want));

    let Part { columns: mut raw, len, origin } = sheet.read(&wants)?;
    refuse_empty(len, &origin)?;
    let mut fates = filter.apply(raw.split_off(unfiltered), len, &origin)?;
    let [times, groups, frequencies, weights] =
        [roles.time, roles.group, roles.frequency, roles.weight]
            .map(|part| part.and_then(|position| Some((position, raw.pop()?))));
    let raw_targets = raw.remove(inputs.len());
    let base = Field {
        name: "",
        gaps: roles.gaps(roles.target),
        float: request.float,
        origin: &origin,
        fates: &[],
        is_training: true,
    };
    let field = |position: usize| Field {
        name: &roles.header.names[position],
        gaps: roles.gaps(position),
        ..base
    };

    let declared = roles.kind(roles.target);
    let target_kind = |fates: &[Fate], warnings: &mut Vec<_>| {
        target::kind(
            request,
            declared,
            Field { fates, ..field(roles.target) },
            &raw_targets,
            warnings,
        )
    };
    let mut kind = target_kind(&fates, warnings)?;
    let labels = if let Kind::Category { levels, .. } = &kind { Some(&levels[..]) } else { None };
    condemn(
        &mut fates,
        Fate::WithoutTarget,
        target::gaps(&raw_targets, field(roles.target), labels),
    );
    let weights =
        weights.map(|(at, raw)| Field { fates: &fates, ..field(at) }.weights(raw)).transpose()?;
    condemn(&mut fates, Fate::ZeroWeight, weights.iter().flatten().map(|&weight| weight == 0.0));
    let frequencies = frequencies
        .map(|(at, raw)| Field { fates: &fates, ..field(at) }.frequencies(raw))
        .transpose()?;
    condemn(&mut fates, Fate::ZeroWeight, frequencies.iter().flatten().map(|&count| count == 0.0));
    let dropped = count_dropped(&fates, &origin)?;
    if dropped.zero_weight > 0 {
        kind = target_kind(&fates, &mut Vec::new())?;
    }

    let field = |position| Field { fates: &fates, ..field(position) };
    let typed = raw
        .into_par_iter()
        .zip(inputs)
        .map(|(raw, &position)| type_input(roles, position, field(position), raw));
    let (mut positions, mut columns, mut values) = (Vec::new(), Vec::new(), Vec::new());
    for (typed, &position) in rows::all_or_errors(typed.collect())?.into_iter().zip(inputs) {
        let Some(typed) = typed else { continue };
        positions.push(position);
        columns.push(typed.column);
        values.push(typed.values);
        warnings.extend(typed.warnings);
    }
    let reading = reading(request, roles, &positions);
    positions.extend(&roles.model[inputs.len()..]);
    if !positions.iter().any(|&position| roles.is_feature[position]) {
        let remedy = "a feature is needed besides the target: check `features` and `ignore`";
        return Err(origin.error("there is no column to learn from").help(remedy).into());
    }

    let name = roles.header.names[roles.target].clone();
    let (targets, _) = field(roles.target).convert(raw_targets, &kind)?;
    if kind == Kind::Number {
        field(roles.target).check_scale(&targets)?;
    }
    let classes = kind
        .level_count()
        .map(|count| (0..count as u32).map(|class| kind.label(class).into()).collect());
    let mut data = Dataset {
        schema: Arc::new(Schema {
            float: request.float,
            columns,
            target: Target { name, classes },
            reading,
        }),
        columns: values,
        targets,
        weights,
        frequencies,
        times_are_dates: false,
        costs: None,
        positions: None,
        groups: groups.map(|(at, raw)| field(at).groups(&raw)),
        times: times.map(|(at, raw)| field(at).times(raw)).transpose()?,
    };
    data.retain(&fates);
    if task.is_none() && kind == Kind::Number {
        target::refuse_ambiguous(request, &data.schema.target.name, &data.targets)?;
    }
    data.spread_frequencies();
    Ok((data, positions, dropped))
}

struct Typed {
    column: Column,
    values: Vec<f64>,
    warnings: Vec<Diagnostic>,
}

/// None for what a trailing separator leaves: a column with no name and no values.
fn type_input(
    roles: &Roles,
    position: usize,
    field: Field,
    raw: RawColumn,
) -> Result<Option<Typed>, Diagnostic> {
    if field.name.is_empty() && raw.is_blank() {
        return Ok(None);
    }
    let (census, splittable) = (Census::new(field, &raw), roles.is_feature[position]);
    if let Some(doubt) = census.doubt(&raw).filter(|_| splittable && !roles.is_named[position]) {
        return Err(census.refuse(doubt));
    }
    let mut warnings = Vec::new();
    let kind = census.kind(roles.kind(position), &mut warnings)?;
    let (mut values, _) = field.convert(raw, &kind)?;
    values.shrink_to_fit();
    if values.iter().all(|value| value.is_nan()) {
        let message = format!("column {} has no values", quoted(field.name));
        warnings.push(
            Diagnostic::warning(message)
                .at(field.origin.place(None))
                .help("add it to `ignore`, so that callers need not supply it"),
        );
    }
    Ok(Some(Typed {
        column: Column { name: field.name.into(), kind, formula: None, splittable },
        values,
        warnings,
    }))
}

fn reading(request: &Request, roles: &Roles, inputs: &[usize]) -> Reading {
    let name = |position: usize| roles.header.names[position].clone();
    let read_again =
        inputs.iter().copied().chain([roles.target]).chain(roles.weight).chain(roles.frequency);
    Reading {
        format: request.format.clone(),
        missing: request.missing.clone(),
        missing_by_column: read_again
            .filter_map(|at| Some((name(at), roles.own_gaps(at)?.to_vec())))
            .collect(),
        weight: roles.weight.map(name),
        frequency: roles.frequency.map(name),
        ..Reading::default()
    }
}
