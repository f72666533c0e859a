//! The report's section on `[budget]`: quality against size, and the point that was chosen.

use super::curve::{Curve, CurvePoint};
use super::plot::{Axis, from_top};
use crate::model::{BudgetReport, SizePoint};
use crate::view::number::{count, short};

/// The first metric of the chosen kind of model at each size. None if nothing was compared.
pub(super) fn curve(report: &BudgetReport) -> Option<Curve> {
    let (metric, chosen) = (report.metrics.first()?, report.points.get(report.chosen)?);
    let across = if report.limits.flash.is_some() { "bytes of flash" } else { "nodes" };
    let size = |point: &SizePoint| point.size.flash.unwrap_or(point.size.nodes) as f64;
    let describe = |point: &SizePoint| {
        let note = if point.is_over_budget { ", over budget" } else { "" };
        format!(
            "{}, {} {across}, {metric} {}{note}",
            point.method,
            count(size(point)),
            short(point.scores[0])
        )
    };
    let shown = || report.points.iter().filter(|point| point.is_on_curve);
    let sizes = Axis::for_sizes(shown().map(size));
    let scores = Axis::linear(shown().map(|point| point.scores[0]));
    let place = |point: &SizePoint| {
        let y = from_top(scores.place(point.scores[0]));
        CurvePoint {
            x: sizes.place(size(point)),
            y,
            whisker: [y; 2],
            is_chosen: point == chosen,
            tooltip: describe(point),
        }
    };
    Some(Curve {
        title: format!("held-out {metric}"),
        across: across.into(),
        across_ticks: sizes.ticks(1.0),
        up_ticks: scores.ticks_from_top(),
        points: shown().map(place).collect(),
        caption: format!("Chosen (ringed): {}.", describe(chosen)),
    })
}
