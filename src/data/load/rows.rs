//! Which rows of an input count, and for how much.

use std::sync::Arc;

use rayon::prelude::*;

use crate::data::infer::convert::Fate;
use crate::data::source::origin::Origin;
use crate::data::{Dataset, Dropped};
use crate::support::error::Diagnostic;

/// Gives the rows that are kept so far, and for which `applies` holds, another fate.
pub(in crate::data) fn condemn(
    fates: &mut [Fate],
    fate: Fate,
    applies: impl IntoIterator<Item = bool>,
) {
    for (own, applies) in fates.iter_mut().zip(applies) {
        if applies && *own == Fate::Kept {
            *own = fate;
        }
    }
}

/// Counts the rows that are dropped. It is an error if none is left.
pub(in crate::data) fn count_dropped(
    fates: &[Fate],
    origin: &Origin,
) -> Result<Dropped, Diagnostic> {
    let count = |fate| fates.iter().filter(|&&own| own == fate).count();
    let dropped = Dropped {
        filtered: count(Fate::Filtered),
        without_target: count(Fate::WithoutTarget),
        zero_weight: count(Fate::ZeroWeight),
    };
    if fates.contains(&Fate::Kept) {
        return Ok(dropped);
    }
    Err(origin.error(format!("every row is dropped: {}", dropped.causes().join(", "))))
}

pub(in crate::data) fn refuse_empty(rows: usize, origin: &Origin) -> Result<(), Diagnostic> {
    match (rows, &origin.file) {
        (0, Some(_)) => Err(origin.error("the file has a header but no rows")),
        (0, None) => Err(origin.error("the table has no rows")),
        _ => Ok(()),
    }
}

impl Dataset {
    /// Works in place, since a large dataset leaves no room for a copy.
    pub(in crate::data) fn retain(&mut self, fates: &[Fate]) {
        if fates.iter().any(|&fate| fate != Fate::Kept) {
            self.split_off(
                &fates.iter().map(|&fate| fate != Fate::Kept).collect::<Vec<_>>(),
                false,
            );
        }
    }

    /// Removes the marked rows, and returns them if they are wanted.
    pub(in crate::data) fn split_off(&mut self, is_marked: &[bool], are_wanted: bool) -> Self {
        fn split<T: Copy>(values: &mut Vec<T>, is_marked: &[bool], taken: &[u32]) -> Vec<T> {
            let taken = taken.iter().map(|&row| values[row as usize]).collect();
            let mut len = 0;
            for (row, &is_marked) in is_marked.iter().enumerate() {
                values[len] = values[row];
                len += usize::from(!is_marked);
            }
            values.truncate(len);
            values.shrink_to_fit();
            taken
        }
        let taken: Vec<_> = (0..)
            .zip(is_marked)
            .filter(|&(_, &marked)| marked && are_wanted)
            .map(|(row, _)| row)
            .collect();
        Self {
            schema: Arc::clone(&self.schema),
            columns: self
                .columns
                .par_iter_mut()
                .map(|column| split(column, is_marked, &taken))
                .collect(),
            targets: split(&mut self.targets, is_marked, &taken),
            weights: self.weights.as_mut().map(|weights| split(weights, is_marked, &taken)),
            frequencies: self.frequencies.as_mut().map(|counts| split(counts, is_marked, &taken)),
            times_are_dates: false,
            costs: None,
            positions: None,
            groups: self.groups.as_mut().map(|groups| split(groups, is_marked, &taken)),
            times: self.times.as_mut().map(|times| split(times, is_marked, &taken)),
        }
    }
}
