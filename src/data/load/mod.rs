//! Loads the rows that a spec names, and new rows for a trained model.

mod formulas;
mod held_out;
mod new_rows;
mod pooling;
mod roles;
mod rows;
#[cfg(feature = "cli")]
mod survey;
mod training;
mod unseen;
mod weights;

use std::path::PathBuf;

#[cfg(feature = "cli")]
pub(crate) use new_rows::RowBatch;
pub(crate) use new_rows::{TestSource, read_labelled, stream_rows};
pub(crate) use rows::Dropped;
#[cfg(feature = "cli")]
pub(crate) use survey::{Survey, survey};
pub(crate) use unseen::UnseenColumns;

use super::sampling::copies;
use super::source::{FileDialect, InputReader, ReadAs};
use super::{Dataset, HeldOut, Input, Request};
use crate::support::error::{Diagnostic, Result};
use roles::Roles;

/// The rows that a [`Request`] names, each set in its canonical order.
pub(crate) struct Loaded {
    /// The rows of the input, less those held out for testing.
    pub train: Dataset,
    pub validation: Option<Dataset>,
    pub test: Option<Dataset>,
    pub test_source: Option<TestSource>,
    /// Of the validation and test files.
    pub unseen: UnseenColumns,
    /// Of the training input.
    pub dropped: Dropped,
    pub warnings: Vec<Diagnostic>,
    /// Every file read.
    pub files: Vec<PathBuf>,
}

pub(crate) fn load(request: &Request) -> Result<Loaded> {
    let dialect = FileDialect { given: request.format.clone(), remembered: None };
    let reader = InputReader::open(&request.input, &dialect, &request.expected_names())?;
    let roles = Roles::new(request, &reader.header)?;
    let mut warnings = roles.warnings.clone();
    let training::TrainingRows { data: mut train, positions, filter, dropped } =
        training::read(&roles, reader, &mut warnings)?;
    held_out::refuse_tied_times(request, &train)?;
    copies::group(&mut train);
    let (mut test, test_file) = match &request.test {
        Some(HeldOut::Fraction(share)) => {
            (Some(held_out::split_off_test(&mut train, share, request.seed)?), None)
        }
        Some(HeldOut::Input(input)) => (None, Some(input)),
        None => (None, None),
    };
    training::complete(&roles, &positions, &mut train, test.as_mut())?;

    let held_out_dialect = FileDialect {
        remembered: Some(train.schema.reading.format.clone()),
        ..FileDialect::default()
    };
    let mut unseen = UnseenColumns::default();
    let mut read_file = |input| -> Result<_> {
        let labelled = new_rows::read(
            input,
            &held_out_dialect,
            &train.schema,
            Some((&roles, filter.as_ref())),
        )?;
        warnings.extend(labelled.warnings);
        warnings.extend(held_out::dropped_warning(input, labelled.dropped));
        unseen.extend(labelled.unseen);
        Ok(labelled.data)
    };
    let validation = request.validation.as_ref().map(&mut read_file).transpose()?;
    test = test_file.map(read_file).transpose()?.or(test);
    held_out::refuse_overlaps(request, &train, validation.as_ref(), test.as_ref())?;

    let test_source = test.as_ref().map(|test| match test_file {
        Some(input) => TestSource::new(input, held_out_dialect, test),
        None => TestSource::new(&request.input, dialect, test),
    });
    let inputs = [Some(&request.input), request.validation.as_ref(), test_file];
    let files = inputs.into_iter().flatten().filter_map(Input::path).collect();
    Ok(Loaded { train, validation, test, test_source, unseen, dropped, warnings, files })
}

impl Request {
    /// A format needs the spelling of a date such as `310124`.
    fn read_times_as(&self) -> ReadAs {
        if self.time_format.is_some() { ReadAs::Labels } else { ReadAs::Inferred }
    }

    /// The names by which the header line is told from titles above it.
    fn expected_names(&self) -> Vec<&str> {
        let formula = self.derive.iter().find(|(name, _)| name.value == self.target.value);
        let is_derived =
            |name: &&str| self.derive.iter().any(|(derived, _)| derived.value == *name);
        match (&self.costs, formula) {
            (Some((costs, _)), _) => costs.iter().map(|name| name.value.as_str()).collect(),
            (_, Some((_, formula))) => formula
                .names()
                .iter()
                .map(|name| name.text)
                .filter(|name| !is_derived(name))
                .collect(),
            _ => vec![&self.target.value],
        }
    }
}
