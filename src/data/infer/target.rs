//! Decides whether the target holds classes or quantities, and which rows have none.

use rustc_hash::FxHashSet;

use super::bad_cell::BadCell;
use super::profile::declare_it;
use super::{ColumnProfile, Converter, RowStatus};
use crate::data::cells::markers::can_only_be_missing;
use crate::data::cells::number;
use crate::data::cells::text::{quoted, toml_key, toml_string, truth};
use crate::data::limits::{MAX_CLASSES, MAX_TARGET};
use crate::data::source::{Cell, RawColumn};
use crate::data::{DeclaredKind, Kind, Request, Task};
use crate::support::Float;
use crate::support::error::Diagnostic;

type Result<T> = std::result::Result<T, Diagnostic>;

/// A target with more distinct values than this is not taken for classes without good reason.
const FEW_VALUES: usize = 20;

/// The task, if the spec settles it.
pub(in crate::data) fn task(
    request: &Request,
    declared: Option<&DeclaredKind>,
) -> Result<Option<Task>> {
    let implied = declared.map(|kind| match kind {
        DeclaredKind::Number | DeclaredKind::Integer(_) => Task::Regression,
        _ => Task::Classification,
    });
    match &request.task {
        Some(task) if implied.is_some_and(|implied| implied != task.value) => {
            let message =
                format!("this is for {}, but the target's type is not", task.value.name());
            Err(Diagnostic::error(message).at(task.place.clone()).help("change one of them"))
        }
        task => Ok(task.as_ref().map(|task| task.value).or(implied)),
    }
}

/// Which rows have no target. A marker that is among the known `classes` is a class.
pub(in crate::data) fn missing_rows(raw: &RawColumn, classes: &[String]) -> Vec<bool> {
    let (numbers, has_words) = (raw.markers.numbers(), has_words(raw));
    let is_missing = |text: &String| {
        let is_marker = match has_words {
            true => raw.markers.is_missing_label(text),
            false => raw.markers.is_missing_number(text),
        };
        (is_marker || raw.value_of(text).is_some_and(|value| numbers.contains(&value)))
            && !classes.contains(text)
    };
    let texts: Vec<_> = raw.spellings.iter().map(is_missing).collect();
    let is_missing = |&cell| match Cell::of(cell) {
        Cell::Text(at) => texts[at],
        Cell::Number(value) => numbers.contains(&value),
    };
    raw.cells.iter().map(is_missing).collect()
}

fn has_words(raw: &RawColumn) -> bool {
    raw.spellings
        .iter()
        .any(|text| !raw.markers.is_missing_number(text) && !number::resembles(text))
}

/// Fails if a marker that was not given for the target itself has removed what may be a real value.
pub(in crate::data) fn refuse_lost_targets(
    converter: &Converter,
    raw: &RawColumn,
    kind: &Kind,
) -> Result<()> {
    let (lost, what) = match kind {
        Kind::Number | Kind::Integer(_) => (lost_quantity(converter, raw), "a quantity"),
        Kind::Bool | Kind::Category { .. } => (lost_class(converter, raw, kind), "a class"),
    };
    let Some((row, marker)) = lost else { return Ok(()) };
    let (cell, name, key) = (quoted(&marker), quoted(raw.name), toml_key(raw.name));
    let message = |row: &str| {
        format!("{cell} in the target {name} on {row} could be {what} or a missing value")
    };
    Err((converter.origin.error_in(row, message))
        .help(format!("if it is {what}, add `{key} = {{ missing = [\"\"] }}` to `[data.columns]`"))
        .help(format!(
            "to drop such rows, add `{key} = {{ missing = [\"\", {}] }}`",
            toml_string(&marker)
        )))
}

fn rows_without_target<'a>(converter: &Converter<'a>) -> impl Iterator<Item = usize> + use<'a> {
    let statuses = converter.statuses;
    (0..statuses.len()).filter(move |&row| statuses[row] == RowStatus::WithoutTarget)
}

/// The first row whose marker could be a class, and that marker.
fn lost_class(converter: &Converter, raw: &RawColumn, kind: &Kind) -> Option<(usize, String)> {
    let has_words = has_words(raw);
    let may_be_class = |text: &str| match kind {
        Kind::Bool => truth(text).is_some(),
        _ => !can_only_be_missing(text) && (has_words || number::resembles(text)),
    };
    let spelling = |row: usize| &raw.spellings[Cell::spelling(raw.cells[row])];
    let row = rows_without_target(converter).find(|&row| may_be_class(spelling(row)))?;
    Some((row, spelling(row).clone()))
}

/// The first row whose marker is 0 or lies among the other targets, as -999 would not.
fn lost_quantity(converter: &Converter, raw: &RawColumn) -> Option<(usize, String)> {
    raw.markers.numbers().first()?;
    let kept = (0..raw.cells.len()).filter(|&row| converter.is_kept(row));
    let widen = |(low, high): (f64, f64), value| (low.min(value), high.max(value));
    let (low, high) = kept.filter_map(|row| raw.number_at(row)).fold((f64::MAX, f64::MIN), widen);
    let mut markers =
        rows_without_target(converter).filter_map(|row| Some((row, raw.number_at(row)?)));
    let (row, marker) =
        markers.find(|(_, marker)| *marker == 0.0 || (low..=high).contains(marker))?;
    Some((row, Float::F64.spell(marker)))
}

/// The target's type: a number, a bool or a category.
pub(in crate::data) fn kind(
    request: &Request,
    declared: Option<&DeclaredKind>,
    profile: &ColumnProfile,
    warnings: &mut Vec<Diagnostic>,
) -> Result<Kind> {
    let name = quoted(profile.raw.name);
    let place = request.task.as_ref().map_or(&request.target.place, |task| &task.place);
    let error = |message: String| Diagnostic::error(message).at(place.clone());
    let task = task(request, declared)?;
    let kind = match (task, declared) {
        (_, Some(_)) => profile.kind(declared, warnings)?,
        (Some(Task::Regression) | None, _) if profile.holds_numbers() => Kind::Number,
        (Some(Task::Regression), _) => {
            let message = format!("regression needs numbers, but the target {name} holds labels");
            return Err(error(message).help("remove this, or name another target"));
        }
        _ => Kind::Category { levels: profile.checked_labels(false, warnings)?, ordered: false },
    };
    let Kind::Category { levels, .. } = &kind else { return Ok(kind) };
    let count = levels.len();
    if count > MAX_CLASSES {
        let message =
            format!("the target {name} has {count} classes, more than the limit of {MAX_CLASSES}");
        let remedy =
            "merge the rare classes, or set `task = \"regression\"` if it holds quantities";
        return Err(error(message).help(remedy));
    }
    if declared.is_some() || count <= FEW_VALUES.max(profile.rows / 4) {
        return Ok(kind);
    }
    let as_labels = format!("if they are labels, {}", declare_it(profile.raw.name, "category"));
    if profile.holds_numbers() && levels.iter().any(|label| label.contains(['.', ','])) {
        let message = format!(
            "this is for classification, but the target {name} holds {count} different measurements"
        );
        return Err(error(message).help(format!("remove this or, {as_labels}")));
    }
    let single: Vec<_> = profile.texts.iter().filter(|it| it.rows == 1).collect();
    if single.len() * 2 > count {
        let example = quoted(single[0].text);
        let message = |row: &str| {
            format!(
                "the target {name} has {count} classes, most of them on one row only, such as {example} on {row}"
            )
        };
        let remedy = format!("if they are quantities, write them as plain numbers; {as_labels}");
        return Err(profile.origin.error_in(single[0].first_row, message).help(remedy));
    }
    Ok(kind)
}

/// Refuses numeric targets whose squares a float cannot hold.
pub(in crate::data) fn check_scale(
    converter: &Converter,
    name: &str,
    targets: &[f64],
) -> Result<()> {
    let kept = (0..targets.len()).filter(|&row| converter.is_kept(row));
    let Some(row) = kept.max_by(|&a, &b| targets[a].abs().total_cmp(&targets[b].abs())) else {
        return Ok(());
    };
    let limit = match targets[row].abs() {
        largest if largest > MAX_TARGET => MAX_TARGET,
        largest if largest > 0.0 && largest < MAX_TARGET.recip() => MAX_TARGET.recip(),
        _ => return Ok(()),
    };
    Err(converter.refuse(name, row, &Float::F64.spell(targets[row]), BadCell::Beyond(limit)))
}

/// Fails if nothing in the spec says whether these targets are classes or quantities.
pub(in crate::data) fn refuse_ambiguous(
    request: &Request,
    name: &str,
    targets: &[f64],
) -> Result<()> {
    let Some(values) = few_whole_numbers(targets) else { return Ok(()) };
    let values: Vec<_> = values.iter().map(i64::to_string).collect();
    let message = format!(
        "the target {} holds only the whole numbers {}, which could be classes or quantities",
        quoted(name),
        values.join(", ")
    );
    Err(Diagnostic::error(message)
        .at(request.target.place.clone())
        .help("add `task = \"classification\"` or `task = \"regression\"` under `[data]`"))
}

/// The distinct values of a target that could as well be classes as quantities.
pub(in crate::data) fn few_whole_numbers(values: &[f64]) -> Option<Vec<i64>> {
    let mut seen = FxHashSet::default();
    for value in values.iter().filter(|value| !value.is_nan()) {
        seen.insert(*value as i64);
        if value.fract() != 0.0 || value.abs() > 1e15 || seen.len() > FEW_VALUES {
            return None;
        }
    }
    let mut values: Vec<_> = seen.into_iter().collect();
    values.sort_unstable();
    Some(values).filter(|values| !values.is_empty())
}
