//! Byte codes stored row by row, so that one pass over a node's rows fills many histograms.

use std::borrow::Cow;
use std::sync::Arc;

use rayon::prelude::*;

use super::column_sums::ColumnSums;
use super::packed::Packed;
use crate::data::ColumnId;
use crate::train::grow::columns::{LabelOrder, WideCategory};
use crate::train::grow::search::{GrowContext, POOLED};

/// The most columns that one pass fills. Their histograms fit the first-level cache.
const WIDEST_GROUP: usize = 16;

/// With fewer rows than this for each code of the average column, reading the rows is quicker.
const ROWS_PER_CODE: usize = 4;

/// A column as the histograms see it.
pub(super) struct ByteColumn<'a> {
    pub id: ColumnId,
    /// By row.
    codes: Cow<'a, [u8]>,
    /// What each code but that of missing values stands for.
    pub values: Cow<'a, [f64]>,
    pub has_missing: bool,
    pub is_ordered: bool,
    /// Present if the codes are the bins of this order of the column's labels.
    pub order: Option<&'a Arc<LabelOrder>>,
}

pub(crate) struct CodeMatrix<'a> {
    pub(super) columns: Vec<ByteColumn<'a>>,
    pub(super) groups: Vec<Group>,
}

/// Every row's codes for a few neighbouring columns, side by side.
pub(super) struct Group {
    pub width: usize,
    codes: Vec<u8>,
}

impl<'a> ByteColumn<'a> {
    /// None if its codes do not fit a byte.
    fn new(context: &'a GrowContext, id: ColumnId) -> Option<Self> {
        let encoded = context.encoded(id);
        let (codes, values) = match (encoded.bytes(), context.wide(id)) {
            (Some(codes), _) => (codes.into(), encoded.values.as_slice().into()),
            (None, category) => commonest_labels(category?),
        };
        let (has_missing, is_ordered) = (encoded.has_missing, context.is_ordered(id));
        Some(Self { id, codes, values, has_missing, is_ordered, order: None })
    }

    pub fn of_order(id: ColumnId, order: &'a Arc<LabelOrder>) -> Self {
        let (codes, values) = (order.codes().into(), order.rows.values.as_slice().into());
        Self { id, codes, values, has_missing: false, is_ordered: true, order: Some(order) }
    }

    pub fn codes(&self) -> &[u8] {
        &self.codes
    }

    #[inline]
    pub fn code_count(&self) -> usize {
        self.values.len() + usize::from(self.has_missing)
    }
}

/// Codes and values in which all but the 254 commonest labels are pooled. The rest would seldom
/// have rows enough in a node to stand alone, and the label order still tells them apart.
fn commonest_labels<'a>(category: &WideCategory) -> (Cow<'a, [u8]>, Cow<'a, [f64]>) {
    let mut counts = vec![0_u32; category.label_count + 1];
    category.labels.iter().for_each(|&label| counts[label as usize] += 1);
    let mut kept: Vec<usize> = (0..category.label_count).collect();
    kept.sort_by_key(|&label| std::cmp::Reverse(counts[label]));
    kept.truncate(254);
    kept.sort_unstable();
    let mut code_of = vec![0; counts.len()];
    for (&label, code) in kept.iter().chain([&category.label_count]).zip(1..=u8::MAX) {
        code_of[label] = code;
    }
    let values = [POOLED].into_iter().chain(kept.iter().map(|&label| label as f64));
    (category.labels.iter().map(|&label| code_of[label as usize]).collect(), values.collect())
}

impl<'a> CodeMatrix<'a> {
    /// The columns in the order that breaks ties. None unless every one fits a byte, and there are
    /// rows enough to repay whole histograms.
    pub fn new(context: &'a GrowContext) -> Option<Self> {
        let columns = context.tie_order.iter().map(|&id| ByteColumn::new(context, id));
        let columns: Vec<_> = columns.collect::<Option<_>>()?;
        let codes: usize = columns.iter().map(ByteColumn::code_count).sum();
        (codes > 0 && codes * ROWS_PER_CODE <= context.data.len() * columns.len())
            .then(|| Self::of(columns))
    }

    pub(super) fn of(columns: Vec<ByteColumn<'a>>) -> Self {
        let width = columns.len().div_ceil(columns.len().div_ceil(WIDEST_GROUP).max(1)).max(1);
        let interleave = |group: &[ByteColumn]| {
            let width = group.len();
            let mut codes = vec![0; width * group[0].codes.len()];
            for (place, column) in group.iter().enumerate() {
                let rows = codes.chunks_exact_mut(width).zip(column.codes());
                rows.for_each(|(row, &code)| row[place] = code);
            }
            Group { width, codes }
        };
        Self { groups: columns.par_chunks(width).map(interleave).collect(), columns }
    }

    /// Whether there are enough columns to share them among threads, instead of the rows.
    pub fn is_wide(&self, threads: usize) -> bool {
        self.groups.len() >= 4 * threads
    }
}

impl Group {
    /// Adds `rows` to the histograms of the group's columns.
    pub fn add_rows(&self, sums: &mut [ColumnSums], rows: &[u32], gradients: &[Packed]) {
        let by_width: [_; WIDEST_GROUP] = [
            add::<1>, add::<2>, add::<3>, add::<4>, add::<5>, add::<6>, add::<7>, add::<8>,
            add::<9>, add::<10>, add::<11>, add::<12>, add::<13>, add::<14>, add::<15>, add::<16>,
        ];
        by_width[self.width - 1](sums, &self.codes, rows, gradients);
    }
}

fn add<const N: usize>(sums: &mut [ColumnSums], codes: &[u8], rows: &[u32], gradients: &[Packed]) {
    let (sums, codes) = (&mut sums[..N], &codes.as_chunks::<N>().0[..gradients.len()]);
    for &row in rows {
        let (gradient, codes) = (gradients[row as usize], &codes[row as usize]);
        for (column, &code) in sums.iter_mut().zip(codes) {
            let bin = &mut column.sums[usize::from(code)];
            *bin = bin.wrapping_add(gradient);
        }
    }
}
