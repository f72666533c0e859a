//! Decides whether the target holds classes or quantities.

use crate::data::cells::text::quoted;
use crate::data::infer::convert::{Fate, Field};
use crate::data::infer::profile::{Census, few_whole_numbers};
use crate::data::limits::MAX_CLASSES;
use crate::data::source::column::{Cell, RawColumn};
use crate::data::{DeclaredKind, Kind, Request, Task};
use crate::support::error::Diagnostic;

type Result<T> = std::result::Result<T, Diagnostic>;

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
            let message = format!(
                "this is for {}, but the target's type in `[data.columns]` is not",
                task.value.name()
            );
            Err(Diagnostic::error(message).at(task.place.clone()).help("change one of them"))
        }
        task => Ok(task.as_ref().map(|task| task.value).or(implied)),
    }
}

/// Which rows have no target. `labels` are those that are no gap, if the target has classes.
pub(in crate::data) fn gaps(raw: &RawColumn, field: Field, labels: Option<&[String]>) -> Vec<bool> {
    let is_gap = |text: &String| match labels {
        Some(labels) => field.gaps.among_labels(text) && !labels.contains(text),
        None => field.gaps.among_numbers(text),
    };
    let (texts, numbers): (Vec<_>, _) =
        (raw.spellings.iter().map(is_gap).collect(), field.gaps.numbers());
    let is_gap = |&cell| match Cell::of(cell) {
        Cell::Text(at) => texts[at],
        Cell::Number(value) => numbers.contains(&value),
    };
    raw.cells.iter().map(is_gap).collect()
}

/// The target's type: a number, a bool or a category.
pub(in crate::data) fn kind(
    request: &Request,
    declared: Option<&DeclaredKind>,
    field: Field,
    raw: &RawColumn,
    warnings: &mut Vec<Diagnostic>,
) -> Result<Kind> {
    let census = Census::new(field, raw);
    let column = quoted(field.name);
    let at_task = |diagnostic: Diagnostic| {
        diagnostic.at(request
            .task
            .as_ref()
            .map_or(&request.target.place, |task| &task.place)
            .clone())
    };
    let kind = match (task(request, declared)?, declared) {
        (_, Some(_)) => census.kind(declared, warnings)?,
        (Some(Task::Regression), _) if !census.holds_numbers() => {
            let message = format!("regression needs numbers, but the target {column} holds labels");
            return Err(
                at_task(Diagnostic::error(message)).help("remove this, or name another target")
            );
        }
        (Some(Task::Regression), _) => Kind::Number,
        (None, _) if census.holds_numbers() => Kind::Number,
        _ => Kind::Category { levels: census.labels(false, warnings)?, ordered: false },
    };
    if let Kind::Category { levels, .. } = &kind {
        let rows = field.fates.iter().filter(|&&fate| fate == Fate::Kept).count();
        let has_fraction =
            |label: &String| raw.value_of(label).is_some_and(|value| value.fract() != 0.0);
        if declared.is_none()
            && census.holds_numbers()
            && levels.len() > 20.max(rows / 4)
            && levels.iter().any(has_fraction)
        {
            let message = format!(
                "this is for classification, but the target {column} holds {} different measurements",
                levels.len()
            );
            return Err(at_task(Diagnostic::error(message)).help("remove this or, if they are labels, declare the target as \"category\" in `[data.columns]`"));
        }
        if levels.len() > MAX_CLASSES {
            let message = format!(
                "the target {column} has {} classes, more than the limit of {MAX_CLASSES}",
                levels.len()
            );
            return Err(at_task(Diagnostic::error(message)).help(
                "merge the rare classes, or set `task = \"regression\"` if it holds quantities",
            ));
        }
    }
    Ok(kind)
}

/// Fails if nothing in the spec says whether these targets are classes or quantities.
pub(in crate::data) fn refuse_ambiguous(
    request: &Request,
    name: &str,
    targets: &[f64],
) -> Result<()> {
    let Some(values) = few_whole_numbers(targets.iter().copied()) else { return Ok(()) };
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
