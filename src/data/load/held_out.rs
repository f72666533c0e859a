//! Splits off the test rows, and refuses hold-outs whose scores would mislead.

use super::Dropped;
use crate::data::sampling::copies::is_copied_from;
use crate::data::{Dataset, HeldOut, Input, Placed, Request, hold_out};
use crate::support::error::{Diagnostic, Place};

type Result<T> = std::result::Result<T, Diagnostic>;

pub(super) fn split_off_test(
    train: &mut Dataset,
    share: &Placed<f64>,
    seed: u64,
) -> Result<Dataset> {
    /// Either side may get this much less than was asked, since groups and times cannot be divided.
    const LEAST_PART: f64 = 0.25;
    // A stream of its own, so that the folds of the remaining rows owe nothing to this draw.
    let (kept, held_out) = hold_out(train, share.value, !seed);
    let (unit, remedy) = match (&train.groups, &train.times) {
        (Some(_), _) if !train.groups_are_copies => {
            ("group", "name a finer `group`, or a file as `test`")
        }
        (_, Some(_)) => ("time", "name a finer `time`, or a file as `test`"),
        _ => ("row", "remove `test`"),
    };
    let falls_short =
        |rows: &[u32], share: f64| (rows.len() as f64) < LEAST_PART * share * train.len() as f64;
    let message = if held_out.is_empty() {
        format!("no rows can be held out for testing, since there is only one {unit}")
    } else if falls_short(&kept, 1.0 - share.value) || falls_short(&held_out, share.value) {
        format!(
            "so many rows have the same {unit} that the nearest split trains on {} rows and tests on {}",
            kept.len(),
            held_out.len()
        )
    } else {
        let test = train.select(&held_out);
        train.rearrange(&kept);
        return Ok(test);
    };
    Err(Diagnostic::error(message).at(share.place.clone()).help(remedy))
}

/// Fails if nearly all rows have one time, so that no fold could train on some and score others.
pub(super) fn refuse_tied_times(request: &Request, data: &Dataset) -> Result<()> {
    let (Some(name), Some(times)) = (&request.time, &data.times) else { return Ok(()) };
    // A time that most rows have is also the median.
    let median = *times.clone().select_nth_unstable_by(times.len() / 2, f64::total_cmp).1;
    let tied = times.iter().filter(|&&time| time == median).count();
    if tied * 10 <= times.len() * 9 || times.len() == 1 {
        return Ok(());
    }
    let message =
        format!("{tied} of the {} rows have the same time, so it cannot order them", times.len());
    Err(Diagnostic::error(message)
        .at(name.place.clone())
        .help("name a finer column as `time`, or remove the key"))
}

/// Fails if a validation or test file repeats rows that the model is fitted to.
pub(super) fn refuse_overlaps(
    request: &Request,
    train: &Dataset,
    validation: Option<&Dataset>,
    test: Option<&Dataset>,
) -> Result<()> {
    let test_file = match &request.test {
        Some(HeldOut::Input(input)) => Some(input),
        _ => None,
    };
    let files = [
        ("path", "training", Some(&request.input).zip(Some(train))),
        ("validation", "validation", request.validation.as_ref().zip(validation)),
        ("test", "test", test_file.zip(test)),
    ];
    let files: Vec<_> =
        files.into_iter().filter_map(|(key, role, file)| Some((key, role, file?))).collect();
    for (at, &(key, role, (input, rows))) in files.iter().enumerate() {
        for &(_, other_role, (other_input, other_rows)) in &files[..at] {
            let problem = if is_same_file(input, other_input) {
                format!("the {role} file is the {other_role} file")
            } else if is_copied_from(rows, other_rows) {
                format!("nearly all {role} rows are copies of {other_role} rows")
            } else {
                continue;
            };
            return Err(Diagnostic::error(format!(
                "{problem}, so their scores would say nothing of new rows"
            ))
            .at(input.place())
            .help(format!("name other rows, or hold out a share with `{key} = 0.2`")));
        }
    }
    Ok(())
}

fn is_same_file(a: &Input, b: &Input) -> bool {
    let identity = |input: &Input| input.path().map(|path| path.canonicalize().unwrap_or(path));
    identity(a).is_some() && identity(a) == identity(b)
}

pub(super) fn dropped_warning(input: &Input, dropped: Dropped) -> Option<Diagnostic> {
    let place = Place::File(input.name().filter(|_| dropped.without_target > 0)?, None);
    Some(
        Diagnostic::warning(format!("held-out rows are dropped: {}", dropped.causes().join(", ")))
            .at(place),
    )
}
