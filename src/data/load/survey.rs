//! A first look at a file that has no spec yet.

use crate::data::cells::text::Gaps;
use crate::data::infer::convert::{Fate, Field};
use crate::data::infer::profile::{Census, Doubt, few_whole_numbers};
use crate::data::load::rows::refuse_empty;
use crate::data::source::column::{Mode, RawColumn};
use crate::data::source::reader::{Part, Sheet, Want};
use crate::data::{Request, Task};
use crate::support::error::{Diagnostic, Result};

pub(crate) struct Survey {
    /// The columns that a spec must ignore if it is to load, and why.
    pub unfit: Vec<(String, String)>,
    /// The faults behind those of them that would be of use once mended.
    pub faults: Vec<Diagnostic>,
    /// A guess, if the target is of few whole numbers.
    pub task: Option<Task>,
}

enum Unfit {
    Useless(&'static str),
    Faulty(Diagnostic),
}

/// Only the request's input, target and format are used.
pub(crate) fn survey(request: &Request) -> Result<Survey> {
    let sheet = Sheet::open(&request.input, &request.format, &[&request.target.value])?;
    let (target, names) = (sheet.header.find(&request.target)?, sheet.header.names.clone());
    let gaps = Gaps::default();
    let want = |position| Want { position, mode: Mode::Undecided, gaps, is_bounded: false };
    let Part { columns, len, origin } =
        sheet.read(&(0..names.len()).map(want).collect::<Vec<_>>())?;
    refuse_empty(len, &origin)?;
    let fates = vec![Fate::Kept; len];
    let mut survey = Survey { unfit: Vec::new(), faults: Vec::new(), task: None };
    for (position, (raw, name)) in columns.into_iter().zip(&names).enumerate() {
        let field = Field {
            name,
            gaps,
            float: request.float,
            origin: &origin,
            fates: &fates,
            is_training: true,
        };
        if position == target {
            let few =
                field.numbers(raw).ok().and_then(|values| few_whole_numbers(values.into_iter()));
            // Classes recur.
            survey.task = few.map(|few| {
                if few.len() == 2 || few.len() * 2 <= len {
                    Task::Classification
                } else {
                    Task::Regression
                }
            });
        } else if !(name.is_empty()
            && (raw.is_blank() || survey.unfit.iter().any(|(other, _)| other.is_empty())))
        {
            match judge(field, raw) {
                Ok(()) => {}
                Err(Unfit::Useless(reason)) => survey.unfit.push((name.clone(), reason.into())),
                Err(Unfit::Faulty(fault)) => {
                    survey.unfit.push((name.clone(), fault.message().into()));
                    survey.faults.push(fault);
                }
            }
        }
    }
    Ok(survey)
}

fn judge(field: Field, raw: RawColumn) -> Result<(), Unfit> {
    let census = Census::new(field, &raw);
    if let Some(doubt) = census.doubt(&raw) {
        return Err(Unfit::Useless(match doubt {
            Doubt::Counter => "a row number or an id",
            Doubt::UniqueText => "different text on nearly every row, like an id",
            Doubt::Dates => "dates; to test on the latest rows, name it as `time` instead",
            Doubt::Unnamed => "a column without a name",
        }));
    }
    let kind = census.kind(None, &mut Vec::new()).map_err(Unfit::Faulty)?;
    let (values, _) = field.convert(raw, &kind).map_err(Unfit::Faulty)?;
    if values.iter().all(|value| value.is_nan()) {
        Err(Unfit::Useless("no values"))
    } else {
        Ok(())
    }
}
