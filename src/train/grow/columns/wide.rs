//! A category with so many labels that its best subset would fit noise.

use super::blocks::Blocks;
use crate::data::{ColumnId, Dataset};

pub(crate) struct WideCategory {
    pub column: ColumnId,
    /// How many labels the schema has.
    pub label_count: usize,
    /// By row. A missing value is `label_count`.
    pub labels: Vec<u32>,
    /// How many rows of one label share a block, on average. They count as one piece of evidence.
    pub rows_per_block: f64,
    /// By label: whether all its rows lie in one group or one short stretch of time. Such a label
    /// only names that group or time, and says nothing of others.
    pub is_local: Vec<bool>,
}

impl WideCategory {
    pub fn new(data: &Dataset, column: ColumnId, blocks: &Blocks) -> Self {
        let label_count = data.schema.columns[column].kind.level_count().unwrap_or(0);
        let label = |&cell: &f64| if cell.is_nan() { label_count as u32 } else { cell as u32 };
        let labels: Vec<u32> = data.columns[column].iter().map(label).collect();
        let (mut rows_per_block, mut is_local) = (1.0, vec![false; label_count + 1]);
        if blocks.are_shared() {
            let mut pairs: Vec<_> = labels.iter().zip(&blocks.of_row).collect();
            pairs.sort_unstable();
            pairs.dedup();
            rows_per_block = labels.len() as f64 / pairs.len() as f64;
            let folds = blocks.folds(0);
            for of_label in pairs.chunk_by(|a, b| a.0 == b.0) {
                let ((&label, &first), (_, &last)) = (of_label[0], of_label[of_label.len() - 1]);
                is_local[label as usize] = match data.times {
                    Some(_) => folds.fold(first) == folds.fold(last),
                    None => data.groups.is_some() && first == last,
                };
            }
        }
        Self { column, label_count, labels, rows_per_block, is_local }
    }
}
