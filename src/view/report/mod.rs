//! One page about a model, with no script and nothing to fetch. Every part of it is bounded in size.

mod budget;
mod classes;
mod curve;
mod plot;
mod quality;
mod swarm;

use askama::Template;
use askama::filters::HtmlSafe;

pub(crate) use quality::ChartRows;
pub(crate) use swarm::ShapRows;

use self::classes::Classes;
use self::curve::Curve;
use self::quality::Chart;
use self::swarm::Swarms;
use super::number::{count, percent, short};
use super::outline::depth_within;
use super::style::GOOD;
use super::{Grid, Subject, remarks, svg, tables, text};
use crate::codegen;
use crate::model::{Importance, Metrics, Model, printable};
use crate::plan::Metric;

/// Without `--depth`, a tree is shown folded to fit a screen, and again as far as is bearable.
const NODES_AT_A_GLANCE: usize = 24;
const MOST_NODES: usize = 600;
const MOST_COLUMNS: usize = 25;
const MOST_LISTED_BYTES: usize = 120_000;

#[derive(Template)]
#[template(path = "report/page.html")]
pub(crate) struct Report<'a> {
    model: &'a Model,
    /// The headline figures, each with its name.
    tiles: Vec<(String, String)>,
    /// Each with the depth at which it is folded, if it is.
    pictures: Vec<(Markup, Option<usize>)>,
    /// A sentence, if the model does no better than a constant.
    verdict: Option<String>,
    decision: Vec<String>,
    metrics: HtmlTable,
    /// Or why there are none.
    charts: Result<Vec<Chart>, &'a str>,
    classes: Option<Classes>,
    tuning: Option<HtmlTable>,
    budget: Option<(Option<Curve>, HtmlTable, [String; 2])>,
    pruning: HtmlTable,
    curves: Vec<Curve>,
    importance: Vec<Bars>,
    columns_left_out: usize,
    swarms: Option<Swarms>,
    spec: Listing,
    /// Or why there is none.
    code: Result<Listing, String>,
}

/// What another template has escaped already.
struct Markup(String);

#[derive(Template)]
#[template(path = "report/table.html")]
struct HtmlTable(Grid);

/// One column's importances: each as text and as a percentage of the greatest.
struct Bars {
    column: String,
    measures: Vec<(String, f64)>,
}

/// The first lines of a source file, each with whether it is a comment.
#[derive(Template)]
#[template(path = "report/listing.html")]
struct Listing {
    lines: Vec<(bool, String)>,
    left_out: usize,
}

impl<'a> Report<'a> {
    /// `subject` is the tree to draw, `sample` the rows for the SHAP summary, and `labelled` the
    /// rows for the curves, or why there are none.
    pub fn new(
        model: &'a Model,
        subject: Subject,
        depth: Option<usize>,
        sample: Option<&ShapRows>,
        labelled: Result<ChartRows, &'a str>,
    ) -> Self {
        let record = &model.record;
        let unmeasured = ("", &record.metrics.train);
        let (last_set, its_metrics) =
            tables::named_sets(&record.metrics).pop().unwrap_or(unmeasured);
        let fitting =
            [NODES_AT_A_GLANCE, MOST_NODES].map(|nodes| depth_within(subject.tree, nodes));
        let mut depths = depth.map_or(fitting.into(), |depth| vec![depth]);
        depths.dedup();
        let picture = |depth| {
            (Markup(svg(subject, Some(depth))), (depth < subject.tree.depth()).then_some(depth))
        };
        let used = text::ranked(&record.importance);
        Self {
            model,
            tiles: tiles(model, last_set, its_metrics),
            pictures: depths.into_iter().map(picture).collect(),
            verdict: remarks::against_a_constant(model),
            decision: remarks::decision(model),
            metrics: HtmlTable(tables::metrics(&record.metrics)),
            charts: labelled.map(|rows| quality::charts(model, &rows)),
            classes: Classes::new(last_set, its_metrics),
            tuning: record.tuning.as_ref().map(tables::tuning).map(HtmlTable),
            budget: record.budget.as_ref().map(|it| {
                (budget::curve(it), HtmlTable(super::budget::table(it)), super::budget::remarks(it))
            }),
            pruning: HtmlTable(tables::pruning(&record.pruning)),
            curves: record.pruning.iter().map(Curve::new).collect(),
            importance: bars(&used[..used.len().min(MOST_COLUMNS)]),
            columns_left_out: used.len().saturating_sub(MOST_COLUMNS),
            swarms: sample.and_then(|sample| Swarms::new(model, sample)),
            spec: Listing::new(&record.spec_text, "#"),
            code: match codegen::body(model) {
                Ok(code) => Ok(Listing::new(&code, "//")),
                Err(error) => Err(error.to_string()),
            },
        }
    }
}

fn tiles(model: &Model, set: &str, metrics: &Metrics) -> Vec<(String, String)> {
    let predictor = &model.predictor;
    let headlines: &[_] = match predictor.decision {
        Some(_) => &[Metric::Precision, Metric::Recall, Metric::AveragePrecision],
        None if model.schema.is_choice() => &[Metric::Cost, Metric::GapClosed],
        None => &[
            Metric::Accuracy,
            Metric::Cost,
            Metric::Auc,
            Metric::LogLoss,
            Metric::Rmse,
            Metric::Mae,
        ],
    };
    let figures = headlines.iter().filter_map(|&metric| {
        let spell = if metric == Metric::Accuracy { percent } else { short };
        Some((format!("{set} {}", metric.name()), spell(metrics.value(metric)?)))
    });
    let sizes = [
        predictor.only_tree().is_none().then_some(("trees", predictor.members.len())),
        Some(("leaves", predictor.leaf_count())),
        Some(("depth", predictor.depth())),
        Some(("training rows", model.record.metrics.train.rows)).filter(|(_, rows)| *rows > 0),
    ];
    let sizes = sizes.into_iter().flatten().map(|(name, size)| (name.into(), count(size as f64)));
    figures.take(2).chain(sizes).collect()
}

fn bars(columns: &[&Importance]) -> Vec<Bars> {
    let most_impurity = columns.iter().map(|column| column.impurity).fold(0.0, f64::max);
    let most_rise = columns.iter().filter_map(|column| column.permutation).fold(0.0, f64::max);
    let length =
        |value: f64, most: f64| if value > 0.0 { (100.0 * value / most).ceil() } else { 0.0 };
    let bars = |column: &&Importance| {
        let impurity = (percent(column.impurity), length(column.impurity, most_impurity));
        let rise = column.permutation.map(|rise| (short(rise), length(rise, most_rise)));
        Bars {
            column: printable(&column.feature).into(),
            measures: [impurity].into_iter().chain(rise).collect(),
        }
    };
    columns.iter().map(bars).collect()
}

impl Listing {
    fn new(source: &str, comment: &str) -> Self {
        let mut bytes = 0;
        let fits = |line: &&str| {
            bytes += line.len() + 1;
            bytes <= MOST_LISTED_BYTES
        };
        let line = |line: &str| {
            (line.trim_start().starts_with(comment), printable(&line.replace('\t', "    ")).into())
        };
        let lines: Vec<_> = source.lines().take_while(fits).map(line).collect();
        Self { left_out: source.lines().count() - lines.len(), lines }
    }
}

impl std::fmt::Display for Markup {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.0)
    }
}

// Everything else that a template prints is escaped.
impl HtmlSafe for Markup {}
impl HtmlSafe for HtmlTable {}
impl HtmlSafe for Listing {}
impl HtmlSafe for Classes {}
impl HtmlSafe for Curve {}
impl HtmlSafe for Chart {}
impl HtmlSafe for Swarms {}
