//! How much of a job's budget a model takes.

use crate::codegen::flash_bound;
use crate::model::{Predictor, Size};
use crate::plan::Form;
use crate::spec::Job;

/// The model's size, and the form of code that it was measured in, if the budget depends on one.
pub(super) fn measure_size(job: &Job, predictor: &Predictor) -> (Size, Option<Form>) {
    let size =
        Size { nodes: predictor.node_count(), comparisons: predictor.comparisons(), flash: None };
    let limits = job.budget.as_ref().map(|budget| budget.limits).unwrap_or_default();
    let Some(most) = limits.flash else {
        return (size, limits.comparisons.map(|_| Form::Branches));
    };
    // Branches are faster, so a table is used only where they do not fit and it is smaller.
    let forms = job.emit.form.map_or(vec![Form::Branches, Form::Table], |form| vec![form]);
    let bounded = |form| Some((flash_bound(&job.train.schema, predictor, form)?, form));
    let best = forms.into_iter().filter_map(bounded).min_by_key(|&(flash, _)| flash.max(most));
    (Size { flash: best.map(|(flash, _)| flash), ..size }, best.map(|(_, form)| form))
}
