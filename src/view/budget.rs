//! What `[budget]` tried: quality against size.

use super::Grid;
use super::number::{count, counted, short};
use super::style::{DIM, GOOD};
use crate::model::{BudgetReport, Size};

pub(super) const HEADING: &str = "Quality against size";

/// Each draft, smallest first.
pub(super) fn table(report: &BudgetReport) -> Grid {
    let flash = report.limits.flash.map(|_| "flash");
    let header = ["model", "nodes", "comparisons"].into_iter().chain(flash);
    let mut grid =
        Grid::new(header.chain(report.metrics.iter().map(String::as_str)).chain([""])).left(1);
    for (index, point) in report.points.iter().enumerate() {
        let Size { nodes, comparisons, flash } = point.size;
        let flash =
            report.limits.flash.map(|_| flash.map_or("-".into(), |bytes| count(bytes as f64)));
        let sizes = [nodes, comparisons].map(|size| count(size as f64)).into_iter().chain(flash);
        let scores = point.scores.iter().copied().map(short);
        let cells = [point.method.clone()].into_iter().chain(sizes).chain(scores);
        match (index == report.chosen, point.is_over_budget) {
            (true, _) => grid.styled_row(GOOD, cells.chain(["chosen".into()])),
            (_, true) => grid.styled_row(DIM, cells.chain(["over budget".into()])),
            _ => grid.row(cells),
        }
    }
    grid
}

/// Sentences that say what the table holds, and what the finished model takes of its budget.
pub(super) fn remarks(report: &BudgetReport) -> [String; 2] {
    let Size { nodes, comparisons, flash } = report.size;
    let part = |used: Option<usize>, most: Option<usize>, one: &str, many: &str| {
        Some(format!("{} of {}", count(used? as f64), counted(most? as f64, one, many)))
    };
    let parts = [
        part(Some(nodes), report.limits.nodes, "node", "nodes"),
        part(Some(comparisons), report.limits.comparisons, "comparison", "comparisons"),
        part(flash, report.limits.flash, "byte of flash", "bytes of flash"),
    ];
    let source = match report.points.is_empty() {
        true => "There are too few rows to compare models on.",
        false => "These are quick drafts, scored on held-out training rows.",
    };
    let used: Vec<_> = parts.into_iter().flatten().collect();
    [source.into(), format!("The finished model takes {}.", used.join(", "))]
}

pub(super) fn text(report: &BudgetReport) -> String {
    let [source, used] = remarks(report);
    format!("{}{DIM}{source}{DIM:#}\n{used}\n", table(report))
}
