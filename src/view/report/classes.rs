//! The confusion matrix, and each class's figures.

use askama::Template;

use crate::model::{ClassMetrics, Metrics, printable};
use crate::view::number::{count, short};

/// With more classes, the matrix keeps the commonest.
const MOST_CLASSES: usize = 30;
/// With more classes, or longer labels, columns are numbered rather than named.
const MOST_HEADER_TEXT: usize = 60;

#[derive(Template)]
#[template(path = "report/classes.html")]
pub(super) struct Classes {
    set: &'static str,
    is_numbered: bool,
    rows: Vec<ConfusionRow>,
    left_out: usize,
}

struct ConfusionRow {
    label: String,
    /// Which cell holds the right answers.
    diagonal: usize,
    /// Each predicted class's weight, and its share of the row in percent.
    cells: Vec<(String, f64)>,
    figures: [String; 4],
}

impl Classes {
    /// None for regression.
    pub fn new(set: &'static str, metrics: &Metrics) -> Option<Self> {
        let mut shown: Vec<_> =
            metrics.classes.iter().zip(&metrics.confusion).enumerate().collect();
        shown.sort_by(|(_, (a, _)), (_, (b, _))| b.support.total_cmp(&a.support));
        shown.truncate(MOST_CLASSES);
        shown.sort_by_key(|&(class, _)| class);
        let row = |diagonal, class: &ClassMetrics, predicted: &[f64]| {
            let weights =
                shown.iter().map(|&(other, _)| predicted.get(other).copied().unwrap_or(0.0));
            let percent = |weight: f64| {
                if weight > 0.0 { (100.0 * weight / class.support).ceil() } else { 0.0 }
            };
            ConfusionRow {
                label: printable(&class.label).into(),
                diagonal,
                cells: weights.map(|weight| (count(weight), percent(weight))).collect(),
                figures: [
                    count(class.support),
                    short(class.precision),
                    short(class.recall),
                    short(class.f1),
                ],
            }
        };
        let rows: Vec<_> = shown
            .iter()
            .enumerate()
            .map(|(place, (_, (class, predicted)))| row(place, class, predicted))
            .collect();
        let is_numbered =
            rows.iter().map(|row| row.label.len() + 2).sum::<usize>() > MOST_HEADER_TEXT;
        let left_out = metrics.classes.len() - rows.len();
        (!rows.is_empty()).then_some(Self { set, is_numbered, rows, left_out })
    }
}
