//! CHAID (Kass 1980): join the values that do not differ significantly, then split on the column
//! whose groups differ most, after a Bonferroni adjustment for the ways to form them. A joined
//! group is never split again.

use rustc_hash::FxHashMap;

use super::Search;
use super::groups::{GroupId, Groups, MOST_PAIRED};
use super::significance::{
    is_clearly_below, ln_chi_squared_tail, ln_f_tail, ln_floating_runs, ln_partitions, ln_runs,
};
use crate::data::{ColumnId, Dataset};
use crate::train::grow::criterion::{SumLayout, pearson};
use crate::train::grow::search::{Candidate, NodeRows};

/// How many quantile bins a number has, unless `max_bins` says.
pub(super) const DEFAULT_BINS: usize = 10;

pub(super) fn search(
    mut search: Search,
    columns: &[ColumnId],
    alpha: f64,
    alpha_merge: f64,
) -> Option<Candidate> {
    let node = search.node;
    let tested = columns.iter().filter_map(|&column| search.chaid(column, alpha_merge));
    let (ln_p, groups) =
        tested.reduce(|best, next| if is_clearly_below(next.0, best.0) { next } else { best })?;
    // An adjusted p-value stops at 1, so `alpha = 1` admits every split.
    (ln_p.min(0.0) <= libm::log(alpha))
        .then(|| groups.candidate(node, node.gain(groups.ids().map(|id| groups.sums(id))), false))
}

impl Search<'_> {
    /// A column's final groups, and the logarithm of their adjusted p-value.
    fn chaid(&mut self, column: ColumnId, alpha_merge: f64) -> Option<(f64, Groups)> {
        let node = self.node;
        let mut groups = Groups::new(node, column, &self.bins(column)?, MOST_PAIRED);
        if groups.layout == SumLayout::Moments {
            let squares = squares_by_value(node, column);
            groups.set_squares(|value| squares[&key(value)]);
        }
        let (values, floats) = (groups.count(), groups.has_lone_missing());
        let distance = |groups: &Groups, a, b| -ln_p(groups, [a, b].into_iter());
        groups.join_closest(2, -libm::log(alpha_merge), &distance);
        groups.place_missing(node, &distance);
        groups.join_unfit(|groups, id| groups.reaches(id, node.context.min_size()), &distance);
        groups.pool_violators(node);
        let ln_ways = match (node.context.is_ordered(column), floats) {
            _ if !groups.can_be_branches(node) => return None,
            (false, _) => ln_partitions(values, groups.count()),
            (true, false) => ln_runs(values, groups.count()),
            (true, true) => ln_floating_runs(values, groups.count()),
        };
        Some((ln_p(&groups, groups.ids()) + ln_ways, groups))
    }
}

/// Of the χ² test, or for a number the F test, that the groups are alike. The evidence is their
/// size, however class and boosting weights scale them.
fn ln_p(groups: &Groups, ids: impl Iterator<Item = GroupId> + Clone) -> f64 {
    let total = |of: &dyn Fn(GroupId) -> f64| ids.clone().map(of).sum::<f64>();
    let (count, size, weight) =
        (total(&|_| 1.0), total(&|id| groups.size(id)), total(&|id| groups.weight(id)));
    match groups.layout {
        SumLayout::Classes(classes) => {
            let (statistic, present) = pearson(ids.clone().map(|id| groups.sums(id)), classes);
            ln_chi_squared_tail(statistic * size / weight, (count - 1.0) * (present - 1) as f64)
        }
        SumLayout::Moments => {
            let (mean, squares) =
                (total(&|id| groups.sums(id)[0]) / weight, total(&|id| groups.squares(id)));
            let between = total(&|id| {
                let offset = groups.layout.mean(groups.sums(id)) - mean;
                groups.weight(id) * offset * offset
            });
            let spread = squares - weight * mean * mean;
            // Less is what rounding leaves of equal targets.
            if spread <= squares * 1e-12 {
                0.0
            } else {
                ln_f_tail(between / spread, count - 1.0, size - count)
            }
        }
    }
}

fn key(value: f64) -> Option<u64> {
    (!value.is_nan()).then(|| value.to_bits())
}

fn squares_by_value(node: &NodeRows, column: ColumnId) -> FxHashMap<Option<u64>, f64> {
    let mut squares = FxHashMap::default();
    for (position, [moment, weight]) in node.summary.pairs.iter().enumerate() {
        *squares.entry(key(node.value_at(column, position))).or_default() +=
            moment * moment / weight;
    }
    squares
}

/// Replaces each number by the greatest in its quantile bin. Equal numbers share a bin, so there
/// may be fewer than `bins`.
pub(super) fn binned(data: &Dataset, column: ColumnId, bins: usize) -> Vec<f64> {
    let values = &data.columns[column];
    let known = values.iter().enumerate().filter(|(_, value)| !value.is_nan());
    let mut sorted: Vec<(f64, f64)> =
        known.map(|(row, value)| (value + 0.0, data.weight(row))).collect();
    sorted.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.total_cmp(&b.1)));
    let runs = || sorted.chunk_by(|a, b| a.0 == b.0);
    if runs().nth(bins).is_none() {
        return values.clone();
    }
    let per_bin = sorted.iter().map(|(_, weight)| weight).sum::<f64>() / bins as f64;
    let (mut bounds, mut below, mut filled) = (Vec::new(), 0.0, 0.0);
    for run in runs() {
        let weight: f64 = run.iter().map(|(_, weight)| weight).sum();
        // A value goes to the bin of its middle row, so that a very common one stands apart.
        let bin = ((below + weight / 2.0) / per_bin).floor() + 1.0;
        if bin == filled {
            bounds.pop();
        }
        bounds.push(run[0].0);
        (below, filled) = (below + weight, bin);
    }
    let greatest = |&value: &f64| {
        if value.is_nan() { value } else { bounds[bounds.partition_point(|&bound| bound < value)] }
    };
    values.iter().map(greatest).collect()
}
