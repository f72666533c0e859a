//! A first look at a file that has no spec yet.

use crate::data::infer::suspects::{self, Suspect};
use crate::data::infer::{ColumnProfile, Converter, RowStatus, target};
use crate::data::source::{ColumnRequest, FileDialect, InputReader, RawBatch, RawColumn, ReadAs};
use crate::data::{Kind, Request, Task};
use crate::support::error::{Diagnostic, Result};

/// What a spec must say if the file is to load.
#[derive(Default)]
pub(crate) struct Survey {
    /// The columns to ignore, and why.
    pub ignored: Vec<(String, String)>,
    /// The errors in those of them that would be of use once mended.
    pub errors: Vec<Diagnostic>,
    /// The columns to declare as numbers, since they hold amounts of a currency.
    pub amounts: Vec<String>,
    /// The first column that looks like an id with a few rows each.
    pub group: Option<String>,
    /// A guess, if the target is of few whole numbers.
    pub task: Option<Task>,
}

enum Unfit {
    Empty,
    Suspect(Suspect),
    Faulty(Diagnostic),
}

/// Only the request's input, target and format are used.
pub(crate) fn survey(request: &Request) -> Result<Survey> {
    let dialect = FileDialect { given: request.format.clone(), remembered: None };
    let reader = InputReader::open(&request.input, &dialect, &request.expected_names())?;
    let (target, names) = (reader.header.find(&request.target)?, reader.header.names.clone());
    let requests: Vec<_> = (0..)
        .zip(&names)
        .map(|(at, name)| ColumnRequest::new(name, at, ReadAs::Inferred))
        .collect();
    let RawBatch { columns, len, origin } = reader.read_all(&requests)?;
    let statuses = &vec![RowStatus::Kept; len];
    let converter =
        Converter { origin: &origin, statuses, float: request.float, is_training: true };

    let (mut survey, mut counters) = (Survey::default(), Vec::new());
    for (position, mut raw) in columns.into_iter().enumerate() {
        let name = raw.name.to_owned();
        let holds_numbers = ColumnProfile::new(&converter, &raw).holds_numbers();
        if holds_numbers {
            raw.adopt_currency();
        }
        if raw.currency.is_some() && converter.numbers(raw.clone()).is_ok() {
            survey.amounts.push(name);
        } else if position == target {
            survey.task = guess_task(&converter, raw);
        } else if !name.is_empty()
            || !raw.is_blank() && survey.ignored.iter().all(|(it, _)| !it.is_empty())
        {
            match judge(&converter, raw) {
                Ok(()) => {}
                Err(Unfit::Suspect(Suspect::RowCounter)) => counters.push(name),
                Err(Unfit::Suspect(Suspect::RepeatedId)) if survey.group.is_none() => {
                    survey.group = Some(name)
                }
                Err(unfit) => survey.ignore(name, unfit),
            }
        }
    }
    // If nothing else is left to learn from, the column counts something other than rows.
    if names.len() > 1 + counters.len() + survey.ignored.len() || counters.len() > 1 {
        counters
            .into_iter()
            .for_each(|name| survey.ignore(name, Unfit::Suspect(Suspect::RowCounter)));
    }
    Ok(survey)
}

impl Survey {
    fn ignore(&mut self, name: String, unfit: Unfit) {
        let reason = match &unfit {
            Unfit::Empty => "no values",
            Unfit::Suspect(Suspect::RowCounter | Suspect::UniqueId) => "a row number or an id",
            Unfit::Suspect(Suspect::RepeatedId) => "an id with a few rows each",
            Unfit::Suspect(Suspect::UniqueText) => "different text on nearly every row, like an id",
            Unfit::Suspect(Suspect::Dates(..)) => {
                "dates; to test on the latest rows, name it as `time` instead"
            }
            Unfit::Suspect(Suspect::Unnamed) => "a column without a name",
            Unfit::Faulty(error) => error.message(),
        };
        self.ignored.push((name, reason.into()));
        if let Unfit::Faulty(error) = unfit {
            self.errors.push(error);
        }
    }
}

/// A few whole numbers are classes if there are two, or if each has two rows on average.
fn guess_task(converter: &Converter, raw: RawColumn) -> Option<Task> {
    let values = converter.numbers(raw).ok()?;
    let count = target::few_whole_numbers(&values)?.len();
    Some(if count == 2 || count * 2 <= values.len() {
        Task::Classification
    } else {
        Task::Regression
    })
}

fn judge(converter: &Converter, raw: RawColumn) -> Result<(), Unfit> {
    let (name, profile) = (raw.name, ColumnProfile::new(converter, &raw));
    suspects::by_texts(&profile).map_or(Ok(()), |suspect| Err(Unfit::Suspect(suspect)))?;
    let kind = profile.kind(None, &mut Vec::new()).map_err(Unfit::Faulty)?;
    let (values, _) = converter.convert(raw, &kind).map_err(Unfit::Faulty)?;
    match (kind == Kind::Number).then(|| suspects::by_numbers(converter, name, &values)).flatten() {
        Some(suspect) => Err(Unfit::Suspect(suspect)),
        None if values.iter().all(|value| value.is_nan()) => Err(Unfit::Empty),
        None => Ok(()),
    }
}
