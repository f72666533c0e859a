//! The end of the pipeline, for a model that was trained elsewhere: decide, measure, check.

use super::{Trained, baseline, recheck};
use crate::eval::decision::{Provenance, decide};
use crate::eval::{constant, metrics};
use crate::model::Model;
use crate::plan::DecisionPlan;
use crate::predict::Batch;
use crate::spec::{Job, Quantity, RowSet};
use crate::support::error::{Diagnostic, Result};
use crate::train::fit::Progress;

/// The job's training rows, if it has any, serve
/// to fit the decision, and are measured as the `validation` set.
pub(crate) fn finish(job: &Job, mut model: Model) -> Result<Trained> {
    let Model { schema, predictor, record, .. } = &mut model;
    let (mut validation, mut test) =
        ((job.train.len() > 0).then_some(&job.train), job.test.as_ref());
    if let Some(request) = &job.decision {
        if request.needs_held_out_rows() && validation.is_none() {
            // Rows that a decision was fitted on are no longer a test.
            validation =
                Some(test.take().filter(|_| !reads_test(job)).ok_or_else(|| lacks_rows(request))?);
        }
        let rows = validation.unwrap_or(&job.train);
        record.decision =
            decide(request, predictor, rows, Provenance::Imported, &Progress::default())?;
    }
    let batch = Batch::new(schema, predictor);
    let sets = &mut record.metrics;
    sets.validation = validation.map(|data| metrics::measure(&batch, data));
    sets.test = test.map(|data| metrics::measure(&batch, data));
    sets.constant = test.or(validation).map(|data| {
        constant::measure(validation.unwrap_or(data), predictor, data, 0..data.len() as u32)
    });
    sets.baseline = baseline::measure(job, predictor)?;
    recheck(job, model)
}

fn reads_test(job: &Job) -> bool {
    let mut quantities = job.checks.iter().flat_map(|check| &check.quantities);
    job.baseline.is_some()
        || quantities.any(|(_, quantity)| matches!(quantity, Quantity::Metric(RowSet::Test, _)))
}

fn lacks_rows(request: &DecisionPlan) -> Diagnostic {
    Diagnostic::error("`[decision]` needs rows of its own to fit a threshold or a calibration on")
        .at(request.place.clone())
        .help("in `[data]`, name rows that the model was not trained on with `path`, and keep some for the checks with `test = 0.5`")
}
