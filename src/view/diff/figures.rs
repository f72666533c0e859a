//! The sizes and metrics of two models, side by side.

use anstyle::Style;
use rustc_hash::FxHashMap;
use serde::{Serialize, Serializer};

use super::LISTS_ALL;
use crate::model::{Metrics, Model};
use crate::plan::{Measure, Metric};
use crate::view::Grid;
use crate::view::number::{count, short};
use crate::view::style::{BAD, GOOD};
use crate::view::tables::named_sets;

/// With more classes than this, the text leaves out the figures of each class.
const MOST_CLASSES: usize = 5;

/// In JSON, an object with a key for each figure.
pub(super) struct Figures(Vec<Figure>);

#[derive(Serialize)]
struct Figure {
    /// A metric is named as `[require]` names it.
    #[serde(skip)]
    name: String,
    /// None for a size, which is neither good nor bad.
    #[serde(skip)]
    metric: Option<Metric>,
    #[serde(skip)]
    is_detail: bool,
    old: Option<f64>,
    new: Option<f64>,
}

impl Serialize for Figures {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|figure| (&figure.name, figure)))
    }
}

/// Takes the old model and the new, each with its metrics on the rows that were named, if any.
pub(super) fn compare(sides: [(&Model, Option<&Metrics>); 2]) -> Figures {
    let [old, mut figures] = sides.map(|(model, on_rows)| figures_of(model, on_rows));
    let places: FxHashMap<_, _> = figures.iter().map(|it| it.name.clone()).zip(0..).collect();
    for figure in old {
        match places.get(&figure.name) {
            Some(&place) => figures[place as usize].old = figure.new,
            None => figures.push(Figure { old: figure.new, new: None, ..figure }),
        }
    }
    Figures(figures)
}

/// One model's figures, each with its value as `new`.
fn figures_of(model: &Model, on_rows: Option<&Metrics>) -> Vec<Figure> {
    let mut figures = Vec::new();
    let mut add = |name: String, metric, is_detail, new: Option<f64>| {
        figures.extend(new.map(|_| Figure { name, metric, is_detail, old: None, new }));
    };
    let predictor = &model.predictor;
    for (name, size) in [
        ("trees", predictor.members.len()),
        ("leaves", predictor.leaf_count()),
        ("depth", predictor.depth()),
    ] {
        add(name.into(), None, false, Some(size as f64));
    }
    let mut sets = named_sets(&model.record.metrics);
    sets.extend(on_rows.map(|metrics| ("given", metrics)));
    for (place, &(set, metrics)) in sets.iter().enumerate() {
        add(format!("{set}.rows"), None, false, Some(metrics.rows as f64));
        for metric in Metric::all() {
            add(format!("{set}.{}", metric.name()), Some(metric), false, metrics.value(metric));
        }
        // The last set is the one that flatters a model least.
        let is_detail = place + 1 < sets.len() || metrics.classes.len() > MOST_CLASSES;
        for (index, class) in metrics.classes.iter().enumerate() {
            for metric in [Metric::Precision, Metric::Recall] {
                let name = format!("{set}.{}['{}']", metric.name(), class.label);
                let value = metrics.value(Measure { metric, class: Some(index) });
                add(name, Some(metric), is_detail, value);
            }
        }
    }
    figures
}

impl Figures {
    pub fn text(&self, all: bool) -> String {
        let mut grid = Grid::new(["", "old", "new", "change"]);
        let (shown, hidden): (Vec<_>, Vec<_>) = self.0.iter().partition(|it| all || !it.is_detail);
        for figure in shown {
            let values = [figure.old, figure.new];
            let values = values.map(|value| value.map_or("-".into(), |value| figure.spell(value)));
            let plain = [figure.name.clone()].into_iter().chain(values);
            grid.styled_cells(plain.map(|text| (Style::new(), text)).chain(figure.change()));
        }
        grid.left_out(hidden.len(), LISTS_ALL);
        grid.to_string()
    }
}

impl Figure {
    fn spell(&self, value: f64) -> String {
        if self.metric.is_some() { short(value) } else { count(value) }
    }

    fn change(&self) -> Option<(Style, String)> {
        let rise = Some(self.new? - self.old?).filter(|&rise| rise != 0.0)?;
        let style = match self.metric {
            Some(metric) if metric.as_loss(rise) < 0.0 => GOOD,
            Some(_) => BAD,
            None => Style::new(),
        };
        Some((style, format!("{}{}", if rise > 0.0 { '+' } else { '-' }, self.spell(rise.abs()))))
    }
}
