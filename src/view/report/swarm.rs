//! The SHAP summary: for each column, a dot per row at that column's part in the answer.

use std::collections::BTreeMap;

use askama::Template;

use super::plot::{Axis, Tick};
use crate::data::{ColumnId, Kind};
use crate::eval::explain::Explainer;
use crate::model::{Link, Model, Role, printable};
use crate::view::number::{counted, short};
use crate::view::picture::colour::Colour;

const MOST_CLASSES: usize = 6;
const MOST_COLUMNS: usize = 12;
/// A large model explains fewer rows: about this many nodes times rows…
const WORK: usize = 200_000_000;
/// …within these.
const ROWS: (usize, usize) = (32, 300);
/// How many colours the scale from low to high values has.
const SHADES: usize = 8;
/// The dots of one stack are this far apart, and reach no further from its middle than `REACH`.
const DOT_STEP: f64 = 3.0;
const REACH: f64 = 13.0;

/// Evenly spaced rows out of any number, kept in bounded memory.
pub(crate) struct ShapRows {
    /// Where the rows are from, such as "the test rows".
    source: String,
    rows: Vec<Vec<f64>>,
    offered: usize,
    stride: usize,
}

impl ShapRows {
    pub fn of(source: String) -> Self {
        Self { source, rows: Vec::new(), offered: 0, stride: 1 }
    }

    /// Offers the next `count` rows, as complete columns.
    pub fn extend(&mut self, columns: &[Vec<f64>], count: usize) {
        for row in 0..count {
            if self.offered.is_multiple_of(self.stride) {
                self.rows.push(columns.iter().map(|column| column[row]).collect());
            }
            self.offered += 1;
            if self.rows.len() == 2 * ROWS.1 {
                self.rows = std::mem::take(&mut self.rows).into_iter().step_by(2).collect();
                self.stride *= 2;
            }
        }
    }

    fn at_most(&self, most: usize) -> Vec<&[f64]> {
        let count = self.rows.len().min(most);
        (0..count).map(|index| &self.rows[index * self.rows.len() / count][..]).collect()
    }
}

#[derive(Template)]
#[template(path = "report/swarms.html")]
pub(super) struct Swarms {
    rows: String,
    scale: [Colour; 3],
    panels: Vec<Panel>,
    classes_left_out: usize,
}

struct Panel {
    title: String,
    base: String,
    strips: Vec<Strip>,
    zero: f64,
    ticks: Vec<Tick>,
}

struct Strip {
    column: String,
    mean_size: String,
    /// A path of dots for each shade; none where the value is missing or has no order.
    dots: Vec<(Option<Colour>, String)>,
}

impl Swarms {
    /// None without rows.
    pub fn new(model: &Model, sample: &ShapRows) -> Option<Self> {
        let (classes, classes_left_out) = classes_to_show(model);
        let affordable = WORK / (model.predictor.node_count() * classes.len()).max(1);
        let rows = sample.at_most(affordable.clamp(ROWS.0, ROWS.1));
        if rows.is_empty() || !model.predictor.has_weights() {
            return None;
        }
        let explainer = Explainer::new(model);
        let panel = |class| Panel::new(model, &explainer, &rows, class);
        Some(Self {
            rows: format!("{} from {}", counted(rows.len() as f64, "row", "rows"), sample.source),
            scale: [0.0, 0.5, 1.0].map(Colour::on_scale),
            panels: classes.into_iter().map(panel).collect(),
            classes_left_out,
        })
    }
}

/// The commonest classes, and how many are left. Of two, one mirrors the other.
fn classes_to_show(model: &Model) -> (Vec<usize>, usize) {
    let width = model.schema.width();
    if width <= 2 {
        let positive = model.predictor.decision.as_ref().map(|decision| decision.positive);
        return (vec![positive.unwrap_or(width - 1)], 0);
    }
    let support = |class: usize| {
        model.record.metrics.train.classes.get(class).map_or(0.0, |class| class.support)
    };
    let mut classes: Vec<_> = (0..width).collect();
    classes.sort_by(|&a, &b| support(b).total_cmp(&support(a)));
    classes.truncate(MOST_CLASSES);
    (classes, width.saturating_sub(MOST_CLASSES))
}

/// What a class's SHAP values add up to.
fn score_name(model: &Model, class: usize) -> String {
    let Some(labels) = model.schema.classes() else {
        return printable(&model.schema.target.name).into();
    };
    let votes = model.predictor.members.iter().any(|member| matches!(member.role, Role::Vote(_)));
    let score = match model.predictor.link {
        Link::Mean if votes => "Share of votes for",
        Link::Identity | Link::Mean | Link::Probability => "Probability of",
        Link::Logistic | Link::Sigmoid => "Log-odds of",
        _ => "Score of",
    };
    let is_calibrated =
        model.predictor.decision.as_ref().is_some_and(|it| it.calibration.is_some());
    let stage = if is_calibrated { ", before calibration" } else { "" };
    format!("{score} {}{stage}", printable(&labels[class]))
}

impl Panel {
    fn new(model: &Model, explainer: &Explainer, rows: &[&[f64]], class: usize) -> Self {
        let columns = &model.schema.columns;
        let values = explainer.explain(&rows.concat(), &vec![class; rows.len()]);
        let parts = |column: ColumnId| values.iter().skip(column).step_by(columns.len()).copied();
        let mean_size = |column| parts(column).map(f64::abs).sum::<f64>() / rows.len() as f64;
        let mut shown: Vec<_> =
            (0..columns.len()).map(|column| (column, mean_size(column))).collect();
        // Parts that cancel leave a trace of rounding.
        let trace = shown.iter().map(|&(_, size)| size).sum::<f64>() * 1e-12;
        shown.retain(|&(_, size)| size > trace);
        shown.sort_by(|a, b| b.1.total_cmp(&a.1));
        shown.truncate(MOST_COLUMNS);
        let axis = Axis::linear(shown.iter().flat_map(|&(column, _)| parts(column)).chain([0.0]));
        let strip = |&(column, size): &(ColumnId, f64)| {
            let cells: Vec<_> = rows.iter().map(|row| row[column]).collect();
            let places: Vec<_> = parts(column).map(|part| axis.place(part)).collect();
            Strip {
                column: printable(&columns[column].name).into(),
                mean_size: short(size),
                dots: dots(&places, shades(&cells, &columns[column].kind)),
            }
        };
        Self {
            title: score_name(model, class),
            base: short(explainer.base(class)),
            strips: shown.iter().map(strip).collect(),
            zero: axis.place(0.0),
            ticks: axis.ticks(0.0),
        }
    }
}

/// Each cell's shade, by its rank among the column's distinct values.
fn shades(cells: &[f64], kind: &Kind) -> Vec<Option<usize>> {
    let has_order = kind.is_ordered() || *kind == Kind::Bool;
    let mut distinct: Vec<_> = cells.iter().copied().filter(|cell| !cell.is_nan()).collect();
    distinct.sort_by(f64::total_cmp);
    distinct.dedup();
    let shade = |&cell: &f64| {
        let rank = distinct.partition_point(|&other| other < cell);
        (has_order && !cell.is_nan())
            .then(|| (rank * SHADES / (distinct.len() - 1).max(1)).min(SHADES - 1))
    };
    cells.iter().map(shade).collect()
}

/// Dots that fall together pile up on either side of the strip's middle.
fn dots(places: &[f64], shades: Vec<Option<usize>>) -> Vec<(Option<Colour>, String)> {
    let mut totals = [0.0; 101];
    places.iter().for_each(|&place| totals[place as usize] += 1.0);
    let mut placed = [0u32; 101];
    let mut paths = BTreeMap::<_, String>::new();
    for (&place, shade) in places.iter().zip(shades) {
        let stack = place as usize;
        let side = if placed[stack] % 2 == 0 { 1.0 } else { -1.0 };
        let step = DOT_STEP.min(2.0 * REACH / totals[stack]);
        let height = side * f64::from(placed[stack].div_ceil(2)) * step;
        placed[stack] += 1;
        *paths.entry(shade).or_default() += &format!("M{place} {}h0", height.round() + 0.0);
    }
    let colour = |shade: usize| Colour::on_scale(shade as f64 / (SHADES - 1) as f64);
    paths.into_iter().map(|(shade, path)| (shade.map(colour), path)).collect()
}
