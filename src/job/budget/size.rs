//! How much of a job's budget a model takes.

use crate::codegen::flash_bound;
use crate::model::{Predictor, Size};
use crate::plan::{Form, SizeLimits};
use crate::spec::Job;

/// The model's size in its smallest form, which says how much of the budget is left.
pub(super) fn least_size(job: &Job, predictor: &Predictor) -> Size {
    size_in_form(job, predictor, |flash| flash).0
}

/// The finished model's size, and the form of its code if the budget depends on one. Branches are
/// faster, so a table is used only where they do not fit and it is smaller.
pub(super) fn final_size(job: &Job, predictor: &Predictor) -> (Size, Option<Form>) {
    size_in_form(job, predictor, |flash| flash.max(limits(job).flash.unwrap_or(0)))
}

/// Takes the first form whose flash has the least `cost`.
fn size_in_form(
    job: &Job,
    predictor: &Predictor,
    cost: impl Fn(usize) -> usize,
) -> (Size, Option<Form>) {
    let size =
        Size { nodes: predictor.node_count(), comparisons: predictor.comparisons(), flash: None };
    if limits(job).flash.is_none() {
        return (size, limits(job).comparisons.map(|_| Form::Branches));
    }
    let forms = job.emit.form.map_or(vec![Form::Branches, Form::Table], |form| vec![form]);
    let bounded = |form| Some((flash_bound(&job.train.schema, predictor, form)?, form));
    let best = forms.into_iter().filter_map(bounded).min_by_key(|&(flash, _)| cost(flash));
    (Size { flash: best.map(|(flash, _)| flash), ..size }, best.map(|(_, form)| form))
}

fn limits(job: &Job) -> SizeLimits {
    job.budget.as_ref().map(|budget| budget.limits).unwrap_or_default()
}
