//! What `train` and `eval` print for a person to read.

use super::number::{count, counted, short};
use super::style::{BAD, DIM, GOOD, HEADING, join, paint, section};
use super::{Grid, budget, remarks, tables, text};
use crate::data::Dropped;
use crate::model::{CheckResult, Metrics, Model, printable};

const MOST_CLASSES_ACROSS: usize = 12;
const MOST_CLASSES_DOWN: usize = 40;

pub(crate) fn of_training(model: &Model, dropped: Dropped) -> String {
    let record = &model.record;
    let last_set = tables::named_sets(&record.metrics).pop();
    let mut sections = vec![
        overview(model, dropped),
        text::preview(model),
        section(
            "Tuning",
            record.tuning.iter().map(|tuning| tables::tuning(tuning).to_string()).collect(),
        ),
        section(budget::HEADING, record.budget.iter().map(budget::text).collect()),
        section("Pruning", tables::pruning(&record.pruning).to_string()),
    ];
    sections.extend(record.pruning.iter().filter_map(|step| {
        let selection = step.selection.as_ref()?;
        let heading = format!("Candidates for {}, by {}", step.method, selection.scored_by);
        Some(section(&heading, tables::candidates(step, selection).to_string()))
    }));
    sections.extend([
        section("Importance", text::importance(&record.importance)),
        section(
            "Decision",
            remarks::decision(model).iter().map(|line| format!("{line}\n")).collect(),
        ),
        section("Metrics", tables::metrics(&record.metrics).to_string()),
        remarks::against_a_constant(model).map(|line| paint(BAD, line) + "\n").unwrap_or_default(),
        last_set.map_or_else(String::new, |(set, metrics)| {
            section(&format!("Classes, on the {set} rows"), classes(metrics))
        }),
        section("Checks", record.checks.iter().map(check).collect()),
    ]);
    join(sections)
}

pub(crate) fn of_scoring(metrics: &Metrics, dropped: Dropped) -> String {
    join(vec![
        dropped_rows(dropped),
        section("Metrics", tables::figures(&[("", metrics)]).to_string()),
        section("Classes", classes(metrics)),
    ])
}

fn overview(model: &Model, dropped: Dropped) -> String {
    let Model { schema, predictor, record, emit, .. } = model;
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
    grid.left_out(metrics.classes.len().saturating_sub(MOST_CLASSES_DOWN), "`--json` lists");
    grid.to_string()
}

fn check(result: &CheckResult) -> String {
    let (style, verdict) = if result.holds { (GOOD, "ok    ") } else { (BAD, "FAILED") };
    let (check, values) = (printable(&result.check), result.values(short));
    format!("{style}{verdict}{style:#}  {check}  {DIM}({}){DIM:#}\n", printable(&values))
}
