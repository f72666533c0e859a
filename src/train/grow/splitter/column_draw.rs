//! The columns that each node of a random forest may split on.

use rand::rngs::ChaCha8Rng;
use rand::seq::SliceRandom;

use crate::plan::MaxFeatures;

/// Each node sees only `count` columns, drawn at random.
pub(crate) struct ColumnDraw<'a> {
    pub count: usize,
    rng: &'a mut ChaCha8Rng,
}

impl<'a> ColumnDraw<'a> {
    /// None if every node sees every column.
    pub fn of(max_features: MaxFeatures, columns: usize, rng: &'a mut ChaCha8Rng) -> Option<Self> {
        let count = max_features.of(columns);
        (count < columns).then_some(Self { count, rng })
    }

    /// Searches a draw from `columns`, and draws again for as long as that finds nothing.
    pub fn until_found<T>(
        &mut self,
        mut columns: &mut [usize],
        mut search: impl FnMut(&[usize]) -> Option<T>,
    ) -> Option<T> {
        loop {
            let (drawn, others) = columns.partial_shuffle(self.rng, self.count);
            match search(drawn) {
                None if !others.is_empty() => columns = others,
                found => return found,
            }
        }
    }
}
