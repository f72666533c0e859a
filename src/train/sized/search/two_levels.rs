//! The last two levels of a tree, searched exhaustively between coarse bins.
//!
//! A feature's bins move to the left side one at a time. The two sides' histograms then give each
//! side's best split, so every pair of levels is scored in one pass over the rows.

use super::context::Search;
use super::cuts::best_of;
use super::histogram::Histogram;
use super::matrix::{COARSE_BINS, Ordering};
use super::node::Rule;
use super::sums::SIZE;

impl Search<'_> {
    /// The threshold of `feature` that leads to the best tree of two levels, and that tree's score.
    /// `whole` is the histogram of `rows`.
    pub(super) fn best_over_two_levels(
        &self,
        feature: usize,
        rows: &[u32],
        whole: &Histogram,
    ) -> Option<(f64, Rule)> {
        if matches!(self.matrix.features[feature].ordering, Ordering::Unsorted { .. }) {
            return None;
        }
        let mut by_bin = vec![Vec::new(); COARSE_BINS];
        for &row in rows {
            by_bin[usize::from(self.matrix.coarse_row(row as usize)[feature])].push(row);
        }
        let last = by_bin.iter().rposition(|rows| !rows.is_empty())?;
        let score = |side: &Histogram| {
            let sums = side.sums();
            let gain = best_of(side.cuts(self, &sums, true)).map_or(0.0, |cut| cut.gain);
            (sums[0][SIZE] >= self.least_leaf)
                .then(|| self.targets.leaf_score(&sums) + f64::from(gain))
        };
        let (mut left, mut best) = (Histogram::of(self, &[]), None);
        for (bin, rows) in by_bin[..last].iter().enumerate().filter(|(_, rows)| !rows.is_empty()) {
            left.add(self, rows);
            let mut right = whole.clone();
            right.subtract(&left);
            if let Some((left, right)) = score(&left).zip(score(&right))
                && best.is_none_or(|(most, _)| left + right > most)
            {
                best = Some((left + right, bin));
            }
        }
        let (score, bin) = best?;
        Some((
            score,
            Rule { feature, left: self.matrix.codes_in(feature, (2 << bin) - 1), penalty: 0.0 },
        ))
    }
}
