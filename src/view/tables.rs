//! The tables of what training measured, which the terminal and the report both show.

use std::ops::Range;

use super::Grid;
use super::number::{count, short};
use super::style::GOOD;
use crate::model::{MetricSets, Metrics, Selection, StepReport, Tuning};
use crate::plan::Metric;

const MOST_CANDIDATES: usize = 9;
const MOST_GRID_POINTS: usize = 24;

/// From the set that flatters a model most to the one that flatters it least.
pub(super) fn named_sets(sets: &MetricSets) -> Vec<(&'static str, &Metrics)> {
    let named = [
        ("train", Some(&sets.train).filter(|train| !train.is_empty())),
        ("validation", sets.validation.as_ref()),
        ("oob", sets.oob.as_ref()),
        ("test", sets.test.as_ref()),
    ];
    named.into_iter().filter_map(|(name, set)| Some((name, set?))).collect()
}

/// The metrics of each set. The constant model and the baseline follow the set that they share.
pub(super) fn metrics(sets: &MetricSets) -> Grid {
    let rivals = [("constant", &sets.constant), ("baseline", &sets.baseline)];
    let rivals = rivals.into_iter().filter_map(|(name, set)| Some((name, set.as_ref()?)));
    figures(&named_sets(sets).into_iter().chain(rivals).collect::<Vec<_>>())
}

pub(super) fn figures(sets: &[(&str, &Metrics)]) -> Grid {
    let mut grid = Grid::new([""].into_iter().chain(sets.iter().map(|set| set.0)));
    if sets.is_empty() {
        return grid;
    }
    grid.row(["rows".into()].into_iter().chain(sets.iter().map(|set| count(set.1.rows as f64))));
    if sets.iter().any(|(_, metrics)| metrics.time_span.is_some()) {
        for (end, name) in ["from", "to"].into_iter().enumerate() {
            let spans = sets.iter().map(|(_, metrics)| metrics.time_span.as_ref());
            grid.row(
                [name].into_iter().chain(spans.map(|span| span.map_or("", |span| &span[end]))),
            );
        }
    }
    let columns: Vec<_> = sets.iter().map(|(_, metrics)| metrics.figures()).collect();
    for (index, (name, _)) in columns[0].iter().enumerate() {
        let values = columns.iter().map(|column| column[index].1);
        if values.clone().any(|value| value.is_some()) {
            let cells = values.map(|value| value.map_or("-".into(), |it| spell(name, it)));
            grid.row([(*name).to_owned()].into_iter().chain(cells));
        }
    }
    grid
}

/// These two are differences, which rounding leaves a trace away from an exact 0.
fn spell(metric: &str, value: f64) -> String {
    let is_difference =
        matches!(Metric::named(metric), Some(Metric::R2 | Metric::CalibrationError));
    short(if is_difference && value.abs() < 1e-12 { 0.0 } else { value })
}

pub(super) fn tuning(tuning: &Tuning) -> Grid {
    let mut keys: Vec<&str> = Vec::new();
    for (key, _) in tuning.points.iter().flat_map(|point| &point.settings) {
        if !keys.contains(&key.as_str()) {
            keys.push(key);
        }
    }
    let metric = format!("{}, {} folds", tuning.metric, tuning.folds);
    let header = keys.iter().copied().chain([&metric, "±", "leaves"]);
    let shown = around(tuning.chosen, tuning.points.len(), MOST_GRID_POINTS);
    let rows = tuning.points.iter().map(|point| {
        let setting = |key: &&str| point.settings.iter().find(|setting| setting.0 == *key);
        let values = keys.iter().map(|key| setting(key).map_or("-".into(), |set| set.1.clone()));
        values.chain([point.score, point.standard_error, point.leaves].map(short)).collect()
    });
    choices(header.collect(), keys.len(), rows, shown, tuning.chosen)
}

pub(super) fn pruning(steps: &[StepReport]) -> Grid {
    let mut grid = Grid::new(["step", "parameter", "leaves", "training loss"]).left(2);
    for step in steps {
        let parameter = step.parameter.as_ref();
        grid.row([
            step.method.clone(),
            parameter
                .map(|(name, value)| format!("{name} = {}", short(*value)))
                .unwrap_or_default(),
            format!("{} → {}", count(step.leaves_before as f64), count(step.leaves_after as f64)),
            format!("{} → {}", short(step.error_before), short(step.error_after)),
        ]);
    }
    grid
}

pub(super) fn candidates(step: &StepReport, selection: &Selection) -> Grid {
    let shown = around(selection.chosen, selection.candidates.len(), MOST_CANDIDATES);
    let rows = selection.candidates.iter().map(|candidate| {
        let score = [candidate.error, candidate.standard_error].map(short);
        [[short(candidate.parameter), count(candidate.leaves as f64)], score].concat()
    });
    choices(vec![parameter_name(step), "leaves", "loss", "±"], 0, rows, shown, selection.chosen)
}

pub(super) fn parameter_name(step: &StepReport) -> &str {
    step.parameter.as_ref().map_or("parameter", |(name, _)| name)
}

/// Up to `most` consecutive positions, with `chosen` as near to the middle as it can be.
fn around(chosen: usize, len: usize, most: usize) -> Range<usize> {
    let first = chosen.saturating_sub(most / 2).min(len.saturating_sub(most));
    first..len.min(first + most)
}

fn choices(
    mut header: Vec<&str>,
    text_columns: usize,
    rows: impl ExactSizeIterator<Item = Vec<String>>,
    shown: Range<usize>,
    chosen: usize,
) -> Grid {
    header.push("");
    let mut grid = Grid::new(header).left(text_columns);
    let hidden = rows.len() - shown.len();
    for (index, row) in rows.enumerate().take(shown.end).skip(shown.start) {
        if index == chosen {
            grid.styled_row(GOOD, row.into_iter().chain(["chosen".into()]));
        } else {
            grid.row(row);
        }
    }
    grid.left_out(hidden, "`train --json` lists");
    grid
}
