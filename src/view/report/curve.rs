//! A pruning step's error against size, and the point that it chose.

use askama::Template;

use super::plot::{Axis, Tick, from_top};
use crate::model::{Candidate, Selection, StepReport};
use crate::view::number::{counted, short};
use crate::view::tables::parameter_name;

/// A long sequence is thinned to points at least this far apart, in percent of the width.
const LEAST_SPACING: f64 = 0.8;

#[derive(Template)]
#[template(path = "report/curve.html")]
pub(super) struct Curve {
    pub title: String,
    pub across: String,
    pub across_ticks: Vec<Tick>,
    pub up_ticks: Vec<Tick>,
    pub points: Vec<CurvePoint>,
    pub caption: String,
}

/// Places are from the top left.
pub(super) struct CurvePoint {
    pub x: f64,
    pub y: f64,
    /// One standard error either way.
    pub whisker: [f64; 2],
    pub is_chosen: bool,
    pub tooltip: String,
}

impl Curve {
    pub fn new(step: &StepReport) -> Self {
        let selection = step.selection.clone().unwrap_or_else(|| before_and_after(step));
        let Selection { candidates, chosen, scored_by } = &selection;
        // Shrinkage keeps every leaf, so its parameter takes the place of size.
        let by_size = step.selection.is_none()
            || candidates.windows(2).any(|pair| pair[0].leaves != pair[1].leaves);
        let size = |candidate: &Candidate| {
            if by_size { candidate.leaves as f64 } else { candidate.parameter }
        };
        let spread = |c: &Candidate| [c.error - c.standard_error, c.error + c.standard_error];
        let across = Axis::for_sizes(candidates.iter().map(size));
        let up = Axis::linear(candidates.iter().flat_map(spread));
        let point = |(index, candidate): (usize, &Candidate)| CurvePoint {
            x: across.place(size(candidate)),
            y: from_top(up.place(candidate.error)),
            whisker: spread(candidate).map(|error| from_top(up.place(error))),
            is_chosen: index == *chosen,
            tooltip: describe(step, candidate, by_size),
        };
        let mut points: Vec<_> = candidates.iter().enumerate().map(point).collect();
        points.sort_by(|a, b| a.x.total_cmp(&b.x));
        points.dedup_by(|next, kept| !next.is_chosen && next.x - kept.x < LEAST_SPACING);
        let verb = if step.selection.is_some() { "Chosen" } else { "After the step" };
        let outcome = candidates
            .get(*chosen)
            .map(|chosen| format!("{verb} (ringed): {}.", describe(step, chosen, by_size)));
        Self {
            title: format!("{}: {scored_by}", step.method),
            across: if by_size { "leaves" } else { parameter_name(step) }.into(),
            across_ticks: across.ticks(if by_size { 1.0 } else { 0.0 }),
            up_ticks: up.ticks_from_top(),
            points,
            caption: outcome.unwrap_or_default(),
        }
    }
}

/// A step that chooses nothing still moves the tree from one size and error to another.
fn before_and_after(step: &StepReport) -> Selection {
    let ends = [(step.leaves_before, step.error_before), (step.leaves_after, step.error_after)];
    let candidate =
        |(leaves, error)| Candidate { parameter: f64::NAN, leaves, error, standard_error: 0.0 };
    Selection {
        scored_by: "training loss".into(),
        candidates: ends.map(candidate).into(),
        chosen: 1,
    }
}

fn describe(step: &StepReport, candidate: &Candidate, with_size: bool) -> String {
    let Candidate { parameter, leaves, error, standard_error } = *candidate;
    let spread =
        if standard_error > 0.0 { format!(" ± {}", short(standard_error)) } else { String::new() };
    let facts = [
        step.selection.as_ref().map(|_| format!("{} = {}", parameter_name(step), short(parameter))),
        with_size.then(|| counted(leaves as f64, "leaf", "leaves")),
        Some(format!("loss {}{spread}", short(error))),
    ];
    facts.into_iter().flatten().collect::<Vec<_>>().join(", ")
}
