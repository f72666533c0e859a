//! Pools the rare labels of a wide category with the unseen ones.
//!
//! A label on one or two rows teaches a tree nothing, and is often personal, such as an e-mail
//! address. Once pooled it is a missing value, so it reaches neither the code nor the model file.

use crate::data::cells::markers::Markers;
use crate::data::cells::text::tidy;
use crate::data::{Dataset, LabelIndex};

/// A category with more labels than this is wide.
const MOST_NARROW_LABELS: usize = 32;
/// A wide category keeps the labels that have this many training rows.
const FEWEST_ROWS: f64 = 3.0;

/// The labels that a column keeps, and what becomes of each of its old levels.
pub(super) struct Pooling {
    pub labels: Vec<String>,
    new_levels: Vec<f64>,
}

impl Pooling {
    /// None if no label is pooled. Those that are `listed` in the spec are always kept.
    pub fn of(
        train: &Dataset,
        column: usize,
        labels: &[String],
        markers: Markers,
        listed: &[String],
    ) -> Option<Self> {
        if labels.len() <= MOST_NARROW_LABELS {
            return None;
        }
        let mut rows = vec![0.0; labels.len()];
        for (row, &level) in train.columns[column].iter().enumerate() {
            if !level.is_nan() {
                rows[level as usize] += train.row_size(row);
            }
        }
        let is_listed = |label: &str| listed.iter().any(|text| tidy(text) == label);
        let kept: Vec<_> = (labels.iter().zip(rows))
            .filter(|&(label, rows)| rows >= FEWEST_ROWS || is_listed(label))
            .map(|(label, _)| label.clone())
            .collect();
        if kept.len() == labels.len() {
            return None;
        }
        // A pooled label is read as it will be in new rows.
        let index = LabelIndex::new(&kept, markers);
        let new_levels =
            labels.iter().map(|label| index.find(label).map_or(f64::NAN, f64::from)).collect();
        Some(Self { labels: kept, new_levels })
    }

    pub fn apply(&self, values: &mut [f64]) {
        for value in values.iter_mut().filter(|value| !value.is_nan()) {
            *value = self.new_levels[*value as usize];
        }
    }
}
