//! What `train` and `eval` print for a person to read.

use std::ops::Range;

use crate::data::Dropped;
use crate::model::{
    CheckResult, MetricSets, Metrics, Model, Selection, StepReport, Tuning, printable,
};
use crate::view::Grid;
use crate::view::number::{count, counted, short};
use crate::view::style::{BAD, DIM, GOOD, HEADING};
use crate::view::text;

const MOST_CANDIDATES: usize = 9;
const MOST_GRID_POINTS: usize = 24;
const MOST_CLASSES_ACROSS: usize = 12;
const MOST_CLASSES_DOWN: usize = 40;

pub(super) fn of_training(model: &Model, dropped: Dropped) -> String {
    let record = &model.record;
    let sets = named_sets(&record.metrics);
    let (fairest, on_fairest) = sets[sets.len() - 1];
    let mut sections = vec![
        overview(model, dropped),
        text::preview(model),
        section("Tuning", record.tuning.as_ref().map(tuning).unwrap_or_default()),
        section("Pruning", pruning(&record.pruning)),
    ];
    sections.extend(record.pruning.iter().filter_map(|step| {
        let selection = step.selection.as_ref()?;
        let heading = format!("Candidates for {}, by {}", step.method, selection.scored_by);
        Some(section(&heading, candidates(step, selection)))
    }));
    sections.extend([
        section("Importance", text::importance(&record.importance)),
        section("Metrics", figures(&sets)),
        section(&format!("Classes, on the {fairest} rows"), classes(on_fairest)),
        section("Checks", record.checks.iter().map(check).collect()),
    ]);
    join(sections)
}

pub(super) fn of_scoring(metrics: &Metrics, dropped: Dropped) -> String {
    join(vec![
        dropped_rows(dropped),
        section("Metrics", figures(&[("", metrics)])),
        section("Classes", classes(metrics)),
    ])
}

fn join(mut sections: Vec<String>) -> String {
    sections.retain(|section| !section.is_empty());
    sections.join("\n")
}

fn section(heading: &str, body: String) -> String {
    if body.is_empty() { body } else { format!("{HEADING}{heading}{HEADING:#}\n{body}") }
}

fn overview(model: &Model, dropped: Dropped) -> String {
    let Model { schema, predictor, record, emit } = model;
    format!(
        "{HEADING}{}{HEADING:#}: {}; {}, depth {}\nPredicts {} from {}\n{}",
        printable(&emit.name),
        record.method,
        counted(predictor.leaf_count() as f64, "leaf", "leaves"),
        predictor.depth(),
        printable(&schema.target.name),
        counted(schema.inputs().len() as f64, "column", "columns"),
        dropped_rows(dropped),
    )
}

fn dropped_rows(dropped: Dropped) -> String {
    let causes = dropped.causes();
    if causes.is_empty() { String::new() } else { format!("Rows dropped: {}\n", causes.join(", ")) }
}

/// From the set that flatters a model most to the one that flatters it least.
fn named_sets(sets: &MetricSets) -> Vec<(&'static str, &Metrics)> {
    let named = [
        ("train", Some(&sets.train)),
        ("validation", sets.validation.as_ref()),
        ("oob", sets.oob.as_ref()),
        ("test", sets.test.as_ref()),
    ];
    named.into_iter().filter_map(|(name, set)| Some((name, set?))).collect()
}

fn tuning(tuning: &Tuning) -> String {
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

fn pruning(steps: &[StepReport]) -> String {
    if steps.is_empty() {
        return String::new();
    }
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
    grid.to_string()
}

fn candidates(step: &StepReport, selection: &Selection) -> String {
    let parameter = step.parameter.as_ref().map_or("parameter", |(name, _)| name);
    let shown = around(selection.chosen, selection.candidates.len(), MOST_CANDIDATES);
    let rows = selection.candidates.iter().map(|candidate| {
        let score = [candidate.error, candidate.standard_error].map(short);
        [[short(candidate.parameter), count(candidate.leaves as f64)], score].concat()
    });
    choices(vec![parameter, "leaves", "loss", "±"], 0, rows, shown, selection.chosen)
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
) -> String {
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
    format!("{grid}{}", more(hidden))
}

fn more(hidden: usize) -> String {
    if hidden == 0 {
        return String::new();
    }
    format!("{DIM}… and {} more, which `--json` lists{DIM:#}\n", count(hidden as f64))
}

fn figures(sets: &[(&str, &Metrics)]) -> String {
    let mut grid = Grid::new([""].into_iter().chain(sets.iter().map(|set| set.0))).left(1);
    grid.row(["rows".into()].into_iter().chain(sets.iter().map(|set| count(set.1.rows as f64))));
    let columns: Vec<_> = sets.iter().map(|(_, metrics)| metrics.figures()).collect();
    for (index, (name, _)) in columns[0].iter().enumerate() {
        let values = columns.iter().map(|column| column[index].1);
        if values.clone().any(|value| value.is_some()) {
            let cells = values.map(|value| value.map_or("-".into(), short));
            grid.row([(*name).to_owned()].into_iter().chain(cells));
        }
    }
    grid.to_string()
}

/// The confusion matrix, if it is narrow enough, and each class's figures.
fn classes(metrics: &Metrics) -> String {
    if metrics.classes.is_empty() {
        return String::new();
    }
    let (corner, across) = match metrics.classes.len() {
        across @ ..=MOST_CLASSES_ACROSS => ("actual \\ predicted", across),
        _ => ("class", 0),
    };
    let labels = metrics.classes[..across].iter().map(|class| class.label.as_str());
    let header = [corner].into_iter().chain(labels).chain(["total", "precision", "recall", "f1"]);
    let mut grid = Grid::new(header).left(1);
    for (class, predicted) in metrics.classes.iter().zip(&metrics.confusion).take(MOST_CLASSES_DOWN)
    {
        let weights = predicted.iter().take(across).chain([&class.support]).copied().map(count);
        let figures = [class.precision, class.recall, class.f1].map(short);
        grid.row([class.label.clone()].into_iter().chain(weights).chain(figures));
    }
    format!("{grid}{}", more(metrics.classes.len().saturating_sub(MOST_CLASSES_DOWN)))
}

fn check(result: &CheckResult) -> String {
    let (style, verdict) = if result.holds { (GOOD, "ok    ") } else { (BAD, "FAILED") };
    let (check, values) = (printable(&result.check), result.values(short));
    format!("{style}{verdict}{style:#}  {check}  {DIM}({}){DIM:#}\n", printable(&values))
}
